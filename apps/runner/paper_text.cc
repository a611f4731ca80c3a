#include "apps/runner/paper_text.h"

#include <utility>

#include "apps/runner/figure_text.h"
#include "apps/runner/text_table.h"

namespace myna {
namespace {

std::string Gains(const Json& findings) {
  TextRows rows{{"", "policy", findings.contains("expert") ? "expert" : ""}};
  const auto add = [&](const std::string& title, const char* metric, const char* key,
                       const auto& format) {
    rows.push_back({title});
    for (const char* who : {"learner", "expert"}) {
      if (findings.contains(who))
        rows.back().push_back(format(findings.at(who).at(metric).value(key, Json())));
    }
  };
  const auto add_gains = [&](const char* title, const char* metric) {
    rows.push_back({title});
    add("  exponent a1", metric, "exponent", Figure);
    add("  gain from the start, zeta", metric, "zeta", Figure);
    add("  gain from inputs, gamma", metric, "gamma", Figure);
  };
  add_gains("Psi, measured (a lower bound)", "incremental_gain");
  const Json& decrease = findings.at("learner").at("certificate_decrease");
  if (decrease.contains("note"))
    return FormatTable(rows, 1) + "  No certificate fits this loop. Name one with --certificate.\n";
  add_gains("Psi, implied by the certificate", "certificate_decrease");
  add("States where the certificate does not decrease", "certificate_decrease", "value", Percent);
  return FormatTable(rows, 1);
}

std::string Bounds(const Json& found) {
  return "Discrepancy from the expert, as a median over episodes:\n" +
         FormatTable({{"Measured (3.1)", Figure(found.at("value"))},
                      {"IGS bound (3.4)", Figure(found.at("igs_bound")),
                       "holds in " + Percent(found.at("igs_bound_holds"))},
                      {"Gronwall bound (3.2)", Figure(found.at("gronwall_bound"))}},
                     1);
}

std::string Rates(const Json& found, bool mixes) {
  TextRows rows{{"", "loss", "trajectories needed", "sublinear in T"}};
  for (const auto& [title, key] :
       {std::pair{"BC (Theorem 4.3)", "bc"}, {"CMILe (Theorem 4.4)", "cmile"}}) {
    if ((std::string_view(key) == "cmile") != mixes) continue;
    const Json& rates = found.at(key);
    rows.push_back({title,
                    Formatted("T^{:.2g} m^{:.2g}", NumberOf(rates.at("horizon_power")),
                              NumberOf(rates.at("trajectories_power"))),
                    Formatted("T^{:.3g}", NumberOf(rates.at("trajectories_needed_power"))),
                    Figure(rates.at("sublinear"))});
  }
  std::string text =
      Formatted("Rates in the horizon T and trajectories m, at the expert's a1 = {}:\n{}",
                Figure(found.at("value")), FormatTable(rows, 1));
  if (!found.contains("conditions")) return text;
  const Json& run = found.at("conditions");
  return text +
         Formatted("The run {} the conditions of Theorem 4.4:\n",
                   run.at("met").get<bool>() ? "meets" : "does not meet") +
         FormatTable({{"alpha = " + Figure(run.at("alpha")),
                       "must be at most " + Figure(run.at("most_alpha"))},
                      {"E = " + Figure(run.at("rounds")),
                       Formatted("must be at least {}, and divide m, which it does{}",
                                 Figure(run.at("least_rounds")),
                                 run.at("rounds_divide_trajectories").get<bool>() ? "" : " not")}});
}

}  // namespace

std::string FormatPaper(const Json& findings) {
  std::string text = "The stability paper's measures, with states in spreads of the starts:\n" +
                     Gains(findings) + "\n";
  const Json& learner = findings.at("learner");
  if (!learner.contains("discrepancy_bound"))
    return text + "The paper's bounds and rates do not apply: they need a stable expert.\n\n";
  text += Bounds(learner.at("discrepancy_bound")) + "\n";
  if (!learner.contains("sample_complexity"))
    return text + "Its rates do not apply: they are for bc, and for cmile with a certificate.\n\n";
  const Json& rates = learner.at("sample_complexity");
  return text + Rates(rates, rates.contains("conditions")) + "\n";
}

}  // namespace myna
