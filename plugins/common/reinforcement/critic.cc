#include "plugins/common/reinforcement/critic.h"

#include "core/memory.h"
#include "plugins/common/nn/bands.h"

namespace myna {
namespace {

class HalfSquaredError final : public Loss {
 public:
  explicit HalfSquaredError(std::span<const float> targets) : targets_(targets) {}

  double Evaluate(Tile& tile) const override {
    double sum = 0;
    for (int i = 0; i < std::ssize(tile.rows); ++i) {
      const float error = tile.gradients(i, 0) = tile.outputs(i, 0) - targets_[tile.rows[i]];
      sum += error * error / 2;
    }
    return sum;
  }

 private:
  std::span<const float> targets_;
};

nn::Shape CheckedShape(const std::vector<int>& hidden, const Context& context) {
  const nn::Shape shape{.widths =
                            nn::Widths(context.RequireSpaces().observation.size(), hidden, 1)};
  RequireMemory(TrainingBytes(shape), "learner.optimizer.critic_hidden");
  return shape;
}

}  // namespace

Critic::Critic(const std::vector<int>& hidden, const Context& context)
    : network_(CheckedShape(hidden, context)), adam_(network_.parameters().size()) {
  Initialize(network_, Random(context.seed, "critic"), /*output_gain=*/0.1);
}

void Critic::Calibrate(const nn::Measured& observations) {
  nn::Normalizer normalizer = network_.normalizer();
  const nn::ColumnScales scales = nn::MeasureColumns(observations);
  normalizer.input_mean = scales.mean;
  normalizer.input_scale = scales.scale;
  network_.SetNormalizer(std::move(normalizer));
}

std::pair<std::vector<double>, std::vector<double>> Critic::Values(
    const Experience& experience) const {
  const int size = experience.size();
  std::vector<double> values(size);
  std::vector<double> next(size);
  nn::ForEachBand(size, std::ssize(network_.parameters()) / 8, [&](int first, int count) {
    network_.Forward(Table<>(experience.observations.view().middleRows(first, count)).view(),
                     {values.data() + first, count, 1});
  });
  for (int row = 0; row < size; ++row) {
    if (experience.endings[row] == Ending::kRunning && (row + 1) % experience.steps_per_slot != 0) {
      next[row] = values[row + 1];
    } else {
      network_.Forward(Table<>(experience.next_observations.view().row(row)).view(),
                       {&next[row], 1, 1});
    }
  }
  return {std::move(values), std::move(next)};
}

double Critic::Step(const Minibatch& batch, std::span<const float> targets, double rate,
                    double gradient_limit) {
  std::vector<float> parameters = network_.parameters();
  std::vector<float> gradient(parameters.size());
  const auto count = static_cast<double>(batch.rows.size());
  const double loss = network_.Gradient(batch, HalfSquaredError(targets), gradient);
  nn::LimitNorm(gradient, gradient_limit * count);
  adam_.Step(gradient, rate, parameters);
  network_.SetParameters(parameters);
  return loss / count;
}

void Critic::Save(Archive out) const {
  nn::Save(network_, out);
  adam_.Save(out.Scope("adam"));
}

void Critic::Load(const Archive& in) {
  nn::Load(in, network_);
  adam_.Load(in.Scope("adam"));
}

}  // namespace myna
