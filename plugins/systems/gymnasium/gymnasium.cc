#include <utility>

#include "core/formatted.h"
#include "core/plugin.h"
#include "core/system.h"
#include "core/toml.h"
#include "plugins/common/python/workers.h"

namespace myna {
namespace {

class Environments final : public Batch {
 public:
  Environments(const System& system, int slots, Workers::Loan worker)
      : Batch(system, slots), worker_(std::move(worker)) {}

 private:
  void Begin(int slot, Random& random) override {
    const std::array request{static_cast<double>(slot), static_cast<double>(random.Bits() >> 33)};
    mutable_observations()[slot] = View(worker_->Ask(Worker::Request::kReset, request));
  }

  void Advance(MatrixView actions) override {
    std::vector<int> slots;
    std::vector<double> request;
    for (int slot = 0; slot < size(); ++slot) {
      if (!running(slot)) continue;
      slots.push_back(slot);
      request.push_back(slot);
      std::ranges::copy(actions[slot], std::back_inserter(request));
    }
    if (slots.empty()) return;
    // Every observation, and then each slot's reward and two flags.
    const std::span<const double> answer = worker_->Ask(Worker::Request::kStep, request);
    const MatrixView seen(answer.data(), std::ssize(slots), observations().cols());
    const MatrixView outcomes(answer.data() + seen.size(), seen.rows(), 3);
    for (int i = 0; i < seen.rows(); ++i) {
      mutable_observations()[slots[i]] = seen[i];
      if (!std::isfinite(outcomes(i, 0)))
        mutable_observations()[slots[i]].setConstant(std::nan(""));
      Report(slots[i], outcomes(i, 0), outcomes(i, 1) != 0);
      if (outcomes(i, 2) != 0) Truncate(slots[i]);
    }
  }

  Workers::Loan worker_;
};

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
      : Gymnasium(options, context, Hire(options, context)) {}

  std::vector<std::string> usual_metrics() const override {
    return {"return", "survival", "imitation_loss"};
  }
  std::unique_ptr<Batch> Start(int slots) const override {
    return std::make_unique<Environments>(*this, slots, workers_->Borrow());
  }

 private:
  Gymnasium(Options& options, const Context& context, std::unique_ptr<Workers> workers)
      : System(SpecOf(options, context, *workers)), workers_(std::move(workers)) {}

  static std::unique_ptr<Workers> Hire(Options& options, const Context& context) {
    const std::string id = options.Resolve(options.id, "system.id", context);
    return std::make_unique<Workers>(
        options,
        std::vector<std::string>{"environment", id, InlineToml(options.arguments),
                                 std::to_string(options.horizon.value_or(0))},
        context);
  }

  static SystemSpec SpecOf(Options& options, const Context& context, const Workers& workers) {
    const Workers::Loan worker = workers.Borrow();
    // The observation's size, the time limit, the number of choices, and a box's lows and highs.
    const std::span<const double> facts = worker->Ask(Worker::Request::kDescribe, {});
    if (!options.horizon && facts[1] == 0)
      throw InputError(
          Formatted("{} has no time limit of its own. Set system.horizon.", context.label));
    options.horizon = options.horizon.value_or(static_cast<int>(facts[1]));
    const auto high = facts.end() - ((std::ssize(facts) - 3) / 2);
    return {.spaces = {.observation = Space::Unbounded(static_cast<int>(facts[0])),
                       .action = facts[2] > 0
                                     ? Space::Discrete(static_cast<int>(facts[2]))
                                     : Space::Box({facts.begin() + 3, high}, {high, facts.end()})},
            .horizon = *options.horizon,
            .fields = {}};
  }

  std::unique_ptr<Workers> workers_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Gymnasium, "gymnasium", "Any Gymnasium environment, run by your own Python.")
