#include "apps/data/wild_readings.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "apps/data/spread.h"
#include "core/formatted.h"
#include "core/parallel.h"

namespace myna {
namespace {

constexpr size_t kFew = 3;
// A wild reading is this many times as far from the median as any other.
constexpr double kGap = 20;

// Returns the cells past the first such gap, of those `far` out, given how far the rest reach.
std::vector<WildReading> PastGap(std::vector<WildReading> far, double rest) {
  std::ranges::sort(far, {}, &WildReading::distance);
  auto first = far.begin();
  for (; first != far.end() && (rest == 0 || first->distance <= kGap * rest); ++first)
    rest = first->distance;
  far.erase(far.begin(), first);
  return far;
}

template <class Member>
size_t Distinct(const std::vector<WildReading>& cells, Member WildReading::* member) {
  std::set<Member> values;
  for (const WildReading& cell : cells) values.insert(cell.*member);
  return values.size();
}

void EraseRow(Table<>& table, int64_t row) {
  if (row >= table.rows()) return;
  std::shift_left(table.values().begin() + (row * table.columns()), table.values().end(),
                  table.columns());
  table.Resize(table.rows() - 1);
}

}  // namespace

std::vector<std::vector<WildReading>> FindWildReadings(const Dataset& data,
                                                       Table<> Trajectory::* part) {
  const std::vector<Spread> spreads = SpreadsOf(data, part);
  // Each episode's farthest value in each column. Few need a second look.
  Table<> farthest(std::ssize(data.episodes), std::ssize(spreads));
  ParallelFor(static_cast<int>(farthest.rows()), [&](int e) {
    const Trajectory& episode = data.episodes[e];
    for (Eigen::Index j = 0; j < farthest.columns(); ++j)
      farthest[e][j] =
          ((episode.*part).view().col(j).head(episode.steps()).array() - spreads[j].median)
              .abs()
              .maxCoeff();
  });
  std::vector<std::vector<WildReading>> found(spreads.size());
  for (size_t j = 0; j < spreads.size(); ++j) {
    std::vector<WildReading> far;
    double rest = 0;
    const double bound = kGap * spreads[j].reach;
    for (size_t e = 0; e < data.episodes.size(); ++e) {
      if (farthest[e][j] <= bound) {
        rest = std::max(rest, farthest[e][j]);
        continue;
      }
      for (int t = 0; t < data.episodes[e].steps(); ++t) {
        const double distance = std::abs((data.episodes[e].*part)[t][j] - spreads[j].median);
        if (distance > bound) {
          far.push_back({.distance = distance, .episode = e, .step = t});
        } else {
          rest = std::max(rest, distance);
        }
      }
    }
    const std::vector<WildReading> wild = PastGap(std::move(far), rest);
    // Many different ones in many episodes are a pattern, such as starts that settle in one step.
    if (Distinct(wild, &WildReading::distance) <= kFew ||
        Distinct(wild, &WildReading::episode) == 1 || std::ssize(wild) <= data.steps() / 100)
      found[j] = wild;
  }
  return found;
}

void DropWildSteps(Dataset& data) {
  std::set<std::pair<size_t, int64_t>, std::greater<>> steps;
  for (const auto part : {&Trajectory::observations, &Trajectory::actions}) {
    for (const std::vector<WildReading>& wild : FindWildReadings(data, part)) {
      const bool rare =
          std::ssize(wild) <= std::max<int64_t>(data.steps() / 100, 1) &&
          Distinct(wild, &WildReading::episode) <= std::max<size_t>(data.episodes.size() / 2, 1);
      if (!rare || Distinct(wild, &WildReading::distance) > kFew) continue;
      for (const WildReading& cell : wild) steps.emplace(cell.episode, cell.step);
    }
  }
  int64_t dropped = 0;
  for (const auto& [index, step] : steps) {
    Trajectory& episode = data.episodes[index];
    if (episode.steps() == 1) continue;
    EraseRow(episode.observations, step);
    EraseRow(episode.actions, step);
    episode.rewards.erase(episode.rewards.begin() + step);
    ++dropped;
  }
  if (dropped > 0)
    data.notes.push_back(Formatted("Steps with such a wild reading are left out: {} of {}.",
                                   dropped, data.steps() + dropped));
}

}  // namespace myna
