#include <chrono>
#include <cmath>

#include "core/checksum.h"
#include "core/expert.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "core/toml.h"
#include "plugins/common/python/bridge.h"

namespace myna {
namespace {

class PythonLabeler final : public Labeler {
 public:
  PythonLabeler(const Bridge& bridge, int slots, const Space& space)
      : session_(bridge.Start(slots)), begun_(slots), space_(space) {}

  void Label(const Batch& batch, MatrixSpan actions) override {
    std::vector<int> slots;
    std::vector<std::pair<int, Random>> fresh;
    for (int slot = 0; slot < batch.size(); ++slot) {
      if (!batch.running(slot)) continue;
      slots.push_back(slot);
      if (batch.steps(slot) == 0 || !begun_[slot])
        fresh.emplace_back(slot, batch.Disturbances(slot).For(kActionStream));
      begun_[slot] = true;
    }
    if (slots.empty()) return;
    if (!fresh.empty()) session_.Begin(fresh);
    const MatrixView answer = session_.Step(slots, batch.observations());
    for (int row = 0; row < answer.rows(); ++row) {
      Check(answer[row]);
      actions[slots[row]] = answer[row];
    }
  }

 private:
  void Check(VectorView action) const {
    if (action.hasNaN()) throw std::runtime_error("The Python expert returned NaN.");
    const double choice = action[0];
    if (space_.discrete &&
        (choice != std::round(choice) || choice < 0 || choice > space_.high[0])) {
      throw std::runtime_error(Formatted(
          "The Python expert returned {}, but the system's actions are the whole numbers 0 to {}.",
          choice, space_.high[0]));
    }
  }

  Bridge::Session session_;
  std::vector<bool> begun_;
  const Space& space_;
};

// The arguments of Expert in myna_bridge.
std::vector<std::string> WorkerArguments(const System& system, bool batched) {
  std::vector<std::string> arguments{std::to_string(system.spaces().action.size()),
                                     batched ? "1" : "0"};
  const Config config = system.config();
  const Config* id = config.Find("id");
  if (id != nullptr && config.Find(kCodeChecksumKey) != nullptr &&
      config.Find("arguments") != nullptr)
    arguments.insert(arguments.end(),
                     {OptionType<std::string>::Read(*id), InlineToml(*config.Find("arguments")),
                      std::to_string(system.horizon())});
  return arguments;
}

class Python final : public Expert {
 public:
  struct Options : PythonOptions {
    std::optional<Code> callable;
    bool batched = false;

    void Declare(Schema& schema) {
      schema.Add("callable", callable,
                 "MODULE:FUNCTION, which takes an observation and returns an action; or "
                 "MODULE:CLASS, whose instances do.");
      schema.Add("batched", batched, "It takes and returns a row for each of several episodes.");
      PythonOptions::Declare(schema);
    }
  };

  Python(Options& options, const Context& context)
      : system_(context.RequireSystem()),
        bridge_(options, "expert", options.Resolve(options.callable, "expert.callable", context),
                WorkerArguments(system_, options.batched), context) {
    bridge_.Probe([this] { return TypicalObservations(); });
  }

  std::unique_ptr<Labeler> Start(int slots) const override {
    return std::make_unique<PythonLabeler>(bridge_, slots, system_.spaces().action);
  }
  std::vector<std::string> warnings() const override { return bridge_.warnings(); }

 private:
  // The first steps of two of its own episodes, and fewer if it is slow. The second is reversed, so
  // that the two differ even where all episodes start alike.
  Table<> TypicalObservations() const {
    constexpr int kLeastSteps = 4;
    constexpr int kMostSteps = 40;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(250);
    const Spaces& spaces = system_.spaces();
    const std::unique_ptr<Batch> batch = system_.Start(2);
    PythonLabeler labeler(bridge_, 2, spaces.action);
    Table<> actions(2, spaces.action.size());
    Table<> seen(0, spaces.observation.size());
    for (int t = 0;
         t < kLeastSteps || (t < kMostSteps && std::chrono::steady_clock::now() < deadline); ++t) {
      for (const int slot : {0, 1}) {
        if (!batch->running(slot)) batch->Reset(slot, Random(t, "probe").For(slot));
      }
      if (!batch->running(0) || !batch->running(1)) break;
      for (const int slot : {0, 1}) seen.Append(batch->observations()[slot]);
      labeler.Label(*batch, actions.span());
      spaces.action.Clip(actions.span());
      batch->Step(actions.view());
    }
    Table<> pairs = seen;
    for (int row = 1; row < seen.rows(); row += 2) pairs[row] = seen.view()[seen.rows() - row];
    return pairs;
  }

  const System& system_;
  Bridge bridge_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Python, "python", "A Python function or class, from observations to actions.")
