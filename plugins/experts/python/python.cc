#include <cmath>

#include "core/expert.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/python/workers.h"

namespace myna {
namespace {

class Calling final : public Labeler {
 public:
  Calling(Workers::Loan worker, const Space& space) : worker_(std::move(worker)), space_(space) {}

  void Label(const Batch& batch, MatrixSpan actions) override {
    Table<> seen(0, batch.observations().cols());
    for (int slot = 0; slot < batch.size(); ++slot) {
      if (batch.running(slot)) seen.Append(batch.observations()[slot]);
    }
    const MatrixView answer(worker_->Ask(Worker::Request::kAct, seen.values()).data(), seen.rows(),
                            actions.cols());
    for (int slot = 0, row = 0; slot < batch.size(); ++slot) {
      if (!batch.running(slot)) continue;
      actions[slot] = answer[row++];
      if (actions[slot].hasNaN()) throw std::runtime_error("The Python expert returned NaN.");
      if (const double choice = actions(slot, 0);
          space_.discrete &&
          (choice != std::round(choice) || choice < 0 || choice > space_.high[0]))
        throw std::runtime_error(
            Formatted("The Python expert returned {}, but the system's actions are the whole "
                      "numbers 0 to {}.",
                      choice, space_.high[0]));
    }
  }

 private:
  Workers::Loan worker_;
  const Space& space_;
};

class Python final : public Expert {
 public:
  struct Options : PythonOptions {
    std::optional<Code> callable;
    bool batched = false;

    void Declare(Schema& schema) {
      schema.Add("callable", callable,
                 "MODULE:FUNCTION, which takes an observation and returns an action.");
      schema.Add("batched", batched, "It takes and returns a row for each of several episodes.");
      PythonOptions::Declare(schema);
    }
  };

  Python(Options& options, const Context& context)
      : spaces_(context.RequireSystem().spaces()),
        workers_(options,
                 {"expert", options.Resolve(options.callable, "expert.callable", context),
                  std::to_string(spaces_.observation.size()), std::to_string(spaces_.action.size()),
                  options.batched ? "1" : "0"},
                 context) {
    workers_.Borrow()->Ask(Worker::Request::kDescribe, {});
  }

  std::unique_ptr<Labeler> Start(int /*slots*/) const override {
    return std::make_unique<Calling>(workers_.Borrow(), spaces_.action);
  }

 private:
  const Spaces& spaces_;
  Workers workers_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Python, "python", "A Python function from observations to actions.")
