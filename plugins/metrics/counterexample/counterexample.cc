#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/control/linear_algebra.h"
#include "plugins/common/stability/closed_loop.h"

namespace myna {
namespace {

constexpr int kStarts = 128;
constexpr int kElite = 16;
constexpr int kGenerations = 6;
constexpr int kChildren = 4;
// Starts come no nearer the equilibrium than this share of a typical start, or rounding would
// decide.
constexpr double kNearest = 1e-3;

/// Searches for a start from which the loop ends farther from its equilibrium than it began.
class Counterexample final : public ProbingMetric {
 public:
  struct Options {
    std::optional<std::vector<double>> start;

    void Declare(Schema& schema) {
      schema.Add("start", start, "Replay this start, and do not search.");
    }
  };

  Counterexample(Options& options, const Context& context)
      : ProbingMetric(context), start_(options.start) {
    if (start_ && std::ssize(*start_) != model().size()) {
      throw InputError(Formatted("The start has {} numbers, but the state of {} has {}.",
                                 start_->size(), context.system->label(), model().size()));
    }
  }

  bool compares() const override { return false; }

  Config Measure(const Loop& subject) const override {
    const ClosedLoop loop(model(), subject.driver);
    const int steps = std::max(1000, 2 * std::min(model().system().horizon(), 1'000'000));
    const Table<> start =
        start_ ? Table<>(View(*start_).transpose()) : Search(loop, subject.episodes, steps);

    // Ten times as long again, to tell growth from a slow transient.
    std::vector<double> path;
    Table<> x = start;
    for (int t = 0; t <= 10 * steps && (path.empty() || std::isfinite(path.back()));
         ++t, x = loop.Next(x.view())) {
      path.push_back(loop.Distance(x.view()[0]));
    }
    const auto peak = [&](int from_tenth) {
      const size_t last = path.size() - 1;
      return *std::max_element(&path[last * from_tenth / 10],
                               &path[last * (from_tenth + 1) / 10] + 1);
    };
    const double growth = peak(9) / std::max(path[0], kNearest);
    // With no equilibrium to measure from, only an escape counts. With one that the linearisation
    // finds unstable too, a little growth is enough.
    double threshold = 1000;
    if (loop.has_equilibrium())
      threshold = SpectralRadius(loop.JacobianAt(loop.equilibrium()).view()) > 1 + 1e-9 ? 1.05 : 2;
    const bool falsified = growth > threshold && peak(9) >= 0.9 * peak(4);

    Config::List distances;
    for (size_t t = 0;; t = std::min(std::max<size_t>(2 * t, 1), path.size() - 1)) {
      distances.emplace_back(
          Config::Entries{{"step", static_cast<int64_t>(t)}, {"distance", path[t]}});
      if (t == path.size() - 1) break;
    }
    return Config::Entries{{"value", growth},
                           {"falsified", falsified},
                           {"start", Config::List(start.values().begin(), start.values().end())},
                           {"path", distances}};
  }

 private:
  // Returns each start's farthest distance from the equilibrium over the last tenth of the steps,
  // over its first distance. A start that diverges scores higher the sooner it does.
  static std::vector<double> Growths(const ClosedLoop& loop, const Table<>& starts, int steps) {
    std::vector<double> growths(starts.rows());
    Table<> x = starts;
    for (int t = 1; t <= steps && x.view().col(0).array().isFinite().any(); ++t) {
      x = loop.Next(x.view());
      for (int i = 0; i < x.rows(); ++i) {
        if (!x[i].allFinite()) {
          growths[i] = std::max(growths[i], std::numeric_limits<double>::max() / t);
        } else if (10 * t >= 9 * steps) {
          growths[i] = std::max(growths[i], loop.Distance(x.view()[i]) /
                                                std::max(loop.Distance(starts[i]), kNearest));
        }
      }
    }
    return growths;
  }

  static Table<> Worst(const ClosedLoop& loop, const Table<>& starts, int steps, int count) {
    const std::vector<double> growths = Growths(loop, starts, steps);
    std::vector<int> order(growths.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int i) { return growths[i]; });
    Table<> worst(0, starts.columns());
    for (int k = 0; k < std::min<int>(count, order.size()); ++k) worst.Append(starts[order[k]]);
    return worst;
  }

  // Evolves the worst starts on short runs, no farther out than the test starts reach. A long run
  // of the survivors and of the first generation then picks one.
  Table<> Search(const ClosedLoop& loop, const Episodes& episodes, int steps) const {
    Random random = episodes.stream.For(-3);
    Table<> first = model().Starts({.stream = episodes.stream, .count = kStarts});
    const Table<> middle(first.view().colwise().mean());
    const auto reach = [&](const auto& x) { return loop.Length(x - middle[0]); };
    double farthest = reach(loop.equilibrium());
    for (int i = 0; i < first.rows(); ++i) farthest = std::max(farthest, reach(first[i]));
    for (int i = 0; loop.has_equilibrium() && i < 2 * kElite; ++i) {
      const double share = std::pow(kNearest, (i + 1.0) / (2 * kElite));
      first.Append(Table<>(loop.equilibrium().transpose() + loop.Displacement(random, share).view())
                       .view()[0]);
    }

    Table<> pool = first;
    for (int generation = 0; generation < kGenerations; ++generation) {
      pool = Worst(loop, pool, steps / 10, kElite);
      for (Eigen::Index parents = pool.rows(), k = 0; k < kChildren * parents; ++k) {
        const double share = loop.Distance(pool.view()[k % parents]);
        Table<> child(pool[k % parents].transpose() +
                      loop.Displacement(random, share * random.Uniform(0.1, 0.7)).view());
        child[0] = middle[0] + std::min(1.0, farthest / reach(child[0])) * (child[0] - middle[0]);
        if (child[0].allFinite()) pool.Append(child.view()[0]);
      }
    }
    pool = Worst(loop, pool, steps / 10, kElite);
    for (int i = 0; i < first.rows(); ++i) pool.Append(first.view()[i]);
    return Worst(loop, pool, steps, 1);
  }

  std::optional<std::vector<double>> start_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Counterexample, "counterexample",
            "The worst growth away from the equilibrium that a search over starts finds.")
