#include "apps/data/fixes.h"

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

// Every change of signs for a few actions, and for more those of one or all; and to and from ±1.
std::vector<std::vector<double>> OtherScales(const Space& actions) {
  constexpr int kFew = 6;
  const int size = actions.size();
  std::vector<std::vector<double>> scales{std::vector(size, -1.0)};
  for (int k = 0; k < (size <= kFew ? (1 << size) - 2 : size); ++k) {
    std::vector<double>& signs = scales.emplace_back(size);
    for (int j = 0; j < size; ++j)
      signs[j] = (size <= kFew ? (((k + 1) >> j) & 1) != 0 : j == k) ? -1 : 1;
  }
  if (std::ranges::all_of(actions.high, [](double limit) { return std::isnormal(limit); }) &&
      !View(actions.high).isOnes()) {
    scales.push_back(actions.high);
    for (double& factor : scales.emplace_back(actions.high)) factor = 1 / factor;
  }
  return scales;
}

std::string TextOf(const std::vector<double>& factors) {
  return std::ranges::count(factors, factors[0]) == std::ssize(factors)
             ? Formatted("{}", factors[0])
             : InlineToml(OptionType<std::vector<double>>::Write(factors));
}

}  // namespace

Fix Reversal(const Space& actions) {
  return {"choices",
          [top = actions.high[0]](Dataset& edited) {
            for (Trajectory& episode : edited.episodes)
              episode.actions.span() = top - episode.actions.view().array();
          },
          [](const Dataset&) -> std::string {
            return "The choices are numbered in the opposite order to the system's.";
          }};
}

std::vector<Fix> Fixes(const Dataset& data, const DataOptions& options, const Space& actions) {
  std::vector<Fix> fixes;
  const auto reorder = [&](std::vector<std::string> Dataset::* names, auto edit, const char* key) {
    for (const std::vector<int>& order : OtherOrders(static_cast<int>((data.*names).size()))) {
      fixes.push_back(
          {key, [=](Dataset& edited) { edit(edited, order); },
           [=](const Dataset& edited) {
             return Formatted(
                 "The {0} are in another order than the system's. Set demonstrations.{0} = {1}.",
                 key, InlineToml(OptionType<std::vector<std::string>>::Write(edited.*names)));
           }});
    }
  };
  reorder(&Dataset::observation_names, ReorderObservations, "observations");
  if (data.action_names.empty()) return fixes;
  reorder(&Dataset::action_names, ReorderActions, "actions");

  for (const int rows : {1, -1, 2, -2, 3, -3}) {
    fixes.push_back({"shift", [=](Dataset& edited) { Shift(edited, rows); },
                     [=, shift = options.shift + rows](const Dataset&) {
                       return Formatted(
                           "The actions are shifted by {}: each observation fits the action {} its "
                           "own row. Set demonstrations.shift = {}.",
                           std::abs(rows) == 1 ? "a row" : Formatted("{} rows", std::abs(rows)),
                           rows > 0 ? "after" : "before", shift);
                     }});
  }
  if (actions.discrete) {
    fixes.push_back(Reversal(actions));
    return fixes;
  }
  const std::vector<double> present = options.action_scale.For(actions.size(), "action_scale");
  for (const std::vector<double>& factors : OtherScales(actions)) {
    std::vector<double> total = present;
    for (size_t j = 0; j < total.size(); ++j) total[j] *= factors[j];
    fixes.push_back({"action_scale", [=](Dataset& edited) { ScaleActions(edited, factors); },
                     [=](const Dataset&) {
                       return Formatted(
                           "The actions are on another scale: they fit when multiplied by {}. Set "
                           "demonstrations.action_scale = {}.",
                           TextOf(factors), TextOf(total));
                     },
                     !View(factors).cwiseAbs().isOnes()});
  }
  return fixes;
}

}  // namespace myna
