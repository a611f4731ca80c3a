#include "core/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cstring>
#include <system_error>

#include "core/formatted.h"

namespace myna {

pid_t Spawn(const std::vector<std::string>& command, const std::filesystem::path& log, int kept) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (kept >= 0) posix_spawn_file_actions_adddup2(&files, kept, STDERR_FILENO + 1);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!log.empty())
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = const_cast<char*>(command[i].c_str());
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), command[0] + " cannot be started");
  return child;
}

std::string Failure(int status) {
  if (WIFSIGNALED(status))
    return Formatted("its process was ended by signal {} ({})", WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0
             ? ""
             : Formatted("its process exited with status {}", WEXITSTATUS(status));
}

}  // namespace myna
