#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "core/plugin.h"
#include "plugins/common/control/linear_algebra.h"
#include "plugins/common/stability/best_equilibrium.h"
#include "plugins/common/stability/incremental_gain.h"

namespace myna {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Coordinates with a zero and units of their own.
struct Frame {
  VectorView zero;
  VectorView units;

  Table<> Into(MatrixView rows) const {
    return Table<>((rows.rowwise() - zero.transpose()) * units.cwiseInverse().asDiagonal());
  }
  Table<> OutOf(MatrixView rows) const {
    return Table<>((rows * units.asDiagonal()).rowwise() + zero.transpose());
  }
};

/// Discrepancy (3.1) of the stability paper on the nominal dynamics, beside its bounds (3.2) and
/// (3.4).
class DiscrepancyBound final : public ProbingMetric {
 public:
  using Options = ExpertGainOptions;

  DiscrepancyBound(Options& options, const Context& context)
      : ProbingMetric(context), options_(options), expert_{.expert = &context.RequireExpert()} {}

  bool compares() const override { return true; }

  Config Measure(const Loop& subject) const override {
    constexpr int kEpisodes = 100;
    const int horizon = model().system().horizon();
    Table<> own = model().Starts(FirstOf(subject.episodes, kEpisodes));
    Table<> expert = own;
    Table<> probes(0, own.columns());
    Eigen::ArrayXd discrepancy = Eigen::ArrayXd::Zero(own.rows());
    Eigen::ArrayXd loss = discrepancy;
    for (int t = 0; t < horizon; ++t) {
      if (t % (1 + (horizon / 64)) == 0 && own[t % own.rows()].allFinite())
        probes.Append(own.view()[t % own.rows()]);
      const Table<> next = model().Next(subject.driver, own.view());
      // The two next states differ by g(x)(π − π*), the Δ of equation (2.2).
      loss += Distances(next, model().Next(expert_, own.view()));
      own = next;
      expert = model().Next(expert_, expert.view());
      discrepancy += Distances(own, expert);
    }

    const Gains gains = options_.Resolve(*ExpertLoop(), subject.episodes);
    const double factor =
        4 * std::max(gains.gamma, 1.0) * std::pow(horizon, 1 - (1 / gains.exponent));
    const Eigen::ArrayXd igs =
        (loss > 0).select(factor * loss.max(loss.pow(1 / gains.exponent)), 0);
    const double growth = Growth(subject.driver, probes);
    const double series = growth == 1 ? horizon : (std::pow(growth, horizon) - 1) / (growth - 1);
    const double typical_loss = Middle(loss);
    return Config::Entries{
        {"value", Middle(discrepancy)},
        {"loss", typical_loss},
        {"igs_bound", Middle(igs)},
        {"igs_bound_holds", (discrepancy <= igs && igs.isFinite()).cast<double>().mean()},
        {"gronwall_bound",
         typical_loss > 0 ? (std::isinf(growth) ? kInfinity : series * typical_loss) : 0},
        {"gronwall_growth", growth}};
  }

 private:
  static constexpr int kMostGainSteps = 256;

  Eigen::ArrayXd Distances(const Table<>& a, const Table<>& b) const {
    const Eigen::ArrayXd distances =
        ((a.view() - b.view()) * ExpertLoop()->sizes().cwiseInverse().asDiagonal())
            .rowwise()
            .norm();
    return distances.isNaN().select(kInfinity, distances);
  }

  static double Middle(const Eigen::ArrayXd& values) {
    return Median({values.begin(), values.end()});
  }

  // Returns L (1 + 2B), where f, g and both controllers are B-bounded and L-Lipschitz at the
  // probes.
  // States and actions are measured from the expert's equilibrium, in units of their sizes.
  double Growth(const Driver& driver, const Table<>& visited) const {
    const ClosedLoop& loop = *ExpertLoop();
    const int m = model().system().spaces().action.size();
    const Table<> rest =
        model().Label(expert_, Table<>(loop.equilibrium().transpose()).view()).actions;
    const std::vector<double> units = ActionUnits(loop, loop.equilibrium(), rest[0]);
    const Frame states{.zero = loop.equilibrium(), .units = loop.sizes()};
    const Frame actions{.zero = rest[0], .units = View(units)};
    const auto next = [&](MatrixView x, MatrixView u) {
      return states.Into(model().Next(states.OutOf(x).view(), actions.OutOf(u).view()).view());
    };
    const Table<> probes = states.Into(visited.view());
    const Table<> steps(Eigen::RowVectorXd::Constant(loop.size(), 1e-3));
    const auto drift = [&](MatrixView x) { return next(x, Table<>(x.rows(), m).view()); };
    // g(x) as one row, whose norm is at least its operator norm.
    const auto gain = [&](MatrixView x) {
      constexpr double kNudge = 1e-3;
      const Table<> f = drift(x);
      Table<> g(x.rows(), x.cols() * m);
      for (int j = 0; j < m; ++j) {
        Table<> u(x.rows(), m);
        u.span().col(j).setConstant(kNudge);
        g.span().middleCols(j * x.cols(), x.cols()) =
            (next(x, u.view()).view() - f.view()) / kNudge;
      }
      return g;
    };
    using Map = std::function<Table<>(MatrixView)>;
    const auto actions_of = [&](const Driver& who) -> Map {
      return [&, who](MatrixView x) {
        return actions.Into(model().Label(who, states.OutOf(x).view()).actions.view());
      };
    };
    double bound = 0;
    double lipschitz = 0;
    const auto measure = [&](const Map& map, VectorView x, VectorView nudges) {
      bound = std::max(bound, map(Table<>(x.transpose()).view()).view().norm());
      lipschitz = std::max(lipschitz, OperatorNorm(Jacobian(map, x, nudges).view()));
    };
    for (const Map& map : {Map(drift), actions_of(driver), actions_of(expert_)}) {
      for (Eigen::Index i = 0; i < probes.rows(); ++i) measure(map, probes[i], steps[0]);
    }
    // All of g's derivative would take n m steps of the system, so each probe takes a few states'.
    const Eigen::Index n = probes.columns();
    const Eigen::Index width = std::clamp<Eigen::Index>(kMostGainSteps / m, 1, n);
    for (Eigen::Index i = 0; i < probes.rows(); ++i) {
      const Eigen::Index first = std::min(i * width % n, n - width);
      const auto along = [&](MatrixView part) {
        Table<> x(probes[i].transpose().replicate(part.rows(), 1));
        x.span().middleCols(first, width) = part;
        return gain(x.view());
      };
      measure(along, VectorView(probes[i].data() + first, width),
              VectorView(steps[0].data() + first, width));
    }
    return lipschitz * (1 + (2 * bound));
  }

  Options options_;
  Driver expert_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(
    myna::DiscrepancyBound, "discrepancy_bound",
    "The discrepancy, beside the Gronwall bound and the bound from the expert's incremental gain.")
