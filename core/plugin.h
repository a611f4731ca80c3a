// The boundary between Myna and a plugin: one exported C symbol, `myna_plugin`.
#pragma once

#include <cstdint>
#include <memory>

#include "core/component.h"
#include "core/schema.h"

namespace myna {

/// Rises whenever a header in core/ or plugins/common/ changes in a way that breaks built plugins.
inline constexpr uint32_t kAbiVersion = 2;

/// Standard types cross the boundary, so both sides must lay them out alike.
#if defined(_LIBCPP_VERSION)
inline constexpr const char* kStandardLibrary = "libc++";
#elif defined(_GLIBCXX_DEBUG)
inline constexpr const char* kStandardLibrary = "libstdc++ (debug containers)";
#elif _GLIBCXX_USE_CXX11_ABI
inline constexpr const char* kStandardLibrary = "libstdc++";
#else
inline constexpr const char* kStandardLibrary = "libstdc++ (pre-C++11 strings)";
#endif

/// Holds one set of a plugin's options, and makes a component from them.
class Factory {
 public:
  virtual ~Factory() = default;
  virtual void Declare(Schema& schema) = 0;
  virtual std::unique_ptr<Component> Make(const Context& context) = 0;
};

/// `abi_version` comes first in every version. The loader reads nothing else until it matches.
struct Manifest {
  uint32_t abi_version;
  const char* standard_library;
  Kind kind;
  const char* name;
  const char* summary;
  std::unique_ptr<Factory> (*factory)();
};

namespace internal {

template <class T>
class FactoryOf final : public Factory {
 public:
  static std::unique_ptr<Factory> New() { return std::make_unique<FactoryOf>(); }

  void Declare(Schema& schema) override { options_.Declare(schema); }
  std::unique_ptr<Component> Make(const Context& context) override {
    return std::make_unique<T>(options_, context);
  }

 private:
  T::Options options_;
};

}  // namespace internal

/// The `Options` of a component that has none.
struct NoOptions {
  void Declare(Schema& /*schema*/) {}
};

}  // namespace myna

/// Exports a class as the plugin KINDS/NAME.so. The class derives from one kind's interface, and
/// has
///   - a type `Options`, with a method `void Declare(Schema&)`;
///   - a constructor from `(Options&, const Context&)`, which may fill in unset options.
#define MYNA_PLUGIN(Class, plugin_name, summary)                                            \
  extern "C" __attribute__((visibility("default"))) const ::myna::Manifest* myna_plugin() { \
    static const ::myna::Manifest manifest{::myna::kAbiVersion,                             \
                                           ::myna::kStandardLibrary,                        \
                                           Class::kKind,                                    \
                                           plugin_name,                                     \
                                           summary,                                         \
                                           &::myna::internal::FactoryOf<Class>::New};       \
    return &manifest;                                                                       \
  }
