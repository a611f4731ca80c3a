#include "apps/runner/stability_text.h"

#include <cmath>
#include <map>

#include "apps/runner/text_table.h"
#include "core/formatted.h"

namespace myna {
namespace {

std::string Figure(const Json& json) {
  if (json.is_boolean()) return json.get<bool>() ? "yes" : "no";
  return json.is_null() ? "none" : Formatted("{:.4g}", NumberOf(json));
}

// Near 1, the last digits decide.
std::string Radius(const Json& json) {
  return std::abs(NumberOf(json) - 1) < 1e-3 ? Formatted("{:.7f}", NumberOf(json)) : Figure(json);
}

std::string Percent(const Json& json) {
  return json.is_null() ? "none" : Formatted("{:.3g}%", 100 * NumberOf(json));
}

std::string Verdict(const Json& findings) {
  const Json& found = findings.at("learner").at("counterexample");
  if (!findings.at("falsified").get<bool>()) {
    return "Not falsified: from no start that was tried does the policy end much farther from its\n"
           "equilibrium than it began. This comes from sampling, so it is evidence and not "
           "proof.\n";
  }
  const Json& last = found.at("path").back();
  const double growth = NumberOf(found.at("value"));
  return Formatted(
      "Falsified: from {} typical starts off its equilibrium, the policy {} by step {}.\n",
      Figure(found.at("path").front().at("distance")),
      std::isinf(growth) ? "diverges" : Formatted("is {:.3g} times as far", growth),
      last.at("step").get<int64_t>());
}

std::string SideBySide(const Json& findings) {
  TextRows rows{{"", "policy", findings.contains("expert") ? "expert" : ""}};
  const auto add = [&](const std::string& title, const char* metric, const char* key,
                       const auto& format) {
    rows.push_back({title});
    for (const char* who : {"learner", "expert"}) {
      if (findings.contains(who))
        rows.back().push_back(format(findings.at(who).at(metric).value(key, Json())));
    }
  };
  add("Falsified", "counterexample", "falsified", Figure);
  add("Worst growth found", "counterexample", "value", Figure);
  add("Spectral radius at the equilibrium", "spectral_radius", "value", Radius);
  add("States where the certificate does not decrease", "certificate_decrease", "value", Percent);
  for (const auto& [title, metric] :
       {std::pair{"Psi, measured (a lower bound)", "incremental_gain"},
        {"Psi, implied by the certificate", "certificate_decrease"}}) {
    rows.push_back({title});
    add("  exponent a1", metric, "exponent", Figure);
    add("  gain from the start, zeta", metric, "zeta", Figure);
    add("  gain from inputs, gamma", metric, "gamma", Figure);
  }
  std::string text = FormatTable(rows, 1);
  const Json equilibrium =
      findings.at("learner").at("spectral_radius").value("equilibrium", Json::array());
  std::string place;
  for (const Json& value : equilibrium) place += (place.empty() ? "" : ", ") + Figure(value);
  if (place.find_first_not_of("0, ") != std::string::npos)
    text += Formatted("  The policy's equilibrium is not the origin, but ({}).\n", place);
  if (findings.at("system_changed").get<bool>()) {
    text += findings.contains("expert")
                ? "  The expert was made anew for the changed system, and the policy was not.\n"
                : "  There is no expert for the changed system.\n";
  }
  for (const auto& [metric, found] : findings.at("learner").items()) {
    if (found.contains("note"))
      text += Formatted("  On {}: {}\n", metric, found.at("note").get<std::string>());
  }
  return text;
}

std::string Bounds(const Json& found) {
  return "Discrepancy from the expert, as a median over episodes:\n" +
         FormatTable({{"Measured (3.1)", Figure(found.at("value"))},
                      {"IGS bound (3.4)", Figure(found.at("igs_bound")),
                       "holds in " + Percent(found.at("igs_bound_holds"))},
                      {"Gronwall bound (3.2)", Figure(found.at("gronwall_bound"))}},
                     1);
}

std::string Rates(const Json& found) {
  TextRows rows{{"", "loss", "trajectories needed", "sublinear in T"}};
  for (const auto& [title, key] :
       {std::pair{"BC (Theorem 4.3)", "bc"}, {"CMILe (Theorem 4.4)", "cmile"}}) {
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

std::string FormatStability(const Json& findings) {
  std::string text = Formatted("{}\n{}\n", Verdict(findings), SideBySide(findings));
  if (const Json& learner = findings.at("learner"); learner.contains("discrepancy_bound")) {
    text += Formatted("{}\n{}\n", Bounds(learner.at("discrepancy_bound")),
                      Rates(learner.at("sample_complexity")));
  } else if (findings.contains("expert")) {
    text +=
        "The paper's bounds and rates do not apply: they need real actions and a stable "
        "expert.\n\n";
  }
  return text;
}

std::string FormatReplay(const Json& findings) {
  std::map<int64_t, std::vector<std::string>> steps;
  size_t column = 0;
  for (const char* who : {"learner", "expert"}) {
    ++column;
    if (!findings.contains(who)) continue;
    for (const Json& point : findings.at(who).at("counterexample").at("path")) {
      auto& row = steps[point.at("step")];
      row.resize(3);
      row[0] = point.at("step").dump();
      row[column] = Figure(point.at("distance"));
    }
  }
  TextRows rows{{"step", "policy", findings.contains("expert") ? "expert" : ""}};
  for (const auto& [step, row] : steps) rows.push_back(row);
  return Formatted("{}\nDistance from the equilibrium, in typical starts:\n{}", Verdict(findings),
                   FormatTable(rows, 0));
}

}  // namespace myna
