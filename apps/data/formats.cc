#include "apps/data/formats.h"

#include <unistd.h>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <fstream>
#include <system_error>

#include "core/files.h"
#include "core/formatted.h"
#include "core/impostors.h"
#include "core/number_text.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

std::string ExtensionOf(const fs::path& path) {
  return boost::to_lower_copy(path.extension().string());
}

bool IsDocumentation(const fs::path& file) {
  return boost::istarts_with(file.filename().string(), "readme") ||
         boost::istarts_with(file.filename().string(), "licen");
}

// Without hidden ones.
std::vector<fs::path> FilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (!file.filename().string().starts_with('.')) files.push_back(file);
  }
  std::ranges::sort(files, NaturallyBefore);
  return files;
}

}  // namespace

FormatFinder::FormatFinder(const Registry& registry, const std::optional<Config>& format,
                           double size_limit)
    : registry_(registry),
      given_(format ? registry.Make<Format>(*format, {}) : nullptr),
      size_limit_(size_limit) {}

DataSource FormatFinder::Open(const fs::path& path) const {
  DataSource source{.path = path,
                    .extension = ExtensionOf(path),
                    .head = std::string(512, '\0'),
                    .size_limit = size_limit_};
  if (is_directory(path)) {
    source.head.clear();
    return source;
  }
  if (exists(path) && !is_regular_file(path))
    throw source.Error("is not a file or a folder. Save it to a file first.");
  std::ifstream in(path, std::ios::binary);
  if (!in)
    throw source.Error(Formatted("cannot be read: {}.", std::generic_category().message(errno)));
  source.head.resize(in.read(source.head.data(), std::ssize(source.head)).gcount());
  if (source.head.empty()) throw source.Error("is empty.");
  if (const std::string what = KnownImpostor(source.head); !what.empty())
    throw source.Error(Formatted("is {}.", what));
  return source;
}

const Format* FormatFinder::Find(const DataSource& source) {
  if (given_)
    return given_->Recognizes(source) || !is_directory(source.path) ? given_.get() : nullptr;
  std::vector<std::string> names = registry_.Names(Format::kKind);
  std::ranges::stable_partition(
      names, [&](const std::string& name) { return "." + name == source.extension; });
  for (const std::string& name : names) {
    const auto [entry, fresh] = made_.try_emplace(name);
    try {
      if (fresh) entry->second = registry_.Make<Format>(Config::Named(name), {});
    } catch (const InputError& error) {
      failures_ += Formatted(" {}", error.what());  // It matters only if no other fits.
    }
    if (entry->second && entry->second->Recognizes(source)) return entry->second.get();
  }
  return nullptr;
}

std::vector<DataSource> FormatFinder::Expand(const std::vector<fs::path>& paths,
                                             std::vector<std::string>& notes) {
  std::vector<DataSource> sources;
  for (const fs::path& path : paths) {
    const DataSource source = Open(path);
    if (Find(source) != nullptr) {
      sources.push_back(source);
      continue;
    }
    const size_t before = sources.size();
    std::vector<std::string> others;
    for (const fs::path& file : is_directory(path) ? FilesIn(path) : std::vector<fs::path>()) {
      // Only a file that is named like data is held to account for not being any.
      const std::string extension = ExtensionOf(file);
      if (is_regular_file(file) && !extension.empty() && !IsDocumentation(file)) {
        if (const DataSource inner = Open(file); Find(inner) != nullptr) {
          sources.push_back(inner);
          continue;
        }
      }
      others.push_back(file.filename());
    }
    if (sources.size() == before) {
      throw source.Error(
          Formatted("{} that Myna reads. They are {}; set demonstrations.format to try one.{}",
                    is_directory(path) ? "holds no file in a format" : "is in no format",
                    boost::join(registry_.Names(Format::kKind), ", "), failures_));
    }
    if (!others.empty())
      notes.push_back(
          Formatted("In {}, these were not read: {}.", path.string(), boost::join(others, ", ")));
  }
  return sources;
}

Document FormatFinder::Read(const DataSource& source) { return Find(source)->Read(source); }

}  // namespace myna
