#pragma once

#include <vector>

#include "core/random.h"
#include "core/reward.h"
#include "core/schema.h"
#include "core/space.h"

namespace myna {

/// Turns visits into a reward's inputs: the observation, and then the action, each standardised by
/// the expert's. A discrete action is one-hot.
class Encoder {
 public:
  struct Options {
    bool actions = true;

    void Declare(Schema& schema) {
      schema.Add("actions", actions, "Let the reward see actions, and not only observations.");
    }
  };

  Encoder(const Options& options, const Spaces& spaces);

  int size() const { return observation_size_ + action_size_; }
  /// Fits the standardisation, and returns the expert's inputs, or `most` of them drawn at random.
  Table<float> Fit(const Visits& expert, int most, Random random);
  Table<float> Encode(const Visits& visits) const;

 private:
  int observation_size_;
  int action_size_;
  bool discrete_;
  std::vector<float> mean_;
  std::vector<float> scale_;
};

}  // namespace myna
