#include "plugins/metrics/counterexample/findings.h"

#include <algorithm>
#include <array>
#include <boost/math/distributions/binomial.hpp>
#include <cmath>

namespace myna {
namespace {

Config List(const Eigen::VectorXd& values) { return Config::List(values.begin(), values.end()); }

bool Settles(const Attempt& attempt) { return attempt.judged.fault <= Fault::kLimit; }

// Returns each coordinate's farthest offset from the goal during the last window, with its sign.
Eigen::VectorXd Offsets(const Attempt& attempt) {
  const Course& course = attempt.course;
  const VectorView goal = View(attempt.judged.goal);
  if (course.rests || course.ending != Ending::kRunning) return course.end() - goal;
  const Eigen::ArrayXd low = course.low[course.final_window()] - goal;
  const Eigen::ArrayXd high = course.high[course.final_window()] - goal;
  return (low.abs() > high.abs()).select(low, high);
}

// For each coordinate, in the plant's units.
Config States(std::span<const Attempt> nominal, std::span<const Attempt> disturbed,
              const Requirement& requirement, const Space& limits) {
  Config::List states;
  for (int j = 0; j < limits.size(); ++j) {
    double lowest = INFINITY;
    double highest = -lowest;
    double offset = 0;
    double excess = 0;
    for (const Attempt& attempt : nominal) {
      lowest = std::min(lowest, attempt.course.start()[j]);
      highest = std::max(highest, attempt.course.start()[j]);
      const bool diverged = attempt.course.ending == Ending::kDiverged;
      offset = std::max<double>(offset, diverged ? INFINITY : std::abs(Offsets(attempt)[j]));
    }
    for (const auto& attempts : {nominal, disturbed}) {
      for (const Attempt& attempt : attempts) {
        const Course& course = attempt.course;
        for (int window = 1; window <= course.final_window(); ++window)
          excess = std::max({excess, limits.low[j] - course.low[window][j],
                             course.high[window][j] - limits.high[j]});
      }
    }
    const bool has_goal =
        std::isfinite(requirement.sizes()[j]) && requirement.source() != "termination";
    const auto if_goal = [&](double value) { return has_goal ? value : std::nan(""); };
    states.emplace_back(Config::Entries{
        {"goal", if_goal(requirement.goal_varies() ? std::nan("") : nominal[0].judged.goal[j])},
        {"lowest_start", lowest},
        {"highest_start", highest},
        {"offset", if_goal(offset)},
        {"allowed_offset", if_goal((nominal[0].course.rests ? requirement.resting_allowance()
                                                            : requirement.allowance()) *
                                   requirement.sizes()[j])},
        {"low", limits.low[j]},
        {"high", limits.high[j]},
        {"excess", excess}});
  }
  return states;
}

}  // namespace

Config Describe(const Attempt& attempt, const Requirement& requirement) {
  const Course& course = attempt.course;
  const VectorView sizes = requirement.reference().goal_sizes();
  const auto typical_starts = [&](const Eigen::VectorXd& offsets) {
    return offsets.cwiseQuotient(sizes).cwiseAbs().maxCoeff();
  };
  Config::List path;
  for (int window = 0; window <= course.final_window(); ++window) {
    path.emplace_back(Config::Entries{
        {"step", int64_t{course.ends[window]}},
        {"distance", typical_starts(course.last[window] - View(attempt.judged.goal))}});
  }
  const Eigen::VectorXd offsets = Offsets(attempt);
  Eigen::Index farthest = 0;
  offsets.cwiseQuotient(requirement.sizes()).cwiseAbs().maxCoeff(&farthest);
  const double distance = course.ending == Ending::kDiverged ? INFINITY : typical_starts(offsets);
  Config found = Config::Entries{
      {"value",
       distance / std::max(typical_starts(course.start() - View(attempt.judged.goal)), 1e-3)},
      {"falsified", attempt.judged.fault != Fault::kNone},
      {"start", List(course.start())},
      {"goal", List(View(attempt.judged.goal))},
      {"offsets", List(offsets)},
      {"farthest", int64_t{farthest}},
      {"distance", distance},
      {"swing",
       course.high[course.final_window()][farthest] - course.low[course.final_window()][farthest]},
      {"excess", attempt.excess},
      {"path", path}};
  if (attempt.noise_seed) found.Set("noise_seed", *attempt.noise_seed);
  return found;
}

Config Summarize(std::span<const Attempt> nominal, int sampled, std::span<const Attempt> disturbed,
                 const Requirement& requirement, const Space& limits) {
  int64_t settled = 0;
  int64_t violating = 0;
  int64_t slowest = 0;
  for (int i = 0; i < sampled; ++i) {
    settled += Settles(nominal[i]) && (disturbed.empty() || Settles(disturbed[i])) ? 1 : 0;
    violating +=
        nominal[i].breaks_limit || (!disturbed.empty() && disturbed[i].breaks_limit) ? 1 : 0;
    if (Settles(nominal[i])) slowest = std::max<int64_t>(slowest, nominal[i].judged.steps);
  }
  // Clopper and Pearson's, at 95% on one side.
  const double bound =
      boost::math::binomial::find_lower_bound_on_p(sampled, static_cast<double>(settled), 0.05);
  return Config::Entries{{"starts", int64_t{sampled}},
                         {"settled_share", static_cast<double>(settled) / sampled},
                         {"settled_share_bound", bound},
                         {"violation_share", static_cast<double>(violating) / sampled},
                         {"settling_steps", settled > 0 ? Config(slowest) : Config(std::nan(""))},
                         {"allowed_steps", int64_t{requirement.steps()}},
                         {"noisy", !disturbed.empty()},

                         {"states", States(nominal, disturbed, requirement, limits)}};
}

std::string Cause(const Attempt& worst, std::span<const Attempt> nominal,
                  const Requirement& requirement) {
  constexpr std::array kNames{"none",  "limit", "no_convergence", "offset", "drift",
                              "cycle", "noise", "termination",    "escape"};
  if (worst.judged.fault == Fault::kOffset && !requirement.goal_varies()) {
    // The places at which runs rest: a few, or as many as there are starts.
    std::vector<VectorView> places;
    for (const Attempt& attempt : nominal) {
      const auto near = [&](VectorView place) {
        return Apart(attempt.course.end(), place, requirement.sizes()) < requirement.allowance();
      };
      if (attempt.judged.fault <= Fault::kOffset && std::ranges::none_of(places, near))
        places.push_back(attempt.course.end());
    }
    if (places.size() > 1) return places.size() > 5 ? "stall" : "second_rest";
  }
  return kNames.at(static_cast<size_t>(worst.judged.fault));
}

}  // namespace myna
