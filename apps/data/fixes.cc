#include "apps/data/mends.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apps/data/edits.h"
#include "core/formatted.h"
#include "core/toml.h"

namespace myna {
namespace {

// Every other order of a few columns. For more, those that swap two or move a block from end to
// end.
std::vector<std::vector<int>> OtherOrders(int size) {
  constexpr int kFew = 6;
  constexpr int kMany = 30;
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::vector<int>> orders;
  while (size <= kFew && std::ranges::next_permutation(order).found) orders.push_back(order);
  for (int i = 1; size > kFew && i < size; ++i) {
    orders.push_back(order);
    std::ranges::rotate(orders.back(), orders.back().begin() + i);
    for (int j = 0; size <= kMany && j < i; ++j) {
      orders.push_back(order);
      std::swap(orders.back()[i], orders.back()[j]);
    }
  }
  return orders;
}

}  // namespace

std::vector<Mend> Mends(const Dataset& data, const DataOptions& options, const Space& actions) {
  std::vector<Mend> mends;
  const auto reorder = [&](std::vector<std::string> Dataset::* names, auto edit, const char* key) {
    for (const std::vector<int>& order : OtherOrders(static_cast<int>((data.*names).size()))) {
      mends.push_back(
          {key, [=](Dataset& edited) { edit(edited, order); },
           [=](const Dataset& edited) {
             return Formatted(
                 "The {0} are in another order than the system's. Set demonstrations.{0} = {1}.",
                 key, InlineToml(OptionType<std::vector<std::string>>::Write(edited.*names)));
           }});
    }
  };
  reorder(&Dataset::observation_names, ReorderObservations, "observations");
  if (data.action_names.empty()) return mends;
  reorder(&Dataset::action_names, ReorderActions, "actions");

  for (const int rows : {1, -1, 2, -2, 3, -3}) {
    mends.push_back({"shift", [=](Dataset& edited) { Shift(edited, rows); },
                     [=, shift = options.shift + rows](const Dataset&) {
                       return Formatted(
                           "The actions are shifted by {}: each observation fits the action {} its "
                           "own row. Set demonstrations.shift = {}.",
                           std::abs(rows) == 1 ? "a row" : Formatted("{} rows", std::abs(rows)),
                           rows > 0 ? "after" : "before", shift);
                     }});
  }
  const double limit = actions.high[0];
  for (const double factor : {-1.0, limit, 1 / limit}) {
    if (actions.discrete || !std::isnormal(factor) || factor == 1) continue;
    mends.push_back({"action_scale", [=](Dataset& edited) { ScaleActions(edited, factor); },
                     [=, scale = options.action_scale * factor](const Dataset&) {
                       return Formatted(
                           "The actions are on another scale: they fit when multiplied by {}. Set "
                           "demonstrations.action_scale = {}.",
                           factor, scale);
                     }});
  }
  return mends;
}

}  // namespace myna
