#pragma once

#include <array>
#include <csignal>

namespace myna {

/// While it lives, the first SIGINT or SIGTERM is only noted, so that the work can be saved. A
/// second one ends the process as usual. SIGUSR1 is only ever noted, so a sweep can pass a signal
/// on to runs that may have had it too.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  static bool requested();
  /// Ends the process by the signal that was noted, so that a calling script stops too.
  [[noreturn]] static void Exit();

 private:
  std::array<struct sigaction, 3> saved_{};
};

}  // namespace myna
