#include "plugins/common/nn/column_scales.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "plugins/common/control/linear_algebra.h"

namespace myna::nn {
namespace {

using Array = Eigen::ArrayXd;

constexpr Eigen::Index kSampledRows = 4096;

double Quantile(Array values, double share) {
  const auto place =
      values.begin() + static_cast<Eigen::Index>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

template <class Column>
Array Sampled(const Column& column) {
  const Eigen::Index spacing = (column.size() + kSampledRows - 1) / kSampledRows;
  Array values(column.size() / spacing);
  for (Eigen::Index i = 0; i < values.size(); ++i) values[i] = column[i * spacing];
  return values;
}

Array WithoutWildReadings(const Array& column) {
  constexpr int kMost = 3;
  constexpr double kGap = 10;
  if (column.size() < 20) return column;
  const Array distances = (column - Quantile(Sampled(column), 0.5)).abs();
  double least_wild = distances.maxCoeff();
  for (int values = 0; values < kMost; ++values) {
    const double fence = (distances < least_wild).select(distances, 0).maxCoeff();
    const Eigen::Index count = (distances > fence).count();
    if (fence == 0 || count > column.size() / 10) break;  // A rare flag is not wild.
    if (least_wild > kGap * fence) {
      Array kept(column.size() - count);
      for (Eigen::Index i = 0, k = 0; i < column.size(); ++i) {
        if (distances[i] <= fence) kept[k++] = column[i];
      }
      // Unless it is rare, it is a code for a missing reading only if it is always the same.
      const bool code = (distances > fence).select(column, -INFINITY).maxCoeff() ==
                        (distances > fence).select(column, INFINITY).minCoeff();
      // Nor are the first rows of a loop that settles in one step.
      return (count <= kMost ? distances[0] <= fence : code) ? kept : column;
    }
    least_wild = fence;
  }
  return column;
}

Array Standardized(Array values) {
  values -= values.mean();
  const double deviation = std::sqrt(values.square().mean());
  return deviation > 0 ? Array(values / deviation) : values;
}

// Whether it flickers between a few values, as the last digit of a display does.
bool HasFewLevels(const Array& values) {
  constexpr size_t kFew = 5;
  std::set<double> levels;
  for (Eigen::Index i = 0; i < values.size() && levels.size() <= kFew; ++i)
    levels.insert(values[i]);
  return levels.size() <= kFew;
}

// Regresses the column, and its square, on the row before and on the other columns and their
// squares.
bool IsWhiteAndUnrelated(Rows<const float> rows, Eigen::Index column, Rows<const float> related) {
  const Eigen::Index others = rows.cols() + related.cols();
  const Eigen::Index count = std::min(rows.rows() - 1, kSampledRows);
  const Eigen::Index spacing = (rows.rows() - 1) / count;
  const auto sample = [&](Rows<const float> table, Eigen::Index j, Eigen::Index first) {
    Array values(count);
    for (Eigen::Index i = 0; i < count; ++i) values[i] = table(first + (i * spacing), j);
    return Standardized(values);
  };
  Table<> features(count, 2 * others);
  for (Eigen::Index j = 0; j < others; ++j) {
    const Array z = j < rows.cols() ? sample(rows, j, j == column ? 0 : 1)
                                    : sample(related, j - rows.cols(), 1);
    features.span().col(2 * j) = z;
    features.span().col((2 * j) + 1) = Standardized(z.square());
  }
  Table<> targets(count, 2);
  targets.span() << sample(rows, column, 1).matrix(),
      Standardized(sample(rows, column, 1).square()).matrix();
  const Table<> fit = SolveLeastSquares(features.view(), targets.view());
  // For noise this is about chi-squared, with a degree of freedom for each feature.
  const double explained =
      Table<>(features.view().lazyProduct(fit.view())).view().colwise().squaredNorm().maxCoeff();
  const auto freedom = static_cast<double>(features.columns());
  const double chance = freedom + (6 * std::sqrt(2 * freedom));
  return explained < chance && 2 * chance < static_cast<double>(count);  // Few rows cannot tell.
}

}  // namespace

std::vector<double> ChooseOrigin(MatrixView rows) {
  constexpr double kFar = 64;  // Nearer than this, float32 resolves 1e-5 of the spread.
  std::vector<double> origin(rows.cols());
  for (Eigen::Index j = 0; j < rows.cols() && rows.rows() > 0; ++j) {
    const Array values = Sampled(rows.col(j));
    const double median = Quantile(values, 0.5);
    if (std::abs(median) > kFar * Quantile((values - median).abs(), 0.98)) origin[j] = median;
  }
  return origin;
}

Origin ChooseOrigin(std::span<const Trajectory> episodes, const Spaces& spaces) {
  const int64_t steps =
      std::transform_reduce(episodes.begin(), episodes.end(), int64_t{0}, std::plus(),
                            [](const Trajectory& episode) { return episode.steps(); });
  Table<> observations(0, spaces.observation.size());
  Table<> actions(0, spaces.action.size());
  int64_t step = 0;
  for (const Trajectory& episode : episodes) {
    for (int t = 0; t < episode.steps(); ++t) {
      if (step++ % (1 + (steps / kSampledRows)) != 0) continue;
      observations.Append(episode.observations[t]);
      if (!spaces.action.discrete && episode.actions.columns() > 0)
        actions.Append(episode.actions[t]);
    }
  }
  return {.observation = ChooseOrigin(observations.view()), .action = ChooseOrigin(actions.view())};
}

ColumnScales MeasureColumns(const Measured& data, bool centre, Rows<const float> related) {
  constexpr double kDoubleDigits = 1e-14;
  constexpr double kFloatDigits = 5e-7;
  constexpr double kShownDigits = 1e-3;
  ColumnScales scales;
  for (Eigen::Index j = 0; j < data.rows.cols(); ++j) {
    const Array values = WithoutWildReadings(data.rows.col(j).cast<double>());
    const double mean = centre ? values.mean() : 0;
    const double spread = std::sqrt(std::sqrt((values - mean).square().square().mean() / 3));
    const double size = std::abs(mean + (data.origin.empty() ? 0 : data.origin[j]));
    const bool constant =
        spread <= (kDoubleDigits * size) + 1e-30 ||
        ((spread < kFloatDigits * size || (spread < kShownDigits * size && HasFewLevels(values))) &&
         IsWhiteAndUnrelated(data.rows, j, related));
    scales.mean.push_back(static_cast<float>(mean));
    scales.scale.push_back(static_cast<float>(constant ? (size > 1e-30 ? size : 1) : spread));
    scales.constant.push_back(constant);
  }
  return scales;
}

}  // namespace myna::nn
