#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <iostream>
#include <set>

#include "apps/myna/commands.h"
#include "core/formatted.h"

namespace myna {
namespace {

using Words = std::vector<std::string>;

Words FlagsOf(const Command& command) {
  try {
    CommandLine line(command.name, command.summary, {"--help"});
    if (command.run != CompleteCommand) command.run(line);
  } catch (const HelpWanted& help) {
    return help.flags;
  }
  return {};
}

// It loads no plugin, so that it is quick.
Words Candidates(const Words& before, const std::string& begun) {
  const std::string typed = boost::join(before, " ") + (before.empty() ? "" : " ");
  Words words;
  for (const Command& command : Commands()) {
    const std::string name = command.name;
    if (typed.starts_with(name + " ") && begun.starts_with('-')) return FlagsOf(command);
    if (name.starts_with(typed))
      words.push_back(name.substr(typed.size(), name.find(' ', typed.size()) - typed.size()));
  }
  for (const Kind kind : Kinds()) {
    const std::string name(kind.name);
    if (typed == "list " || typed == "describe " || typed == "plugin new ") words.push_back(name);
    const std::string flag =
        typed.starts_with("export ") && typed.ends_with("--format ") ? "--exporter " : typed;
    if (typed == Formatted("describe {} ", name) || flag.ends_with(Formatted("--{} ", name)) ||
        typed.ends_with(name + ".name "))
      return Registry().Names(kind);
  }
  return words;
}

}  // namespace

// Bash gives the line in the environment. Where nothing fits, it goes on to file names.
int CompleteCommand(CommandLine& line) {
  const char* text = std::getenv("COMP_LINE");
  const char* point = std::getenv("COMP_POINT");
  if (text == nullptr) {
    line.Parse();
    throw InputError(
        "This is for a shell to call. In bash, run: complete -o default -C 'myna complete' myna");
  }
  Words words;
  boost::split(words,
               std::string(text).substr(
                   0, point != nullptr ? std::strtoul(point, nullptr, 10) : std::string::npos),
               boost::is_any_of(" ="), boost::token_compress_on);
  if (words.size() < 2) return 0;
  const std::string begun = words.back();
  const Words candidates = Candidates({words.begin() + 1, words.end() - 1}, begun);
  for (const std::string& word : std::set(candidates.begin(), candidates.end())) {
    if (word.starts_with(begun)) std::cout << word << "\n";
  }
  return 0;
}

}  // namespace myna
