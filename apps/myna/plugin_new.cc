#include <iostream>

#include "apps/kit/new_plugin.h"
#include "apps/myna/commands.h"
#include "core/formatted.h"

namespace myna {

int NewPluginCommand(CommandLine& line) {
  std::string kind;
  std::string name;
  line.Required("KIND", kind);
  line.Required("NAME", name);
  line.Parse();
  WriteNewFolder(name, NewPlugin(KindNamed(kind), name, line.registry()));
  std::cout << Formatted("Wrote {0}/. {0}/README.md says how to build, check and use it.\n", name);
  return 0;
}

}  // namespace myna
