#include <algorithm>
#include <cmath>
#include <utility>

#include "core/formatted.h"
#include "core/plugin.h"
#include "core/system.h"
#include "core/toml.h"
#include "plugins/common/python/bridge.h"

namespace myna {
namespace {

class Environments final : public Batch {
 public:
  Environments(const System& system, int slots, const Bridge& bridge)
      : Batch(system, slots), session_(bridge.Start(slots)) {}

 private:
  void Begin(int slot, Random& random) override {
    mutable_observations()[slot] = View(session_.Begin(slot, random));
  }

  void Advance(MatrixView actions) override {
    std::vector<int> slots;
    for (int slot = 0; slot < size(); ++slot) {
      if (running(slot)) slots.push_back(slot);
    }
    if (slots.empty()) return;
    const MatrixView answer = session_.Step(slots, actions);
    const Eigen::Index width = observations().cols();
    for (int i = 0; i < answer.rows(); ++i) {
      const double reward = answer(i, width);
      mutable_observations()[slots[i]] = answer[i].head(width);
      if (!std::isfinite(reward)) mutable_observations()[slots[i]].setConstant(std::nan(""));
      Report(slots[i], reward, /*terminated=*/answer(i, width + 1) != 0);
      if (answer(i, width + 2) != 0) Truncate(slots[i]);
    }
  }

  Bridge::Session session_;
};

// Environments often write the largest float where they mean no limit.
std::vector<double> Limits(std::span<const double> given) {
  std::vector limits(given.begin(), given.end());
  for (double& limit : limits) {
    if (std::abs(limit) >= kDivergence) limit = std::copysign(INFINITY, limit);
  }
  return limits;
}

// Returns valid actions for two episodes, a pair of rows for each step.
Table<> RandomActions(const Space& space, int horizon) {
  constexpr int kMostSteps = 40;
  Random random(0, "probe");
  Table<> actions(2 * std::min(horizon, kMostSteps), space.size());
  for (int row = 0; row < actions.rows(); ++row) {
    for (int j = 0; j < space.size(); ++j) {
      const bool limited = std::isfinite(space.high[j] - space.low[j]);
      actions[row][j] = limited ? random.Uniform(space.low[j], space.high[j]) : random.Normal();
    }
    if (space.discrete) actions[row][0] = std::round(actions[row][0]);
  }
  space.Clip(actions.span());
  return actions;
}

class Gymnasium final : public System {
 public:
  struct Options : PythonOptions {
    std::optional<Code> id;
    Config arguments;
    std::optional<int> horizon;

    void Declare(Schema& schema) {
      schema.Add("id", id,
                 "What gymnasium.make takes; or MODULE:CLASS, for an environment of your own.");
      schema.Add("arguments", arguments, "A table of keyword arguments for it.");
      schema
          .Add("horizon", horizon, "The most steps in an episode. By default, its own time limit.")
          .AtLeast(1);
      PythonOptions::Declare(schema);
    }
  };

  Gymnasium(Options& options, const Context& context)
      : Gymnasium(options, context, Connect(options, context)) {}

  std::vector<std::string> usual_metrics() const override {
    return {"return", "survival", "imitation_loss"};
  }
  std::unique_ptr<Batch> Start(int slots) const override {
    return std::make_unique<Environments>(*this, slots, *bridge_);
  }
  std::vector<std::string> warnings() const override { return bridge_->warnings(); }

 private:
  Gymnasium(Options& options, const Context& context, std::unique_ptr<Bridge> bridge)
      : System(SpecOf(options, context, bridge->facts())), bridge_(std::move(bridge)) {
    bridge_->Probe([this] { return RandomActions(spaces().action, horizon()); });
  }

  static std::unique_ptr<Bridge> Connect(Options& options, const Context& context) {
    const std::string id = options.Resolve(options.id, "system.id", context);
    return std::make_unique<Bridge>(
        options, "environment", id,
        std::vector{InlineToml(options.arguments), std::to_string(options.horizon.value_or(0))},
        context);
  }

  // The facts are the observation's size, the time limit, the number of choices, and a box's lows
  // and highs.
  static SystemSpec SpecOf(Options& options, const Context& context,
                           std::span<const double> facts) {
    if (!options.horizon && facts[1] == 0)
      throw InputError(
          Formatted("{} has no time limit of its own. Set system.horizon.", context.label));
    options.horizon = options.horizon.value_or(static_cast<int>(facts[1]));
    const size_t axes = (facts.size() - 3) / 2;
    return {.spaces = {.observation = Space::Unbounded(static_cast<int>(facts[0])),
                       .action = facts[2] > 0 ? Space::Discrete(static_cast<int>(facts[2]))
                                              : Space::Box(Limits(facts.subspan(3, axes)),
                                                           Limits(facts.last(axes)))},
            .horizon = *options.horizon,
            .fields = {}};
  }

  std::unique_ptr<Bridge> bridge_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Gymnasium, "gymnasium", "Any Gymnasium environment, run by your own Python.")
