#pragma once

#include <optional>

#include "core/archive.h"
#include "core/matrix.h"
#include "core/policy.h"
#include "core/system.h"
#include "plugins/common/control/input_gain.h"

namespace myna {

/// Observations with the expert's actions. What a step of training reads lies in one row, so that
/// drawing it at random misses the cache once.
class Samples {
 public:
  struct Layout {
    std::optional<InputGain> gain{};  ///< Keep g(x) too.
    std::optional<Columns> state{};   ///< Keep this field too.
    /// A sample is two adjacent rows: a state, and a neighbour of it.
    bool neighbours = false;
    /// What observations and labels are measured from, if not zero. It must not change while there
    /// are rows.
    const Origin* origin = nullptr;
  };

  Samples(const Spaces& spaces, Layout layout);

  /// Adds rows. `states` holds all the system's fields.
  void Add(MatrixView observations, MatrixView states, MatrixView labels);
  void Reserve(int rows);
  void Clear();

  /// Whether a label is the index of a choice.
  bool discrete() const { return discrete_; }
  int group() const { return layout_.neighbours ? 2 : 1; }
  int rows() const { return static_cast<int>(table_.rows()); }
  int size() const { return rows() / group(); }
  double BytesPerSample() const;

  Rows<const float> observations() const { return table_.view().leftCols(observation_size_); }
  Rows<const float> labels() const {
    return table_.view().middleCols(observation_size_, action_size_);
  }
  /// Turn rows like those two into the system's own numbers, and actions back.
  Table<> RestoreObservations(Rows<const float> rows) const {
    return Widen(rows, origin().observation);
  }
  Table<> RestoreActions(MatrixView rows) const;
  Table<> MeasureActions(MatrixView rows) const;
  MatrixView states() const { return states_.view(); }
  const std::optional<InputGain>& gain() const { return layout_.gain; }
  const float* gain_of(int row) const { return labels()[row].data() + action_size_; }

  /// What multiplies each action's error. Empty if nothing does.
  std::span<const float> weights() const { return weights_.values(); }
  /// Makes the weights one over the spread of each label of `from`, unless there are weights
  /// already.
  void WeighBySpread(const Samples& from);

  void Save(Archive out) const;
  void Load(const Archive& in);

 private:
  const Origin& origin() const { return layout_.origin != nullptr ? *layout_.origin : zero_; }

  Origin zero_;
  int observation_size_;
  int action_size_;
  bool discrete_;
  Layout layout_;
  Table<float> table_;
  Table<> states_;
  Table<float> weights_{0, 1};
};

}  // namespace myna
