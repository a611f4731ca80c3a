#pragma once

#include <span>
#include <vector>

#include "core/trainable.h"
#include "plugins/common/supervised/imitation_loss.h"

namespace myna {

/// Something added to the imitation loss, or enforced between steps.
class Term {
 public:
  virtual ~Term() = default;

  /// Adds to the tile's gradients, and returns the term's sum. Called from several threads at once,
  /// on tiles that share no row.
  virtual double Add(Tile& /*tile*/) const { return 0; }
  /// Called after each step with its rows. It may move a multiplier, or project the parameters.
  virtual void AfterStep(std::span<const int> /*rows*/, std::span<float> /*parameters*/) {}
};

/// What a fit minimises.
class Objective final : public Loss {
 public:
  Objective(const Samples& samples, std::vector<Term*> terms)
      : imitation_(samples), terms_(std::move(terms)) {}

  double Evaluate(Tile& tile) const override {
    double sum = imitation_.Evaluate(tile);
    for (const Term* term : terms_) sum += term->Add(tile);
    return sum;
  }
  void AfterStep(std::span<const int> rows, std::span<float> parameters) {
    for (Term* term : terms_) term->AfterStep(rows, parameters);
  }

 private:
  ImitationLoss imitation_;
  std::vector<Term*> terms_;
};

}  // namespace myna
