#include "core/registry.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cstdlib>
#include <ranges>

#include "core/checksum.h"
#include "core/expert.h"
#include "core/exporter.h"
#include "core/files.h"
#include "core/format.h"
#include "core/formatted.h"
#include "core/learner.h"
#include "core/loader.h"
#include "core/metric.h"
#include "core/optimizer.h"
#include "core/policy.h"
#include "core/renderer.h"
#include "core/reward.h"
#include "core/system.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

// Runs a plugin's own start-up code, and names the plugin in whatever that throws.
void Guard(const Description& plugin, const std::function<void()>& start) {
  std::string cause = "it threw something that is not a std::exception";
  try {
    start();
    return;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
  throw InputError(
      Formatted("{} ({}) failed while starting: {}", plugin.label, plugin.file.string(), cause));
}

// A library is never unloaded, so a process goes on with the code that it first found in the file.
std::string ChecksumWhenLoaded(const fs::path& file) {
  static std::mutex mutex;
  static std::map<fs::path, std::string> checksums;
  const std::scoped_lock lock(mutex);
  std::string& checksum = checksums[file];
  if (checksum.empty()) checksum = Checksum().Add(ReadFile(file, -1)).text();
  return checksum;
}

}  // namespace

std::span<const Kind> Kinds() {
  static constexpr std::array kKinds{System::kKind,    Expert::kKind,  Policy::kKind,
                                     Learner::kKind,   Metric::kKind,  Certificate::kKind,
                                     Optimizer::kKind, Reward::kKind,  Format::kKind,
                                     Exporter::kKind,  Renderer::kKind};
  return kKinds;
}

Kind KindNamed(std::string_view name) {
  std::vector<std::string> names;
  for (const Kind kind : Kinds()) {
    if (boost::iequals(name, kind.name) || boost::iequals(name, kind.folder)) return kind;
    names.emplace_back(kind.name);
  }
  throw InputError(Formatted("\"{}\" is not a kind of plugin. {}", name, Suggest(name, names)));
}

Registry::Registry(const std::vector<fs::path>& folders) : folders_{InstalledPlugins()} {
  const auto add = [this](const fs::path& folder) {
    std::error_code missing;
    const auto same = [&](const fs::path& known) { return equivalent(known, folder, missing); };
    if (std::ranges::none_of(folders_, same)) folders_.push_back(absolute(folder));
  };
  const char* variable = std::getenv("MYNA_PLUGIN_PATH");
  for (const auto part : std::views::split(std::string_view(variable ? variable : ""), ':')) {
    // In PATH an empty entry means the working folder. Code must not load from there by accident.
    if (!part.empty()) add(std::string_view(part.begin(), part.end()));
  }
  for (const fs::path& folder : folders) {
    if (!is_directory(folder)) {
      throw InputError(Formatted("The plugin path {} is not a folder.", folder.string()));
    }
    add(folder);
  }
}

std::multimap<std::string, fs::path> Registry::Files(Kind kind) const {
  std::multimap<std::string, fs::path> files;
  for (const fs::path& folder : folders_) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder / kind.folder, missing)) {
      if (entry.path().extension() == ".so") files.emplace(entry.path().stem(), entry.path());
    }
  }
  return files;
}

std::vector<std::string> Registry::Names(Kind kind) const {
  std::vector<std::string> names;
  for (const auto& [name, file] : Files(kind)) {
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names;
}

Description Registry::Describe(Kind kind, std::string_view name) const {
  return Open(kind, std::string(name));
}

Description Registry::Open(Kind kind, const Config& name) const {
  const std::string given = OptionType<std::string>::Read(name);
  const std::scoped_lock lock(mutex_);
  auto& [file, manifest] = loaded_[Formatted("{}/{}", kind.folder, given)];
  if (manifest == nullptr) {
    // The name is matched against the folders' entries, so it can never reach outside them.
    std::vector<fs::path> matches;
    for (const auto& [stem, path] : Files(kind)) {
      if (boost::iequals(stem, given)) matches.push_back(path);
    }
    if (matches.empty()) {
      throw name.Error(Formatted("{}\"{}\" is not a known {}. {}", name.origin().source ? "= " : "",
                                 given, kind.name, Suggest(given, Names(kind))));
    }
    if (matches.size() > 1) {
      throw InputError(Formatted("Two plugins are {} \"{}\": {} and {}. Rename or remove one.",
                                 kind.name, given, matches[0].string(), matches[1].string()));
    }
    file = matches[0];
    manifest = &LoadPlugin(file, kind, /*probe=*/file.parent_path().parent_path() != folders_[0]);
  }
  Description plugin;
  plugin.label = Formatted("{} \"{}\"", kind.name, manifest->name);
  plugin.name = manifest->name;
  plugin.summary = manifest->summary;
  plugin.file = file;
  Guard(plugin, [&] {
    plugin.factory = manifest->factory();
    plugin.factory->Declare(plugin.schema);
  });
  return plugin;
}

std::unique_ptr<Component> Registry::Make(Kind kind, const Config& config, Context context) const {
  const Config* name = config.Find("name");
  if (name == nullptr) {
    throw config.Error(
        Formatted("needs a name, to say which {} it is. {}", kind.name, Suggest("", Names(kind))));
  }
  const Description plugin = Open(kind, *name);
  Config options = config;
  options.Erase("name");
  options.Erase(kPluginChecksumKey);
  plugin.schema.Read(options, plugin.label);

  context.registry = this;
  context.label = plugin.label;
  std::unique_ptr<Component> component;
  Guard(plugin, [&] { component = plugin.factory->Make(context); });
  component->label_ = plugin.label;
  component->config_ = Config::Named(plugin.name);
  component->config_.Merge(plugin.schema.Write());
  if (plugin.file.parent_path().parent_path() != folders_[0]) {
    const Config* given = config.Find(kPluginChecksumKey);
    const bool any = given != nullptr && !FirstDifference(*given, std::string(kAnyChecksum));
    component->config_.Set(kPluginChecksumKey,
                           any ? std::string(kAnyChecksum) : ChecksumWhenLoaded(plugin.file));
  }
  return component;
}

}  // namespace myna
