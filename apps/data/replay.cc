#include "apps/data/replay.h"

#include <algorithm>
#include <cmath>

#include "apps/data/resolution.h"
#include "apps/data/spread.h"
#include "core/parallel.h"

namespace myna {
namespace {

constexpr int kSamples = 256;

Table<> Blurred(Table<> rows, const Eigen::ArrayXd& quanta, Random& random) {
  for (int i = 0; i < rows.rows(); ++i) {
    for (int j = 0; j < quanta.size(); ++j) rows[i][j] += quanta[j] * random.Uniform(-0.5, 0.5);
  }
  return rows;
}

// Returns the step to which each observation was rounded. Where the system's `next` observations
// lie on the same grid, as a count's do, that is no rounding.
Eigen::ArrayXd ObservationQuanta(const Dataset& data, MatrixView next) {
  const Table<> sample = SampleRows(data, &Trajectory::observations, 2000);
  Eigen::ArrayXd quanta(sample.columns());
  for (Eigen::Index j = 0; j < quanta.size(); ++j) {
    quanta[j] = RoundingOf(sample.view().col(j));
    const double grid = GridOf(sample.view().col(j));
    if (grid == 0) continue;
    const Eigen::ArrayXd counts = (next.col(j).array() - sample[0][j]) / grid;
    const bool counted = 10 * ((counts - counts.round()).abs() < 1e-3).count() > 9 * counts.size();
    quanta[j] = counted ? 0 : std::max(quanta[j], grid);
  }
  return quanta;
}

}  // namespace

std::optional<Replay> Replay::For(const System& system, const Dataset& data) {
  const auto* settable = dynamic_cast<const SettableState*>(&system);
  if (settable == nullptr || (data.action_names.empty() && !system.spaces().action.discrete))
    return std::nullopt;
  const Table<> seen = SampleRows(data, &Trajectory::observations, kSamples);
  const Table<> taken = SampleRows(data, &Trajectory::actions, kSamples);
  Table<> x(1, system.Bind("state", {}).size);
  std::vector<int> known;
  for (int i = 0; i < seen.rows(); ++i) {
    if (settable->Recover(seen[i], x[0])) known.push_back(i);
  }
  if (known.empty()) return std::nullopt;
  for (size_t k = 0; known.size() < kSamples; ++k) known.push_back(known[k]);
  Table<> actions(std::ssize(known), system.spaces().action.size());
  if (!data.action_names.empty()) actions.span() = taken.view()(known, Eigen::placeholders::all);
  if (system.spaces().action.discrete) actions.span() = actions.view().array().round();
  return Replay(system, *settable, data, Table<>(seen.view()(known, Eigen::placeholders::all)),
                actions);
}

Replay::Replay(const System& system, const SettableState& settable, const Dataset& data,
               const Table<>& observations, const Table<>& actions)
    : system_(system), settable_(settable), fallback_(1, system.Bind("state", {}).size) {
  settable.Recover(observations[0], fallback_[0]);

  // Rounding is noise too: in what a step starts from, and again in where it is seen to end.
  const auto exact = Take(observations.view(), actions.view(), Random::Silent());
  const Eigen::ArrayXd quanta = ObservationQuanta(data, exact->observations());
  Eigen::ArrayXd action_quanta = Eigen::ArrayXd::Zero(actions.columns());
  for (Eigen::Index j = 0; j < actions.columns(); ++j)
    action_quanta[j] = RoundingOf(actions.view().col(j));
  Random random(0, "rounding");
  Table<> blurred = Blurred(observations, quanta, random);
  Table<> x = fallback_;
  for (int i = 0; i < blurred.rows(); ++i) {
    if (!settable.Recover(blurred.view()[i], x[0])) blurred[i] = observations[i];
  }
  const auto noisy =
      Take(blurred.view(), Blurred(actions, action_quanta, random).view(), Random(0, "noise"));
  Table<> misses(Blurred(Table<>(noisy->observations()), quanta, random).view() -
                 exact->observations());
  // A step from a wild reading, or across an angle's seam, says nothing of the noise.
  noise_ = {1, misses.columns()};
  const Eigen::Index kept = misses.rows() - (misses.rows() / 50);
  for (Eigen::Index j = 0; j < misses.columns(); ++j) {
    Eigen::ArrayXd squares = misses.view().col(j).array().square();
    squares = squares.isFinite().select(squares, 0);
    std::sort(squares.begin(), squares.end());
    constexpr double kTrimmedVariance = 0.87;  // What is left of a Gaussian's.
    noise_[0][j] = std::sqrt(squares.head(kept).mean() / kTrimmedVariance);
  }

  const std::unique_ptr<Batch> batch = system.Start(kSamples);
  for (int i = 0; i < kSamples; ++i) batch->Reset(i, Random(0, "starts").For(i));
  const MatrixView first = batch->observations();
  const Eigen::RowVectorXd margin =
      (0.2 * (first.colwise().maxCoeff() - first.colwise().minCoeff())) +
      (quanta + (kSlack * UsualChanges(data))).matrix().transpose();
  starts_ = {2, first.cols()};
  starts_.span() << first.colwise().minCoeff() - margin, first.colwise().maxCoeff() + margin;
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
  const Eigen::ArrayXd change = UsualChanges(data);
  const Eigen::ArrayXd tolerance = (kSlack * change) + (5.5 * noise_[0].array());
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
      std::array<double, kBlock> least{};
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
          double distance = 0;
          if (first + i + 1 < episode.observations.rows()) {
            const auto before = episode.observations[first + i].array();
            const auto recorded = episode.observations[first + i + 1].array();
            const auto replayed = batch->observations()[i].array();
            const auto error = (replayed - recorded).abs();
            // A large step may miss by more, if the system takes it too.
            const auto size = unit.max((replayed - before).abs().min((recorded - before).abs()));
            const auto rounding = 1e-13 * recorded.abs();  // Of the replay's own arithmetic.
            step.compared = true;
            step.error = error.hasNaN() ? INFINITY : error.maxCoeff();
            step.miss = error.hasNaN()
                            ? INFINITY
                            : (error > tolerance + rounding).select(error / size, 0).maxCoeff();
            distance = error.hasNaN() ? INFINITY : (error / unit).maxCoeff();
          }
          if (choice == 0 || distance < least[i] || (distance == least[i] && step.terminated)) {
            steps[e][first + i] = step;
            least[i] = distance;
          }
        }
      }
    }
  });
  return steps;
}

}  // namespace myna
