#include "apps/runner/identity.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>

#include "core/checksum.h"
#include "core/formatted.h"
#include "core/random.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr std::array kPathKeys{"path", "actions_path", "from"};
// Beside a `checksum`, the one that an earlier Myna would have found for the same files.
constexpr const char* kFormerChecksumKey = "former_checksum";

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

// Changes each table of `config` from the innermost on, given the table at the same place in
// `stored`, or else an empty one. Tables of the user's own keys are left alone.
Config Rewritten(const Config& config, const Config& stored,
                 const std::function<void(Config& table, const Config& stored)>& change) {
  if (const auto* list = config.If<Config::List>()) {
    const auto* theirs = stored.If<Config::List>();
    Config::List rewritten;
    for (size_t i = 0; i < list->size(); ++i) {
      const bool paired = theirs != nullptr && i < theirs->size();
      rewritten.push_back(Rewritten((*list)[i], paired ? (*theirs)[i] : Config(), change));
    }
    return rewritten;
  }
  if (config.If<Config::Entries>() == nullptr || HoldsUsersKeys(config.origin().key)) return config;
  Config table;
  for (const auto& [key, value] : *config.If<Config::Entries>()) {
    const Config* theirs = stored.Find(key);
    table.Set(key, Rewritten(value, theirs != nullptr ? *theirs : Config(), change));
  }
  change(table, stored);
  return table;
}

bool Same(const Config* a, const Config* b) {
  return a != nullptr && b != nullptr && !FirstDifference(*a, *b);
}

std::string SortedText(const Config& config) {
  std::vector<std::string> parts;
  if (const auto* list = config.If<Config::List>()) {
    for (const Config& element : *list) parts.push_back(SortedText(element));
  } else if (const auto* entries = config.If<Config::Entries>()) {
    for (const auto& [key, value] : *entries) {
      if (!key.ends_with("checksum")) parts.push_back(key + SortedText(value));
    }
    std::ranges::sort(parts);
  } else {
    return InlineToml(config);
  }
  std::string text = "(";
  for (const std::string& part : parts) text += part + ",";
  return text + ")";
}

}  // namespace

Config Portable(Config config) {
  if (config.If<Config::Entries>() == nullptr || HoldsUsersKeys(config.origin().key)) return config;
  if (config.Find("checksum") != nullptr) {
    for (const char* key : kPathKeys) config.Erase(key);
    config.Erase(kFormerChecksumKey);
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

Config WithoutCode(const Config& config) {
  return Rewritten(config, {}, [](Config& table, const Config& /*stored*/) {
    for (const auto key : {kCodeChecksumKey, kPluginChecksumKey}) table.Erase(key);
  });
}

std::optional<std::string> RunDifference(const Config& stored, const Config& config) {
  const Config comparable =
      Rewritten(Continued(stored, config), stored, [](Config& table, const Config& theirs) {
        for (const auto key : {kCodeChecksumKey, kPluginChecksumKey}) {
          if (theirs.Find(key) == nullptr) table.Erase(key);
        }
      });
  return FirstDifference(Portable(stored), Portable(comparable));
}

Config Continued(const Config& stored, const Config& config) {
  const Config any = std::string(kAnyChecksum);
  return Rewritten(config, stored, [&](Config& table, const Config& theirs) {
    for (const auto key : {kCodeChecksumKey, kPluginChecksumKey}) {
      if (Same(table.Find(key), &any) && theirs.Find(key) != nullptr)
        table.Set(key, *theirs.Find(key));
    }
    if (Same(table.Find(kFormerChecksumKey), theirs.Find("checksum")))
      table.Set("checksum", *theirs.Find("checksum"));
    // An earlier Myna sorted them.
    if (Same(table.Find("arguments"), theirs.Find("arguments")))
      table.Set("arguments", *theirs.Find("arguments"));
  });
}

std::string Outline(const Config& config) { return SortedText(Portable(config)); }

}  // namespace myna
