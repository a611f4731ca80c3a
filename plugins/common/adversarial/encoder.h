#pragma once

#include <vector>

#include "core/random.h"
#include "core/reward.h"
#include "core/schema.h"
#include "core/space.h"
#include "plugins/common/nn/precision_option.h"

namespace myna {

/// Turns visits into a reward's inputs: the observation, and then the action, each standardised by
/// the expert's. A discrete action is one-hot.
class Encoder {
 public:
  /// The options that every reward has.
  struct Options {
    std::optional<bool> actions;
    Precision precision = Precision::kBfloat16;

    void Declare(Schema& schema) {
      schema.Add("actions", actions,
                 "Let the reward see actions, and not only observations. By default, if the "
                 "demonstrations have them.");
      nn::DeclarePrecision(schema, precision,
                           " Both also evaluate the reward with 8-bit products.");
    }
  };

  static constexpr int kExpertRows = 16384;

  Encoder(Options& options, const Context& context);

  int size() const { return observation_size_ + action_size_; }
  /// Fits the standardisation, and returns the expert's inputs, or kExpertRows of them drawn at
  /// random.
  Table<float> Fit(const Visits& expert, Random random);
  Table<float> Encode(const Visits& visits) const;

 private:
  void Standardize(Table<float>& inputs) const;

  int observation_size_;
  int action_size_;
  bool discrete_;
  std::vector<float> mean_;
  std::vector<float> scale_;
};

}  // namespace myna
