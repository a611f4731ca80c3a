#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/plugin.h"

namespace myna {

/// Returns every kind of plugin.
std::span<const Kind> Kinds();
/// Takes the singular or the plural. @throws InputError if there is no such kind.
Kind KindNamed(std::string_view name);

/// A plugin's description, and its options at their defaults.
struct Description {
  std::string label;
  std::string name;
  std::string summary;
  std::filesystem::path file;
  std::unique_ptr<Factory> factory;
  Schema schema;  ///< Bound to the factory's variables.
};

/// Finds plugins by name, and loads each when it is first asked for. Thread-safe.
class Registry {
 public:
  /// Searches the install folder, MYNA_PLUGIN_PATH and `folders`. Each has a subfolder for each
  /// kind.
  /// @throws InputError if one of `folders` does not exist.
  explicit Registry(const std::vector<std::filesystem::path>& folders = {});

  /// Returns the sorted names of a kind's plugins, and loads none.
  std::vector<std::string> Names(Kind kind) const;

  /// @throws InputError if no plugin has this name, two have it, or the plugin cannot be used.
  Description Describe(Kind kind, std::string_view name) const;

  /// Makes the component that `config.name` names, with the table's other keys as its options.
  /// @throws InputError as Describe does, for an invalid option, or if the constructor throws.
  template <class Interface>
  std::unique_ptr<Interface> Make(const Config& config, Context context) const {
    return std::unique_ptr<Interface>(
        static_cast<Interface*>(Make(Interface::kKind, config, std::move(context)).release()));
  }

  /// Makes a component that is an option of another, and resolves that option in place. It is
  /// called `name` unless the option says otherwise.
  template <class Interface>
  std::unique_ptr<Interface> MakeNested(Config& option, std::string name,
                                        const Context& context) const {
    if (option.Find("name") == nullptr) option.Set("name", std::move(name));
    auto component = Make<Interface>(option, context);
    option = component->config();
    return component;
  }

 private:
  std::unique_ptr<Component> Make(Kind kind, const Config& config, Context context) const;
  std::multimap<std::string, std::filesystem::path> Files(Kind kind) const;
  Description Open(Kind kind, const Config& name) const;

  std::vector<std::filesystem::path> folders_;  // The first is the install folder.
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::pair<std::filesystem::path, const Manifest*>> loaded_;
};

}  // namespace myna
