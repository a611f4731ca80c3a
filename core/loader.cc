#include "core/loader.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <boost/scope/defer.hpp>
#include <cstring>
#include <system_error>

#include "core/files.h"
#include "core/formatted.h"
#include "core/process.h"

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

constexpr int kSurvived = 77;  // Not 0, in case the plugin itself calls exit.

// Returns if a new process survives starting the plugin. A mere fork would not do, since another
// thread may hold a lock that loading needs.
void Probe(const fs::path& file, Kind kind) {
  const int output = memfd_create("probe", MFD_CLOEXEC);
  if (output < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  const boost::scope::defer_guard cleanup([&] { close(output); });
  const fs::path log = Formatted("/proc/self/fd/{}", output);
  const pid_t child =
      Spawn({InstallPrefix() / "libexec/myna/probe", file, std::string(kind.name)}, log);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == kSurvived) return;
  constexpr size_t kLongestQuote = 1024;
  std::string said = boost::trim_copy(ReadFile(log, -1).substr(0, kLongestQuote));
  std::ranges::replace(said, '\n', ' ');
  if (said.empty()) said = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it called exit";
  throw Unusable(file, Formatted("it failed while loading ({})", said));
}

}  // namespace

void TryPluginAndExit(const fs::path& file, Kind kind) {
  constexpr int kPatienceSeconds = 60;
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  alarm(kPatienceSeconds);
  [&]() noexcept {
    std::error_code unused;
    Open(file, unused);
  }();
  try {
    Schema schema;
    Load(file, kind).factory()->Declare(schema);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the parent meets it too, and reports it.
  }
  _exit(kSurvived);
}

const Manifest& LoadPlugin(const fs::path& file, Kind kind, bool probe) {
  if (probe) Probe(file, kind);
  return Load(file, kind);
}

fs::path InstalledPlugins() {
  return canonical(boost::dll::this_line_location().parent_path()) / "myna" / "plugins";
}

}  // namespace myna
