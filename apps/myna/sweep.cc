#include <algorithm>
#include <iostream>
#include <regex>

#include "apps/myna/commands.h"
#include "apps/myna/progress.h"
#include "apps/runner/file_lock.h"
#include "apps/runner/interruption.h"
#include "apps/runner/run_folder.h"
#include "apps/study/findings.h"
#include "apps/study/install.h"
#include "apps/study/slurm.h"
#include "apps/study/study.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/parallel.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

std::pair<int, int> ParseShard(const std::string& text) {
  std::smatch found;
  if (std::regex_match(text, found, std::regex(R"(([1-9]\d{0,8})/(\d{1,9}))")) &&
      std::stoi(found[1]) <= std::stoi(found[2]))
    return {std::stoi(found[1]), std::stoi(found[2])};
  throw InputError(Formatted("--shard must be I/N, with I from 1 to N, but is \"{}\".", text));
}

bool KeepsFormerDefaults(const fs::path& folder) try {
  return LoadPlan(folder / kPlanFileName).former_defaults;
} catch (const InputError&) {  // There is no study yet, or Install will say what is wrong with it.
  return false;
}

Plan Prepare(const fs::path& file, const fs::path& folder, bool force, const CommandLine& line) {
  Study study = ReadStudy(file, line.changes(), KeepsFormerDefaults(folder), line.registry());
  if (study.plan.former_defaults)
    std::cerr << "myna: This study was begun by an earlier Myna, and keeps its defaults. Use "
                 "another folder for today's.\n";
  if (const int unrecorded = Install(study, folder, force); unrecorded > 0) {
    std::cerr << Formatted(
        "myna: warning: {} cells have no record of their Python or plugin code, and are reused. If "
        "that code has changed since they ran, use another folder.\n",
        unrecorded);
  }
  return std::move(study.plan);
}

// Returns the number that failed. A signal ends the process.
size_t Sweep(const fs::path& folder, const std::vector<std::string>& cells, const Program& program,
             int jobs) {
  size_t failures = 0;
  std::optional<Progress> progress(std::in_place);
  const bool finished = RunCells(folder, cells, program, jobs, [&](size_t done, size_t failed) {
    failures = failed;
    progress->Update(static_cast<double>(done) / static_cast<double>(cells.size()),
                     Formatted("{} of {} cells{}", done, cells.size(),
                               failed > 0 ? Formatted(", {} failed", failed) : ""));
  });
  progress.reset();
  if (finished) return failures;
  std::cerr << Formatted(
      "myna: Stopped, with the work so far saved in {}. Run it again to carry on.\n",
      folder.string());
  Interruption::Exit();
}

// Under the lock, the last sweep to write the summary has seen every result, and the latest form of
// the study.
void WriteSummary(const fs::path& folder) {
  const FileLock lock = FileLock::Wait(folder / ".lock");
  const Plan plan = LoadPlan(folder / kPlanFileName);
  ReplaceFile(folder / "summary.csv", SummaryCsv(plan, ReadOutcomes(plan, folder)));
}

size_t CountFinished(const Plan& plan, const fs::path& folder) {
  return std::ranges::count_if(
      plan.cells, [&](const Cell& cell) { return exists(folder / cell.folder / kResultFileName); });
}

void Print(const Analysis& analysis, size_t reused, bool json) {
  constexpr size_t kMostRows = 60;
  for (const std::string& warning : WarningsOf(analysis))
    std::cerr << "myna: warning: " << warning << "\n";
  if (json) {
    Json all = ToJson(analysis);
    all["reused"] = reused;
    std::cout << Dump(all, /*indented=*/true);
    return;
  }
  for (TitledTable& table : TablesOf(analysis)) {
    const size_t hidden = table.rows.size() - std::min(table.rows.size(), kMostRows + 1);
    table.rows.resize(table.rows.size() - hidden);
    std::cout << Formatted(
        "{}:\n{}{}\n", table.title, FormatTable(table.rows, 1),
        hidden > 0 ? Formatted("  and {} more rows, which --json has\n", hidden) : "");
  }
  if (reused > 0) {
    std::cout << Formatted("Reused {} of {} cells, which had finished before this sweep.\n", reused,
                           analysis.outcomes.size());
  }
}

}  // namespace

int SweepCommand(CommandLine& line) {
  std::string file;
  std::optional<std::string> out;
  std::optional<int> jobs;
  std::optional<std::string> shard;
  std::optional<std::string> plan_file;
  bool slurm = false;
  std::vector<std::string> sbatch;
  bool json = false;
  line.Required("STUDY.toml | DIR", file);
  line.Value("out", "DIR", out, "The study's folder. By default, runs/ and the file's name.");
  line.Count("jobs", jobs,
             "Cells to run at once. By default, one for each core. With --slurm, the most tasks.");
  line.Setting("seeds", "N", "seeds", "Another count, or list, than the study's.");
  line.Settings();
  line.Value("shard", "I/N", shard, "Run only part I of N, from 1.");
  line.Flag("slurm", slurm, "Submit the missing cells as a job array, and return.");
  line.Repeated("sbatch", "OPTION", sbatch, "Passed to sbatch, as in --sbatch=--time=30.");
  line.Value("plan", "FILE", plan_file, "Run only the cells that this lists, as Slurm's tasks do.");
  bool force = false;
  line.Flag("force", force, "Take over a folder that holds another study. Its runs are kept.");
  line.Flag("json", json, "Print the statistics as JSON.");
  line.Parse();
  const auto [part, parts] = ParseShard(shard.value_or("1/1"));
  if (!slurm && !sbatch.empty()) throw InputError("--sbatch needs --slurm.");

  if (std::ranges::any_of(sbatch, [](const std::string& option) {
        return option.starts_with("--arr") || option.starts_with("-a");
      }))
    throw InputError(
        "--sbatch cannot set the array, which Myna sizes. Limit its tasks with --jobs.");

  const bool installed = fs::is_directory(file);
  if (installed && (out || FirstDifference(line.changes(), Config())))
    throw InputError(
        "A study's folder is swept as it stands. To change it, give the study's file.");
  const fs::path folder = installed ? fs::path(file)
                          : out     ? fs::path(*out)
                                    : fs::path("runs") / StudyName(file);
  const Plan plan =
      installed ? LoadPlan(folder / kPlanFileName) : Prepare(file, folder, force, line);
  const Plan mine = plan_file ? LoadPlan(*plan_file) : plan;
  const std::vector<std::string> missing = MissingCells(mine, folder, part, parts);
  const size_t reused = CountFinished(plan, folder);
  if ((slurm || parts > 1) && !FileLock::Wait(folder / ".lock").exclusive()) {
    throw InputError(
        Formatted("The file system of {} has no locks, which sweeps that share a folder need. Run "
                  "one sweep, or choose another folder with --out.",
                  folder.string()));
  }
  Program program{.file = fs::read_symlink("/proc/self/exe"), .flags = {}};
  for (const std::string& path : line.plugin_paths())
    program.flags.push_back("--plugin-path=" + fs::absolute(path).string());

  if (!installed && !missing.empty() && exists(folder / "summary.csv")) WriteSummary(folder);
  if (slurm && !missing.empty()) {
    const Submission submitted = SubmitToSlurm(plan, missing, folder, program, jobs, sbatch);
    std::cout
        << (json
                ? Dump({{"job", submitted.job},
                        {"tasks", submitted.tasks},
                        {"cells", missing.size()},
                        {"reused", reused}},
                       /*indented=*/true)
                : Formatted(
                      "Submitted {} cells as job {}, in {} tasks, and reused {}. Their logs are in "
                      "{}\nThe last to finish writes summary.csv.\n",
                      missing.size(), submitted.job, submitted.tasks, reused,
                      submitted.logs.string()));
    return 0;
  }
  const size_t failed = Sweep(folder, missing, program, jobs.value_or(Threads()));
  // Of a thousand tasks, only those that find the rest done should read every result.
  const auto settled = [&](const std::string& cell) {
    return exists(folder / cell / kFailureFileName);
  };
  if (plan_file && !std::ranges::all_of(MissingCells(mine, folder), settled))
    return failed > 0 ? 1 : 0;

  WriteSummary(folder);
  const Analysis analysis = Analyze(plan, ReadOutcomes(plan, folder));
  Print(analysis, reused, json);
  (json ? std::cerr : std::cout) << Formatted("The study is in {0}. `myna report {0}` draws it.\n",
                                              folder.string());
  return failed > 0 || (parts == 1 && analysis.Count(Outcome::Status::kFailed) > 0) ? 1 : 0;
}

}  // namespace myna
