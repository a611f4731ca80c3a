#include "core/loader.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/trim.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <cstring>
#include <system_error>

#include "core/formatted.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSymbol = "myna_plugin";

InputError Unusable(const fs::path& file, std::string_view cause) {
  return InputError(Formatted("The plugin {} cannot be used: {}.", file.string(), cause));
}

// A missing symbol fails here, and not an hour into a run. The library is never unloaded, because
// objects and exceptions point into it.
boost::dll::shared_library Open(const fs::path& file, std::error_code& error) {
  const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  return {file, error, mode};
}

void CheckManifest(const Manifest* manifest, const fs::path& file, Kind kind) {
  if (manifest == nullptr) throw Unusable(file, Formatted("{} returned null", kSymbol));
  if (manifest->abi_version != kAbiVersion) {
    throw Unusable(file, Formatted("it was built for ABI version {}, but this Myna has version "
                                   "{}. Rebuild it against these headers",
                                   manifest->abi_version, kAbiVersion));
  }
  if (std::string_view(manifest->standard_library) != kStandardLibrary) {
    throw Unusable(file, Formatted("it was built with {}, but this Myna uses {}",
                                   manifest->standard_library, kStandardLibrary));
  }
  if (manifest->kind.name != kind.name || manifest->name != file.stem()) {
    throw Unusable(file,
                   Formatted("it holds {} \"{}\", but its folder and file name say {} \"{}\"",
                             manifest->kind.name, manifest->name, kind.name, file.stem().string()));
  }
}

const Manifest& Load(const fs::path& file, Kind kind) {
  std::error_code error;
  const boost::dll::shared_library library = Open(file, error);
  if (error) {
    const char* cause = dlerror();
    throw Unusable(file, Formatted("it does not load as a shared library ({})",
                                   cause != nullptr ? cause : error.message()));
  }
  if (!library.has(kSymbol)) {
    throw Unusable(file, Formatted("it lacks the symbol {}, which MYNA_PLUGIN defines", kSymbol));
  }
  const Manifest* manifest = nullptr;
  try {
    manifest = library.get<const Manifest*()>(kSymbol)();
  } catch (const std::exception& thrown) {
    throw Unusable(file, Formatted("it failed while starting ({})", thrown.what()));
  } catch (...) {
    throw Unusable(file, "it threw while starting");
  }
  CheckManifest(manifest, file, kind);
  return *manifest;
}

// Returns if a child process survives starting the plugin. Errors that can be caught are left for
// the parent to meet.
void Probe(const fs::path& file, Kind kind) {
  constexpr int kSurvived = 77;  // Not 0, in case the plugin itself calls exit.
  std::fflush(nullptr);
  std::array<int, 2> pipe_ends{};
  const pid_t child = pipe2(pipe_ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    constexpr int kPatienceSeconds = 60;
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    alarm(kPatienceSeconds);
    dup2(pipe_ends[1], STDOUT_FILENO);
    dup2(pipe_ends[1], STDERR_FILENO);
    [&]() noexcept {
      std::error_code unused;
      Open(file, unused);
    }();
    try {
      Schema schema;
      Load(file, kind).factory()->Declare(schema);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
    _exit(kSurvived);
  }
  close(pipe_ends[1]);
  std::string said;
  std::array<char, 1024> block{};
  for (ssize_t count = 0; (count = read(pipe_ends[0], block.data(), block.size())) > 0;) {
    if (said.size() < block.size()) said.append(block.data(), count);
  }
  close(pipe_ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kSurvived) return;
  boost::trim(said);
  std::ranges::replace(said, '\n', ' ');
  if (said.empty()) said = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it called exit";
  throw Unusable(file, Formatted("it failed while loading ({})", said));
}

}  // namespace

const Manifest& LoadPlugin(const fs::path& file, Kind kind, bool probe) {
  if (probe) Probe(file, kind);
  return Load(file, kind);
}

fs::path InstalledPlugins() {
  return canonical(boost::dll::this_line_location().parent_path()) / "myna" / "plugins";
}

}  // namespace myna
