#include "apps/runner/verdict.h"

#include <algorithm>

#include "apps/runner/figure_text.h"
#include "apps/runner/result.h"
#include "core/formatted.h"

namespace myna {
namespace {

bool IsFarShort(const Comparison& c) {
  const double sign = c.higher_is_better ? 1 : -1;
  const double deficit = (sign * (c.reference - c.own)) - (2 * c.doubt);
  if (!(deficit > 0)) return false;
  const double span = sign * (c.reference - c.random);
  // Random actions can be so costly that thirty times the expert's cost still scores 0.99.
  if (c.metric == "return" && c.reference < 0 && deficit > -c.reference / 2) return true;
  if (!c.random_blew_up && span > 0) return deficit > 0.2 * span;
  return deficit > std::max(std::abs(c.reference) / 2, c.metric == "return" ? 0 : 0.1);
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
  if (IsFarShort(c)) {
    const std::string whom = c.whose == "the expert's" ? "the expert" : "the demonstrations";
    faults.Add("falls far short of " + whom,
               Formatted("The policy falls far short of {}. More data or more steps may help, or "
                         "a learner that corrects its own mistakes, such as dagger.",
                         whom));
  } else if (!has_reference && (c.higher_is_better ? c.own <= c.random : c.own >= c.random)) {
    faults.Add("does no better than random actions",
               "The policy does no better than random actions.");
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
  if (violating > experts + 0.01 ||
      excess > NumberOf(result.value("expert_worst_excess", Json(0))) + 0.15) {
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
