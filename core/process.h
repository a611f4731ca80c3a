#pragma once

#include <sys/types.h>
#include <filesystem>
#include <string>
#include <vector>

namespace myna {

/// Starts a program, found on PATH, with no input and with all its output in `log`, or on this
/// process's stderr if that is empty. It has a process group of its own, so a terminal's Ctrl-C
/// reaches it only through its parent. It also holds the descriptor `kept` as its number 3, unless
/// that is −1.
/// @throws std::system_error if it cannot be started.
pid_t Spawn(const std::vector<std::string>& command, const std::filesystem::path& log,
            int kept = -1);

/// Returns how a process ended, given its status from waitpid: "" for success.
std::string Failure(int status);

}  // namespace myna
