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
#include <format>
#include <system_error>

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSymbol = "myna_plugin";

InputError Unusable(const fs::path& file, std::string_view cause) {
  return InputError(std::format("The plugin {} cannot be used: {}.", file.string(), cause));
}

// A missing symbol fails here, and not an hour into a run. The library is never unloaded, because
// objects and exceptions point into it.
boost::dll::shared_library Open(const fs::path& file, std::error_code& error) {
  const auto mode = static_cast<boost::dll::load_mode::type>(RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  return {file, error, mode};
}

void Probe(const fs::path& file) {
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
      std::error_code reported_by_parent;
      Open(file, reported_by_parent);
    }();
    _exit(0);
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
  if (status == 0) return;
  boost::trim(said);
  std::ranges::replace(said, '\n', ' ');
  if (said.empty() && WIFSIGNALED(status)) said = strsignal(WTERMSIG(status));
  throw Unusable(file, std::format("it failed while loading ({})", said));
}

void CheckManifest(const Manifest* manifest, const fs::path& file, Kind kind) {
  if (manifest == nullptr) throw Unusable(file, std::format("{} returned null", kSymbol));
  if (manifest->abi_version != kAbiVersion) {
    throw Unusable(file, std::format("it was built for ABI version {}, but this Myna has version "
                                     "{}. Rebuild it against these headers",
                                     manifest->abi_version, kAbiVersion));
  }
  if (std::string_view(manifest->standard_library) != kStandardLibrary) {
    throw Unusable(file, std::format("it was built with {}, but this Myna uses {}",
                                     manifest->standard_library, kStandardLibrary));
  }
  if (manifest->kind.name != kind.name || manifest->name != file.stem()) {
    throw Unusable(
        file, std::format("it holds {} \"{}\", but its folder and file name say {} \"{}\"",
                          manifest->kind.name, manifest->name, kind.name, file.stem().string()));
  }
}

}  // namespace

const Manifest& LoadPlugin(const fs::path& file, Kind kind, bool probe) {
  if (probe) Probe(file);
  std::error_code error;
  const boost::dll::shared_library library = Open(file, error);
  if (error) {
    const char* cause = dlerror();
    throw Unusable(file, std::format("it does not load as a shared library ({})",
                                     cause != nullptr ? cause : error.message()));
  }
  if (!library.has(kSymbol)) {
    throw Unusable(file, std::format("it lacks the symbol {}, which MYNA_PLUGIN defines", kSymbol));
  }
  const Manifest* manifest = nullptr;
  try {
    manifest = library.get<const Manifest*()>(kSymbol)();
  } catch (const std::exception& thrown) {
    throw Unusable(file, std::format("it failed while starting ({})", thrown.what()));
  } catch (...) {
    throw Unusable(file, "it threw while starting");
  }
  CheckManifest(manifest, file, kind);
  return *manifest;
}

fs::path InstalledPlugins() {
  return absolute(boost::dll::this_line_location()).lexically_normal().parent_path() / "myna" /
         "plugins";
}

}  // namespace myna
