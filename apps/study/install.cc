#include "apps/study/install.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "apps/runner/file_lock.h"
#include "apps/runner/identity.h"
#include "apps/runner/run_folder.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/parallel.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

std::string FingerprintIn(const std::string& name) { return name.substr(name.rfind('-') + 1); }

// Gives each cell the folder that holds its run already, if there is one. Its name has the cell's
// fingerprint, unless it was made before the run's code was recorded, or that is now "any".
void FindFolders(Study& study, const fs::path& folder) {
  std::map<std::string, std::string> known;
  for (const fs::path& entry : fs::directory_iterator(folder))
    known.emplace(FingerprintIn(entry.filename()), entry.filename());
  std::map<std::string, std::string> unclaimed = known;
  for (const Cell& cell : study.plan.cells) unclaimed.erase(FingerprintIn(cell.folder));

  // "any" fits a cell of each version of the code, and should get the latest.
  std::multimap<fs::file_time_type, std::string, std::greater<>> latest_first;
  for (const auto& [fingerprint, name] : unclaimed) {
    const fs::path file = folder / name / kConfigFileName;
    if (!name.starts_with('.') && is_regular_file(file))
      latest_first.emplace(last_write_time(file), name);
  }
  std::multimap<std::string, std::pair<std::string, Config>> by_outline;
  for (const auto& [time, name] : latest_first) {
    try {
      const Config stored = ReadToml(folder / name / kConfigFileName);
      by_outline.emplace(Outline(stored), std::pair{name, stored});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): no cell can use it.
    }
  }

  for (size_t k = 0; k < study.configs.size(); ++k) {
    std::string& name = study.plan.cells[k].folder;
    const auto [entry, fresh] = known.try_emplace(FingerprintIn(name), name);
    for (const std::string& text : {study.configs[k], study.alternatives[k]}) {
      if (!fresh || by_outline.empty() || text.empty()) break;
      const Config config = ParseToml(text, {});
      const auto [first, last] = by_outline.equal_range(Outline(config));
      const auto same = std::find_if(first, last, [&](const auto& candidate) {
        return !RunDifference(candidate.second.second, config);
      });
      if (same == last) continue;
      entry->second = same->second.first;
      study.configs[k] = text;
      by_outline.erase(same);
      break;
    }
    name = entry->second;
  }
}

// A study may be edited, moved, or replaced by one that has all its cells.
bool Continues(const Plan& plan, const Plan& earlier, const fs::path& folder) {
  if (plan.file.empty() || earlier.file.empty()) {
    if (plan.source == earlier.source) return true;
  } else if (plan.file == earlier.file || (!exists(fs::weakly_canonical(folder) / earlier.file) &&
                                           plan.source == earlier.source)) {
    return true;
  }
  std::set<std::string> cells;
  for (const Cell& cell : plan.cells) cells.insert(cell.folder);
  return std::ranges::all_of(earlier.cells,
                             [&](const Cell& cell) { return cells.contains(cell.folder); });
}

void RequireSameStudy(const Plan& plan, const fs::path& folder) {
  if (!exists(folder / kPlanFileName)) return;
  const Plan earlier = LoadPlan(folder / kPlanFileName);
  if (Continues(plan, earlier, folder)) return;
  const std::string whose =
      earlier.file.empty() ? Formatted("\"{}\"", earlier.title)
                           : fs::proximate(fs::weakly_canonical(folder) / earlier.file).string();
  throw InputError(
      Formatted("{} holds another study, {}. Choose another folder with --out; or add --force to "
                "replace its plan and summary, and keep its runs.",
                folder.string(), whose));
}

// Returns whether the cell held the run with no record of its code.
bool WriteConfig(const fs::path& cell, const std::string& text) {
  const fs::path file = cell / kConfigFileName;
  if (!exists(file)) {
    create_directories(cell);
    ReplaceFile(file, text);
    return false;
  }
  if (ReadFile(file, size_t{64} << 20) == text) return false;
  const Config stored = ReadToml(file);
  const Config config = ParseToml(text, {});
  if (RunDifference(stored, config)) {
    throw InputError(
        Formatted("{} has been edited. Move that cell's folder away, and change the study instead.",
                  file.string()));
  }
  // A cell that has yet to finish runs from this file, and so must keep an "any".
  const bool finished = exists(cell / kResultFileName);
  const Config continued = Continued(finished ? stored : WithoutCode(stored), config);
  if (FirstDifference(stored, continued)) ReplaceFile(file, ToToml(continued));
  return exists(cell / kLogFileName) && !FirstDifference(stored, WithoutCode(stored)) &&
         FirstDifference(config, WithoutCode(config));
}

}  // namespace

int Install(Study& study, const fs::path& folder, bool force) {
  if (!exists(folder / kPlanFileName)) {
    for (const char* name : {kConfigFileName, "summary.csv"}) {
      if (exists(folder / name))
        throw InputError(
            Formatted("{} has a {}, but holds no study. Choose another folder with --out.",
                      folder.string(), name));
    }
  }
  const FileLock lock = FileLock::Wait(folder / ".lock");
  if (!study.file.empty()) study.plan.file = fs::relative(study.file, folder);
  FindFolders(study, folder);
  if (!force) RequireSameStudy(study.plan, folder);

  std::vector<size_t> firsts;
  std::set<std::string> seen;
  for (size_t k = 0; k < study.configs.size(); ++k) {
    if (seen.insert(study.plan.cells[k].folder).second) firsts.push_back(k);
  }
  std::atomic<int> unrecorded = 0;
  ParallelFor(static_cast<int>(firsts.size()), [&](int i) {
    if (WriteConfig(folder / study.plan.cells[firsts[i]].folder, study.configs[firsts[i]]))
      ++unrecorded;
  });
  SavePlan(study.plan, folder / kPlanFileName);
  return unrecorded;
}

}  // namespace myna
