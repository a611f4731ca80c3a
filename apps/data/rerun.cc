#include "apps/data/rerun.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "apps/data/edits.h"
#include "apps/data/resolution.h"
#include "apps/data/roles.h"
#include "core/formatted.h"

namespace myna {
namespace {

class Rerun {
 public:
  Rerun(const System& system, const Dataset& data)
      : system_(system), batch_(system.Start(1)), tolerance_(kSlack * UsualChanges(data)) {}

  /// Resets to a start, and returns whether it is the episode's.
  bool Begin(const Trajectory& episode, Random start) {
    batch_->Reset(0, start);
    return Sees(episode.observations[0]);
  }

  struct Outcome {
    int steps = 0;  ///< That came out as recorded.
    bool whole = false;
    double error = 0;
    double reward = 0;
  };
  Outcome Play(const Trajectory& episode, Random start) {
    Outcome outcome;
    if (!Begin(episode, start)) return outcome;
    for (int t = 0; t < episode.steps(); ++t) {
      if (!batch_->running(0)) return outcome;
      Table<> action(episode.actions.view().row(t));
      system_.spaces().action.Clip(action.span());
      batch_->Step(action.view());
      outcome.reward += batch_->reward(0);
      if (t + 1 == episode.observations.rows()) break;
      const VectorView next = episode.observations[t + 1];
      outcome.error =
          std::max(outcome.error, (batch_->observations()[0] - next).cwiseAbs().maxCoeff());
      if (!Sees(next)) return outcome;
      ++outcome.steps;
    }
    outcome.whole = true;
    return outcome;
  }

 private:
  bool Sees(const VectorView& observation) const {
    return ((batch_->observations()[0] - observation).array().abs() <= tolerance_).all();
  }

  const System& system_;
  std::unique_ptr<Batch> batch_;
  Eigen::ArrayXd tolerance_;
};

std::optional<Random> FindStarts(const Dataset& data, Rerun& rerun) {
  constexpr int kSeeds = 16;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const Random starts = RecordingStream(seed);
    if (rerun.Begin(data.episodes[0], starts.For(0))) return starts;
  }
  return std::nullopt;
}

}  // namespace

bool CheckFromStarts(const Dataset& data, const System& system, const std::vector<Fix>& fixes,
                     DataCheck& check) {
  Rerun rerun(system, data);
  const std::optional<Random> starts = FindStarts(data, rerun);
  if (!starts) return false;
  // If the start is always the same, it says nothing of the seed, and so of the disturbances.
  const bool identified = !rerun.Begin(data.episodes[0], starts->For(-1));
  DataCheck found = check;
  found.method = DataCheck::Method::kReplay;
  found.max_step_error = found.replayed_return = 0;
  std::vector<std::string> astray;
  bool exact = true;
  for (size_t e = 0; e < data.episodes.size(); ++e) {
    const Random start = starts->For(static_cast<int64_t>(e));
    const Rerun::Outcome outcome = rerun.Play(data.episodes[e], start);
    if (!outcome.whole && (!identified || !rerun.Begin(data.episodes[e], start))) return false;
    if (!outcome.whole) astray.push_back(Formatted("episode {} from step {}", e, outcome.steps));
    exact = exact && (!outcome.whole || outcome.error == 0);
    found.replayed_steps += outcome.steps + (outcome.whole ? 0 : 1);
    found.max_step_error = std::max(found.max_step_error, outcome.error);
    found.replayed_return +=
        outcome.whole ? outcome.reward / static_cast<double>(data.episodes.size()) : std::nan("");
  }
  found.mismatched_steps = std::ssize(astray);
  if (found.replayed_steps == 0) return false;

  if (2 * astray.size() >= data.episodes.size()) {
    Dataset first = EmptyLike(data);
    first.episodes = {data.episodes[0]};
    if (rerun.Play(first.episodes[0], starts->For(0)).whole) return false;
    const auto fix = std::ranges::find_if(fixes, [&](const Fix& tried) {
      constexpr int kLeastSteps = 5;
      Dataset edited = first;
      tried.apply(edited);
      if (edited.steps() < kLeastSteps || !rerun.Play(edited.episodes[0], starts->For(0)).whole)
        return false;
      found.findings.push_back({tried.explain(edited), true});
      return true;
    });
    if (fix == fixes.end()) return false;
  } else if (!astray.empty()) {
    if (!exact) return false;  // Rounding may have grown in some episodes.
    found.findings.push_back(
        {Formatted("Unlike the rest, {} of the {} episodes do not follow {}: {}.", astray.size(),
                   data.episodes.size(), system.label(), ListOf(astray)),
         true});
  }
  check = found;
  return true;
}

}  // namespace myna
