#include <algorithm>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "core/ensemble.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "core/policy.h"
#include "core/random.h"
#include "core/registry.h"
#include "core/trainable.h"

namespace myna {
namespace {

/// Hands a member its share of output gradients that are already known.
class Share final : public Loss {
 public:
  Share(const Table<float>& gradients, double weight)
      : gradients_(gradients), weight_(static_cast<float>(weight)) {}

  double Evaluate(Tile& tile) const override {
    for (int i = 0; i < std::ssize(tile.rows); ++i)
      tile.gradients[i] = weight_ * gradients_[tile.rows[i]];
    return 0;
  }

 private:
  const Table<float>& gradients_;
  float weight_;
};

/// The weighted mean of its members' unclipped actions. Training moves the parameters of every
/// member that has any, and leaves the weights alone.
class Mixture final : public Policy, public Ensemble, public Trainable {
 public:
  struct Options {
    std::vector<Config> members{Config::Named("mlp")};
    std::optional<std::vector<double>> weights;

    void Declare(Schema& schema) {
      schema.Add("members", members, "The policies to average.");
      schema
          .Add("weights", weights, "One for each member, summing to 1. By default they are equal.")
          .Above(0);
    }
  };

  Mixture(Options& options, const Context& context) : Policy(context.RequireSpaces()) {
    const size_t count = options.members.size();
    if (count == 0) throw InputError("policy.members is empty, but a mixture needs a member.");
    const auto weights =
        options.weights.value_or(std::vector(count, 1.0 / static_cast<double>(count)));
    if (weights.size() != count || std::abs(View(weights).sum() - 1) > 1e-6) {
      throw InputError(
          Formatted("policy.weights must be {} numbers, one for each member, that sum to 1, but "
                    "is {} that sum to {}.",
                    count, weights.size(), View(weights).sum()));
    }
    Random seeds(context.seed, "members");
    for (size_t k = 0; k < count; ++k) {
      Context inner = context;
      inner.seed = static_cast<int64_t>(seeds.Bits() >> 1);
      members_.push_back({context.registry->Make<Policy>(options.members[k], inner), weights[k]});
    }
  }

  Config config() const override {
    Config::List members;
    Config::List weights;
    for (const Member& member : members_) {
      members.push_back(member.policy->config());
      weights.emplace_back(member.weight);
    }
    Config config = Policy::config();
    config.Set("members", std::move(members));
    config.Set("weights", std::move(weights));
    return config;
  }

  void Evaluate(MatrixView observations, MatrixSpan actions) const override {
    Table<> part(actions.rows(), actions.cols());
    Table<> sum = part;
    const auto flat = [](Table<>& table) {
      return VectorSpan(table.values().data(), std::ssize(table.values()));
    };
    for (const Member& member : members_) {
      member.policy->Evaluate(observations, part.span());
      flat(sum) += member.weight * flat(part);
    }
    actions = sum.view();
  }

  int Describe(Graph& graph) const override {
    Graph::WeightedSum sum;
    for (const Member& member : members_) {
      sum.inputs.push_back(member.policy->Describe(graph));
      sum.weights.push_back(member.weight);
    }
    return graph.Add(std::move(sum));
  }

  void Blend(std::unique_ptr<Policy> member, double share) override {
    for (Member& old : members_) old.weight *= 1 - share;
    constexpr double kNegligible = 1e-10;  // Far below the rounding of the other members.
    std::erase_if(members_, [](const Member& old) { return old.weight < kNegligible; });
    members_.push_back({std::move(member), share});
  }

  const Origin& origin() const override { return members_.back().policy->origin(); }
  void OfferOrigin(const Origin& origin) override {
    ForEachTrainable([&](Trainable& member, size_t, double) { member.OfferOrigin(origin); });
  }
  bool is_calibrated() const override {
    bool all = true;
    ForEachTrainable(
        [&](Trainable& member, size_t, double) { all = all && member.is_calibrated(); });
    return all;
  }

  void Calibrate(Rows<const float> observations, Rows<const float> actions) override {
    for (const Member& member : members_) {
      if (member.policy->origin().observation == origin().observation &&
          member.policy->origin().action == origin().action)
        continue;
      throw InputError(
          "The members of a mixture that is trained must all be pinned and centred alike.");
    }
    ForEachTrainable(
        [&](Trainable& member, size_t, double) { member.Calibrate(observations, actions); });
  }

  std::vector<float> parameters() const override {
    std::vector<float> all;
    ForEachTrainable([&](const Trainable& member, size_t, double) {
      std::ranges::copy(member.parameters(), std::back_inserter(all));
    });
    return all;
  }

  size_t parameter_count() const override {
    return ForEachTrainable([](auto&&...) {});
  }

  void SetParameters(std::span<const float> parameters) override {
    ForEachTrainable([&](Trainable& member, size_t first, double) {
      member.SetParameters(parameters.subspan(first, member.parameter_count()));
    });
  }

  // The loss needs every member's output, so it cannot run inside one member's pass.
  double Gradient(const Minibatch& batch, const Loss& loss, std::span<float> gradient) override {
    const std::ptrdiff_t count = std::ssize(batch.rows);
    Table<float> inputs(0, batch.observations.cols());
    for (const int row : batch.rows) inputs.Append(batch.observations[row]);
    const Table<float> outputs = EvaluateFloats(inputs.view());
    Table<float> gradients(count, outputs.columns());
    Tile tile{.rows = batch.rows, .outputs = outputs.view(), .gradients = gradients.span()};
    const double value = loss.Evaluate(tile);

    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    const Minibatch gathered{
        .observations = inputs.view(), .rows = all, .precision = batch.precision};
    ForEachTrainable([&](Trainable& member, size_t first, double weight) {
      member.Gradient(gathered, Share(gradients, weight),
                      gradient.subspan(first, member.parameter_count()));
    });
    return value;
  }

  void Save(Archive out) const override {
    for (size_t k = 0; k < members_.size(); ++k) members_[k].policy->Save(out.Scope(Scope(k)));
  }

  void Load(const Archive& in) override {
    for (size_t k = 0; k < members_.size(); ++k) members_[k].policy->Load(in.Scope(Scope(k)));
  }

 private:
  struct Member {
    std::unique_ptr<Policy> policy;
    double weight;
  };

  static std::string Scope(size_t member) { return Formatted("members.{}", member); }

  // Calls `visit(member, first parameter, weight)`, and returns the number of parameters.
  size_t ForEachTrainable(const std::function<void(Trainable&, size_t, double)>& visit) const {
    size_t first = 0;
    for (const Member& member : members_) {
      auto* trainable = dynamic_cast<Trainable*>(member.policy.get());
      if (trainable == nullptr) continue;
      visit(*trainable, first, member.weight);
      first += trainable->parameter_count();
    }
    return first;
  }

  std::vector<Member> members_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Mixture, "mixture",
            "A weighted mean of other policies' actions, as CMILe returns.")
