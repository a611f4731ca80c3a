#include "plugins/common/supervised/samples.h"

#include <utility>
#include <vector>

namespace myna {

Samples::Samples(const Spaces& spaces, std::optional<InputGain> gain)
    : observation_size_(spaces.observation.size()),
      action_size_(spaces.action.size()),
      gain_(std::move(gain)),
      table_(0, observation_size_ + action_size_ + (gain_ ? gain_->size() : 0)) {}

void Samples::Add(const Trajectory& trajectory) {
  const int first = size();
  const int steps = trajectory.steps();
  table_.Resize(first + steps);
  Rows<float> rows = table_.span().bottomRows(steps);
  rows.leftCols(observation_size_) = trajectory.observations.view().topRows(steps).cast<float>();
  rows.middleCols(observation_size_, action_size_) = trajectory.labels.view().cast<float>();
  if (!gain_) return;
  std::vector<double> gain(gain_->size());
  for (int t = 0; t < steps; ++t) {
    gain_->Write(trajectory.states[t], gain.data());
    rows[t].tail(gain_->size()) = View(gain).cast<float>();
  }
}

}  // namespace myna
