#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <new>
#include <span>

#include "apps/myna/commands.h"
#include "apps/runner/version.h"
#include "core/formatted.h"

namespace myna {
namespace {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;

void PrintUsage(std::ostream& out) {
  out << "Myna learns a controller by imitating an expert.\n\nUsage: myna COMMAND [ARGS]\n\n";
  for (const Command& command : Commands())
    out << Formatted("  {:<14}{}\n", command.name, command.summary);
  out << "\n`myna COMMAND --help` shows a command's arguments, and `myna --version` the version.\n";
}

int Dispatch(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    PrintUsage(std::cerr);
    return kBadInput;
  }
  if (arguments[0] == "--version") {
    std::cout << Formatted("myna {}\n", kVersion);
    return 0;
  }
  const bool grouped = std::ranges::any_of(Commands(), [&](const Command& command) {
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
  for (const Command& command : Commands()) {
    if (!grouped || std::string_view(command.name).starts_with(arguments[0]))
      names.emplace_back(command.name);
    if (command.name != name) continue;
    CommandLine line(name, command.summary, {arguments.begin() + words, arguments.end()});
    return command.run(line);
  }
  throw InputError(Formatted("\"{}\" is not a command. {}", name, Suggest(name, names)));
}

// Otherwise the first files to be opened would take their numbers, and get what is printed.
void OpenClosedStreams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);  // It takes the lowest.
  }
}

// Returns a sentence if the working folder is gone, which makes every relative path fail.
std::string LostFolder() {
  constexpr std::string_view kMark = " (deleted)";
  std::error_code error;
  if (!std::filesystem::current_path(error).empty()) return "";
  std::string folder = std::filesystem::read_symlink("/proc/self/cwd", error);
  if (folder.ends_with(kMark)) folder.resize(folder.size() - kMark.size());
  return Formatted("The working folder {} has been deleted. Change to one that exists.", folder);
}

std::string Explain(const std::filesystem::filesystem_error& error) {
  if (error.path1().empty() && !LostFolder().empty()) return "";
  return Formatted("{} cannot be used: {}.", error.path1().string(), error.code().message());
}

int Fail(std::string_view message, int status) {
  const std::string lost = LostFolder();
  std::cerr << "myna: " << message << (message.empty() || lost.empty() ? "" : " ") << lost << "\n";
  return status;
}

}  // namespace
}  // namespace myna

int main(int argc, char** argv) {
  using myna::Fail;
  myna::OpenClosedStreams();
  try {
    const int status = myna::Dispatch({argv + 1, argv + argc});
    return std::cout.flush() ? status : Fail("The output cannot be written.", myna::kFailure);
  } catch (const myna::HelpWanted& help) {
    std::cout << help.text;
    return 0;
  } catch (const myna::InputError& error) {
    return Fail(error.what(), myna::kBadInput);
  } catch (
      const std::filesystem::filesystem_error& error) {  // From looking at a path the user gave.
    return Fail(myna::Explain(error), myna::kBadInput);
  } catch (const std::bad_alloc&) {
    return Fail("Out of memory.", myna::kFailure);
  } catch (const std::exception& error) {
    return Fail(error.what(), myna::kFailure);
  } catch (...) {
    return Fail("A plugin threw something that is not a std::exception.", myna::kFailure);
  }
}
