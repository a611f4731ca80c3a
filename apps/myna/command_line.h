#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/config.h"
#include "core/registry.h"

namespace myna {

/// What Parse throws for --help.
struct HelpWanted {
  std::string text;
  std::vector<std::string> flags;
};

/// The arguments of one command. Declare them, then call Parse. Every command also takes --help,
/// --threads and --plugin-path.
class CommandLine {
 public:
  CommandLine(std::string command, std::string summary, std::vector<std::string> arguments);
  ~CommandLine();

  void Required(const std::string& name, std::string& value);
  void Optional(const std::string& name, std::optional<std::string>& value);
  void Flag(const std::string& name, bool& value, const std::string& help);
  void Value(const std::string& name, const std::string& what, std::optional<std::string>& value,
             const std::string& help);
  /// Adds a flag that takes a whole number of at least 1.
  void Count(const std::string& name, std::optional<int>& value, const std::string& help);
  void Repeated(const std::string& name, const std::string& what, std::vector<std::string>& values,
                const std::string& help);
  /// Adds a flag that is short for `--set KEY=VALUE`.
  void Setting(const std::string& name, const std::string& what, const std::string& key,
               const std::string& help);
  /// Adds a flag that is short for `--set KEY=true`.
  void Switch(const std::string& name, const std::string& key, const std::string& help);
  /// Adds --set.
  void Settings();

  /// @throws InputError for arguments that do not fit the declarations.
  void Parse();

  /// What the settings say, a later one overriding an earlier.
  const Config& changes() const;
  const Registry& registry() const;
  const std::vector<std::string>& plugin_paths() const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace myna
