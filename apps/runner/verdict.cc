#include "apps/runner/verdict.h"

#include <algorithm>

#include "apps/runner/figure_text.h"
#include "apps/runner/result.h"
#include "core/formatted.h"

namespace myna {
namespace {

// Random actions can be so costly that thirty times the expert's cost still scores 0.99. A cost
// here is what each step's reward lacks of the reference's best, which no zero of the reward
// changes.
bool CostsFarMore(const Comparison& c) {
  if (c.metric != "return" || c.reference_tally.episodes() == 0) return false;
  const auto cost = [&](const Tally& tally) {
    return ((c.reference_tally.best_reward * tally.early_steps) - tally.early_rewards) /
           tally.episodes();
  };
  const double rounding = 1e-9 * std::abs(c.reference);
  return cost(c.reference_tally) > rounding &&
         cost(c.own_tally) - (2 * c.doubt) > 1.5 * cost(c.reference_tally);
}

bool IsFarShort(const Comparison& c) {
  const double sign = c.higher_is_better ? 1 : -1;
  const double deficit = (sign * (c.reference - c.own)) - (2 * c.doubt);
  if (!(deficit > 0)) return false;
  if (CostsFarMore(c) || std::isinf(deficit)) return true;
  const double span = sign * (c.reference - c.random);
  if (span > 0 && (!c.random_blew_up || c.metric == "return")) return deficit > 0.2 * span;
  return c.metric != "return" && deficit > std::max(std::abs(c.reference) / 2, 0.1);
}

// Where steps cost something, a crash can even raise the return.
bool EndsEarly(const Comparison& c) {
  const auto share = [](const Tally& tally) {
    return static_cast<double>(tally.terminated) / tally.episodes();
  };
  if (c.reference_tally.episodes() == 0 || share(c.reference_tally) > 0.5) return false;
  // Demonstrations are from other starts, and may be few.
  const double doubt = c.doubt > 0 ? 1.0 / c.reference_tally.episodes() : 0;
  return share(c.own_tally) > share(c.reference_tally) + 0.05 + doubt;
}

// What is wrong, each as the end of the verdict's first clause and as a warning.
struct Faults {
  std::vector<std::string> clauses;
  std::vector<std::string> warnings;

  void Add(std::string clause, std::string warning) {
    clauses.push_back(std::move(clause));
    if (!warning.empty()) warnings.push_back(std::move(warning));
  }
};

std::string InClosedLoop(const Json& result, const Comparison& c, Faults& faults) {
  const std::string figure = Formatted("{} {}{}", ChiefStatistic(c.metric), c.metric,
                                       c.steps > 0 ? Formatted(" over {} steps", c.steps) : "");
  const bool has_reference = !std::isnan(c.reference);
  const std::string whom = c.whose == "the expert's" ? "the expert" : "the demonstrations";
  if (EndsEarly(c)) {
    faults.Add("ends episodes early",
               Formatted("{} of the policy's {} episodes terminated, against {} of {} {}.",
                         c.own_tally.terminated, c.own_tally.episodes(),
                         c.reference_tally.terminated, c.whose, c.reference_tally.episodes()));
  }
  if (IsFarShort(c)) {
    faults.Add("falls far short of " + whom, Formatted("The policy falls far short of {}.", whom));
  } else if (!has_reference && (c.higher_is_better ? c.own <= c.random : c.own >= c.random)) {
    faults.Add("does no better than random actions",
               "The policy does no better than random actions.");
  }
  if (has_reference && !c.ReferenceBeatsRandom()) {
    faults.Add("imitates what does no better than random actions",
               Formatted("Random actions do as well as {}, so matching that shows nothing.", whom));
  }
  if (result.at("diverged") != 0) faults.Add("diverges", "");
  if (result.value("locally_unstable", false)) {
    faults.Add(
        "is unstable at its equilibrium",
        Formatted("The loop is unstable at its equilibrium, with a spectral radius of {:.6g}. "
                  "See `myna stability`.",
                  NumberOf(result.at("spectral_radius"))));
  }
  const double violating = result.value("violation_share", 0.0);
  const double experts = result.value("expert_violation_share", 0.0);
  const double excess = NumberOf(result.value("worst_excess", Json(0)));
  if (violating > 0.01 || excess > NumberOf(result.value("expert_worst_excess", Json(0))) + 0.15) {
    faults.Add("breaks the state limits",
               Formatted("The policy breaks a state limit in {} of its episodes, by up to {}.{}",
                         Percent(violating), Percent(excess),
                         result.contains("expert_violation_share")
                             ? Formatted(" The expert does in {}.", Percent(experts))
                             : ""));
  }
  if (c.metric.empty()) return "none of its metrics compares it with anything";
  std::string others;
  if (has_reference && !c.is_distance_from_expert)
    others = Formatted("{} {}", c.whose, Figure(c.reference));
  if (!std::isnan(c.random))
    others += Formatted("{}{} for random actions", others.empty() ? "" : " and ", Figure(c.random));
  return Formatted("its {} is {}, against {}", figure, Figure(c.own), others);
}

std::string InOpenLoop(const Json& found, Faults& faults) {
  const double own = NumberOf(found.at("unexplained_share"));
  const double copying = NumberOf(found.at("unexplained_by_copying"));
  if (std::isnan(own)) return "the held-out actions never vary, so there is nothing to predict";
  if (own > 0.5) {
    faults.Add("predicts little of the held-out actions",
               "The policy leaves most of the held-out actions unexplained. They may depend on "
               "something that it does not observe.");
  }
  if (copying < 0.5 && own > 0.9 * copying) {
    faults.Add("does no better than copying the state",
               "The policy predicts the actions no better than a copy of the state does, and such "
               "a copy only holds still.");
  }
  return Formatted(
      "on held-out data its {} is {} of that of the {} action, against {} for repeating the last "
      "action{}",
      std::isnan(copying) ? "error rate" : "squared error", Percent(own),
      std::isnan(copying) ? "commonest" : "mean",
      Percent(NumberOf(found.at("unexplained_by_repeating"))),
      std::isnan(copying) ? "" : Formatted(" and {} for copying the state", Percent(copying)));
}

}  // namespace

Comparison Compare(const Json& result) {
  const Json experts = result.value("expert_metrics", Json::object());
  Comparison c;
  int best = 0;
  for (const auto& [name, summary] : result.at("metrics").items()) {
    const int rank = !summary.contains("median") ? 0
                     : name == "return"          ? 3
                     : experts.contains(name)    ? 2
                                                 : 1;
    if (rank > best) c.metric = name;
    best = std::max(best, rank);
  }
  if (c.metric.empty()) return c;
  const auto of = [&](const char* whose) {
    return Headline(result.value(whose, Json::object()).value(c.metric, Json()),
                    ChiefStatistic(c.metric));
  };
  const Json& gains = result.at("higher_is_better");
  c.higher_is_better = std::find(gains.begin(), gains.end(), Json(c.metric)) != gains.end();
  c.is_distance_from_expert = !experts.empty() && !experts.contains(c.metric);
  c.own = of("metrics");
  c.reference = c.is_distance_from_expert ? 0 : of("expert_metrics");
  c.random = of("random_metrics");
  return c;
}

Verdict Judge(const Json& result, const Comparison& comparison) {
  Faults faults;
  const bool closed = result.contains("endings");
  const Json& metrics = result.at("metrics");
  if (!closed && !metrics.contains("held_out_error"))
    return {
        .sentence =
            "Nothing shows whether the policy works: there is no system, and no held-out error.",
        .faults = {}};
  const std::string figures = closed ? InClosedLoop(result, comparison, faults)
                                     : InOpenLoop(metrics.at("held_out_error"), faults);

  std::string opening = !closed                            ? "is untested in closed loop"
                        : comparison.metric.empty()        ? "shows no fault"
                        : std::isnan(comparison.reference) ? "beats random actions"
                                                           : "works";
  for (size_t i = 0; i < faults.clauses.size(); ++i) {
    if (i == 0) opening.clear();
    opening += (i == 0 ? "" : i + 1 < faults.clauses.size() ? ", " : " and ") + faults.clauses[i];
  }
  return {.sentence = Formatted("The policy {}: {}.", opening, figures), .faults = faults.warnings};
}

}  // namespace myna
