#pragma once

#include <string>
#include <vector>

#include "core/schema.h"
#include "core/simple_system.h"

namespace myna {

/// A task that is judged by its reward, with the time limit that Gymnasium gives it as the default.
template <int kHorizon>
class ClassicTask : public SimpleSystem {
 public:
  struct Options {
    int horizon = kHorizon;

    void Declare(Schema& schema) {
      schema.Add("horizon", horizon, "The most steps in an episode.").AtLeast(1);
    }
  };

  std::vector<std::string> usual_metrics() const final {
    return {"return", "survival", "imitation_loss"};
  }

 protected:
  ClassicTask(int state_size, int observation_size, Space actions, const Options& options)
      : SimpleSystem(
            state_size,
            {.observation = Space::Unbounded(observation_size), .action = std::move(actions)},
            options.horizon) {}
};

}  // namespace myna
