#include "plugins/common/supervised/supervised_learner.h"

#include <limits>
#include <optional>

#include "core/formatted.h"
#include "core/memory.h"
#include "plugins/common/nn/column_scales.h"

namespace myna {
namespace {

// Returns `shown`, after refusing the options that need more than recorded steps.
Demonstrations* Checked(Demonstrations* shown, SupervisedOptions& options, const Context& context) {
  options.loss = options.loss.value_or(LossKind::kScaledNorm);
  options.scaled = options.loss == LossKind::kScaledNorm;
  if (shown == nullptr) {
    context.RequireExpert();
  } else if (!shown->outline().actions) {
    throw MismatchError(
        Formatted("{} needs actions, but the demonstrations have none. Name them with "
                  "demonstrations.actions, or choose gail.",
                  context.label));
  } else if (options.jacobian_weight > 0 || options.noise > 0 || options.adaptive_noise ||
             options.state_cap || options.stability.certificate ||
             options.loss == LossKind::kWeightedNorm) {
    throw MismatchError(
        "Jacobian matching, noise, a state cap, a certificate and the weighted norm need an expert "
        "to query on a system. Leave them out, or leave out [demonstrations].");
  }
  return shown;
}

Samples::Layout LayoutFor(const SupervisedOptions& options, const StabilityConstraint* stability,
                          const Context& context) {
  if (context.spaces->action.discrete &&
      (options.jacobian_weight > 0 || options.noise > 0 || stability != nullptr ||
       options.trust_region.form == TrustRegion::Form::kExplicit)) {
    throw context.Mismatch(*context.policy,
                           "real-valued actions for Jacobian matching, noise, a certificate or an "
                           "explicit trust region",
                           "Leave those options out.");
  }
  Samples::Layout layout{.neighbours = options.jacobian_weight > 0,
                         .origin = &context.policy->origin()};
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
  schema.Choice(
      "loss", loss, {"norm", "weighted_norm", "scaled_norm"},
      "A sample's loss is |u - u*|; or |g(x)(u - u*)| on a control-affine system; or the norm with "
      "each action divided by its spread. That is the default, and the only one that does not "
      "depend on units.");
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
                                     Demonstrations* shown, const Context& context)
    : shown_(Checked(shown, options, context)),
      network_(context.RequirePolicy()),
      trainable_(context.Require<Trainable>(network_, "Choose another policy.")),
      stability_(options.stability.certificate
                     ? std::make_unique<StabilityConstraint>(options.stability, context)
                     : nullptr),
      samples_(network_.spaces(), LayoutFor(options, stability_.get(), context)),
      scaled_(options.loss == LossKind::kScaledNorm && !samples_.discrete()),
      constrained_(stability_ || options.trust_region.form == TrustRegion::Form::kExplicit),
      jacobian_(options.jacobian_weight > 0
                    ? std::make_unique<JacobianMatching>(samples_, options.jacobian_weight,
                                                         options.neighbour_distance)
                    : nullptr),
      trust_region_(options.trust_region, samples_),
      trainer_(options.trainer.Complete(samples_.group() == 2), trainable_, context.seed) {
  if (!stability_ && options.stability.method != StabilityConstraint::Method::kPenalty) {
    throw InputError("learner.constraint has nothing to enforce without learner.certificate.");
  }
  if (shown_ != nullptr) return;
  const System& system = context.RequireSystem();
  collector_.emplace(options, samples_.group() == 2, context);
  const double most = static_cast<double>(kept_trajectories) * system.horizon();
  const std::string cause = Formatted("learner.trajectories = {}, with a horizon of {},",
                                      options.Trajectories(), system.horizon());
  // Reading a checkpoint holds the samples three times. Training holds a few dozen sets of
  // parameters.
  const double each =
      (3 * samples_.BytesPerSample()) + (stability_ ? stability_->BytesPerSample() : 0);
  RequireMemory((most * each) + BlockBytes(system) +
                    (26.0 * sizeof(float) * static_cast<double>(trainable_.parameter_count())),
                cause);
  if (most * samples_.group() > std::numeric_limits<int>::max()) {
    throw InputError(Formatted("{} gives more than the limit of 2^31 - 1 samples.", cause));
  }
  most_rows_ = static_cast<int>(most) * samples_.group();
}

const Certificate* SupervisedLearner::certificate() const {
  return stability_ ? &stability_->certificate() : nullptr;
}

void SupervisedLearner::Collect(int count, const Policy* policy, double expert_weight,
                                Samples& samples) {
  samples_.Reserve(most_rows_);
  collector_->Collect(count, policy, expert_weight,
                      cost().optimizer_steps > 0 ? &network_ : nullptr, samples);
}

void SupervisedLearner::Show(int first, int count, Samples& samples) {
  if (first == 0) {
    cost_.expert_trajectories = cost_.expert_queries = 0;
    trainable_.OfferOrigin(nn::ChooseOrigin(shown_->episodes(), network_.spaces()));
  }
  for (const Trajectory& episode : std::span(shown_->episodes()).subspan(first, count)) {
    samples.Add(episode.observations.view().topRows(episode.steps()), episode.states.view(),
                episode.actions.view());
    ++cost_.expert_trajectories;
    cost_.expert_queries += episode.steps();
  }
}

Cost SupervisedLearner::cost() const {
  Cost sum = cost_;
  for (const auto& [name, count] : Cost::Counts())
    sum.*count += collector_ ? collector_->cost().*count : 0;
  return sum;
}

double SupervisedLearner::Train(const Stretch& stretch, const Blend& blend) {
  if (samples_.size() == 0) {
    throw std::runtime_error("There is nothing to learn from: every episode diverged at once.");
  }
  trainable_.Calibrate(samples_.observations(), samples_.labels());
  if (scaled_) samples_.WeighBySpread(samples_);
  std::vector<Term*> terms{&trust_region_};
  if (stretch.from == 0) trust_region_.Begin(blend, trainable_.parameters());
  if (jacobian_) terms.push_back(jacobian_.get());
  if (stability_) {
    if (stretch.from == 0) {
      stability_->Begin(samples_, blend, network_, cost_);
    } else {
      stability_->Continue(samples_, blend, network_, cost_);
    }
    terms.push_back(stability_.get());
  }
  cost_.optimizer_steps += stretch.to - stretch.from;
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
  std::vector<std::string> warnings =
      collector_ ? collector_->warnings() : std::vector<std::string>();
  if (const double share = FigureNamed(findings_, "violation_share"); share > 0) {
    warnings.push_back(
        Formatted("The certificate still fails to decrease at {:.3g}% of the training states. "
                  "Under the expert it fails at {:.3g}%.",
                  100 * share, 100 * FigureNamed(findings_, "expert_violation_share")));
  }
  return warnings;
}

void SupervisedLearner::Save(Archive out) const {
  network_.Save(out.Scope("network"));
  cost_.Save(out.Scope("cost"));
  if (collector_) {
    samples_.Save(out.Scope("samples"));
    collector_->Save(out.Scope("collector"));
  }
  trust_region_.Save(out.Scope("trust_region"));
  if (stability_) stability_->Save(out.Scope("stability"));
  trainer_.Save(out.Scope("trainer"));
  SaveFigures(findings_, out.Scope("findings"));
}

void SupervisedLearner::Load(const Archive& in) {
  network_.Load(in.Scope("network"));
  cost_.Load(in.Scope("cost"));
  if (collector_) {
    samples_.Load(in.Scope("samples"));
    collector_->Load(in.Scope("collector"));
  }
  trust_region_.Load(in.Scope("trust_region"));
  if (stability_) stability_->Load(in.Scope("stability"));
  trainer_.Load(in.Scope("trainer"));
  findings_ = LoadFigures(in.Scope("findings"));
}

}  // namespace myna
