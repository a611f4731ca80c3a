#include <unistd.h>
#include <cerrno>
#include <system_error>

#include "apps/myna/commands.h"
#include "core/loader.h"
#include "core/toml.h"

namespace myna {

// The suite is a program of its own, so that the usual one need not hold it.
int CheckPluginCommand(CommandLine& line) {
  std::string file;
  line.Required("FILE.so", file);
  line.Setting("system", "NAME", "system.name",
               "The system to try it on. By default, the first that fits.");
  line.Settings();
  line.Parse();
  std::vector<std::string> command{InstallPrefix() / "libexec/myna/check", file,
                                   ToToml(line.changes())};
  command.insert(command.end(), line.plugin_paths().begin(), line.plugin_paths().end());
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  execv(arguments[0], arguments.data());
  throw std::system_error(errno, std::generic_category(), command[0] + " cannot be started");
}

}  // namespace myna
