#include <algorithm>
#include <array>
#include <format>
#include <iostream>
#include <new>
#include <span>

#include "apps/myna/commands.h"

namespace myna {
namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

struct Command {
  const char* name;
  const char* summary;
  int (*run)(CommandLine&);
};

constexpr std::array kCommands{
    Command{"run", "Learn a policy, compare it with the expert, and fill a run folder.",
            RunCommand},
    Command{"eval", "Score a saved policy on test episodes.", EvalCommand},
    Command{"act", "Turn rows of observations on stdin into rows of actions on stdout.",
            ActCommand},
    Command{"stability", "Search for instability in a saved policy, and measure its gains.",
            StabilityCommand},
    Command{"render", "Film a saved policy beside its expert.", RenderCommand},
    Command{"sweep", "Run a study: an experiment over axes, variants and seeds.", SweepCommand},
    Command{"report", "Write one HTML page on a run or a study.", ReportCommand},
    Command{"record", "Save episodes of a policy, or of an experiment's expert.", RecordCommand},
    Command{"data inspect", "Say what a file of demonstrations holds.", InspectCommand},
    Command{"data check", "Replay demonstrations through a system, and say what is wrong.",
            CheckCommand},
    Command{"data convert", "Write demonstrations as CSV, npz or Minari.", ConvertCommand},
    Command{"export", "Write a saved policy as a C header or an ONNX model.", ExportCommand},
    Command{"distill", "Learn one network from a mixture, and report what that costs.",
            DistillCommand},
    Command{"list", "List the plugins.", ListCommand},
    Command{"describe", "Show a plugin's options.", DescribeCommand},
};

void PrintUsage(std::ostream& out) {
  out << "Myna learns a controller by imitating an expert.\n\nUsage: myna COMMAND [ARGS]\n\n";
  for (const Command& command : kCommands)
    out << std::format("  {:<14}{}\n", command.name, command.summary);
  out << "\n`myna COMMAND --help` shows a command's arguments.\n";
}

int Dispatch(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    PrintUsage(std::cerr);
    return kBadInput;
  }
  const bool grouped = std::ranges::any_of(kCommands, [&](const Command& command) {
    return std::string_view(command.name).starts_with(arguments[0] + " ");
  });
  const int words = grouped && arguments.size() > 1 ? 2 : 1;
  const std::string name = arguments[0] + (words == 2 ? " " + arguments[1] : "");
  if (const std::string& last = arguments[words - 1];
      last == "help" || last == "--help" || last == "-h") {
    PrintUsage(std::cout);
    return 0;
  }
  std::vector<std::string> names;
  for (const Command& command : kCommands) {
    if (!grouped || std::string_view(command.name).starts_with(arguments[0]))
      names.emplace_back(command.name);
    if (command.name != name) continue;
    CommandLine line(name, command.summary, {arguments.begin() + words, arguments.end()});
    return command.run(line);
  }
  throw InputError(std::format("\"{}\" is not a command. {}", name, Suggest(name, names)));
}

int Fail(std::string_view message, int status) {
  std::cerr << "myna: " << message << "\n";
  return status;
}

}  // namespace
}  // namespace myna

int main(int argc, char** argv) {
  using myna::Fail;
  try {
    const int status = myna::Dispatch({argv + 1, argv + argc});
    return std::cout.flush() ? status : Fail("The output cannot be written.", myna::kFailure);
  } catch (const myna::HelpShown&) {
    return 0;
  } catch (const myna::InputError& error) {
    return Fail(error.what(), myna::kBadInput);
  } catch (
      const std::filesystem::filesystem_error& error) {  // From looking at a path the user gave.
    return Fail(
        std::format("{} cannot be used: {}.", error.path1().string(), error.code().message()),
        myna::kBadInput);
  } catch (const std::bad_alloc&) {
    return Fail("Out of memory.", myna::kFailure);
  } catch (const std::exception& error) {
    return Fail(error.what(), myna::kFailure);
  } catch (...) {
    return Fail("A plugin threw something that is not a std::exception.", myna::kFailure);
  }
}
