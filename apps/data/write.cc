#include "apps/data/write.h"

#include <unistd.h>
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/scope/defer.hpp>
#include <system_error>

#include "core/formatted.h"

namespace myna {

namespace fs = std::filesystem;

std::unique_ptr<Format> FormatToWrite(const fs::path& path, const std::optional<std::string>& name,
                                      const Registry& registry) {
  const std::string extension = boost::to_lower_copy(path.extension().string());
  const std::string usual = extension.empty()     ? "minari"
                            : extension == ".tsv" ? "csv"
                                                  : extension.substr(1);
  const std::string remedy =
      "End the path in .csv, .tsv or .npz, or give it no extension for a Minari folder.";
  if (!name && std::ranges::count(registry.Names(Format::kKind), usual) == 0)
    throw InputError(
        Formatted("The name {} does not say which format to write. {}", path.string(), remedy));
  auto format = registry.Make<Format>(Config::Named(name.value_or(usual)), {});
  Context{.label = path.string()}.Require<WritableFormat>(*format, remedy);
  return format;
}

std::vector<std::string> WriteDataset(const Dataset& data, const Format& format,
                                      const fs::path& path) {
  fs::path target = fs::weakly_canonical(absolute(path));
  if (!target.has_filename()) target = target.parent_path();
  const fs::path drafts = target.parent_path() / Formatted(".myna-{}.part", getpid());
  create_directories(drafts);
  const boost::scope::defer_guard cleanup([&] {
    std::error_code unused;
    remove_all(drafts, unused);
  });
  try {
    auto notes =
        dynamic_cast<const WritableFormat&>(format).Write(data, drafts / target.filename());
    const fs::path draft = drafts / target.filename();
    if (!is_directory(target)) {
      rename(draft, target);
    } else if (is_directory(draft)) {  // The empty folder stays, since a shell may be in it.
      for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(draft), {}))
        rename(entry, target / entry.filename());
    } else {
      throw InputError(Formatted("{} is a folder, but this format is one file.", path.string()));
    }
    return notes;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {  // The formats' libraries do not say that a disk is full.
    throw std::runtime_error(Formatted(
        "{} cannot be written: {}", path.string(),
        fs::space(drafts).available == 0 ? std::generic_category().message(ENOSPC) : error.what()));
  }
}

}  // namespace myna
