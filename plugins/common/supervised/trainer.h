#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/archive.h"
#include "core/random.h"
#include "core/schema.h"
#include "core/trainable.h"
#include "plugins/common/nn/adam.h"
#include "plugins/common/supervised/samples.h"

namespace myna {

enum class Schedule : uint8_t { kCosine, kConstant };

struct TrainerOptions {
  std::optional<int> steps;
  std::optional<int> epochs;
  int batch_size = 128;
  double learning_rate = 0.003;
  Schedule schedule = Schedule::kCosine;
  Precision precision = Precision::kMixed;

  void Declare(Schema& schema, int default_steps);
  /// Fills in `steps` if neither it nor `epochs` was given. @throws InputError if both were.
  void Complete(int default_steps);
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
  double Train(const Samples& samples, const Loss& loss, const Stretch& stretch);

  void Save(Archive out) const { adam_.Save(out.Scope("adam")); }
  void Load(const Archive& in) { adam_.Load(in.Scope("adam")); }

 private:
  double LearningRate(int64_t step, int64_t total) const;

  TrainerOptions options_;
  Trainable& policy_;
  Random shuffles_;
  nn::Adam adam_;
};

}  // namespace myna
