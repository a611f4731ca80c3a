#include "apps/data/wild_readings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "core/formatted.h"
#include "core/parallel.h"

namespace myna {
namespace {

using Part = Table<> Trajectory::*;
using Readings = std::span<WildReading>;

constexpr size_t kFew = 3;
// A wild reading is this many times as far from the median as any other.
constexpr double kGap = 20;
// Spikes of graded sizes leave no such gap. The least is this many times as far as any other value,
constexpr double kSpikeGap = 4;
// and the greatest this many.
constexpr double kSpikeHeight = 50;

// All nines, the end of an integer type, or too large to be measured.
bool IsUsualCode(double value) {
  constexpr std::array kCodes{99.0,         99.9,         99.99,       999.0,   999.25,  999.9,
                              999.99,       9999.0,       9999.9,      9999.99, 99999.0, 999999.0,
                              9999999.0,    99999999.0,   999999999.0, 32767.0, 32768.0, 65535.0,
                              2147483647.0, 2147483648.0, 4294967295.0};
  // A positive value under 999 could be a percentage at its limit.
  if (value > 0 && value < 999) return false;
  return std::abs(value) >= 1e15 || std::ranges::any_of(kCodes, [&](double code) {
           return static_cast<float>(code) == static_cast<float>(std::abs(value));
         });
}

// A code in over a tenth of the rows would pass for the column's reach. So values that repeat, a
// hundred reaches from the others, are not counted.
Spread SpreadWithoutCodes(const Eigen::ArrayXd& values) {
  constexpr double kCodeDistance = 100;
  const Spread all = SpreadOf(values);
  const Spread core = SpreadOf(values, 0.52);
  std::map<double, int64_t> codes;
  for (const double value : values) {
    if (std::abs(value - core.median) > kGap * core.reach) ++codes[value];
  }
  std::erase_if(codes, [&](const auto& code) {
    return code.second <= std::max<int64_t>(values.size() / 50, 1);
  });
  if (codes.empty()) return all;
  std::vector<double> others;
  std::ranges::copy_if(values, std::back_inserter(others),
                       [&](double value) { return !codes.contains(value); });
  const Spread rest = SpreadOf(View(others));
  const bool apart = rest.reach > 0 && std::ranges::all_of(codes, [&](const auto& code) {
                       return std::abs(code.first - rest.median) > kCodeDistance * rest.reach;
                     });
  return apart ? rest : all;
}

// Returns the cells past the first such `gap`, of those `far` out in rising order. `rest` is how
// far the others reach, and grows by the cells before the gap.
Readings PastGap(Readings far, double gap, double& rest) {
  for (; !far.empty() && (rest == 0 || far[0].distance <= gap * rest); far = far.subspan(1))
    rest = far[0].distance;
  return far;
}

template <class Member>
size_t Distinct(std::span<const WildReading> cells, Member WildReading::* member) {
  std::set<Member> values;
  for (const WildReading& cell : cells) values.insert(cell.*member);
  return values.size();
}

/// Judges the far cells of the observations' or the actions' columns.
class Judge {
 public:
  Judge(const Dataset& data, Part part)
      : data_(data),
        steps_(data.steps()),
        other_(part == &Trajectory::actions ? &Trajectory::observations : &Trajectory::actions),
        other_spreads_(SpreadsOf(data, other_)) {}

  /// Returns the wild ones of a column's `far` cells, given how far the `rest` reach.
  std::vector<WildReading> Wild(std::vector<WildReading> far, double rest,
                                const Spread& usual) const {
    std::ranges::sort(far, {}, &WildReading::distance);
    const Readings spikes = PastGap(far, kSpikeGap, rest);
    if (usual.reach > 0 && AreSpikes(spikes, rest)) {
      for (WildReading& cell : spikes) cell.spurious = true;
      return {spikes.begin(), spikes.end()};
    }
    const Readings wild = PastGap(spikes, kGap, rest);
    std::vector<WildReading> codes;
    std::vector<WildReading> others;
    for (WildReading& cell : wild) {
      cell.spurious = IsUsualCode(cell.value);
      (cell.spurious ? codes : others).push_back(cell);
    }
    const bool alike = Distinct(others, &WildReading::distance) <= kFew;
    const size_t episodes = Distinct(others, &WildReading::episode);
    // Many different ones in many episodes are a pattern, such as starts that settle in one step.
    if (!alike && episodes > 1 && std::ssize(others) > steps_ / 100) return codes;
    const bool rare = alike && std::ssize(others) <= std::max<int64_t>(steps_ / 100, 1) &&
                      episodes <= std::max<size_t>(data_.episodes.size() / 2, 1);
    for (WildReading& cell : others) {
      cell.spurious = rare;
      codes.push_back(cell);
    }
    return codes;
  }

 private:
  // Spikes are few and differ in size. A real excursion starts its episode, or shows in both the
  // observations and the actions.
  bool AreSpikes(Readings cells, double rest) const {
    const int64_t most = std::max(std::min<int64_t>(8, steps_ / 20), steps_ / 1000);
    const auto counted = std::ranges::count_if(
        cells, [](const WildReading& cell) { return !IsUsualCode(cell.value); });
    if (counted == 0 || counted > most || cells.back().distance < kSpikeHeight * rest ||
        cells.back().distance < kSpikeGap * cells.front().distance)
      return false;
    std::set<std::pair<size_t, int64_t>> places;
    for (const WildReading& cell : cells) {
      if (!IsUsualCode(cell.value)) places.emplace(cell.episode, cell.step);
    }
    std::map<size_t, int64_t> opening;  // How many of an episode's first steps are among them.
    int64_t real = 0;
    for (const auto& [episode, step] : places) {
      const bool opens = step == opening[episode];
      if (opens) ++opening[episode];
      if (opens || IsEchoed(episode, step)) ++real;
    }
    return 2 * real < counted;
  }

  bool IsEchoed(size_t episode, int64_t step) const {
    for (size_t j = 0; j < other_spreads_.size(); ++j) {
      const auto [median, reach] = other_spreads_[j];
      if (std::abs((data_.episodes[episode].*other_)[step][j] - median) > kSpikeGap * reach)
        return true;
    }
    return false;
  }

  const Dataset& data_;
  int64_t steps_;
  Part other_;
  std::vector<Spread> other_spreads_;
};

// Closes up the rows of `width` values that are not dropped, and returns how many there are.
int64_t KeepRows(std::span<double> values, int64_t rows, int64_t width,
                 const std::set<int64_t>& dropped) {
  int64_t kept = 0;
  for (int64_t row = 0; row < rows; ++row) {
    if (dropped.contains(row)) continue;
    for (int64_t j = 0; j < width; ++j) values[(kept * width) + j] = values[(row * width) + j];
    ++kept;
  }
  return kept;
}

}  // namespace

std::vector<WildColumn> FindWildReadings(const Dataset& data, Table<> Trajectory::* part) {
  const Table<> sample = SampleRows(data, part, kSpreadRows);
  std::vector<WildColumn> found(sample.columns());
  for (Eigen::Index j = 0; j < sample.columns(); ++j)
    found[j].usual = SpreadWithoutCodes(sample.view().col(j));
  // Each episode's farthest value in each column. Few need a second look.
  Table<> farthest(std::ssize(data.episodes), std::ssize(found));
  ParallelFor(static_cast<int>(farthest.rows()), [&](int e) {
    const Trajectory& episode = data.episodes[e];
    for (Eigen::Index j = 0; j < farthest.columns(); ++j)
      farthest[e][j] =
          ((episode.*part).view().col(j).head(episode.steps()).array() - found[j].usual.median)
              .abs()
              .maxCoeff();
  });
  const Judge judge(data, part);
  for (size_t j = 0; j < found.size(); ++j) {
    const Spread& usual = found[j].usual;
    if (farthest.view().col(j).maxCoeff() <= kGap * usual.reach) continue;
    std::vector<WildReading> far;
    double rest = 0;
    const double bound = kSpikeGap * usual.reach;
    for (size_t e = 0; e < data.episodes.size(); ++e) {
      if (farthest[e][j] <= bound) {
        rest = std::max(rest, farthest[e][j]);
        continue;
      }
      for (int t = 0; t < data.episodes[e].steps(); ++t) {
        const double value = (data.episodes[e].*part)[t][j];
        const double distance = std::abs(value - usual.median);
        if (distance > bound) {
          far.push_back({.value = value, .distance = distance, .episode = e, .step = t});
        } else {
          rest = std::max(rest, distance);
        }
      }
    }
    found[j].readings = judge.Wild(std::move(far), rest, usual);
  }
  return found;
}

void DropWildSteps(Dataset& data) {
  std::map<size_t, std::set<int64_t>> steps;
  int64_t dropped = 0;
  for (const auto part : {&Trajectory::observations, &Trajectory::actions}) {
    for (const WildColumn& column : FindWildReadings(data, part)) {
      for (const WildReading& cell : column.readings) {
        if (cell.spurious && steps[cell.episode].insert(cell.step).second) ++dropped;
      }
    }
  }
  if (dropped == 0) return;
  if (dropped == data.steps())
    throw InputError(
        "Every step of the demonstrations has a wild reading, such as a code for a missing value. "
        "Leave out the columns that `myna data inspect` names.");
  data.notes.push_back(
      Formatted("Steps with such a wild reading are left out: {} of {}.", dropped, data.steps()));
  for (const auto& [index, rows] : steps) {
    Trajectory& episode = data.episodes[index];
    episode.rewards.resize(KeepRows(episode.rewards, std::ssize(episode.rewards), 1, rows));
    for (Table<>* table : {&episode.observations, &episode.actions})
      table->Resize(KeepRows(table->values(), table->rows(), table->columns(), rows));
  }
  std::erase_if(data.episodes, [](const Trajectory& episode) { return episode.steps() == 0; });
}

}  // namespace myna
