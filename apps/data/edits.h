// Changes to recorded episodes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/dataset.h"

namespace myna {

/// Returns `steps` steps of an episode from `first` on, with the observation after them if it has
/// that.
Trajectory Segment(const Trajectory& episode, int first, int steps);

/// Returns a dataset with the same columns, and no episodes.
Dataset EmptyLike(const Dataset& data);

/// Pairs each observation with the action and reward `rows` later. Those left with no partner go,
/// and so does an episode that has no step left.
void Shift(Dataset& data, int rows);
void ScaleActions(Dataset& data, const std::vector<double>& factors);
/// Makes column j what column `order[j]` was.
void ReorderObservations(Dataset& data, const std::vector<int>& order);
void ReorderActions(Dataset& data, const std::vector<int>& order);

}  // namespace myna
