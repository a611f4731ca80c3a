#include "apps/data/formats.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <set>

#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

bool IsWorkbook(const fs::path& file) {
  return std::ranges::count(
             std::array{".xlsx", ".xlsm", ".xls", ".ods", ".docx", ".doc", ".pptx", ".ppt"},
             boost::to_lower_copy(file.extension().string())) > 0;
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

// pandas and Spark save a folder KEY=VALUE for each value of a column, and leave the column out.
// Returns the file of each episode in such a dataset, or none if the folder is not one.
std::vector<fs::path> PartitionsOf(const DataSource& folder) {
  std::vector<fs::path> files;
  for (const fs::path& entry : FilesIn(folder.path)) {
    const std::string name = entry.filename().string();
    if (!is_directory(entry) || name.find('=') == std::string::npos) continue;
    const std::string key = boost::to_lower_copy(name.substr(0, name.find('=')));
    const std::vector<fs::path> inner = FilesIn(entry);
    if (std::ranges::count(std::array{"episode", "episode_index", "episode_id"}, key) == 0 ||
        inner.size() != 1 || is_directory(inner[0]))
      throw folder.Error(Formatted(
          "is partitioned into folders such as {}, which Myna reads only if each is an episode in "
          "one file. Save it as one table.",
          name));
    files.push_back(inner[0]);
  }
  return files;
}

}  // namespace

FormatFinder::FormatFinder(const Registry& registry, const std::optional<Config>& format,
                           double size_limit)
    : registry_(registry),
      given_(format ? registry.Make<Format>(*format, {}) : nullptr),
      size_limit_(size_limit) {}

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
    if (entry->second && source.Reading([&] { return entry->second->Recognizes(source); }))
      return entry->second.get();
  }
  return nullptr;
}

InputError FormatFinder::Unknown(const DataSource& source) const {
  return source.Error(
      Formatted("{} that Myna reads. They are {}; set demonstrations.format to try one.{}",
                is_directory(source.path) ? "holds no file in a format" : "is in no format",
                boost::join(registry_.Names(Format::kKind), ", "), failures_));
}

std::vector<DataSource> FormatFinder::Within(const DataSource& folder,
                                             std::vector<std::string>& notes) {
  const std::vector<fs::path> entries = FilesIn(folder.path);
  std::vector<DataSource> sources;
  std::vector<DataSource> unknown;
  const auto take = [&](const auto& wanted) {
    for (const fs::path& entry : entries) {
      if (!wanted(entry)) continue;
      const DataSource inner = DataSource::Open(entry, size_limit_);
      (Find(inner) != nullptr ? sources : unknown).push_back(inner);
    }
  };
  // Only a file that is named like data is held to account for not being any.
  take([](const fs::path& entry) {
    return !is_directory(entry) && entry.has_extension() && !IsDocumentation(entry) &&
           !IsWorkbook(entry);
  });
  for (const DataSource& file : unknown) {
    if (std::ranges::count(sources, file.extension, &DataSource::extension) > 0)
      throw Unknown(file);
  }
  if (sources.empty()) take([](const fs::path& entry) { return is_directory(entry); });
  std::set<fs::path> read;
  if (sources.empty()) {
    for (const fs::path& file : PartitionsOf(folder)) {
      if (Find(sources.emplace_back(DataSource::Open(file, size_limit_))) == nullptr)
        throw Unknown(sources.back());
      read.insert(file.parent_path());
    }
  }
  if (sources.empty()) take(IsWorkbook);
  if (sources.empty()) throw Unknown(folder);

  for (const DataSource& source : sources) read.insert(source.path);
  std::vector<std::string> others;
  for (const fs::path& entry : entries) {
    if (!read.contains(entry))
      others.push_back(entry.filename().string() +
                       (IsWorkbook(entry) ? " (if it holds data, save it as CSV)" : ""));
  }
  if (!others.empty())
    notes.push_back(Formatted("In {}, these were not read: {}.", folder.path.string(),
                              boost::join(others, ", ")));
  return sources;
}

std::vector<DataSource> FormatFinder::Expand(const std::vector<fs::path>& paths,
                                             std::vector<std::string>& notes) {
  std::vector<DataSource> sources;
  for (const fs::path& path : paths) {
    const DataSource source = DataSource::Open(path, size_limit_);
    if (Find(source) != nullptr) {
      sources.push_back(source);
    } else if (is_directory(path)) {
      std::ranges::move(Within(source, notes), std::back_inserter(sources));
    } else {
      throw Unknown(source);
    }
  }
  return sources;
}

Document FormatFinder::Read(const DataSource& source) { return Find(source)->Read(source); }

}  // namespace myna
