#include "apps/data/replay.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"

namespace myna {
namespace {

// Returns each observation's mean change in a step, and its largest size.
std::pair<Eigen::ArrayXd, Eigen::ArrayXd> Scales(const Dataset& data) {
  Eigen::ArrayXd change = Eigen::ArrayXd::Zero(std::ssize(data.observation_names));
  Eigen::ArrayXd largest = change;
  double count = 0;
  for (const Trajectory& episode : data.episodes) {
    const Table<>& x = episode.observations;
    for (int t = 0; t < x.rows(); ++t) {
      largest = largest.max(x[t].array().abs());
      if (t > 0) change += (x[t] - x[t - 1]).array().abs();
    }
    count += static_cast<double>(x.rows() - 1);
  }
  return {change / std::max(count, 1.0), largest};
}

// Returns the last decimal place of each column, if it was rounded to between one and six; and
// otherwise 0.
Eigen::ArrayXd Quanta(const Dataset& data, Table<> Trajectory::* part) {
  Eigen::ArrayXd quanta = Eigen::ArrayXd::Zero((data.episodes[0].*part).columns());
  for (Eigen::Index j = 0; j < quanta.size(); ++j) {
    for (int places = 0; places <= 6; ++places) {
      const double quantum = std::pow(10.0, -places);
      const auto on_grid = [&](const Trajectory& episode) {
        const auto x = (episode.*part).view().col(j).array() / quantum;
        return ((x - x.round()).abs() <= (2e-7 * x.abs()).min(0.01)).all();
      };
      if (!std::ranges::all_of(data.episodes, on_grid)) continue;
      quanta[j] = places > 0 ? quantum : 0;
      break;
    }
  }
  return quanta;
}

}  // namespace

std::optional<Replay> Replay::For(const System& system, const Dataset& data) {
  const auto* settable = dynamic_cast<const SettableState*>(&system);
  if (settable == nullptr || (data.action_names.empty() && !system.spaces().action.discrete))
    return std::nullopt;
  Table<> x(1, system.Bind("state", {}).size);
  if (!settable->Recover(data.episodes[0].observations[0], x[0])) return std::nullopt;
  return Replay(system, *settable, data);
}

Replay::Replay(const System& system, const SettableState& settable, const Dataset& data)
    : system_(system), settable_(settable), fallback_(1, system.Bind("state", {}).size) {
  settable.Recover(data.episodes[0].observations[0], fallback_[0]);
  constexpr int kSamples = 256;
  const std::unique_ptr<Batch> batch = system.Start(kSamples);
  for (int i = 0; i < kSamples; ++i) batch->Reset(i, Random(0, "starts").For(i));
  const MatrixView first = batch->observations();
  const Eigen::RowVectorXd margin =
      (0.2 * (first.colwise().maxCoeff() - first.colwise().minCoeff())).array() + 1e-6;
  starts_ = {2, first.cols()};
  starts_.span() << first.colwise().minCoeff() - margin, first.colwise().maxCoeff() + margin;

  const Trajectory& episode = data.episodes[0];
  Table<> observations(0, first.cols());
  for (int i = 0; i < kSamples; ++i) observations.Append(episode.observations[i % episode.steps()]);
  const Table<> still(kSamples, system.spaces().action.size());
  // Rounding is noise too: in what a step starts from, and again in where it is seen to end.
  Random random(0, "rounding");
  const auto blurred = [&](Table<> rows, const Eigen::ArrayXd& quanta) {
    for (int i = 0; i < rows.rows(); ++i) {
      for (int j = 0; j < quanta.size(); ++j) rows[i][j] += quanta[j] * random.Uniform(-0.5, 0.5);
    }
    return rows;
  };
  const Eigen::ArrayXd quanta = Quanta(data, &Trajectory::observations);
  const auto noisy =
      Take(blurred(observations, quanta).view(),
           blurred(still, Quanta(data, &Trajectory::actions)).view(), Random(0, "noise"));
  const auto exact = Take(observations.view(), still.view(), Random::Silent());
  noise_ = Table<>((blurred(Table<>(noisy->observations()), quanta).view() - exact->observations())
                       .colwise()
                       .norm() /
                   std::sqrt(kSamples));
}

bool Replay::CouldStart(VectorView observation) const {
  return (observation.array() >= starts_[0].array() && observation.array() <= starts_[1].array())
      .all();
}

std::unique_ptr<Batch> Replay::Take(MatrixView observations, MatrixView actions,
                                    Random random) const {
  const int count = static_cast<int>(observations.rows());
  std::unique_ptr<Batch> batch = system_.Start(count);
  Table<> x(count, system_.Bind("state", {}).size);
  for (int i = 0; i < count; ++i) {
    batch->Reset(i, random.For(i));
    if (!settable_.Recover(observations[i], x[i])) x[i] = fallback_[0];
  }
  settable_.Place(*batch, x.view());
  Table<> clipped(actions);
  system_.spaces().action.Clip(clipped.span());
  batch->Step(clipped.view());
  return batch;
}

std::vector<std::vector<Replay::Step>> Replay::Run(const Dataset& data) const {
  const auto [change, largest] = Scales(data);
  const Eigen::ArrayXd tolerance = (2e-3 * change) + (3e-5 * largest) + (5.5 * noise_[0].array());
  const Eigen::ArrayXd unit = change.max(tolerance) + 1e-300;
  const bool guess = data.action_names.empty();

  std::vector<std::vector<Step>> steps(data.episodes.size());
  ParallelFor(static_cast<int>(steps.size()), [&](int e) {
    constexpr int kBlock = 64;
    const Trajectory& episode = data.episodes[e];
    steps[e].resize(episode.steps());
    Table<> x = fallback_;
    for (int first = 0; first < episode.steps(); first += kBlock) {
      const int count = std::min(kBlock, episode.steps() - first);
      for (int choice = 0; choice < (guess ? system_.spaces().action.outputs() : 1); ++choice) {
        const Table<> actions = guess ? Table<>(Eigen::VectorXd::Constant(count, choice))
                                      : Table<>(episode.actions.view().middleRows(first, count));
        const auto batch = Take(episode.observations.view().middleRows(first, count),
                                actions.view(), Random::Silent());
        for (int i = 0; i < count; ++i) {
          if (!settable_.Recover(episode.observations[first + i], x[0])) {
            steps[e][first + i].skipped = true;
            continue;
          }
          Step step{.reward = batch->reward(i),
                    .terminated = batch->ending(i) == Ending::kTerminated};
          if (first + i + 1 < episode.observations.rows()) {
            const auto error =
                (batch->observations()[i] - episode.observations[first + i + 1]).array().abs();
            step.error = error.hasNaN() ? INFINITY : error.maxCoeff();
            step.miss =
                error.hasNaN() ? INFINITY : (error > tolerance).select(error / unit, 0).maxCoeff();
          }
          Step& kept = steps[e][first + i];
          if (choice == 0 || step.error < kept.error ||
              (step.error == kept.error && step.terminated))
            kept = step;
        }
      }
    }
  });
  return steps;
}

}  // namespace myna
