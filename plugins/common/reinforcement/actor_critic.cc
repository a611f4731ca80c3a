#include "plugins/common/reinforcement/actor_critic.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/parallel.h"
#include "plugins/common/nn/precision_option.h"
#include "plugins/common/reinforcement/advantages.h"
#include "plugins/common/supervised/shuffler.h"

namespace myna {
namespace {

// The most rows that estimate a gradient which is only logged.
constexpr int kSlopeRows = 4096;

// Returns the values at mean 0 and deviation 1, and the deviation that they had.
std::pair<std::vector<double>, double> Standardized(std::vector<double> values) {
  VectorSpan x(values.data(), std::ssize(values));
  x.array() -= x.mean();
  const double deviation = std::sqrt(x.array().square().mean()) + 1e-8;
  x /= deviation;
  return {std::move(values), deviation};
}

}  // namespace

void ActorCritic::Options::Declare(Schema& schema) {
  schema.Add("slots", slots, "Episodes that run side by side.").AtLeast(1);
  schema.Add("steps", steps, "Steps that each takes in a round.").AtLeast(1);
  schema.Add("epochs", epochs, "Passes over a round's experience, in minibatches.").AtLeast(1);
  schema.Add("batch_size", batch_size, "Samples in a minibatch.").AtLeast(1);
  schema.Add("discount", discount, "Gamma.").AtLeast(0).Below(1);
  schema.Add("lambda", lambda, "Of generalised advantage estimation.").AtLeast(0).AtMost(1);
  schema.Add("entropy", entropy, "Weight on the policy's entropy, beside standardised advantages.")
      .AtLeast(0);
  schema.Add("gradient_limit", gradient_limit, "The largest norm of a step's mean gradient.")
      .Above(0)
      .AllowInfinite();
  schema
      .Add("deviation", deviation,
           "A real action's first deviation, as a share of half its range, or of 1 if it has no "
           "limits.")
      .Above(0);
  schema.Add("critic_hidden", critic_hidden, "Width of each of the critic's hidden layers.")
      .AtLeast(1);
  schema.Add("critic_learning_rate", critic_learning_rate, "The critic's step size.").Above(0);
  nn::DeclarePrecision(schema, precision);
}

ActorCritic::ActorCritic(const Options& options, const Context& context)
    : options_(options),
      sampler_(options.slots, options.steps, context),
      actor_(context),
      critic_(options.critic_hidden, context),
      shuffles_(context.seed, "shuffle") {}

const Experience& ActorCritic::Collect(bool continuing) {
  if (rounds_ == 0) {
    actor_.Spread(options_.deviation);
    if (actor_.is_calibrated()) {
      critic_.Calibrate({sampler_.Collect(actor_.policy(), continuing).observations.view(),
                         actor_.policy().origin().observation});
    } else {
      const Table<> seen = sampler_.Glance(actor_.policy(), continuing);
      actor_.Calibrate(seen.view());
      const std::vector<double>& origin = actor_.policy().origin().observation;
      critic_.Calibrate({Narrow(seen.view(), origin).view(), origin});
    }
  }
  experience_ = &sampler_.Collect(actor_.policy(), continuing);
  std::tie(values_, next_values_) = critic_.Values(*experience_);
  return *experience_;
}

std::vector<double> ActorCritic::AdvantagesOf(std::span<const double> rewards, double absorbing,
                                              double lambda) const {
  return Advantages(*experience_, Table<>(Unit() * View(rewards)).values(), values_, next_values_,
                    Unit() * absorbing, options_.discount, lambda);
}

Column<float> ActorCritic::MeanGradient(VectorView advantages, int count) {
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  const std::span<float> sum = actor_.Gradient(
      {.observations = experience_->observations.view(),
       .rows = rows,
       .precision = options_.precision},
      actor_.Surrogate(*experience_, advantages, /*clip=*/INFINITY, options_.entropy));
  Column<float> mean(sum.data(), std::ssize(sum));
  mean /= static_cast<float>(rows.size());
  return mean;
}

// With λ = 1 the critic is only a baseline, so it may have learned from other rewards than these.
double ActorCritic::SquaredGradient(std::span<const double> rewards, double absorbing) {
  const auto [advantages, deviation] = Standardized(AdvantagesOf(rewards, absorbing, /*lambda=*/1));
  actor_.Read();
  const int rows = std::min(experience_->size(), kSlopeRows);
  return std::pow(MeanGradient(View(advantages), rows).norm() * deviation / Unit(), 2);
}

int64_t ActorCritic::ForEachMinibatch(const std::function<void(const Minibatch&)>& step) const {
  const int rows = experience_->size();
  const int size = std::min(options_.batch_size, rows);
  const int64_t count = int64_t{options_.epochs} * (rows / size);
  Shuffler shuffler(rows, size, shuffles_.For(rounds_), 0);
  for (int64_t i = 0; i < count; ++i) {
    step({.observations = experience_->observations.view(),
          .rows = shuffler.Next(),
          .precision = options_.precision});
  }
  return count;
}

Figures ActorCritic::Improve(std::span<const double> rewards, double absorbing, double progress) {
  const std::vector<double> advantages = AdvantagesOf(rewards, absorbing, options_.lambda);
  const Table<float> targets(View(advantages) + View(values_));

  // The two networks share nothing, so each can have a core.
  double critic_loss = 0;
  ParallelFor(2, [&](int which) {
    if (which == 0) {
      const std::span<float> parameters = actor_.Read();
      policy_steps_ += ImprovePolicy(parameters, View(Standardized(advantages).first), progress);
      nn::RequireFinite(parameters, "learner.optimizer.learning_rate");
      return;
    }
    ForEachMinibatch([&](const Minibatch& batch) {
      critic_loss = critic_.Step(batch, targets.values(), options_.critic_learning_rate,
                                 options_.gradient_limit);
    });
  });
  nn::RequireFinite(std::array{static_cast<float>(critic_loss)},
                    "learner.optimizer.critic_learning_rate");
  ++rounds_;
  return {{"critic_loss", critic_loss}};
}

Cost ActorCritic::cost() const {
  return {.environment_steps = sampler_.steps_taken(), .optimizer_steps = policy_steps_};
}

void ActorCritic::Save(Archive out) const {
  sampler_.Save(out.Scope("sampler"));
  critic_.Save(out.Scope("critic"));
  out.PutInteger("rounds", rounds_);
  out.PutInteger("policy_steps", policy_steps_);
}

void ActorCritic::Load(const Archive& in) {
  sampler_.Load(in.Scope("sampler"));
  critic_.Load(in.Scope("critic"));
  rounds_ = in.GetInteger("rounds");
  policy_steps_ = in.GetInteger("policy_steps");
}

}  // namespace myna
