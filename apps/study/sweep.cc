#include "apps/study/sweep.h"

#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <csignal>
#include <deque>
#include <set>

#include "apps/runner/file_lock.h"
#include "apps/runner/interruption.h"
#include "apps/runner/run_folder.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/number_text.h"
#include "core/parallel.h"
#include "core/process.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOutputFileName = "output.txt";

class Pool {
 public:
  Pool(const fs::path& folder, const std::vector<std::string>& cells, const Program& program,
       int jobs)
      : folder_(absolute(folder)),
        program_(program),
        jobs_(std::clamp<size_t>(cells.size(), 1, jobs)),
        waiting_(cells.begin(), cells.end()) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  ~Pool() {
    for (const Job& job : running_) kill(job.process, SIGUSR1);
    for (const Job& job : running_) {
      waitpid(job.process, nullptr, 0);
      close(job.ended);
    }
  }

  size_t done() const { return done_; }
  size_t failed() const { return failed_; }

  // A cell that another sweep has claimed goes to the back of the queue.
  void Fill() {
    for (size_t tries = waiting_.size(); tries > 0 && running_.size() < jobs_; --tries) {
      const std::string name = std::move(waiting_.front());
      waiting_.pop_front();
      const fs::path cell = folder_ / name;
      std::optional<FileLock> claim = FileLock::Try(cell / ".claim");
      if (!claim) {
        waiting_.push_back(name);
      } else if (exists(cell / kResultFileName)) {
        ++done_;
      } else {
        Start(cell, *std::move(claim));
      }
    }
  }

  // Returns once a run has ended, or after a moment.
  void Reap() {
    constexpr int kMomentMilliseconds = 100;
    if (running_.empty() && waiting_.empty()) return;
    std::vector<pollfd> ends;
    ends.reserve(running_.size());
    for (const Job& job : running_)
      ends.push_back({.fd = job.ended, .events = POLLIN, .revents = 0});
    poll(ends.data(), ends.size(), kMomentMilliseconds);
    std::erase_if(running_, [&](const Job& job) {
      int status = 0;
      if (Interruption::requested() || waitpid(job.process, &status, WNOHANG) != job.process)
        return false;
      close(job.ended);
      Record(job.cell, status);
      return true;
    });
  }

 private:
  struct Job {
    fs::path cell;
    FileLock claim;
    pid_t process;
    int ended;  // Readable once it has. Before Linux 5.3 it is −1, which poll passes over.
  };

  void Start(const fs::path& cell, FileLock claim) {
    remove(cell / kFailureFileName);
    std::vector<std::string> command{
        program_.file, "run",   cell / kConfigFileName,
        "--resume",    "--out", cell,
        "--study",     folder_, Formatted("--threads={}", std::max<size_t>(Threads() / jobs_, 1))};
    command.insert(command.end(), program_.flags.begin(), program_.flags.end());
    const pid_t process = Spawn(command, cell / kOutputFileName, claim.descriptor());
    running_.push_back({.cell = cell,
                        .claim = std::move(claim),
                        .process = process,
                        .ended = static_cast<int>(syscall(SYS_pidfd_open, process, 0))});
  }

  void Record(const fs::path& cell, int status) {
    ++done_;
    if (exists(cell / kResultFileName)) return;
    ++failed_;
    std::string cause =
        Failure(status).empty() ? "its process ended with no result" : Failure(status);
    const std::string output = ReadFile(cell / kOutputFileName, -1);
    if (const size_t last = output.rfind("myna: "); WIFEXITED(status) && last != std::string::npos)
      cause = Trim(std::string_view(output).substr(last + 6), "\n");
    ReplaceFile(cell / kFailureFileName, cause + "\n");
  }

  fs::path folder_;
  const Program& program_;
  size_t jobs_;
  std::deque<std::string> waiting_;
  std::vector<Job> running_;
  size_t done_ = 0;
  size_t failed_ = 0;
};

}  // namespace

std::vector<std::string> MissingCells(const Plan& plan, const fs::path& folder, int shard,
                                      int shards) {
  std::vector<std::string> missing;
  std::set<std::string> seen;
  for (const Cell& cell : plan.cells) {
    if (!seen.insert(cell.folder).second) continue;
    // Each turn starts one shard on, so that no shard always gets the same settings.
    const size_t k = seen.size() - 1;
    if (static_cast<int>((k + (k / shards)) % shards) + 1 == shard &&
        !exists(folder / cell.folder / kResultFileName))
      missing.push_back(cell.folder);
  }
  return missing;
}

bool RunCells(const fs::path& folder, const std::vector<std::string>& cells, const Program& program,
              int jobs, const std::function<void(size_t, size_t)>& watch) {
  const Interruption interruption;
  Pool pool(folder, cells, program, jobs);
  while (!Interruption::requested() && pool.done() < cells.size()) {
    pool.Fill();
    watch(pool.done(), pool.failed());
    pool.Reap();
  }
  if (pool.done() > 0) watch(pool.done(), pool.failed());
  return !Interruption::requested();
}

}  // namespace myna
