#pragma once

#include <cstdint>
#include <string_view>

#include "core/matrix.h"

namespace myna {

/// A counter-based random stream: the n-th draw is a hash of the stream's key and n. Streams are
/// keyed by (seed, purpose, episode, step), so no draw depends on what ran before it or on which
/// thread runs it, and a checkpoint has no generator to save.
///
///   Random noise = Random(seed, "test").For(episode).For(step);
class Random {
 public:
  Random(int64_t seed, std::string_view purpose) : key_(Mix(seed)) {
    for (const unsigned char letter : purpose) key_ = For(letter).key_;
  }

  /// Returns a stream, with substreams like it, whose every draw is the middle of its distribution.
  /// A system that is given it follows its nominal dynamics.
  static Random Silent() { return Random(0); }

  /// Returns an independent stream for one episode, step, round or member. Draws already made from
  /// this stream do not affect it.
  Random For(int64_t index) const {
    return key_ == 0 ? *this : Random(Mix(key_ + Mix(~static_cast<uint64_t>(index))));
  }

  uint64_t Bits() { return key_ == 0 ? uint64_t{1} << 63 : Mix(key_ ^ Mix(++counter_)); }
  /// Uniform on [0, 1).
  double Uniform() { return static_cast<double>(Bits() >> 11) * 0x1p-53; }
  double Uniform(double low, double high) { return low + ((high - low) * Uniform()); }
  /// Uniform on 0, ..., count − 1, with a bias below 2⁻³².
  int Below(int count) {
    return static_cast<int>((static_cast<__uint128_t>(Bits()) * static_cast<uint32_t>(count)) >>
                            64);
  }
  /// Standard normal.
  double Normal();
  /// Fills `values` with independent normals of mean 0.
  void Normal(VectorSpan values, double deviation = 1);

 private:
  explicit Random(uint64_t key) : key_(key) {}

  /// The bijective hash of SplitMix64 (Steele, Lea and Flood, 2014).
  static uint64_t Mix(uint64_t z) {
    z += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  uint64_t key_;  // 0 when silent.
  uint64_t counter_ = 0;
};

/// An episode's substreams from 0 up are the system's, one for each step. These are the others.
inline constexpr int kActionStream = -1;
inline constexpr int kLengthStream = -2;
inline constexpr int kPushStream = -3;

}  // namespace myna
