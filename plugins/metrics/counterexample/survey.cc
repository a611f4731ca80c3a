#include "plugins/metrics/counterexample/survey.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "core/state_limits.h"
#include "plugins/common/stability/probing_metric.h"

namespace myna {
namespace {

std::vector<Random> Disturbances(int64_t first_seed, Eigen::Index count) {
  std::vector<Random> streams;
  streams.reserve(count);
  for (Eigen::Index i = 0; i < count; ++i) streams.emplace_back(first_seed + i, "disturbances");
  return streams;
}

}  // namespace

Survey::Survey(const Requirement& requirement, const Driver& driver, Space limits,
               double limit_tolerance)
    : requirement_(requirement),
      driver_(driver),
      limits_(std::move(limits)),
      limit_tolerance_(limit_tolerance) {}

std::vector<Attempt> Survey::Nominal(MatrixView starts) const {
  // The expert's runs from the first starts are at hand.
  const std::vector<Course>& known = requirement_.expert_courses();
  const bool same = driver_.policy == nullptr && starts.rows() == std::ssize(known) &&
                    starts[0] == known[0].start();
  std::vector<Attempt> attempts;
  for (Course& course : same ? std::vector(known) : requirement_.Run(driver_, starts))
    attempts.push_back({.course = std::move(course), .judged = {}});
  ParallelFor(static_cast<int>(attempts.size()),
              [&](int i) { attempts[i].judged = requirement_.Judge(attempts[i].course); });
  CheckLimits(attempts);
  return attempts;
}

int Survey::NoisySteps() const {
  return std::max(2 * requirement_.steps(), 16 * std::min(model().system().horizon(), 1024));
}

// How far the disturbances keep the expert from the goal; or, with none, this loop as a rule.
double Survey::UsualReach() const {
  if (usual_reach_) return *usual_reach_;
  const Table<> starts =
      model().Starts({.stream = Random(0, "usual"), .count = Requirement::kExpertStarts});
  std::vector<double> reaches;
  for (const Course& course :
       Follow(model(), requirement_.reference().driver(), starts.view(), NoisySteps() / 2,
              requirement_.sizes(), Disturbances(-starts.rows(), starts.rows()))) {
    if (course.ending == Ending::kRunning)
      reaches.push_back(course.Reach(course.final_window(), View(requirement_.GoalOf(course)),
                                     requirement_.sizes()));
  }
  return *(usual_reach_ = reaches.empty() ? 0 : Median(reaches));
}

std::vector<Attempt> Survey::Disturbed(MatrixView starts, int64_t first_seed) const {
  const double allowed = requirement_.allowance() + (3 * UsualReach());
  std::vector<Attempt> attempts;
  for (Course& course : Follow(model(), driver_, starts, NoisySteps(), requirement_.sizes(),
                               Disturbances(first_seed, starts.rows()))) {
    Judgement judged = requirement_.Judge(course);
    if (course.ending == Ending::kRunning && requirement_.source() != "termination")
      judged.fault = judged.distance > allowed ? Fault::kNoise : Fault::kNone;
    attempts.push_back({.course = std::move(course),
                        .judged = judged,
                        .noise_seed = first_seed + std::ssize(attempts)});
  }
  CheckReturns(attempts);
  CheckLimits(attempts);
  return attempts;
}

// Noise may have carried the loop to another resting place, so it must come back once that stops.
void Survey::CheckReturns(std::vector<Attempt>& attempts) const {
  std::vector<Attempt*> going;
  Table<> ends(0, model().size());
  for (Attempt& attempt : attempts) {
    if (attempt.judged.fault != Fault::kNone || attempt.course.ending != Ending::kRunning) continue;
    going.push_back(&attempt);
    ends.Append(attempt.course.end());
  }
  const std::vector<Course> courses = requirement_.Run(driver_, ends.view());
  for (size_t i = 0; i < going.size(); ++i) {
    if (requirement_.Judge(courses[i]).fault != Fault::kNone)
      going[i]->judged.fault = Fault::kNoise;
  }
}

bool Survey::IsNoisy(MatrixView starts) const {
  const MatrixView first = starts.topRows(1);
  const auto ends = [&](Random stream) {
    return Follow(model(), driver_, first, model().system().horizon(), requirement_.sizes(),
                  std::span(&stream, 1))[0]
        .last;
  };
  return !std::ranges::equal(ends(Random::Silent()).values(), ends(Random(0, "any")).values());
}

Table<> Survey::Screen(MatrixView starts, int count) const {
  const std::vector<Course> courses =
      Follow(model(), driver_, starts, model().system().horizon() / 2, requirement_.sizes());
  // A run that looks bad in any one way gets its turn.
  Table<> badness(starts.rows(), 3);
  for (Eigen::Index i = 0; i < starts.rows(); ++i) {
    const Course& course = courses[i];
    const std::vector<double> goal = requirement_.GoalOf(course);
    const bool ended = course.ending != Ending::kRunning && requirement_.source() != "termination";
    badness[i] << (ended ? INFINITY : Apart(course.end(), View(goal), requirement_.sizes())),
        ExcessOf(course, View(goal)), Apart(course.start(), View(goal), requirement_.sizes());
  }
  Table<> worst(0, starts.cols());
  std::vector<int> left(starts.rows());
  std::iota(left.begin(), left.end(), 0);
  for (int k = 0; k < count && !left.empty(); ++k) {
    const auto found = std::ranges::max_element(left, {}, [&](int i) { return badness[i][k % 3]; });
    worst.Append(starts[*found]);
    left.erase(found);
  }
  return worst;
}

double Survey::ExcessOf(const Course& course, VectorView goal) const {
  double excess = 0;
  for (int window = 1; window <= course.final_window(); ++window)
    excess = std::max({excess, Excess(limits_, course.low[window], goal, course.start()),
                       Excess(limits_, course.high[window], goal, course.start())});
  return excess;
}

// An expert that knows nothing of these limits excuses nothing.
bool Survey::ExpertKeepsLimits() const {
  const auto* expert = dynamic_cast<const StateLimits*>(requirement_.reference().driver().expert);
  return expert != nullptr && expert->state_limits().low == limits_.low &&
         expert->state_limits().high == limits_.high;
}

// From some starts no controller can keep the limits, so the expert is tried from each in doubt.
void Survey::CheckLimits(std::vector<Attempt>& attempts) const {
  std::vector<Attempt*> doubtful;
  Table<> starts(0, model().size());
  std::vector<Random> disturbances;
  int steps = 1;
  for (Attempt& attempt : attempts) {
    attempt.excess = ExcessOf(attempt.course, View(attempt.judged.goal));
    attempt.breaks_limit = attempt.excess > limit_tolerance_;
    if (!attempt.breaks_limit) continue;
    doubtful.push_back(&attempt);
    starts.Append(attempt.course.start());
    if (attempt.noise_seed) disturbances.push_back(Disturbances(*attempt.noise_seed, 1)[0]);
    steps = attempt.noise_seed ? NoisySteps() : 2 * requirement_.steps();
  }
  if (!doubtful.empty() && ExpertKeepsLimits()) {
    const std::vector<Course> courses =
        Follow(model(), requirement_.reference().driver(), starts.view(), steps,
               requirement_.sizes(), disturbances);
    for (size_t i = 0; i < doubtful.size(); ++i) {
      Attempt& attempt = *doubtful[i];
      attempt.breaks_limit =
          attempt.excess >
          (1.25 * ExcessOf(courses[i], View(attempt.judged.goal))) + limit_tolerance_;
    }
  }
  for (Attempt* attempt : doubtful) {
    if (attempt->breaks_limit)
      attempt->judged.fault = std::max(attempt->judged.fault, Fault::kLimit);
  }
}

}  // namespace myna
