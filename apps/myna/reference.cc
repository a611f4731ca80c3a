#include <boost/algorithm/string/replace.hpp>
#include <iostream>

#include "apps/myna/commands.h"
#include "core/formatted.h"
#include "core/toml.h"

namespace myna {
namespace {

std::string Cell(const std::string& text) { return boost::replace_all_copy(text, "|", "\\|"); }

}  // namespace

int ReferenceCommand(CommandLine& line) {
  line.Parse();
  std::cout << "# Plugin reference\n\n`myna reference` writes this page from the plugins' own "
               "declarations.\n";
  for (const Kind kind : Kinds()) {
    std::cout << Formatted("\n## {}\n", kind.folder);
    for (const std::string& name : line.registry().Names(kind)) {
      const Description plugin = line.registry().Describe(kind, name);
      std::cout << Formatted("\n### {} {}\n\n{}\n", kind.name, name, plugin.summary);
      if (!plugin.schema.options().empty())
        std::cout << "\n| Option | Default | Type | Meaning |\n|---|---|---|---|\n";
      for (const Option& option : plugin.schema.options()) {
        const std::optional<Config> value = option.value();
        std::cout << Formatted(
            "| `{}` | {} | {} | {} |\n", option.name(),
            value ? "`" + Cell(InlineToml(*value)) + "`" : "",
            Cell(option.type() + (option.range().empty() ? "" : ": ") + option.range()),
            Cell(option.help()));
      }
    }
  }
  return 0;
}

}  // namespace myna
