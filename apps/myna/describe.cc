#include <iostream>

#include "apps/myna/commands.h"
#include "core/formatted.h"
#include "core/toml.h"

namespace myna {

int DescribeCommand(CommandLine& line) {
  std::string kind;
  std::string name;
  line.Required("KIND", kind);
  line.Required("NAME", name);
  line.Parse();

  const Description plugin = line.registry().Describe(KindNamed(kind), name);
  std::cout << Formatted("{}: {}\n", plugin.label, plugin.summary);
  if (plugin.schema.options().empty()) std::cout << "\nIt has no options.\n";
  for (const Option& option : plugin.schema.options()) {
    const std::optional<Config> value = option.value();
    const std::string range = option.range();
    std::cout << Formatted("\n  {}{}  ({}{}{})\n      {}\n", option.name(),
                           value ? " = " + InlineToml(*value) : "", option.type(),
                           range.empty() ? "" : ": ", range, option.help());
  }
  return 0;
}

}  // namespace myna
