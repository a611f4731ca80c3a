#include "apps/study/install.h"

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

namespace fs = std::filesystem;

void Install(Study& study, const fs::path& folder) {
  for (const char* name : {kConfigFileName, "summary.csv"}) {
    if (exists(folder / name) && !exists(folder / kPlanFileName))
      throw InputError(
          Formatted("{} has a {}, but holds no study. Choose another folder with --out.",
                    folder.string(), name));
  }
  const FileLock lock = FileLock::Wait(folder / ".lock");
  const auto fingerprint = [](const std::string& name) { return name.substr(name.rfind('-') + 1); };
  std::map<std::string, std::string> known;
  for (const fs::path& entry : fs::directory_iterator(folder))
    known.emplace(fingerprint(entry.filename()), entry.filename());

  std::vector<size_t> firsts;
  std::set<std::string> seen;
  for (size_t k = 0; k < study.configs.size(); ++k) {
    std::string& name = study.plan.cells[k].folder;
    name = known.try_emplace(fingerprint(name), name).first->second;
    if (seen.insert(name).second) firsts.push_back(k);
  }
  ParallelFor(static_cast<int>(firsts.size()), [&](int i) {
    const fs::path cell = folder / study.plan.cells[firsts[i]].folder;
    const std::string& config = study.configs[firsts[i]];
    const fs::path file = cell / kConfigFileName;
    if (exists(file)) {
      if (ReadFile(file, size_t{64} << 20) == config) return;
      // Otherwise only the paths of its files have changed.
      if (FirstDifference(Portable(ReadToml(file)), Portable(ParseToml(config, {})))) {
        throw InputError(Formatted(
            "{} has been edited. Move that cell's folder away, and change the study instead.",
            file.string()));
      }
    }
    create_directories(cell);
    ReplaceFile(file, config);
  });
  SavePlan(study.plan, folder / kPlanFileName);
}

}  // namespace myna
