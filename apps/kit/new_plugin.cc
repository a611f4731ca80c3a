#include "apps/kit/new_plugin.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "core/files.h"
#include "core/formatted.h"
#include "core/loader.h"

namespace myna {

Files NewPlugin(Kind kind, const std::string& name, const Registry& registry) {
  if (name.size() > 64 || !std::regex_match(name, std::regex("[a-z][a-z0-9_]*")) ||
      name == "test" || name.ends_with("_test"))
    throw InputError(
        Formatted("A plugin's name is up to 64 small letters, digits and underscores, from a "
                  "letter to anything but \"test\". \"{}\" is not.",
                  name));
  if (std::ranges::count(registry.Names(kind), name) > 0)
    throw InputError(
        Formatted("There is already a {} \"{}\". Choose another name.", kind.name, name));

  const auto filled = [&](const std::string& file) {
    std::string text = ReadFile(InstallPrefix() / "share/myna/templates" / file, -1);
    boost::replace_all(text, "my_plugin", name);
    boost::replace_all(text, "@KINDS@", kind.folder);
    boost::replace_all(text, "@KIND@", kind.name);
    // It always stands within double quotes.
    boost::replace_all(
        text, "@PREFIX@",
        std::regex_replace(InstallPrefix().string(), std::regex(R"(["\\])"), R"(\$&)"));
    return text;
  };
  return {{name + ".cc", filled(Formatted("{}.cc", kind.name))},
          {name + "_test.cc", filled(Formatted("{}_test.cc", kind.name))},
          {"BUILD", filled("BUILD.in")},
          {"WORKSPACE", filled("WORKSPACE.in")},
          {".bazelrc", filled("bazelrc.in")},
          {".bazelversion", "7.7.1\n"},
          {"README.md", filled("README.in")}};
}

}  // namespace myna
