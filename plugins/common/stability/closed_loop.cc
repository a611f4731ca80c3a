#include "plugins/common/stability/closed_loop.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/known_goal.h"
#include "core/simple_system.h"
#include "plugins/common/control/linear_algebra.h"
#include "plugins/common/stability/double_policy.h"

namespace myna {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kRuns = 4;  // Few, since an expert may be slow.
constexpr int kMostLinearized = 1024;

Eigen::VectorXd CentreOfEnd(const Course& course) {
  const int now = course.final_window();
  return (course.low[now] + course.high[now]) / 2;
}

}  // namespace

ClosedLoop::ClosedLoop(const Model& model, const Driver& driver, const ClosedLoop* reference)
    : model_(model),
      driver_(driver),
      precise_(driver.policy != nullptr ? std::make_shared<DoublePolicy>(*driver.policy)
                                        : nullptr) {
  const Table<> starts = model.Starts({.stream = Random(0, "sizes"), .count = kRuns});
  if (reference != nullptr) {
    middle_ = reference->middle_;
    sizes_ = reference->sizes_;
    goal_sizes_ = reference->goal_sizes_;
    has_parameters_ = reference->has_parameters_;
  } else {
    MeasureSizes(starts.view());
    FindCyclic(starts.view());
  }
  const std::vector<Course> courses = Follow(
      model, driver, starts.view(), std::clamp(model.system().horizon(), 64, 1024), goal_sizes());
  if (reference == nullptr) FindParameters(courses);
  FindEquilibrium(courses, reference);
  if (!has_equilibrium_) equilibrium_ = middle_;
}

void ClosedLoop::MeasureSizes(MatrixView starts) {
  const StartRegion region = model_.Region();
  middle_ = region.middle;
  sizes_ = region.spreads;
  if (std::ranges::count(sizes_, 0.0) > 0) {
    const std::vector disturbances(starts.rows(), Random(0, "first moves"));
    for (const Course& course :
         Follow(model_, driver_, starts, std::clamp(size(), 8, 64), sizes(), disturbances)) {
      for (int j = 0; j < size(); ++j) {
        if (region.spreads[j] > 0) continue;
        sizes_[j] = std::max({sizes_[j], course.high.view().col(j).maxCoeff() - middle_[j],
                              middle_[j] - course.low.view().col(j).minCoeff()});
      }
    }
    std::ranges::replace(sizes_, 0.0, 1.0);
  }
  goal_sizes_ = sizes_;
}

// Shifting a cyclic coordinate shifts its own next value, and changes nothing else. It takes a
// reward or an expert to tell that nobody cares where it goes.
void ClosedLoop::FindCyclic(MatrixView starts) {
  const bool expert = driver_.policy == nullptr;
  if (dynamic_cast<const KnownGoal*>(&model_.system()) != nullptr ||
      (!expert && !model_.system().rewarded()) || size() > kMostLinearized)
    return;
  const Table<> u = model_.Label(driver_, starts).actions;
  const Table<> next = model_.Next(starts, u.view());
  const std::vector<double> rewards = model_.Rewards(starts, u.view());
  for (int j = 0; j < size(); ++j) {
    Table<> shifted(starts);
    shifted.span().col(j).array() += sizes_[j];
    const auto unchanged = [&](Table<> moved) {
      moved.span().col(j).array() -= sizes_[j];
      for (Eigen::Index i = 0; i < starts.rows(); ++i) {
        if (!(Length(moved[i] - next[i]) < 1e-8)) return false;
      }
      return true;
    };
    if (unchanged(model_.Next(shifted.view(), u.view())) &&
        model_.Rewards(shifted.view(), u.view()) == rewards &&
        (!expert || unchanged(Next(shifted.view()))))
      goal_sizes_[j] = kInfinity;
  }
}

// A parameter stayed put in every run, and would have under other actions too.
void ClosedLoop::FindParameters(const std::vector<Course>& courses) {
  Table<> x(0, size());
  for (const Course& course : courses) x.Append(course.start());
  Table<> u = model_.Label(driver_, x.view()).actions;
  for (Eigen::Index i = 0; i < u.rows(); ++i)
    u[i].array() += (i % 2 == 0 ? 1 : -1) * u[i].array().abs().max(1);
  const Table<> next = model_.Next(x.view(), u.view());
  for (int j = 0; j < size(); ++j) {
    const auto stays = [&](const Course& course) {
      return course.low.view().col(j).minCoeff() == course.high.view().col(j).maxCoeff();
    };
    if (next.view().col(j) != x.view().col(j) || !std::ranges::all_of(courses, stays)) continue;
    goal_sizes_[j] = kInfinity;
    has_parameters_ |= (x.view().col(j).array() != middle_[j]).any();
  }
  if (!WithGoals().empty()) return;
  goal_sizes_ = sizes_;  // A plant that nothing moves does not meet its goal by that.
  has_parameters_ = false;
}

void ClosedLoop::FindEquilibrium(const std::vector<Course>& courses, const ClosedLoop* reference) {
  // The run that has most nearly stopped.
  const Course& best = *std::ranges::min_element(courses, {}, [&](const Course& course) {
    return course.ending != Ending::kRunning ? kInfinity
                                             : course.Swing(course.final_window(), goal_sizes());
  });
  const bool ran = best.ending == Ending::kRunning;
  if (ran && driver_.policy == nullptr) {
    const Table<> afresh = Next(Table<>(View(best.previous).transpose()).view());
    memoryless_ = Apart(afresh[0], best.end(), goal_sizes()) <=
                  1e-5 + (1e-2 * Apart(View(best.previous), best.end(), goal_sizes()));
  }
  if (!memoryless_ || model_.system().spaces().action.discrete) {
    equilibrium_.assign(best.end().data(), best.end().data() + size());
    has_equilibrium_ = approached_ = best.rests;
    return;
  }

  const auto approaches = [&](VectorView point) {
    const int now = best.final_window();
    if (best.rests) return Apart(best.end(), point, goal_sizes()) < 1e-3;
    return ran && best.Reach(now, point, goal_sizes()) < best.Reach(now - 1, point, goal_sizes());
  };
  const auto fixed = [&](VectorView point) {
    return Apart(PreciseNext(Table<>(point.transpose()).view()).view()[0], point, goal_sizes()) <
           1e-9;
  };
  // Newton's method is slow and inexact where a loop only creeps, so the usual answer is tried
  // first.
  const bool guided = reference != nullptr && reference->Attracts();
  // With no reference, a policy's fixed middle is of interest even if the starts stop just short of
  // it.
  const bool beside =
      reference == nullptr && precise_ && ran && Apart(best.end(), middle(), goal_sizes()) < 1e-2;
  if (!guided && (beside || approaches(middle())) && fixed(middle())) {
    equilibrium_ = middle_;
    has_equilibrium_ = true;
  } else if (!(guided && Solve(reference->equilibrium())) &&
             !(ran && Solve(View(CentreOfEnd(best))))) {
    Solve(middle());
  }
  approached_ = has_equilibrium_ && (has_parameters_ || approaches(equilibrium()));
}

// Newton's method, with the step halved until the residual falls.
bool ClosedLoop::Solve(VectorView guess) {
  constexpr int kSteps = 30;
  constexpr int kHalvings = 12;
  const std::vector<int> free = WithGoals();
  Table<> x(middle().transpose());
  x[0](free) = guess(free);
  const auto residual = [&](const Table<>& at) {
    return Table<>((PreciseNext(at.view()).view()[0] - at[0]).cwiseQuotient(sizes())(free));
  };
  double error = residual(x).view().norm();
  const int steps = size() <= kMostLinearized ? kSteps : 0;
  for (int step = 0; step < steps && std::isfinite(error) && error > 1e-12; ++step) {
    Table<> slope(JacobianAt(x.view()[0]).view()(free, free));
    slope.span().diagonal().array() -= 1;
    if (!slope.view().allFinite()) break;
    const Table<> move = SolveLeastSquares(slope.view(), residual(x).view());
    const double before = error;
    for (int k = 0; k < kHalvings && error == before; ++k) {
      Table<> tried = x;
      tried[0](free) -= std::ldexp(1.0, -k) * move.view().col(0).cwiseProduct(sizes()(free));
      if (const double now = residual(tried).view().norm(); now < error) {
        error = now;
        x = tried;
      }
    }
    if (error == before) break;
  }
  has_equilibrium_ = error <= 1e-5 * std::sqrt(size());  // What an expert in float can reach.
  equilibrium_.assign(x.values().begin(), x.values().end());
  return has_equilibrium_;
}

bool ClosedLoop::Attracts() const {
  constexpr int kSteps = 300;
  constexpr double kOffset = 1e-4;
  if (!approached_ || !memoryless_) return false;
  Table<> x(equilibrium().transpose());
  x[0](WithGoals()) += kOffset * sizes()(WithGoals());
  double distance = kOffset;
  for (int t = 0; t < kSteps && distance > kOffset / 20; ++t) {
    x = PreciseNext(x.view());
    distance = Apart(x.view()[0], equilibrium(), goal_sizes());
  }
  return distance < kOffset / 2;
}

std::vector<std::complex<double>> ClosedLoop::Poles() const {
  if (!has_equilibrium_ || !memoryless_ || model_.system().spaces().action.discrete ||
      size() > kMostLinearized)
    return {};
  const Table<> slope(JacobianAt(equilibrium()).view()(WithGoals(), WithGoals()));
  if (!slope.view().allFinite()) return {};
  return Eigenvalues(slope.view());
}

Table<> ClosedLoop::PreciseNext(MatrixView x) const {
  return precise_ ? model_.Next({.policy = precise_.get()}, x) : Next(x);
}

Table<> ClosedLoop::JacobianAt(VectorView x) const {
  // An expert may compute in float, or solve to a tolerance.
  const Eigen::VectorXd steps = (precise_ ? 1e-5 : 1e-3) * sizes();
  const Table<> slope =
      Jacobian([this](MatrixView points) { return PreciseNext(points); }, x, View(steps));
  return Table<>(sizes().cwiseInverse().asDiagonal() * slope.view() * sizes().asDiagonal());
}

Table<> ClosedLoop::Displacement(Random& random, double share) const {
  Table<> v(1, size());
  random.Normal(v[0]);
  v[0] = v[0].cwiseProduct(sizes());
  v[0] *= share / Length(v[0]);
  return v;
}

bool ClosedLoop::HasUnstablePole() const {
  const std::vector<std::complex<double>> poles = Poles();
  return !poles.empty() && std::abs(poles.front()) > 1 + 1e-6;
}

bool IsUnstable(const ClosedLoop& loop, const ClosedLoop* expert) {
  if (!loop.HasUnstablePole()) return false;
  if (expert != nullptr && expert->Attracts()) return true;
  // Where the expert only creeps, the least error tips a pole over the circle, and does no harm.
  if (expert != nullptr && !expert->Poles().empty() && !expert->HasUnstablePole()) return false;
  // A robot that walks is not meant to rest anywhere.
  const System* system = &loop.model().system();
  return dynamic_cast<const KnownGoal*>(system) != nullptr ||
         dynamic_cast<const SimpleSystem*>(system) != nullptr;
}

std::vector<int> ClosedLoop::WithGoals() const {
  std::vector<int> coordinates;
  for (int j = 0; j < size(); ++j) {
    if (std::isfinite(goal_sizes_[j])) coordinates.push_back(j);
  }
  return coordinates;
}

}  // namespace myna
