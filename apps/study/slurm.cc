#include "apps/study/slurm.h"

#include <sys/wait.h>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <regex>
#include <set>

#include "core/files.h"
#include "core/formatted.h"
#include "core/process.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

// Within single quotes a shell gives no character a meaning, but the quote itself.
std::string Quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

// sbatch expands a % anywhere in the path, unless it has a backslash, which turns all expansion
// off.
std::string LogPattern(const std::string& folder) {
  return folder.find('\\') == std::string::npos
             ? boost::replace_all_copy(folder, "%", "%%") + "/task-%a.txt"
             : boost::replace_all_copy(folder, "\\", "\\\\") + "/tasks.txt";
}

// Returns what a command printed, and whether it succeeded.
std::pair<std::string, bool> Ask(const std::vector<std::string>& command, const fs::path& log) {
  int status = 0;
  waitpid(Spawn(command, log), &status, 0);
  return {boost::trim_copy(ReadFile(log, size_t{64} << 20)), Failure(status).empty()};
}

}  // namespace

Submission SubmitToSlurm(Plan plan, const std::vector<std::string>& cells, const fs::path& folder,
                         const Program& program, std::optional<int> most_tasks,
                         const std::vector<std::string>& options) {
  fs::path logs;
  create_directories(folder / ".slurm");
  for (int number = 1; logs.empty(); ++number) {
    if (const fs::path next = absolute(folder) / ".slurm" / std::to_string(number);
        create_directory(next))
      logs = next;
  }
  int tasks = std::min<int>(cells.size(), most_tasks.value_or(cells.size()));
  const auto [settings, answered] = Ask({"scontrol", "show", "config"}, logs / "scontrol.txt");
  if (!answered)
    throw std::runtime_error("scontrol failed, and nothing was submitted: " + settings);
  for (const char* pattern : {R"(MaxArraySize *= *(\d{1,9}))", R"(max_array_tasks=(\d{1,9}))"}) {
    if (std::smatch found; std::regex_search(settings, found, std::regex(pattern)))
      tasks = std::min(tasks, std::max(std::stoi(found[1]), 1));
  }

  // The tasks keep to these cells, whatever becomes of the study meanwhile.
  std::erase_if(plan.cells, [missing = std::set(cells.begin(), cells.end())](const Cell& cell) {
    return !missing.contains(cell.folder);
  });
  SavePlan(plan, logs / kPlanFileName);
  std::string script = Formatted(
      "#!/bin/sh\nexec {} sweep {} --plan {} \\\n  --shard \"$((SLURM_ARRAY_TASK_ID + 1))/{}\" "
      "--threads \"${{SLURM_CPUS_PER_TASK:-${{SLURM_CPUS_ON_NODE:-1}}}}\"",
      Quoted(program.file), Quoted(absolute(folder)), Quoted(logs / kPlanFileName), tasks);
  for (const std::string& flag : program.flags) script += " " + Quoted(flag);
  ReplaceFile(logs / "job.sh", script + "\n");

  std::vector<std::string> command{"sbatch",
                                   "--parsable",
                                   "--job-name=myna",
                                   "--requeue",
                                   "--open-mode=append",

                                   "--output=" + LogPattern(logs)};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {Formatted("--array=0-{}", tasks - 1), logs / "job.sh"});
  // Its status does not tell: with --wait that is the job's, and with --test-only there is no job.
  const std::string answer = Ask(command, logs / "sbatch.txt").first;
  std::smatch job;
  if (!std::regex_search(answer, job, std::regex(R"(^\d+(?=;|$))", std::regex::multiline)))
    throw std::runtime_error("sbatch gave no job, so nothing was submitted: " + answer);
  return {.job = job.str(), .tasks = tasks, .logs = logs};
}

}  // namespace myna
