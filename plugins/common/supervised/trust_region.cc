#include "plugins/common/supervised/trust_region.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace myna {
namespace {

// The loss and the constraint are the same kind of norm, so the multiplier settles near 1.
constexpr double kAscentRate = 0.02;

template <class Numbers>
auto AsColumn(Numbers& numbers) {
  return Column<std::remove_reference_t<decltype(numbers[0])>>(numbers.data(), std::ssize(numbers));
}

}  // namespace

void TrustRegion::Options::Declare(Schema& schema) {
  schema.Choice("trust_region", form, {"warm_start", "ball", "explicit"},
                "Keeps a fit near the last policy: by starting there, within a ball on the "
                "parameters, or by a bound on the mean distance between their actions.");
  schema
      .Add("trust_radius", radius,
           "The ball's radius, by default 10; or that bound, by default the last policy's own "
           "distance from the expert.")
      .Above(0);
}

TrustRegion::TrustRegion(Options& options, const Samples& samples)
    : samples_(samples), centre_(0, 1), rolled_(0, samples.labels().cols()) {
  if (options.form == Form::kWarmStart && options.radius) {
    throw InputError(R"(learner.trust_radius needs learner.trust_region = "ball" or "explicit".)");
  }
  if (options.form == Form::kBall) options.radius = options.radius.value_or(10);
  options_ = options;
}

void TrustRegion::Begin(const Blend& blend, std::vector<float> parameters) {
  const bool from_expert = blend.expert_weight == 1;
  if (options_.form == Form::kBall) {
    centre_ = Table<float>(AsColumn(parameters));
    // CMILe's first network follows the expert, which has no parameters to stay near.
    radius_ =
        from_expert && !blend.last ? std::numeric_limits<double>::infinity() : *options_.radius;
  } else if (options_.form == Form::kExplicit) {
    multiplier_ = weight_ = 0;
    radius_ = 0;  // c₀. Where π_roll is the expert, minimising the loss is all that can be done.
    if (from_expert) return;
    rolled_ = blend.Rolled(samples_);
    distances_.assign(samples_.rows(), 0);
    const double own = ImitationLoss(samples_).Mean(rolled_.view());
    radius_ = blend.last ? own * blend.removed() / blend.alpha  // Line 8 of Algorithm 1.
                         : options_.radius.value_or(own);
  }
}

double TrustRegion::Add(Tile& tile) const {
  if (!pulls()) return 0;
  Table<float> pull(tile.gradients.rows(), tile.gradients.cols());
  Tile own{.rows = tile.rows, .outputs = tile.outputs, .gradients = pull.span()};
  const double distance = distances_[tile.rows[0]] =
      ImitationLoss(samples_, rolled_.view()).Evaluate(own);
  tile.gradients += static_cast<float>(weight_) * pull.view();
  return weight_ * (distance - (radius_ * static_cast<double>(tile.rows.size())));
}

void TrustRegion::AfterStep(std::span<const int> rows, std::span<float> parameters) {
  if (options_.form == Form::kBall) {
    auto theta = AsColumn(parameters);
    const auto centre = centre_.view().col(0);
    const double distance = (theta - centre).norm();
    if (distance > radius_)
      theta = centre + static_cast<float>(radius_ / distance) * (theta - centre);
  } else if (pulls()) {
    double distance = 0;
    for (const int row : rows)
      distance += std::exchange(distances_[row], 0) / static_cast<double>(rows.size());
    const double excess = (distance - radius_) / std::max({distance, radius_, 1e-30});
    multiplier_ = std::max(multiplier_ + (kAscentRate * excess), 0.0);
    // An augmented Lagrangian. Between two unsquared norms, the multiplier alone would swing the
    // fit from the expert to π_roll and back.
    weight_ = std::max(multiplier_ + excess, 0.0);
  }
}

Figures TrustRegion::Measure(const Policy& network, const std::vector<float>& parameters) const {
  if (options_.form == Form::kWarmStart) return {};
  const double distance =
      options_.form == Form::kBall
          ? (AsColumn(parameters) - centre_.view().col(0)).norm()
          : ImitationLoss(samples_, pulls() ? rolled_.view() : samples_.labels())
                .Mean(network.EvaluateFloats(samples_.observations()).view());
  return {{"trust_distance", distance}, {"trust_radius", radius_}};
}

// Only a fit from the expert's own data is ever saved half done, and that has no π_roll to keep.
void TrustRegion::Save(Archive out) const {
  out.PutNumber("radius", radius_);
  out.Put("centre", centre_);
}

void TrustRegion::Load(const Archive& in) {
  radius_ = in.GetNumber("radius");
  in.Get("centre", centre_);
}

}  // namespace myna
