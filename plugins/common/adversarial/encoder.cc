#include "plugins/common/adversarial/encoder.h"

#include <algorithm>

#include "core/demonstrations.h"
#include "core/formatted.h"
#include "plugins/common/nn/column_scales.h"
#include "plugins/common/supervised/shuffler.h"

namespace myna {

Encoder::Encoder(Options& options, const Context& context)
    : observation_size_(context.RequireSpaces().observation.size()),
      discrete_(context.spaces->action.discrete) {
  const bool shown = context.demonstrations == nullptr || context.demonstrations->outline().actions;
  options.actions = options.actions.value_or(shown);
  if (*options.actions && !shown)
    throw MismatchError(
        Formatted("{} has actions = true, but the demonstrations have none.", context.label));
  action_size_ = *options.actions ? context.spaces->action.outputs() : 0;
}

Table<float> Encoder::Fit(const Visits& expert, Random random) {
  mean_.assign(size(), 0);
  scale_.assign(size(), 1);
  const Table<float> raw = Encode(expert);
  std::vector<double> origin;
  if (expert.origin != nullptr) {
    origin = expert.origin->observation;
    std::ranges::copy(expert.origin->action, std::back_inserter(origin));
  }
  const nn::ColumnScales scales =
      nn::MeasureColumns({raw.view().leftCols(discrete_ ? observation_size_ : size()), origin},
                         /*centre=*/true, raw.view().rightCols(discrete_ ? action_size_ : 0));
  std::ranges::copy(scales.mean, mean_.begin());
  std::ranges::copy(scales.scale, scale_.begin());
  const int rows = static_cast<int>(raw.rows());
  Table<float> drawn(0, size());
  Shuffler shuffler(rows, std::min(rows, kExpertRows), random, 0);
  for (const int row : shuffler.Next()) drawn.Append(raw[row]);
  Standardize(drawn);
  return drawn;
}

void Encoder::Standardize(Table<float>& inputs) const {
  const Column<const float> mean(mean_.data(), size());
  const Column<const float> scale(scale_.data(), size());
  for (Eigen::Index i = 0; i < inputs.rows(); ++i)
    inputs[i] = (inputs[i] - mean).cwiseQuotient(scale);
}

Table<float> Encoder::Encode(const Visits& visits) const {
  Table<float> inputs(visits.observations.rows(), size());
  for (Eigen::Index i = 0; i < inputs.rows(); ++i) {
    inputs[i].head(observation_size_) = visits.observations[i];
    if (action_size_ > 0 && discrete_)
      inputs[i][observation_size_ + static_cast<int>(visits.actions(i, 0))] = 1;
    if (action_size_ > 0 && !discrete_) inputs[i].tail(action_size_) = visits.actions[i];
  }
  Standardize(inputs);
  return inputs;
}

}  // namespace myna
