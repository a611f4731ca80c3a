#include "plugins/metrics/counterexample/requirement.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/known_goal.h"
#include "plugins/common/stability/best_equilibrium.h"
#include "plugins/common/stability/probing_metric.h"

namespace myna {
namespace {

constexpr double kTolerance = 0.01;
constexpr int kMostSteps = 1 << 24;

std::vector<double> Copy(VectorView x) { return {x.begin(), x.end()}; }

// Whether it is still on its way to the goal.
bool Closes(const Course& course, VectorView goal, VectorView sizes) {
  const int now = course.final_window();
  return !course.rests &&
         course.Reach(now, goal, sizes) < 0.97 * course.Reach(now - 1, goal, sizes);
}

bool Terminated(const Course& course) { return course.ending == Ending::kTerminated; }

}  // namespace

void Requirement::Options::Declare(Schema& schema) {
  schema.Add("goal", goal,
             "The state to rest at. By default the system's, or where the expert rests.");
  schema.Add(
      "expert_rest", expert_rest,
      "Where an expert that is not at hand rests. `myna stability` takes it from the policy.");
  schema
      .Add(
          "tolerance", tolerance,
          "How near it is near enough, as a share of each state's range. By default 0.01, and more "
          "if the expert gets no nearer.")
      .Above(0);
  schema
      .Add("steps", steps,
           "The steps that the loop may take to get there. By default the horizon, or eight times "
           "what the expert takes if that is more.")
      .AtLeast(1)
      .AtMost(kMostSteps);
}

Requirement::Requirement(const Options& options, ClosedLoop reference, MatrixView starts)
    : reference_(std::move(reference)),
      sizes_(Copy(reference_.goal_sizes())),
      allowance_(options.tolerance.value_or(kTolerance)),
      resting_allowance_(allowance_),
      steps_(options.steps.value_or(static_cast<int>(std::clamp<int64_t>(
          int64_t{8} * reference_.model().system().horizon(), 4096, kMostSteps)))),
      goals_(0, reference_.size()) {
  if (has_expert()) expert_courses_ = Run(reference_.driver(), starts);
  ChooseGoals(options, starts);
  MeasureSizes();
  MatchExpert();
  allowance_ = options.tolerance.value_or(allowance_);
  resting_allowance_ = options.tolerance.value_or(resting_allowance_);
  steps_ = options.steps.value_or(steps_);
}

// The last window is the second half of a run.
std::vector<Course> Requirement::Run(const Driver& driver, MatrixView starts) const {
  return Follow(reference_.model(), driver, starts, 2 * steps_, sizes());
}

// Whether the task is to reach a termination. A crash is one too, so the rewards must show that it
// is welcome: it pays more than any step before, or as much where steps only cost.
bool Requirement::EndsByTerminating() const {
  const System& system = reference_.model().system();
  if (!system.rewarded() || (has_expert() && std::ranges::none_of(expert_courses_, Terminated)))
    return false;
  const auto welcome = [](const Trajectory& episode) {
    if (episode.ending != Ending::kTerminated || episode.steps() < 2) return false;
    const double before = View(episode.rewards).head(episode.steps() - 1).maxCoeff();
    return episode.rewards.back() > before || (episode.rewards.back() == before && before < 0);
  };
  const std::vector<Trajectory> episodes = Rollout(
      system, reference_.driver(), {.stream = Random(0, "endings"), .count = kExpertStarts});
  return 2 * std::ranges::count_if(episodes, welcome) > kExpertStarts;
}

void Requirement::ChooseGoals(const Options& options, MatrixView starts) {
  const System& system = reference_.model().system();
  const auto choose = [&](const char* source, VectorView goal) {
    source_ = source;
    goals_.Append(goal);
  };
  std::optional<std::vector<double>> known;
  if (const auto* owner = dynamic_cast<const KnownGoal*>(&system)) known = owner->goal_state();

  if (options.goal) {
    choose("given", View(*options.goal));
  } else if (!known && EndsByTerminating()) {
    choose("termination", reference_.middle());
  } else if (TakeExpertsGoals(known.has_value())) {
    source_ = "expert";
  } else if (known) {
    choose("system", View(*known));
  } else if (options.expert_rest && !has_expert() && !reference_.has_parameters()) {
    choose("training", View(*options.expert_rest));
  } else if (has_expert() && reference_.has_equilibrium()) {
    choose("equilibrium", reference_.equilibrium());
  } else if (const auto best = BestEquilibrium(reference_, reference_.middle())) {
    choose(system.rewarded() ? "reward" : "starts", View(*best));
    if (!reference_.has_parameters()) return;
    const auto other = BestEquilibrium(reference_, starts[0]);
    goal_varies_ = other && Apart(View(*other), View(*best), sizes()) > kTolerance / 10;
  } else {
    choose("starts", reference_.middle());
  }
}

// Returns false if the expert never rests, or the system's own goal should stand.
bool Requirement::TakeExpertsGoals(bool system_has_goal) {
  Table<> rests(0, reference_.size());
  bool several = false;
  for (const Course& course : expert_courses_) {
    if (!course.rests) continue;
    rests.Append(course.end());
    several |= Apart(course.end(), rests.view()[0], sizes()) > kTolerance / 10;
  }
  if (rests.rows() == 0) return false;
  goal_varies_ = several && reference_.has_parameters();
  if (system_has_goal && !goal_varies_) return false;
  if (!several || goal_varies_) {
    const bool exact = reference_.has_equilibrium() &&
                       Apart(rests.view()[0], reference_.equilibrium(), sizes()) < kTolerance / 10;
    goals_.Append(exact ? reference_.equilibrium() : rests.view()[0]);
    return true;
  }

  // The expert itself may have a second resting place. Only a reward can show that two are as good.
  const Model& model = reference_.model();
  const auto rewards_at = [&](MatrixView x) {
    return model.Rewards(x, model.Label(reference_.driver(), x).actions.view());
  };
  Table<> starts(0, reference_.size());
  for (const Course& course : expert_courses_) starts.Append(course.start());
  const std::vector<double> rewards = rewards_at(rests.view());
  const double best = View(rewards).maxCoeff();
  const double gained = best - View(rewards_at(starts.view())).mean();
  Eigen::Index nearest = 0;
  for (Eigen::Index i = 0; i < rests.rows(); ++i) {
    if (best - rewards[i] < 1e-4 * gained) goals_.Append(rests.view()[i]);
    if (Apart(rests.view()[i], reference_.middle(), sizes()) <
        Apart(rests.view()[nearest], reference_.middle(), sizes()))
      nearest = i;
  }
  if (goals_.rows() == 0) goals_.Append(rests.view()[nearest]);
  return true;
}

void Requirement::MeasureSizes() {
  for (int j = 0; j < reference_.size(); ++j) {
    std::vector<double> travels;
    for (const Course& course : expert_courses_) {
      const int now = course.final_window();
      if (course.rests || (course.ending == Ending::kRunning &&
                           course.Swing(now, sizes()) < course.Swing(now - 1, sizes()) / 2))
        travels.push_back(std::max(course.high.view().col(j).maxCoeff() - course.end()[j],
                                   course.end()[j] - course.low.view().col(j).minCoeff()));
    }
    sizes_[j] = std::max({sizes_[j], std::abs(goals_[0][j] - reference_.middle()[j]),
                          travels.empty() ? 0 : Median(travels)});
  }
}

// An expert that cycles or escapes excuses nothing, unless its actions are discrete.
void Requirement::MatchExpert() {
  const System& system = reference_.model().system();
  const bool discrete = system.spaces().action.discrete;
  may_move_ = discrete;
  if (!has_expert()) {
    if (discrete) resting_allowance_ = allowance_ = std::max(allowance_, 1.0);
    return;
  }
  std::vector<double> resting;
  double moving = 0;
  for (const Course& course : expert_courses_) {
    if (course.ending != Ending::kRunning) continue;
    const std::vector<double> goal = GoalOf(course);
    const int now = course.final_window();
    const double reach = course.Reach(now, View(goal), sizes());
    if (course.rests) {
      resting.push_back(Apart(course.end(), View(goal), sizes()));
    } else if (discrete || Closes(course, View(goal), sizes())) {
      moving = std::max(moving, reach);
      may_move_ = true;
    }
  }
  // Far from the goal, the expert has failed too.
  const double offset = resting.empty() || Median(resting) > 0.1 ? 0 : Median(resting);
  resting_allowance_ = std::max({allowance_, 2 * offset, discrete ? 2 * moving : 0});
  allowance_ = std::max(resting_allowance_, 2 * moving);

  int64_t slowest = -1;
  for (const Course& course : expert_courses_) {
    if (const Judgement judged = Judge(course); judged.fault == Fault::kNone)
      slowest = std::max<int64_t>(slowest, judged.steps);
  }
  if (slowest >= 0 && (discrete || !may_move_))
    steps_ = static_cast<int>(
        std::clamp<int64_t>(8 * slowest, std::min(system.horizon(), steps_), steps_));
}

std::vector<double> Requirement::GoalOf(const Course& course) const {
  if (goal_varies_ && source_ == "expert") {
    const Course own = Follow(reference_.model(), reference_.driver(),
                              course.last.view().topRows(1), 2 * steps_, sizes())[0];
    if (own.rests) return Copy(own.end());
  } else if (goal_varies_) {
    if (auto best = BestEquilibrium(reference_, course.start())) return *std::move(best);
  }
  Eigen::Index nearest = 0;
  for (Eigen::Index i = 0; i < goals_.rows(); ++i) {
    if (Apart(course.end(), goals_[i], sizes()) < Apart(course.end(), goals_[nearest], sizes()))
      nearest = i;
  }
  return Copy(goals_[nearest]);
}

Judgement Requirement::Judge(const Course& course) const {
  Judgement judged{.goal = GoalOf(course)};
  const VectorView goal = View(judged.goal);
  const int now = course.final_window();
  judged.distance =
      course.rests ? Apart(course.end(), goal, sizes()) : course.Reach(now, goal, sizes());
  for (int window = 0; window <= now; ++window) {
    if (course.Reach(window, goal, sizes()) > allowance_) judged.steps = course.ends[window];
  }

  if (course.ending == Ending::kDiverged) {
    judged.fault = Fault::kEscape;
    judged.distance = INFINITY;
  } else if (source_ == "termination") {
    judged.fault = Terminated(course) ? Fault::kNone : Fault::kSlow;
    judged.steps = course.ends[now];
    judged.distance = 0;
  } else if (Terminated(course)) {
    judged.fault = Fault::kTermination;
  } else {
    const double allowed = Closes(course, goal, sizes()) ? allowance_ : resting_allowance_;
    const double swing = course.Swing(now, sizes());
    const bool chatters = !course.rests && !may_move_ && swing > kRestingSwing &&
                          swing > 0.9 * course.Swing(now - 1, sizes());
    if (course.Reach(now, goal, sizes()) > allowed || chatters) judged.fault = Miss(course, goal);
  }
  return judged;
}

Fault Requirement::Miss(const Course& course, VectorView goal) const {
  if (course.rests) return Fault::kOffset;
  const int now = course.final_window();
  const double reach = course.Reach(now, goal, sizes());
  const double before = course.Reach(now - 1, goal, sizes());
  const double swing = course.Swing(now, sizes());
  if (reach > 10 && reach > 2.5 * before) return Fault::kEscape;
  if (swing < allowance_ && swing < course.Swing(now - 1, sizes()) / 4) return Fault::kOffset;
  if (Apart(course.end(), course.last[now - 1], sizes()) > 0.9 * swing &&
      Apart(course.end(), View(course.previous), sizes()) < swing / 4)
    return Apart(course.end(), goal, sizes()) > Apart(course.last[now - 1], goal, sizes())
               ? Fault::kDrift
               : Fault::kSlow;
  return swing > 0.9 * course.Swing(now - 1, sizes()) ? Fault::kCycle : Fault::kSlow;
}

}  // namespace myna
