#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/component.h"
#include "core/schema.h"

namespace myna {

/// Text that names code to run, with where it was written.
struct Code {
  Config given;

  const std::string& text() const { return *given.If<std::string>(); }
  bool stored() const { return given.origin().source && given.origin().source->stored; }
};

template <>
struct OptionType<Code> {
  static std::string Name() { return OptionType<std::string>::Name(); }
  static Code Read(const Config& config) {
    OptionType<std::string>::Read(config);
    return {config};
  }
  static Config Write(const Code& code) { return code.given; }
};

/// What each episode has to itself, from the cheapest on. myna_bridge/subject.py has the same list.
enum class Isolation : uint8_t { kNone, kInstance, kProcess, kImport };

/// How to start the user's Python.
struct PythonOptions {
  std::optional<Code> python;
  std::optional<Code> folder;
  double timeout = 60;
  std::optional<Isolation> isolation;
  std::optional<std::string> code_checksum;

  void Declare(Schema& schema);
  /// Returns what `target`, the option `key`, names. It drops whatever came from a stored file, and
  /// makes paths absolute.
  /// @throws MismatchError if there is no target, or if it names a module and came from a stored
  /// file.
  std::string Resolve(const std::optional<Code>& target, std::string_view key,
                      const Context& context);
};

}  // namespace myna
