#pragma once

#include <array>
#include <csignal>

namespace myna {

/// While it lives, the first SIGINT or SIGTERM is only noted, so that the work can be saved. A
/// second one ends the process as usual.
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
  std::array<struct sigaction, 2> saved_{};
};

}  // namespace myna
