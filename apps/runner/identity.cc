#include "apps/runner/identity.h"

#include "core/formatted.h"
#include "core/random.h"
#include "core/toml.h"

namespace myna {

Config Portable(Config config) {
  if (config.If<Config::Entries>() == nullptr) return config;
  if (config.Find("checksum") != nullptr) {
    for (const char* key : {"path", "actions_path", "from"}) config.Erase(key);
  }
  Config::Entries entries = *config.If<Config::Entries>();
  for (auto& [key, value] : entries) value = Portable(std::move(value));
  return entries;
}

std::string Fingerprint(const Config& config) {
  return Formatted("{:016x}", Random(0, ToToml(Portable(config))).Bits());
}

}  // namespace myna
