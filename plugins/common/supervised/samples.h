#pragma once

#include <optional>

#include "core/archive.h"
#include "core/matrix.h"
#include "core/space.h"
#include "core/trajectory.h"
#include "plugins/common/control/input_gain.h"

namespace myna {

/// Observations with the expert's actions. All of a sample lies in one row, so that drawing it at
/// random misses the cache once.
class Samples {
 public:
  /// With `gain`, each sample also keeps g(x).
  Samples(const Spaces& spaces, std::optional<InputGain> gain);

  /// Adds one sample for each step.
  void Add(const Trajectory& trajectory);
  void Clear() { table_.Resize(0); }

  int size() const { return static_cast<int>(table_.rows()); }
  double BytesPerSample() const { return sizeof(float) * static_cast<double>(table_.columns()); }
  Rows<const float> observations() const { return table_.view().leftCols(observation_size_); }
  Rows<const float> labels() const {
    return table_.view().middleCols(observation_size_, action_size_);
  }
  const std::optional<InputGain>& gain() const { return gain_; }
  const float* gain_of(int sample) const { return labels()[sample].data() + action_size_; }

  void Save(Archive out) const { out.Put("rows", table_); }
  void Load(const Archive& in) { in.Get("rows", table_); }

 private:
  int observation_size_;
  int action_size_;
  std::optional<InputGain> gain_;
  Table<float> table_;
};

}  // namespace myna
