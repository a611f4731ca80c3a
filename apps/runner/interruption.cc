#include "apps/runner/interruption.h"

#include <atomic>
#include <cstdlib>

namespace myna {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGUSR1};

std::atomic<int> noted = 0;

}  // namespace

Interruption::Interruption() {
  struct sigaction note{};
  note.sa_handler = [](int number) {
    const int before = noted.exchange(number);
    if (before != 0 && before != SIGUSR1 && number != SIGUSR1) Exit();
  };
  note.sa_flags = SA_NODEFER | SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &note, &saved_[i]);
}

Interruption::~Interruption() {
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &saved_[i], nullptr);
}

bool Interruption::requested() { return noted != 0; }

void Interruption::Exit() {
  std::signal(noted, SIG_DFL);
  std::raise(noted);
  std::abort();
}

}  // namespace myna
