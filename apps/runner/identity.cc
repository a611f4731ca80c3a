#include "apps/runner/identity.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/formatted.h"
#include "core/random.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr std::array kPathKeys{"path", "actions_path", "from"};

// Tries the longest tail first, and for each the nearest folder.
fs::path Find(const fs::path& lost, const fs::path& start) {
  std::error_code unreachable;
  if (!lost.is_absolute() || exists(lost, unreachable)) return lost;
  for (fs::path tail = lost.relative_path(); !tail.empty() && tail != ".";
       tail = tail.lexically_relative(*tail.begin())) {
    for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
      if (exists(folder / tail, unreachable)) return folder / tail;
    }
  }
  return lost;
}

Config Found(const Config& paths) {
  Config found = paths;
  if (const auto* list = paths.If<Config::List>()) {
    Config::List each;
    for (const Config& path : *list) each.push_back(Found(path));
    found = each;
  } else if (paths.If<std::string>() != nullptr && paths.origin().source) {
    found = Find(*paths.If<std::string>(), paths.origin().source->folder).string();
  }
  found.set_origin(paths.origin());
  return found;
}

}  // namespace

Config Portable(Config config) {
  if (config.If<Config::Entries>() == nullptr) return config;
  if (config.Find("checksum") != nullptr) {
    for (const char* key : kPathKeys) config.Erase(key);
  }
  Config::Entries entries = *config.If<Config::Entries>();
  for (auto& [key, value] : entries) value = Portable(std::move(value));
  return entries;
}

Config Relocated(Config config) {
  if (config.If<Config::Entries>() == nullptr) return config;
  const Config* checksum = config.Find("checksum");
  const bool pinned = checksum != nullptr && FirstDifference(*checksum, std::string("any"));
  const Config::Entries entries = *config.If<Config::Entries>();
  for (const auto& [key, value] : entries)
    config.Set(key,
               pinned && std::ranges::count(kPathKeys, key) > 0 ? Found(value) : Relocated(value));
  return config;
}

std::string Fingerprint(const Config& config) {
  return Formatted("{:016x}", Random(0, ToToml(Portable(config))).Bits());
}

}  // namespace myna
