#pragma once

#include <algorithm>
#include <cstddef>

#include "core/parallel.h"
#include "plugins/common/nn/kernels.h"

namespace myna::nn {

/// Calls `body(first, count)` for bands that cover `rows` rows, each starting at a multiple of
/// kLanes. There is one for each thread that the work repays, where a row takes as long as copying
/// `floats_each` floats. No result may depend on where the bands are cut.
template <class Index, class Body>
void ForEachBand(Index rows, std::ptrdiff_t floats_each, const Body& body) {
  constexpr std::ptrdiff_t kFloatsPerBand = 1 << 17;
  const std::ptrdiff_t worth = static_cast<std::ptrdiff_t>(rows) * floats_each / kFloatsPerBand;
  if (worth < 2) return body(Index{0}, rows);
  const auto bands = static_cast<int>(std::min<std::ptrdiff_t>(worth, Threads()));
  const auto start = [&](std::ptrdiff_t band) {
    return band == bands ? rows : static_cast<Index>(rows * band / bands / kLanes * kLanes);
  };
  ParallelFor(bands, [&](int band) { body(start(band), start(band + 1) - start(band)); });
}

}  // namespace myna::nn
