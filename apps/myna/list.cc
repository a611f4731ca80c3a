#include <format>
#include <iostream>

#include "apps/myna/commands.h"
#include "apps/runner/json.h"
#include "apps/runner/text_table.h"

namespace myna {

int ListCommand(CommandLine& line) {
  std::optional<std::string> only;
  bool json = false;
  line.Optional("KIND", only);
  line.Flag("json", json, "Print the list as JSON.");
  line.Parse();

  Json plugins = Json::array();
  TextRows rows;
  for (const Kind kind :
       only ? std::vector{KindNamed(*only)} : std::vector(Kinds().begin(), Kinds().end())) {
    for (const std::string& name : line.registry().Names(kind)) {
      try {
        const Description plugin = line.registry().Describe(kind, name);
        plugins.push_back({{"kind", kind.name},
                           {"name", name},
                           {"summary", plugin.summary},
                           {"file", plugin.file.string()}});
        rows.push_back({std::string(kind.name), name, plugin.summary});
      } catch (const InputError& error) {
        std::cerr << "myna: warning: " << error.what() << "\n";  // The others still work.
      }
    }
  }
  std::cout << (json ? Dump(plugins, /*indented=*/true) : FormatTable(rows));
  return 0;
}

}  // namespace myna
