#include "plugins/common/supervised/collector.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/formatted.h"
#include "core/state_limits.h"
#include "plugins/common/control/linear_algebra.h"
#include "plugins/common/nn/column_scales.h"
#include "plugins/common/supervised/limit_screen.h"

namespace myna {
namespace {

constexpr double kCapFactor = 10;
constexpr int kFirstEpisodes = 3;  // They set the origin and the scales.

void CopyRow(const Model::Labelled& from, Eigen::Index row, Model::Labelled& to,
             Eigen::Index place) {
  to.observations[place] = from.observations[row];
  to.states[place] = from.states[row];
  to.actions[place] = from.actions[row];
}

}  // namespace

void CollectorOptions::Declare(Schema& schema) {
  schema
      .Add("trajectories", trajectories,
           Formatted("Episodes that the expert labels, in all. By default {}, or for bc all the "
                     "demonstrations if there are any.",
                     kUsualTrajectories))
      .AtLeast(1);
  schema
      .Add("noise", noise,
           "Deviation of the noise added to each action in training episodes, but not to its label "
           "(DART). With the default loss it is a share of that action's spread.")
      .AtLeast(0);
  schema.Add("adaptive_noise", adaptive_noise,
             "Give that noise the covariance of the learner's own errors, at the same total size.");
  schema
      .Add("state_cap", state_cap,
           Formatted("A training state farther than this from the middle start is pulled in, and "
                     "labelled anew. By default {} times as far, in spreads, as the expert went by "
                     "itself, "
                     "where the system's state can be set.",
                     kCapFactor))
      .Above(0)
      .AllowInfinite();
  schema
      .Add("neighbour_distance", neighbour_distance,
           "How far a state's neighbour lies, as a share of the episode's typical state. Jacobian "
           "matching and incremental certificates use neighbours.")
      .AtLeast(1e-4);
}

Collector::Collector(const CollectorOptions& options, bool neighbours, const Context& context)
    : options_(options),
      system_(context.RequireSystem()),
      expert_(context.RequireExpert()),
      trainable_(dynamic_cast<Trainable*>(context.policy)),
      seed_(context.seed),
      action_units_(system_.spaces().action.size(), 1.0),
      noise_(system_.spaces().action.size(),
             options.noise > 0 ? system_.spaces().action.size() : 0) {
  if (options.adaptive_noise && options.noise == 0) {
    throw InputError(
        "learner.adaptive_noise shapes the noise, but learner.noise is 0. Set its size.");
  }
  if (Model::Fits(context) || neighbours || std::isfinite(options.state_cap.value_or(INFINITY))) {
    model_.emplace(context, "Leave out learner.jacobian_weight and learner.state_cap.");
    region_ = model_->Region();
    limits_ = StateLimitsOf(context, model_->size());
    state_weights_.assign(model_->size(), 1.0);
  }
  noise_.span().diagonal().setConstant(options.noise);
}

void Collector::Collect(int count, const Policy* policy, double expert_weight,
                        const Policy* student, Samples& samples) {
  const bool expert_drives = expert_weight == 1;
  const double cap = options_.state_cap.value_or(
      expert_drives || largest_expert_state_ == 0 ? INFINITY : kCapFactor * largest_expert_state_);
  Table<> scatter(noise_.rows(), noise_.columns());
  const auto play = [&](const Episodes& episodes, bool noisy) {
    const Table<> noise(View(action_units_).head(noise_.rows()).asDiagonal() * noise_.view());
    return Rollout(system_,
                   {.policy = policy,
                    .expert = &expert_,
                    .expert_weight = expert_weight,
                    .noise = noisy && options_.noise > 0 ? &noise : nullptr},
                   episodes);
  };
  const auto keep = [&](const std::vector<Trajectory>& trajectories) {
    for (const Trajectory& trajectory : trajectories)
      Keep(trajectory, expert_drives, cap, options_.adaptive_noise ? student : nullptr, scatter,
           samples);
  };

  const Random stream(seed_, "train");
  if (cost_.expert_trajectories == 0 && count > 0) {
    const Episodes episodes{.stream = stream, .count = std::min(count, kFirstEpisodes)};
    // Noise in spreads has to wait until those are known, so then these episodes are only a pilot.
    const bool pilot = options_.scaled && options_.noise > 0;
    const std::vector<Trajectory> first = play(episodes, /*noisy=*/!pilot);
    Calibrate(first);
    if (pilot) {
      for (const Trajectory& episode : first) {
        cost_.expert_queries += episode.steps();
        cost_.environment_steps += episode.steps();
      }
    } else {
      keep(first);
      count -= episodes.count;
    }
  }
  for (const Episodes& block :
       Blocks(system_, {.stream = stream, .first = cost_.expert_trajectories, .count = count}))
    keep(play(block, /*noisy=*/true));

  if (const double total = scatter.view().diagonal().sum(); total > 0) {
    noise_ = SymmetricRoot(scatter.view());
    noise_.span() *= options_.noise * std::sqrt(static_cast<double>(noise_.rows()) / total);
  }
}

void Collector::Screen(const Policy& policy, const Episodes& episodes, Samples& samples) {
  if (!has_limits() || !CanQueryAnywhere()) return;
  const Table<> x = StatesBeforeExcesses(*model_, policy, limits_, ExpertLoop().equilibrium(),
                                         episodes, cost_.environment_steps);
  Model::Labelled steps = Query(x.view());
  if (samples.group() == 2) AddNeighbours(steps, episodes.stream.For(-1));
  samples.Add(steps.observations.view(), steps.states.view(), steps.actions.view());
}

// An expert with memory can label only the states that an episode has brought it to.
bool Collector::CanQueryAnywhere() { return ExpertLoop().memoryless(); }

const ClosedLoop& Collector::ExpertLoop() {
  if (!expert_loop_) expert_loop_.emplace(*model_, Driver{.expert = &expert_});
  return *expert_loop_;
}

void Collector::Calibrate(const std::vector<Trajectory>& first) {
  const Origin origin = nn::ChooseOrigin(first, system_.spaces());
  if (trainable_ != nullptr) trainable_->OfferOrigin(origin);
  if (model_ && !options_.state_cap) {
    const std::vector<double> travels =
        SpreadsAbout(model_->Visited(first).view(), View(region_.middle));
    for (int j = 0; j < model_->size(); ++j) {
      const double size = std::max(region_.spreads[j], travels[j]);
      state_weights_[j] = size > 0 ? 1 / size : 0;
    }
  }
  if (!options_.scaled || options_.noise == 0) return;
  Table<> labels(0, system_.spaces().action.size());
  for (const Trajectory& episode : first) {
    for (int t = 0; t < episode.steps(); ++t) labels.Append(episode.labels[t]);
  }
  if (labels.rows() == 0) return;
  const std::vector<float> spreads =
      nn::MeasureColumns({Narrow(labels.view(), origin.action).view(), origin.action}).scale;
  action_units_.assign(spreads.begin(), spreads.end());
}

// Adds the errors of `student`, unless that is null, to `scatter`.
void Collector::Keep(const Trajectory& trajectory, bool expert_drives, double cap,
                     const Policy* student, Table<>& scatter, Samples& samples) {
  // The step on which an episode diverged was taken, though it is not kept.
  const int diverged = trajectory.diverged() ? 1 : 0;
  diverged_ += diverged;
  cost_.expert_queries += trajectory.steps() + diverged;
  cost_.environment_steps += trajectory.steps() + diverged;
  const Random random = Random(seed_, "neighbours").For(cost_.expert_trajectories++);

  Model::Labelled steps = Steps(trajectory);
  if (model_ && expert_drives) {
    for (int t = 0; t < trajectory.steps(); ++t)
      largest_expert_state_ =
          std::max(largest_expert_state_, SizeOf(model_->state()(trajectory.states[t])));
  }
  if (model_ && std::isfinite(cap)) Cap(steps, cap);
  if (student != nullptr) {
    Table<> errors = steps.actions;
    student->Act(steps.observations.view(), errors.span());
    errors.span() =
        (errors.view() - steps.actions.view()) * View(action_units_).cwiseInverse().asDiagonal();
    scatter.span() += errors.view().transpose().lazyProduct(errors.view());
  }
  if (samples.group() == 2) AddNeighbours(steps, random);
  samples.Add(steps.observations.view(), steps.states.view(), steps.actions.view());
}

double Collector::SizeOf(const VectorView& x) const {
  return (x - View(region_.middle)).cwiseProduct(View(state_weights_)).norm();
}

Model::Labelled Collector::Steps(const Trajectory& trajectory) const {
  Model::Labelled steps{.observations = trajectory.observations,
                        .states = trajectory.states,
                        .actions = trajectory.labels};
  steps.observations.Resize(trajectory.steps());
  steps.states.Resize(trajectory.steps());
  return steps;
}

// An unstable rollout's huge states would swamp every other sample's gradient.
void Collector::Cap(Model::Labelled& steps, double cap) {
  Table<> capped(0, model_->size());
  std::vector<Eigen::Index> places;
  for (Eigen::Index t = 0; t < steps.states.rows(); ++t) {
    const VectorView x = model_->state()(steps.states.view()[t]);
    if (SizeOf(x) <= cap) continue;
    if (!CanQueryAnywhere()) {  // So the rest of the episode is left out.
      for (Table<>* table : {&steps.observations, &steps.states, &steps.actions}) table->Resize(t);
      break;
    }
    places.push_back(t);
    capped.Append(x);
    capped[capped.rows() - 1] =
        View(region_.middle) + (x - View(region_.middle)) * (cap / SizeOf(x));
  }
  const Model::Labelled labelled = Query(capped.view());
  for (Eigen::Index i = 0; i < capped.rows(); ++i) CopyRow(labelled, i, steps, places[i]);
}

// Puts after each row one at x + distance · size · v, for a vector v of random signs.
void Collector::AddNeighbours(Model::Labelled& steps, Random random) {
  if (!CanQueryAnywhere()) {
    throw MismatchError(
        Formatted("{} has memory, so it cannot label a state's neighbours. Leave out "
                  "learner.jacobian_weight and "
                  "an incremental certificate.",
                  expert_.label()));
  }
  const Eigen::Index count = steps.states.rows();
  Table<> y(steps.states.view().middleCols(model_->state().first, model_->size()));
  const std::vector<double> sizes = SpreadsAbout(y.view(), View(region_.middle));
  for (Eigen::Index t = 0; t < count; ++t) {
    for (int j = 0; j < model_->size(); ++j)
      y[t][j] += ((2 * random.Below(2)) - 1) * options_.neighbour_distance * sizes[j];
  }
  const Model::Labelled neighbours = Query(y.view());
  for (Table<>* table : {&steps.observations, &steps.states, &steps.actions})
    table->Resize(2 * count);
  for (Eigen::Index t = count - 1; t >= 0; --t) {
    CopyRow(steps, t, steps, 2 * t);
    CopyRow(neighbours, t, steps, (2 * t) + 1);
  }
}

Model::Labelled Collector::Query(MatrixView x) {
  cost_.expert_queries += x.rows();
  Model::Labelled labelled = model_->Label({.expert = &expert_}, x);
  if (!labelled.actions.view().allFinite()) {
    throw std::runtime_error(
        Formatted("{} gave no finite action at a capped or neighbouring state.", expert_.label()));
  }
  return labelled;
}

std::vector<std::string> Collector::warnings() const {
  if (diverged_ == 0) return {};
  return {Formatted("{} of {} training episodes diverged.", diverged_, cost_.expert_trajectories)};
}

void Collector::Save(Archive out) const {
  cost_.Save(out.Scope("cost"));
  out.PutInteger("diverged", diverged_);
  out.PutNumber("largest_expert_state", largest_expert_state_);
  out.Put("state_weights", state_weights_);
  out.Put("action_units", action_units_);
  out.Put("noise", noise_.values(), {noise_.rows(), noise_.columns()});
}

void Collector::Load(const Archive& in) {
  cost_.Load(in.Scope("cost"));
  diverged_ = in.GetInteger("diverged");
  largest_expert_state_ = in.GetNumber("largest_expert_state");
  if (in.Has("state_weights")) {  // Version 1 measured in the user's units.
    in.Get("state_weights", state_weights_);
    in.Get("action_units", action_units_);
  }
  in.Get("noise", noise_.values(), {noise_.rows(), noise_.columns()});
}

}  // namespace myna
