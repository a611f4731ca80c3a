#include "plugins/common/supervised/supervised_learner.h"

#include <format>
#include <limits>
#include <optional>

#include "core/memory.h"

namespace myna {
namespace {

Samples::Layout LayoutFor(const SupervisedOptions& options, const StabilityConstraint* stability,
                          const Context& context) {
  if (context.spaces->action.discrete &&
      (options.jacobian_weight > 0 || options.noise > 0 || stability != nullptr ||
       options.trust_region.form == TrustRegion::Form::kExplicit)) {
    throw context.Mismatch(*context.system,
                           "real-valued actions for Jacobian matching, noise, a certificate or an "
                           "explicit trust region",
                           "Leave those options out.");
  }
  Samples::Layout layout{.neighbours = options.jacobian_weight > 0};
  if (options.loss == LossKind::kWeightedNorm)
    layout.gain.emplace(context, R"(Set learner.loss = "norm".)");
  if (stability != nullptr) {
    layout.state = stability->model().state();
    layout.neighbours |= stability->certificate().incremental();
  }
  return layout;
}

}  // namespace

void SupervisedOptions::Declare(Schema& schema) {
  CollectorOptions::Declare(schema);
  schema.Choice("loss", loss, {"norm", "weighted_norm"},
                "A sample's loss is |u - u*|, or |g(x)(u - u*)| on a control-affine system.");
  schema
      .Add("jacobian_weight", jacobian_weight,
           "Weight on matching the expert's Jacobian (TaSIL). It costs a second expert query for "
           "each state.")
      .AtLeast(0);
  trainer.Declare(schema);
}

void SupervisedOptions::DeclareConstraints(Schema& schema) {
  trust_region.Declare(schema);
  stability.Declare(schema);
}

SupervisedLearner::SupervisedLearner(SupervisedOptions& options, int kept_trajectories,
                                     const Context& context)
    : system_(context.RequireSystem()),
      network_(context.RequirePolicy()),
      trainable_(context.Require<Trainable>(network_, "Choose another policy.")),
      stability_(options.stability.certificate
                     ? std::make_unique<StabilityConstraint>(options.stability, context)
                     : nullptr),
      samples_(system_.spaces(), LayoutFor(options, stability_.get(), context)),
      collector_(options, samples_.group() == 2, context),
      jacobian_(options.jacobian_weight > 0
                    ? std::make_unique<JacobianMatching>(samples_, options.jacobian_weight,
                                                         options.neighbour_distance)
                    : nullptr),
      trust_region_(options.trust_region, samples_),
      trainer_(options.trainer.Complete(samples_.group() == 2), trainable_, context.seed) {
  if (!stability_ && options.stability.method != StabilityConstraint::Method::kPenalty) {
    throw InputError("learner.constraint has nothing to enforce without learner.certificate.");
  }
  const double most = static_cast<double>(kept_trajectories) * system_.horizon();
  const std::string cause = std::format("learner.trajectories = {}, with a horizon of {},",
                                        options.trajectories, system_.horizon());
  // Reading a checkpoint holds the samples three times. Training holds a few dozen sets of
  // parameters.
  const double each =
      (3 * samples_.BytesPerSample()) + (stability_ ? stability_->BytesPerSample() : 0);
  RequireMemory((most * each) + BlockBytes(system_) +
                    (26.0 * sizeof(float) * static_cast<double>(trainable_.parameter_count())),
                cause);
  if (most * samples_.group() > std::numeric_limits<int>::max()) {
    throw InputError(std::format("{} gives more than the limit of 2^31 - 1 samples.", cause));
  }
  most_rows_ = static_cast<int>(most) * samples_.group();
}

const Certificate* SupervisedLearner::certificate() const {
  return stability_ ? &stability_->certificate() : nullptr;
}

void SupervisedLearner::Collect(int count, const Policy* policy, double expert_weight,
                                Samples& samples) {
  samples_.Reserve(most_rows_);
  collector_.Collect(count, policy, expert_weight, cost().optimizer_steps > 0 ? &network_ : nullptr,
                     samples);
}

double SupervisedLearner::Train(const Stretch& stretch, const Blend& blend) {
  if (samples_.size() == 0) {
    throw std::runtime_error("There is nothing to learn from: every episode diverged at once.");
  }
  trainable_.Calibrate(samples_.observations(), samples_.labels());
  std::vector<Term*> terms{&trust_region_};
  if (stretch.from == 0) trust_region_.Begin(blend, trainable_.parameters());
  if (jacobian_) terms.push_back(jacobian_.get());
  if (stability_) {
    stretch.from == 0 ? stability_->Begin(samples_, blend, network_, collector_.cost())
                      : stability_->Continue(samples_, blend, network_, collector_.cost());
    terms.push_back(stability_.get());
  }
  collector_.cost().optimizer_steps += stretch.to - stretch.from;
  Objective objective(samples_, terms);
  return trainer_.Train(samples_, objective, stretch);
}

const Figures& SupervisedLearner::MeasureConstraints(const Blend& blend) {
  findings_ = stability_ ? stability_->Measure(samples_, blend, network_) : Figures{};
  for (const auto& figure : trust_region_.Measure(network_, trainable_.parameters()))
    findings_.push_back(figure);
  return findings_;
}

std::vector<std::string> SupervisedLearner::warnings() const {
  std::vector<std::string> warnings = collector_.warnings();
  if (const double share = FigureNamed(findings_, "violation_share"); share > 0) {
    warnings.push_back(
        std::format("The certificate still fails to decrease at {:.3g}% of the training states. "
                    "Under the expert it fails at {:.3g}%.",
                    100 * share, 100 * FigureNamed(findings_, "expert_violation_share")));
  }
  return warnings;
}

void SupervisedLearner::Save(Archive out) const {
  network_.Save(out.Scope("network"));
  samples_.Save(out.Scope("samples"));
  collector_.Save(out.Scope("collector"));
  trust_region_.Save(out.Scope("trust_region"));
  if (stability_) stability_->Save(out.Scope("stability"));
  trainer_.Save(out.Scope("trainer"));
  SaveFigures(findings_, out.Scope("findings"));
}

void SupervisedLearner::Load(const Archive& in) {
  network_.Load(in.Scope("network"));
  samples_.Load(in.Scope("samples"));
  collector_.Load(in.Scope("collector"));
  trust_region_.Load(in.Scope("trust_region"));
  if (stability_) stability_->Load(in.Scope("stability"));
  trainer_.Load(in.Scope("trainer"));
  findings_ = LoadFigures(in.Scope("findings"));
}

}  // namespace myna
