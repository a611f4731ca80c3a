#include "apps/data/effects.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/data/edits.h"
#include "apps/data/roles.h"
#include "apps/data/spread.h"
#include "core/formatted.h"

namespace myna {
namespace {

using Matrix = Eigen::MatrixXd;

Eigen::ArrayXd Variances(const Matrix& rows) {
  return (rows.rowwise() - rows.colwise().mean()).colwise().squaredNorm() /
         static_cast<double>(rows.rows());
}

// Steps as a regression sees them: an observation with its action, and the change that followed.
struct Steps {
  Matrix inputs;
  Matrix changes;
};

// Real actions are clipped as the system would, and discrete ones are one-hot.
Steps StepsOf(const Dataset& data, const Space& space) {
  const Eigen::Index size = data.episodes.empty() ? 0 : data.episodes[0].observations.columns();
  Eigen::Index count = 0;
  for (const Trajectory& episode : data.episodes) count += episode.observations.rows() - 1;
  Steps steps{.inputs = Matrix::Zero(count, size + space.outputs()),
              .changes = Matrix(count, size)};
  Eigen::Index first = 0;
  for (const Trajectory& episode : data.episodes) {
    const MatrixView x = episode.observations.view();
    const Eigen::Index rows = x.rows() - 1;
    steps.inputs.block(first, 0, rows, size) = x.topRows(rows);
    steps.changes.middleRows(first, rows) = x.bottomRows(rows) - x.topRows(rows);
    Table<> u(episode.actions.view().topRows(rows));
    space.Clip(u.span());
    if (space.discrete) {
      for (Eigen::Index t = 0; t < rows; ++t)
        steps.inputs(first + t, size + static_cast<int>(u[t][0])) = 1;
    } else {
      steps.inputs.block(first, size, rows, u.columns()) = u.view();
    }
    first += rows;
  }
  return steps;
}

// Each action is drawn by itself: between its limits, or from the data if the limits are far off.
Dataset Explore(const System& system, const Dataset& data) {
  constexpr int kSteps = 2000;
  constexpr int kLongest = 25;
  const Space& space = system.spaces().action;
  const std::vector<Spread> spreads = SpreadsOf(data, &Trajectory::actions);
  Random random(0, "effects");
  Dataset rollouts = EmptyLike(data);
  const std::unique_ptr<Batch> batch = system.Start(1);
  Table<> u(1, space.size());
  for (int left = kSteps, e = 0; left > 0; --left, ++e) {
    batch->Reset(0, random.For(e));
    Trajectory episode;
    episode.observations = Table<>(batch->observations());
    episode.actions = {0, space.size()};
    for (int t = 0; t < kLongest && batch->running(0); ++t, --left) {
      for (int j = 0; j < space.size(); ++j) {
        const bool near = std::isfinite(space.high[j] - space.low[j]) &&
                          space.high[j] - space.low[j] < 100 * spreads[j].reach;
        u[0][j] = space.discrete ? random.Below(space.outputs())
                  : near         ? random.Uniform(space.low[j], space.high[j])
                                 : spreads[j].median + (spreads[j].reach * random.Uniform(-1, 1));
      }
      space.Clip(u.span());
      batch->Step(u.view());
      if (batch->ending(0) == Ending::kDiverged) break;
      episode.observations.Append(batch->observations()[0]);
      episode.actions.Append(std::as_const(u)[0]);
    }
    rollouts.episodes.push_back(std::move(episode));
  }
  return rollouts;
}

class LinearModel {
 public:
  LinearModel(const Steps& seen, const Dataset& data, const Space& space)
      : space_(space),
        input_mean_(seen.inputs.colwise().mean()),
        change_mean_(seen.changes.colwise().mean()) {
    constexpr double kRidge = 1e-6;
    const Eigen::ArrayXd spread = Variances(seen.inputs).sqrt();
    const Eigen::VectorXd scale =
        (spread > 1e-12 * input_mean_.transpose().array().abs()).select(1 / spread, 0);
    const Matrix z = (seen.inputs.rowwise() - input_mean_) * scale.asDiagonal();
    Matrix gram = z.transpose() * z;
    gram.diagonal().array() += kRidge * static_cast<double>(z.rows());
    weights_ = scale.asDiagonal() *
               gram.llt().solve(z.transpose() * (seen.changes.rowwise() - change_mean_));

    const auto effect = [&](const Steps& steps) {
      return Variances(steps.inputs.rightCols(space.outputs()) *
                       weights_.bottomRows(space.outputs()));
    };
    const Eigen::ArrayXd unexplained = Variances(Residuals(seen));
    const Eigen::ArrayXd explored = effect(seen);
    // An effect within rounding of the whole change is none.
    const Eigen::ArrayX<bool> moved =
        explored > unexplained && explored > 1e-8 * Variances(seen.changes);
    precision_ =
        moved.select(1 / (effect(StepsOf(data, space)) + unexplained + (1e-6 * explored)), 0);
  }

  /// Returns each observation's mean squared miss, in units of the actions' effect on it.
  Eigen::ArrayXd Misfit(const Dataset& data) const {
    constexpr double kMost = 16;
    const Steps steps = StepsOf(data, space_);
    if (steps.inputs.rows() == 0) return Eigen::ArrayXd::Constant(precision_.size(), kMost);
    return (Residuals(steps).array().square().rowwise() * precision_.transpose())
        .min(kMost)
        .colwise()
        .mean();
  }

 private:
  Matrix Residuals(const Steps& steps) const {
    return (steps.changes.rowwise() - change_mean_) -
           ((steps.inputs.rowwise() - input_mean_) * weights_);
  }

  const Space& space_;
  Eigen::RowVectorXd input_mean_;
  Eigen::RowVectorXd change_mean_;
  Matrix weights_;
  Eigen::ArrayXd precision_;
};

// A miss as large as the actions' whole effect.
constexpr double kPoor = 1;

// Whether some observation goes from a poor fit to a good one, and none gets much worse.
bool FarBetter(const Eigen::ArrayXd& after, const Eigen::ArrayXd& before) {
  return (before > kPoor && after < kPoor && 4 * after < before).any() &&
         (after < (1.2 * before) + 0.2).all();
}

// Returns the starts of some episodes, of about `most` steps in all.
Dataset Openings(const Dataset& data, int most) {
  constexpr size_t kEpisodes = 20;
  const int each = most / static_cast<int>(std::min(data.episodes.size(), kEpisodes));
  Dataset sample = EmptyLike(data);
  for (size_t e = 0; e < data.episodes.size(); e += 1 + ((data.episodes.size() - 1) / kEpisodes))
    sample.episodes.push_back(
        Segment(data.episodes[e], 0, std::min(each, data.episodes[e].steps())));
  return sample;
}

// Whether the fit rests on how the actions vary, and not on their level, which a joint that presses
// on its stop can mimic.
bool FollowsInTime(Dataset data, const LinearModel& model, const Eigen::ArrayXd& before) {
  const Eigen::ArrayXd after = model.Misfit(data);
  for (Trajectory& episode : data.episodes) episode.actions.span().colwise().reverseInPlace();
  return (4 * after < before.min(model.Misfit(data)) && before > kPoor).any();
}

// Applies the fix that helps most, if it helps enough, and returns it.
std::optional<Fix> ApplyBest(Dataset& data, const LinearModel& model,
                             const std::vector<Fix>& fixes) {
  const Eigen::ArrayXd before = model.Misfit(data);
  if ((before <= kPoor).all()) return std::nullopt;
  const Dataset sample = Openings(data, 400);
  const Fix* best = nullptr;
  double least = model.Misfit(sample).sum();
  for (const Fix& fix : fixes) {
    Dataset edited = sample;
    fix.apply(edited);
    if (const double misfit = model.Misfit(edited).sum(); misfit < least) {
      least = misfit;
      best = &fix;
    }
  }
  if (best == nullptr) return std::nullopt;
  Dataset edited = data;
  best->apply(edited);
  if (!FarBetter(model.Misfit(edited), before) || !FollowsInTime(edited, model, before))
    return std::nullopt;
  data = std::move(edited);
  return *best;
}

bool FitsBetterThanOpposites(const Dataset& data, const LinearModel& model, const Space& space) {
  const Eigen::ArrayXd given = model.Misfit(data);
  const std::vector<Spread> spreads = SpreadsOf(data, &Trajectory::actions);
  for (int j = 0; j < space.size(); ++j) {
    Dataset opposite = data;
    if (space.discrete) {
      Reversal(space).apply(opposite);
    } else {
      for (Trajectory& episode : opposite.episodes) {
        auto column = episode.actions.span().col(j);
        column = (2 * spreads[j].median) - column.array();
      }
    }
    if (!FarBetter(given, model.Misfit(opposite))) return false;
  }
  return true;
}

// Returns whether every episode fits about as well as the rest.
bool CheckEpisodes(const Dataset& data, const LinearModel& model, const std::vector<Fix>& fixes,
                   std::vector<Finding>& findings) {
  constexpr int kLeastSteps = 10;
  constexpr size_t kMostTried = 3;
  const auto alone = [&](size_t e) {
    Dataset one = EmptyLike(data);
    one.episodes = {data.episodes[e]};
    return one;
  };
  std::vector<double> misfits(data.episodes.size());
  for (size_t e = 0; e < misfits.size(); ++e) {
    if (data.episodes[e].steps() >= kLeastSteps) misfits[e] = model.Misfit(alone(e)).maxCoeff();
  }
  std::vector<double> sorted = misfits;
  std::ranges::sort(sorted);
  const double usual = sorted[(sorted.size() - 1) / 2];
  std::vector<std::string> odd;
  bool explained = false;
  for (size_t e = 0; e < misfits.size(); ++e) {
    if (misfits[e] <= kPoor + (4 * usual)) continue;
    odd.push_back(std::to_string(e));
    Dataset one = alone(e);
    explained = explained || (odd.size() <= kMostTried && ApplyBest(one, model, fixes) &&
                              model.Misfit(one).maxCoeff() < (2 * usual) + 0.02);
  }
  if (odd.empty()) return true;
  findings.push_back(
      {Formatted("The actions have other effects than in the rest in {} of the {} episodes: {}.{}",
                 odd.size(), misfits.size(), ListOf(odd),
                 explained ? " They fit with other signs, in another order or shifted." : ""),
       explained});
  return false;
}

}  // namespace

bool CheckEffects(const Dataset& data, const System& system, std::vector<Fix> fixes,
                  std::vector<Finding>& findings) {
  constexpr int kMostInputs = 400;
  constexpr int kLeastSteps = 30;
  const Space& space = system.spaces().action;
  if (system.spaces().observation.size() + space.outputs() > kMostInputs) return false;
  Dataset sample = Openings(data, 10000);
  if (StepsOf(sample, space).inputs.rows() < kLeastSteps) return false;
  const Steps seen = StepsOf(Explore(system, data), space);
  if (seen.inputs.rows() < 3 * seen.inputs.cols()) return false;
  const LinearModel model(seen, sample, space);

  // A lag that the observations do not show makes smooth actions act more strongly than random
  // ones.
  std::erase_if(fixes, [](const Fix& fix) { return fix.resizes; });
  const size_t before = findings.size();
  // Swapping two actions fits as well as swapping what they move, so the actions are tried first.
  for (const bool of_actions : {true, false}) {
    std::vector<Fix> left = fixes;
    std::erase_if(left,
                  [&](const Fix& fix) { return (fix.option == "observations") == of_actions; });
    while (const std::optional<Fix> fix = ApplyBest(sample, model, left)) {
      findings.push_back({fix->explain(sample), true});
      std::erase_if(left, [&](const Fix& other) { return other.option == fix->option; });
    }
  }
  if (findings.size() > before) return true;
  if (!CheckEpisodes(data, model, fixes, findings)) return findings.back().misleading;
  return FitsBetterThanOpposites(sample, model, space);
}

}  // namespace myna
