#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/archive.h"
#include "core/random.h"
#include "core/schema.h"
#include "core/trainable.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/supervised/objective.h"

namespace myna {

enum class Schedule : uint8_t { kCosine, kConstant };

struct TrainerOptions {
  std::optional<int> steps;
  std::optional<int> epochs;
  int batch_size = 128;
  double learning_rate = 0.003;
  Schedule schedule = Schedule::kCosine;
  std::optional<Precision> precision;
  int default_steps;

  explicit TrainerOptions(int default_steps) : default_steps(default_steps) {}
  void Declare(Schema& schema);
  /// Fills in what was not given. `differences` says whether the loss subtracts nearby rows'
  /// outputs.
  /// @throws InputError if both `steps` and `epochs` were given.
  const TrainerOptions& Complete(bool differences);
  /// Returns the length of a fit to this many samples.
  int64_t StepsFor(int64_t samples) const;
};

/// A stretch of one fit. A fit starts from the policy's present parameters with a fresh optimizer.
/// Cutting it into stretches changes no bit.
struct Stretch {
  int fit;  ///< Numbers the fits of a run, so that each shuffles differently.
  int64_t from;
  int64_t to;
  int64_t total;  ///< The steps of the whole fit, over which the rate falls.
};

/// Minibatch Adam on a trainable policy.
class Trainer {
 public:
  Trainer(const TrainerOptions& options, Trainable& policy, int64_t seed);

  /// Returns the mean loss of a sample over the stretch's last tenth.
  /// @throws std::runtime_error if the parameters stop being finite.
  double Train(const Samples& samples, Objective& objective, const Stretch& stretch);

  void Save(Archive out) const { adam_.Save(out.Scope("adam")); }
  void Load(const Archive& in) { adam_.Load(in.Scope("adam")); }

 private:
  TrainerOptions options_;
  Trainable& policy_;
  Random shuffles_;
  nn::Adam adam_;
};

}  // namespace myna
