#include "apps/data/check.h"

#include <algorithm>
#include <cmath>

#include "apps/data/edits.h"
#include "apps/data/effects.h"
#include "apps/data/fixes.h"
#include "apps/data/replay.h"
#include "apps/data/rerun.h"
#include "apps/data/roles.h"
#include "core/formatted.h"

namespace myna {
namespace {

using Replayed = std::vector<std::vector<Replay::Step>>;

// A fix must leave less than this share of the misfit.
constexpr double kFixed = 0.5;
// A miss of this share of a step's usual change is no longer slight.
constexpr double kGross = 0.1;

// The first few steps with some fault, and the number of all.
class Places {
 public:
  void Add(size_t episode, size_t step) {
    if (++count_ <= 3)
      text_ += Formatted("{}episode {} step {}", count_ > 1 ? ", " : "", episode, step);
  }
  int64_t count() const { return count_; }
  std::string text() const { return count_ > 3 ? text_ + " and so on" : text_; }

 private:
  int64_t count_ = 0;
  std::string text_;
};

double Misfit(const Replayed& replayed) {
  double sum = 0;
  double count = 0;
  for (const auto& steps : replayed) {
    for (const Replay::Step& step : steps) sum += std::log1p(std::min(step.miss, 100.0));
    count += static_cast<double>(steps.size());
  }
  return count > 0 ? sum / count : INFINITY;
}

// Tries every fix on short segments around some of the steps that miss.
std::optional<Fix> BestFix(const Dataset& data, const Replayed& replayed, const Replay& replay,
                           const std::vector<Fix>& fixes) {
  constexpr double kSlight = 1e-4;
  constexpr size_t kSegments = 40;
  constexpr int kReach = 6;
  const double whole = Misfit(replayed);
  if (whole < kSlight) return std::nullopt;
  std::vector<std::pair<size_t, int>> misses;
  for (size_t e = 0; e < replayed.size(); ++e) {
    for (int t = 0; t < std::ssize(replayed[e]); ++t) {
      if (replayed[e][t].miss >= whole / 2) misses.emplace_back(e, t);
    }
  }
  Dataset sample = EmptyLike(data);
  for (size_t k = 0; k < misses.size(); k += 1 + (misses.size() / kSegments)) {
    const auto [e, t] = misses[k];
    const int first = std::max(t - kReach, 0);
    sample.episodes.push_back(Segment(data.episodes[e], first,
                                      std::min(t + kReach + 1, data.episodes[e].steps()) - first));
  }

  std::optional<Fix> best;
  double least = Misfit(replay.Run(sample));
  for (const Fix& fix : fixes) {
    Dataset edited = sample;
    fix.apply(edited);
    if (const double misfit = Misfit(replay.Run(edited)); misfit < least) {
      least = misfit;
      best = fix;
    }
  }
  return best;
}

// Files from two recorders may have been joined, and no one shift fixes both.
void CheckPartialShift(const Dataset& data, const Replayed& replayed, const Replay& replay,
                       std::vector<Finding>& findings) {
  std::vector<std::string> shifted;
  for (size_t e = 0; e < replayed.size() && !data.action_names.empty(); ++e) {
    if (std::ranges::count_if(replayed[e],
                              [](const Replay::Step& step) { return step.miss > kGross; }) < 2)
      continue;
    for (const int rows : {1, -1}) {
      Dataset alone = EmptyLike(data);
      alone.episodes = {data.episodes[e]};
      const double before = Misfit(replay.Run(alone));
      Shift(alone, rows);
      if (!(Misfit(replay.Run(alone)) < kFixed * kFixed * before)) continue;
      shifted.push_back(std::to_string(e));
      break;
    }
  }
  if (shifted.empty()) return;
  findings.push_back({Formatted("The actions are shifted by a row in {} of the {} episodes: {}. "
                                "Fix those apart, with `myna data convert --shift`.",
                                shifted.size(), replayed.size(), ListOf(shifted)),
                      true});
}

// What follows a termination is not the system's to get right.
void CheckDynamics(const Replayed& replayed, const System& system, std::vector<Finding>& findings) {
  constexpr double kMostGross = 0.05;
  constexpr double kMostGrossInEpisode = 0.2;
  constexpr double kMostMeanMiss = 0.05;
  constexpr double kImpossible = 10;
  Places misses;
  Places impossible;
  std::vector<std::string> astray;
  double gross = 0;
  double sum = 0;
  double total = 0;
  double largest = 0;
  for (size_t e = 0; e < replayed.size(); ++e) {
    double own_gross = 0;
    double own_total = 0;
    for (size_t t = 0; t < replayed[e].size(); ++t) {
      const Replay::Step& step = replayed[e][t];
      own_total += step.compared ? 1 : 0;
      if (step.miss > 0) misses.Add(e, t);
      if (step.miss > kImpossible) impossible.Add(e, t);
      own_gross += step.miss > kGross ? 1 : 0;
      sum += step.miss > kGross ? step.miss : 0;
      largest = std::max(largest, step.error);
      if (step.terminated && step.miss <= kGross) break;
    }
    if (own_gross > std::max(1.0, kMostGrossInEpisode * own_total))
      astray.push_back(std::to_string(e));
    gross += own_gross;
    total += own_total;
  }
  if (misses.count() == 0) return;
  std::string cause;
  if (!astray.empty() && 2 * astray.size() <= replayed.size()) {
    cause = Formatted("Unlike the rest, {} {} {} from other physics, or other units.",
                      astray.size() == 1 ? "episode" : "episodes", ListOf(astray),
                      astray.size() == 1 ? "comes" : "come");
  } else if (!astray.empty() || gross > kMostGross * total) {
    cause = "They come from other physics, or other units.";
  } else if (impossible.count() > 0) {
    cause = Formatted(
        "{} miss by over ten usual steps, as from a bad reading, lost rows or joined episodes: {}.",
        impossible.count(), impossible.text());
  } else if (sum > kMostMeanMiss * total) {
    cause = "They are few, but far off.";
  }
  findings.push_back(
      {Formatted("{} of {} steps do not follow {}, by up to {:.2g}: {}. {}", misses.count(), total,
                 system.label(), largest, misses.text(),
                 cause.empty()
                     ? "That is few or slight, as from rounding or another version of the physics."
                     : cause),
       !cause.empty()});
}

// A fix may have cut off the step that terminated, so the marks are judged only on data as they
// came.
void CheckEnds(const Dataset* unfixed, const Replayed& replayed, std::vector<Finding>& findings) {
  Places overruns;
  Places false_ends;
  int64_t extra = 0;
  for (size_t e = 0; e < replayed.size(); ++e) {
    const auto& steps = replayed[e];
    const auto end = std::ranges::find_if(
        steps, [](const auto& step) { return step.terminated && step.miss <= kGross; });
    if (steps.end() - end > 1) {
      overruns.Add(e, end - steps.begin());
      extra += steps.end() - end - 1;
    } else if (unfixed != nullptr && unfixed->episodes[e].ending == Ending::kTerminated &&
               !steps.back().terminated && !steps.back().skipped) {
      false_ends.Add(e, steps.size() - 1);
    }
  }
  if (overruns.count() > 0) {
    findings.push_back(
        {Formatted("In {} episodes the recording runs on past the end, for {} steps in all. The "
                   "system ends them at {}. Set demonstrations.trim = true.",
                   overruns.count(), extra, overruns.text()),
         true});
  }
  if (false_ends.count() > 0) {
    findings.push_back(
        {Formatted("{} episodes are marked as terminated where the system goes on: {}. If they "
                   "ran out of time, name that column with demonstrations.truncated and set "
                   "demonstrations.terminated = [].",
                   false_ends.count(), false_ends.text()),
         false});
  }
}

}  // namespace

bool DataCheck::misleading() const { return std::ranges::any_of(findings, &Finding::misleading); }

std::vector<Finding> CheckActions(const Dataset& data, const System& system) {
  const Space& space = system.spaces().action;
  Places outside;
  double example = 0;
  for (size_t e = 0; e < data.episodes.size(); ++e) {
    const Table<>& actions = data.episodes[e].actions;
    for (int t = 0; t < actions.rows(); ++t) {
      for (int j = 0; j < actions.columns(); ++j) {
        const double u = actions[t][j];
        const double slack =
            space.discrete ? 0
                           : std::min(1e-6 * std::abs(u), 1e-3 * (space.high[j] - space.low[j]));
        if (u + slack >= space.low[j] && u - slack <= space.high[j] &&
            (!space.discrete || u == std::floor(u)))
          continue;
        if (outside.count() == 0) example = u;
        outside.Add(e, t);
        break;
      }
    }
  }
  if (outside.count() == 0) return {};
  return {{Formatted("{} steps have an action outside the limits, such as {:.6g}: {}. {}",
                     outside.count(), example, outside.text(),
                     space.discrete
                         ? Formatted("The system's choices are the whole numbers from 0 to {}.",
                                     space.high[0])
                         : "The system clips them, and so will the policy."),
           space.discrete}};
}

DataCheck CheckData(const Dataset& data, const DataOptions& options, const System& system) {
  DataCheck check{.findings = CheckActions(data, system),
                  .max_step_error = std::nan(""),
                  .replayed_return = std::nan("")};
  if (check.misleading())
    return check;  // No system need take an action that is not one of its choices.
  const std::optional<Replay> replay = Replay::For(system, data);
  std::vector<Fix> fixes = Fixes(data, options, system.spaces().action);
  if (!replay && !data.action_names.empty() && CheckFromStarts(data, system, fixes, check))
    return check;
  if (!replay && !data.action_names.empty() && CheckEffects(data, system, fixes, check.findings)) {
    check.method = DataCheck::Method::kEffects;
    return check;
  }
  if (!replay) {
    check.findings.push_back(
        {Formatted("The steps were not replayed: {}.",
                   data.action_names.empty()
                       ? "there are no actions"
                       : system.label() +
                             " cannot be set to an observation. Nor do short rollouts of it "
                             "settle whether the actions have its order and signs"),
         false});
    return check;
  }

  Replayed steps = replay->Run(data);
  check.max_step_error = check.replayed_return = 0;
  int64_t skipped = 0;
  for (const auto& episode : steps) {
    for (const Replay::Step& step : episode) {
      check.max_step_error = std::max(check.max_step_error, step.error);
      check.replayed_steps += step.compared ? 1 : 0;
      skipped += step.skipped ? 1 : 0;
      check.mismatched_steps += step.miss > 0 ? 1 : 0;
      check.replayed_return += step.reward / static_cast<double>(steps.size());
    }
  }

  if (check.replayed_steps > 0) {
    check.method = DataCheck::Method::kReplay;
  } else {
    check.max_step_error = std::nan("");
    check.findings.push_back({"No step has a next observation to compare with.", false});
  }
  if (skipped > 0) {
    check.replayed_return = std::nan("");
    check.findings.push_back(
        {Formatted("{} steps were not replayed, because their observations do not give the state.",
                   skipped),
         false});
  }

  // One fault can hide another, so each is fixed before the next is looked for.
  std::optional<Dataset> fixed;
  while (true) {
    const Dataset& present = fixed ? *fixed : data;
    const std::optional<Fix> fix = BestFix(present, steps, *replay, fixes);
    if (!fix) break;
    Dataset edited = present;
    fix->apply(edited);
    Replayed after = replay->Run(edited);
    if (!(Misfit(after) < kFixed * Misfit(steps))) break;
    check.findings.push_back({fix->explain(edited), true});
    std::erase_if(fixes, [&](const Fix& other) { return other.option == fix->option; });
    fixed = std::move(edited);
    steps = std::move(after);
  }
  CheckPartialShift(fixed ? *fixed : data, steps, *replay, check.findings);
  CheckDynamics(steps, system, check.findings);
  CheckEnds(fixed ? nullptr : &data, steps, check.findings);
  return check;
}

}  // namespace myna
