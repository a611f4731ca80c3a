#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/matrix.h"
#include "core/policy.h"

namespace myna {
inline namespace v1 {

/// A few rows of a minibatch, caught between the forward and the backward pass while they are still
/// in the processor's cache.
struct Tile {
  std::span<const int> rows;  ///< Their indices in the table of observations.
  Rows<const float> outputs;  ///< As Policy::Evaluate gives them.
  Rows<float> gradients;      ///< For the loss to fill: its derivative by each output.
};

class Loss {
 public:
  virtual ~Loss() = default;

  /// Fills the tile's gradients, and returns its summed loss. Called from several threads at once.
  virtual double Evaluate(Tile& tile) const = 0;
};

enum class Precision : uint8_t {
  kFloat32,
  /// The products of the backward pass may round their factors to bfloat16. The forward pass, the
  /// sums and the parameters stay float32.
  kMixed,
  /// So may those between hidden layers in the forward pass, which then only nears
  /// Policy::Evaluate.
  kBfloat16,
};

struct Minibatch {
  static constexpr int kLargestGroup = 32;

  Rows<const float> observations;
  std::span<const int> rows;  ///< Those to use.
  /// `rows` comes in runs of this many that belong to one sample, and no tile splits a run.
  int group = 1;
  Precision precision = Precision::kFloat32;
};

/// The capability of a policy that can learn from gradients, of any loss that a learner defines.
/// Every float32 observation, action and output here is measured from Policy::origin.
class Trainable {
 public:
  static constexpr std::string_view kDescription = "parameters that it can train by gradients";

  virtual ~Trainable() = default;

  /// Offers an origin near the data, before any are narrowed to float32. A policy that is
  /// calibrated, or cannot use one, ignores it.
  virtual void OfferOrigin(const Origin& /*origin*/) {}
  /// Whether Calibrate has no more to do.
  virtual bool is_calibrated() const { return true; }
  /// Fits the normaliser to data. Only the first call in a policy's life has an effect.
  virtual void Calibrate(Rows<const float> observations, Rows<const float> actions) = 0;

  virtual size_t parameter_count() const = 0;
  virtual std::vector<float> parameters() const = 0;
  virtual void SetParameters(std::span<const float> parameters) = 0;

  /// Writes the gradient of the summed loss by the parameters, and returns that loss. The bits do
  /// not depend on the number of threads.
  virtual double Gradient(const Minibatch& batch, const Loss& loss, std::span<float> gradient) = 0;
};

}  // namespace v1
}  // namespace myna
