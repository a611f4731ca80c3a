// Usage: physics SYSTEM (POLICY | "expert") EPISODES. Prints a rollout's microseconds for each of
// MuJoCo's steps: in all, within mj_step, and within the expert.

#include <dlfcn.h>
#include <mujoco/mujoco.h>

#include <iostream>

#include "apps/runner/stopwatch.h"
#include "core/formatted.h"
#include "core/parallel.h"
#include "core/policy_file.h"
#include "core/rollout.h"

namespace myna {
namespace {

double physics_seconds = 0;
double expert_seconds = 0;
double steps = 0;

class TimedExpert final : public Expert {
 public:
  explicit TimedExpert(const Expert& expert) : expert_(expert) {}

  std::unique_ptr<Labeler> Start(int slots) const override {
    struct Timed final : Labeler {
      void Label(const Batch& batch, MatrixSpan actions) override {
        const Stopwatch clock;
        inner->Label(batch, actions);
        expert_seconds += clock.seconds();
      }
      std::unique_ptr<Labeler> inner;
    };
    auto timed = std::make_unique<Timed>();
    timed->inner = expert_.Start(slots);
    return timed;
  }

 private:
  const Expert& expert_;
};

void Measure(const std::string& name, const std::string& driver, int count) {
  SetThreads(1);
  const Registry registry;
  const auto system = registry.Make<System>(Config::Named(name), {});
  const auto time = [&](const Driver& chosen) {
    const Stopwatch clock;
    Rollout(*system, chosen, {.stream = Random(0, "test"), .count = count});
    std::cout << Formatted("{} {} {}\n", 1e6 * clock.seconds() / steps,
                           1e6 * physics_seconds / steps, 1e6 * expert_seconds / steps);
  };
  if (driver != "expert") {
    time({.policy = LoadPolicy(driver, registry).policy.get()});
    return;
  }
  const auto expert = registry.Make<Expert>(Config::Named("trot_mpc"), {.system = system.get()});
  const TimedExpert timed(*expert);
  time({.expert = &timed});
}

}  // namespace
}  // namespace myna

// The plugins call this in place of MuJoCo's own.
void mj_step(const mjModel* m, mjData* d) {
  static const auto real = reinterpret_cast<decltype(&mj_step)>(dlsym(RTLD_NEXT, "mj_step"));
  const myna::Stopwatch clock;
  real(m, d);
  myna::physics_seconds += clock.seconds();
  ++myna::steps;
}

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  if (count != 4) return 2;
  myna::Measure(arguments[1], arguments[2], std::stoi(arguments[3]));
}
