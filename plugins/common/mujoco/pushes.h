#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/random.h"
#include "core/schema.h"
#include "plugins/common/mujoco/physics.h"

namespace myna {

/// Horizontal shoves, at random moments and in random directions.
class Pushes {
 public:
  struct Options {
    int every = 100;
    int steps = 10;
    std::vector<double> force{0, 0};

    void Declare(Schema& schema) {
      schema.Add("push_every", every, "There is one push in each this many steps.").AtLeast(1);
      schema.Add("push_steps", steps, "The steps that it lasts.").AtLeast(1);
      schema.Add("push_force", force, "Its least and greatest size, in newtons.").AtLeast(0);
    }
  };

  /// @throws InputError if the options do not fit together.
  Pushes(Options options, int body);

  /// Sets the force for one step. `episode` is the same at every step of an episode.
  /// With no `moment`, it pushes for certain: a check of recorded steps must allow for a push in
  /// any.
  void Apply(const Random& episode, std::optional<int> moment, const Physics& physics) const;

  bool active() const { return options_.force[1] > 0; }

 private:
  Options options_;
  int body_;
};

}  // namespace myna
