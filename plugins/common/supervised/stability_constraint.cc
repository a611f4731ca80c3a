#include "plugins/common/supervised/stability_constraint.h"

#include <algorithm>
#include <cmath>

#include "core/registry.h"
#include "plugins/common/control/decrease.h"
#include "plugins/common/nn/column_scales.h"
#include "plugins/common/stability/probing_metric.h"

namespace myna {
namespace {

// Dual ascent climbs on the share of samples that violate, less this tolerance, and so needs no
// scale.
constexpr double kTolerance = 1e-3;
constexpr double kAscentRate = 1;

// `actions` are measured as the labels are.
Table<> Next(const Model& model, const Samples& samples, const Table<>& actions) {
  return model.Next(samples.states(), samples.RestoreActions(actions.view()).view());
}

Table<> ExpertNext(const Model& model, const Samples& samples) {
  return Next(model, samples, Table<>(samples.labels()));
}

// Returns the limits as two rows, measured as the labels are.
Table<float> LimitsOf(const Space& space, const Samples& samples) {
  Table<> limits(0, space.size());
  limits.Append(View(space.low));
  limits.Append(View(space.high));
  return Table<float>(samples.MeasureActions(limits.view()).view());
}

}  // namespace

void StabilityConstraint::Options::Declare(Schema& schema) {
  schema.Add("certificate", certificate,
             "A Lyapunov function that the policy must decrease. Without one, stability is not "
             "constrained.");
  schema.Choice(
      "constraint", method, {"penalty", "dual_ascent"},
      "Whether the weight on a violation is fixed, or rises for as long as there are any.");
  schema.Add("penalty", penalty, "That weight, or where dual ascent starts it.").AtLeast(0);
}

StabilityConstraint::StabilityConstraint(Options& options, const Context& context)
    : method_(options.method),
      model_(context, "Leave out learner.certificate."),
      region_(model_.Region()),
      certificate_(
          context.registry->MakeNested<Certificate>(*options.certificate, "quadratic", context)),
      learned_(dynamic_cast<LearnedCertificate*>(certificate_.get())),
      multiplier_(options.penalty) {}

double StabilityConstraint::BytesPerSample() const {
  const double vectors = (2.0 * model_.system().spaces().action.size()) + 1;
  return (sizeof(float) * vectors * static_cast<double>(nn::Stride(certificate_->size()))) +
         (16.0 * sizeof(double) * certificate_->size());
}

void StabilityConstraint::Begin(const Samples& samples, const Blend& blend, const Policy& network,
                                Cost& cost) {
  if (learned_ != nullptr && (!learned_->fitted() || learned_->joint())) {
    // The expert's loop stays among the data, so that V cannot follow a bad policy anywhere.
    Table<> x(samples.states());
    Table<> next = ExpertNext(model_, samples);
    if (learned_->fitted()) {
      const Table<> own = NextUnder(samples, blend, network);
      for (int i = 0; i < samples.rows(); ++i) {
        x.Append(samples.states()[i]);
        next.Append(own[i]);
      }
    }
    cost.environment_steps += x.rows();
    learned_->Fit(x.view(), next.view());
  }
  Linearize(samples, blend);
  cost.environment_steps += samples.rows() * (samples.labels().cols() + 1);
}

void StabilityConstraint::Continue(const Samples& samples, const Blend& blend,
                                   const Policy& network, Cost& cost) {
  if (learned_ != nullptr && learned_->joint()) {
    Begin(samples, blend, network, cost);
  } else if (!hinge_) {  // After a resume.
    Linearize(samples, blend);
  }
}

Table<> StabilityConstraint::NextUnder(const Samples& samples, const Blend& blend,
                                       const Policy& network) const {
  Table<> actions = blend.Fixed(samples);
  actions.span() +=
      blend.share() * network.EvaluateFloats(samples.observations()).view().cast<double>();
  return Next(model_, samples, actions);
}

void StabilityConstraint::Linearize(const Samples& samples, const Blend& blend) {
  const bool incremental = certificate_->incremental();
  const Table<float> limits = LimitsOf(model_.system().spaces().action, samples);
  const int m = static_cast<int>(limits.columns());
  // With neighbours but a certificate about the origin, each row is a sample of its own.
  group_ = incremental ? 2 : 1;
  const int count = samples.rows() / group_;
  NormHinge& hinge = hinge_.emplace(count, group_, m, certificate_->size());

  const Table<> labels(samples.labels());
  const Table<> fixed = blend.Fixed(samples);
  const Table<> next = ExpertNext(model_, samples);
  const Table<> centre = Embed(*certificate_, next.view());
  const Table<> experts = Separations(*certificate_, next.view());
  Table<> offsets = experts;
  const std::vector<float> spreads = nn::MeasureColumns({samples.labels()}).scale;
  double reach = 0;  // The most that an error of one spread in an action moves the embedding.
  for (int j = 0; j < m; ++j) {
    // Toward the inside of the limits. The step is large enough for a certificate in float.
    Table<> nudged = labels;
    const double step = std::min(0.01 * spreads[j], (limits[1][j] - limits[0][j]) / 2.0);
    if (step == 0) continue;
    for (int row = 0; row < samples.rows(); ++row)
      nudged[row][j] += labels[row][j] + step <= limits[1][j] ? step : -step;
    Table<> slopes = Embed(*certificate_, Next(model_, samples, nudged).view());
    for (int row = 0; row < samples.rows(); ++row) {
      const int member = row % group_;
      slopes[row] = (slopes[row] - centre[row]) /
                    ((member == 0 ? 1 : -1) * (nudged[row][j] - labels[row][j]));
      offsets[row / group_] += (fixed[row][j] - labels[row][j]) * slopes[row];
      hinge.slope(row / group_, (member * m) + j) = (blend.share() * slopes[row]).cast<float>();
    }
    if (samples.weights().empty()) continue;
    const Eigen::VectorXd norms = slopes.view().rowwise().norm();
    reach = std::max(reach, Median({norms.begin(), norms.end()}) / samples.weights()[j]);
  }
  unit_ = std::isnormal(reach) ? reach : 1;
  const Table<> before = Separations(*certificate_, samples.states());
  for (int i = 0; i < count; ++i) {
    // NaN, where even the expert's next state is not finite, compares as no violation.
    hinge.offset(i) = offsets[i].cast<float>();
    hinge.allowed(i) = static_cast<float>(certificate_->rate() * before[i].norm());
    // Where the expert's action is at a limit, asking for more would only push past that limit.
    for (int row = i * group_; row < (i + 1) * group_; ++row) {
      const auto label = samples.labels()[row].array();
      if ((label <= limits[0].array() || label >= limits[1].array()).any()) {
        hinge.allowed(i) = std::max(hinge.allowed(i), static_cast<float>(experts[i].norm()));
      }
    }
  }
}

void StabilityConstraint::AfterStep(std::span<const int> rows, std::span<float> /*parameters*/) {
  if (method_ != Method::kDualAscent) return;
  const auto violated =
      std::ranges::count_if(rows, [&](int row) { return hinge_->violated(row / group_); });
  const double share = static_cast<double>(violated) / static_cast<double>(rows.size());
  multiplier_ = std::max(multiplier_ + (kAscentRate * (share - kTolerance)), 0.0);
}

Figures StabilityConstraint::Measure(const Samples& samples, const Blend& blend,
                                     const Policy& network) const {
  std::vector<double> sizes = SpreadsAbout(samples.states(), View(region_.middle));
  for (size_t j = 0; j < sizes.size(); ++j) {
    if (region_.spreads[j] > 0 || sizes[j] == 0)
      sizes[j] = region_.spreads[j] > 0 ? region_.spreads[j] : 1;
  }
  const auto measure = [&](const Table<>& next) {
    return MeasureDecrease(*certificate_, samples.states(), next.view(), View(sizes));
  };
  const Decrease decrease = measure(NextUnder(samples, blend, network));
  return {{"violation_share", decrease.failing_share},
          {"expert_violation_share", measure(ExpertNext(model_, samples)).failing_share},
          {"worst_ratio", decrease.worst_ratio},
          {"multiplier", multiplier_}};
}

void StabilityConstraint::Save(Archive out) const {
  certificate_->Save(out.Scope("certificate"));
  out.PutNumber("multiplier", multiplier_);
}

void StabilityConstraint::Load(const Archive& in) {
  certificate_->Load(in.Scope("certificate"));
  multiplier_ = in.GetNumber("multiplier");
}

}  // namespace myna
