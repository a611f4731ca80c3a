#pragma once

#include <memory>

#include "core/component.h"
#include "core/matrix.h"
#include "core/system.h"

namespace myna {

/// An expert at work on one batch. It may keep state for each slot, such as a warm start, which it
/// should forget where `batch.steps(slot)` is 0.
class Labeler {
 public:
  virtual ~Labeler() = default;

  /// Writes the expert's action for each running slot. It is called once a step, whoever drives.
  virtual void Label(const Batch& batch, MatrixSpan actions) = 0;
};

/// An immutable description of the controller to imitate.
class Expert : public Component {
 public:
  static constexpr Kind kKind{.name = "expert", .folder = "experts"};

  virtual std::unique_ptr<Labeler> Start(int slots) const = 0;
};

/// Plays a policy's most likely action.
class PolicyLabeler final : public Labeler {
 public:
  explicit PolicyLabeler(const Policy& policy) : policy_(policy) {}
  void Label(const Batch& batch, MatrixSpan actions) override;

 private:
  const Policy& policy_;
};

/// An expert whose action is a pure function of the state.
class FeedbackExpert : public Expert {
 public:
  /// `state` holds all the fields; System::Bind finds one. Called from several threads at once.
  virtual void Act(VectorView state, VectorSpan action) const = 0;

  std::unique_ptr<Labeler> Start(int slots) const final;
};

}  // namespace myna
