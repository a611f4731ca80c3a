#include <algorithm>
#include <cmath>
#include <numeric>

#include "plugins/common/reinforcement/surrogate.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"

namespace myna::testing {
namespace {

constexpr int kRows = 20;

// The objective from its definition. The last three of `flat` are log deviations, if `real`.
double Reference(const Experience& e, const std::vector<float>& advantages, bool real,
                 std::span<const float> flat) {
  const auto log_probability = [&](int row, const Eigen::Array3d& outputs,
                                   const Eigen::Array3d& log_deviations) {
    if (!real)
      return std::log(outputs.exp()[static_cast<int>(e.actions[row][0])] / outputs.exp().sum());
    return (-((e.actions[row].cast<double>().array() - outputs) / log_deviations.exp()).square() /
                2 -
            log_deviations)
        .sum();
  };
  const Rows<const float> now(flat.data(), kRows + 1, 3);
  double sum = 0;
  for (int row = 0; row < kRows; ++row) {
    const Eigen::Array3d outputs = now[row].cast<double>();
    const Eigen::Array3d log_deviations = now[kRows].cast<double>();
    const double ratio =
        std::exp(log_probability(row, outputs, log_deviations) -
                 log_probability(row, e.outputs[row].cast<double>(), Eigen::Array3d::Zero()));
    const Eigen::Array3d p = outputs.exp() / outputs.exp().sum();
    sum -= std::min(ratio * advantages[row], std::clamp(ratio, 0.8, 1.2) * advantages[row]) +
           (0.3 * (real ? log_deviations.sum() : -(p * p.log()).sum()));
  }
  return sum;
}

TEST_CASE("the clipped surrogate's gradient matches finite differences, for both heads") {
  for (const bool real : {false, true}) {
    Experience e;
    e.rewards.resize(kRows);
    e.outputs = Narrowed(RandomRows(kRows, 3));
    e.actions = real ? Narrowed(RandomRows(kRows, 3, 1)) : Table<float>(kRows, 1);
    for (int row = 0; !real && row < kRows; ++row) e.actions[row][0] = static_cast<float>(row % 3);
    const Table<float> drawn = Narrowed(RandomRows(kRows, 1, 2));
    const std::vector<float> advantages(drawn.values().begin(), drawn.values().end());
    std::vector<float> log_deviations(real ? 3 : 0);
    const ClippedSurrogate loss(e, advantages, log_deviations, 0.2, 0.3);

    Table<float> now(0.2 * RandomRows(kRows + 1, 3, 3).view());
    now.span().topRows(kRows) += e.outputs.view();
    std::copy_n(now[kRows].data(), log_deviations.size(), log_deviations.begin());
    std::vector<int> rows(kRows);
    std::iota(rows.begin(), rows.end(), 0);
    Table<float> gradient(kRows + 1, 3);
    Tile tile{.rows = rows,
              .outputs = now.view().topRows(kRows),
              .gradients = gradient.span().topRows(kRows)};
    const auto reference = [&](std::span<const float> flat) {
      return Reference(e, advantages, real, flat);
    };
    CHECK(loss.Evaluate(tile) == doctest::Approx(reference(now.values())).epsilon(1e-4));
    loss.AddDeviationGradient(rows, gradient.values().last(log_deviations.size()));
    CHECK(GradientError(reference, {now.values().begin(), now.values().end()}, gradient.values()) <
          1e-4);
  }
}

}  // namespace
}  // namespace myna::testing
