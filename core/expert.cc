#include "core/expert.h"

#include "core/policy.h"

namespace myna {
namespace {

class FeedbackLabeler final : public Labeler {
 public:
  explicit FeedbackLabeler(const FeedbackExpert& expert) : expert_(expert) {}

  void Label(const Batch& batch, MatrixSpan actions) override {
    for (int slot = 0; slot < batch.size(); ++slot) {
      if (batch.running(slot)) expert_.Act(batch.states()[slot], actions[slot]);
    }
  }

 private:
  const FeedbackExpert& expert_;
};

}  // namespace

void PolicyLabeler::Label(const Batch& batch, MatrixSpan actions) {
  policy_.Act(batch.observations(), actions);
}

std::unique_ptr<Labeler> FeedbackExpert::Start(int /*slots*/) const {
  return std::make_unique<FeedbackLabeler>(*this);
}

}  // namespace myna
