#include "apps/runner/stability_text.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "apps/runner/figure_text.h"
#include "apps/runner/text_table.h"

namespace myna {
namespace {

// Near 1, the last digits decide.
std::string Radius(const Json& json) {
  return std::abs(NumberOf(json) - 1) < 1e-3 ? Formatted("{:.7f}", NumberOf(json)) : Figure(json);
}

// With the digits that show a change of `resolution`, however far from zero it is.
std::string Value(double value, double resolution) {
  if (std::isnan(value)) return "none";
  if (std::abs(value) < resolution / 100) return "0";
  const double digits = std::ceil(std::log10(std::abs(value) / resolution)) + 1;
  return Formatted("{:.{}g}", value,
                   std::isfinite(digits) ? static_cast<int>(std::clamp(digits, 3.0, 15.0)) : 6);
}

std::string Wrapped(const std::string& paragraph) {
  constexpr size_t kWidth = 96;
  std::istringstream words(paragraph);
  std::string text;
  size_t start = 0;
  for (std::string word; words >> word;) {
    if (text.size() > start && text.size() - start + word.size() >= kWidth) {
      text += '\n';
      start = text.size();
    }
    text += (text.size() > start ? " " : "") + word;
  }
  return text + "\n";
}

std::string Reason(const Json& findings) {
  const Json& found = findings.at("learner").at("counterexample");
  const size_t j = found.at("farthest");
  const double offset = NumberOf(found.at("offsets").at(j));
  const double goal = NumberOf(found.at("goal").at(j));
  const std::string where =
      Formatted("x{} at {}, where its goal is {}: {:.3g} typical starts away", j,
                Value(goal + offset, std::abs(offset) / 10), Value(goal, std::abs(offset) / 10),
                NumberOf(found.at("distance")));
  const int64_t step = found.at("path").back().at("step");
  const std::map<std::string, std::string> reasons{
      {"escape", Formatted("the loop runs away{}, and is {} by step {}",
                           found.contains("noise_seed") ? " under the system's noise" : "",
                           found.at("distance") == "inf"
                               ? "past all bounds"
                               : Figure(found.at("distance")) + " typical starts from its goal",
                           step)},
      {"termination", Formatted("the episode ends in a failure at step {}{}", step,
                                found.contains("noise_seed") ? ", under the system's noise" : "")},
      {"noise", "under the system's noise the loop strays far from its goal, to " + where},
      {"cycle", Formatted("the loop never comes to rest, but keeps x{} swinging over a range of {}",
                          j, Figure(found.at("swing")))},
      {"drift", Formatted("the loop drifts away, and by step {} has {}", step, where)},
      {"offset", "the loop rests off its goal, with " + where},
      {"stall", "the loop stalls short of its goal, with " + where},
      {"second_rest", "the loop has a second resting place, with " + where},
      {"no_convergence",
       findings.at("goal_source") == "termination"
           ? Formatted("the task is still not finished at step {}", step)
           : Formatted("the loop has not reached its goal after {} steps, but has {}", step / 2,
                       where)},
      {"limit", Formatted("the loop breaks a state limit, by {}", Percent(found.at("excess")))},
      {"unstable", Formatted("the goal is an unstable equilibrium, with a spectral radius of {}",
                             Radius(findings.at("spectral_radius")))}};
  return reasons.at(findings.at("cause"));
}

std::string Verdict(const Json& findings) {
  const bool searched = findings.contains("starts");
  if (findings.at("falsified") == true) {
    const bool some = searched && NumberOf(findings.at("settled_share")) > 0 &&
                      findings.at("cause") != "unstable";
    return Wrapped(Formatted(
        "Falsified: {}{}.{}",
        some                                           ? "from some starts "
        : searched && findings.at("cause") == "escape" ? "from the worst start "
                                                       : "",
        Reason(findings),
        findings.value("expert_fails_too", false) ? " The expert fails from that start too." : ""));
  }
  if (!searched) return "Not falsified: from this start the loop settles at its goal.\n";
  const bool marginal = NumberOf(findings.at("spectral_radius")) > 1;
  return Wrapped(Formatted(
      "Not falsified: from every start that was tried, the loop {}{}.{} This comes from sampling, "
      "so it is evidence and not proof.",
      findings.at("goal_source") == "termination" ? "finishes its task" : "settles at its goal",
      findings.at("noisy") == true ? ", with and without the system's noise" : "",
      marginal ? " It stays within the allowed offset, though a pole lies outside the unit circle."
               : ""));
}

bool HasLimits(const Json& findings) {
  return std::ranges::any_of(findings.at("states"), [](const Json& state) {
    return state.at("low") != "-inf" || state.at("high") != "inf";
  });
}

std::string SideBySide(const Json& findings) {
  TextRows rows{{""},
                {"Starts that settle"},
                {"  with 95% confidence, at least"},
                {"Steps to settle, at most"},
                {"Spectral radius"}};
  if (HasLimits(findings)) rows.push_back({"Starts that break a limit"});
  const auto add = [&](const char* title, const Json& survey, const Json& metrics) {
    const double starts = survey.at("starts");
    const std::vector<std::string> column{
        title,
        Formatted("{:.0f} of {:.0f}", starts * NumberOf(survey.at("settled_share")), starts),
        Formatted("{:.1f}%", std::floor(1000 * NumberOf(survey.at("settled_share_bound"))) / 10),
        survey.at("settling_steps").is_null() ? "none" : survey.at("settling_steps").dump(),
        Radius(metrics.at("spectral_radius").at("value")),
        Percent(survey.at("violation_share"))};
    for (size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column[i]);
  };
  add("policy", findings, findings.at("learner"));
  if (findings.contains("expert"))
    add("expert", findings.at("expert").at("counterexample").at("survey"), findings.at("expert"));
  return FormatTable(rows, 1);
}

// Of a large system, those that come nearest to failing.
std::string States(const Json& findings) {
  constexpr size_t kMostRows = 12;
  const Json& states = findings.at("states");
  std::vector<std::pair<double, size_t>> order;
  for (size_t j = 0; j < states.size(); ++j) {
    const double used = NumberOf(states[j].at("offset")) / NumberOf(states[j].at("allowed_offset"));
    order.emplace_back(NumberOf(states[j].at("excess")) > 0 ? INFINITY
                       : std::isnan(used)                   ? 0
                                                            : used,
                       j);
  }
  std::ranges::stable_sort(order, std::greater(), &std::pair<double, size_t>::first);
  order.resize(std::min(order.size(), kMostRows));
  std::ranges::sort(order, {}, &std::pair<double, size_t>::second);

  TextRows rows{{"State", "starts from", "to", "goal", "worst offset", "allowed"}};
  if (HasLimits(findings)) rows[0].insert(rows[0].end(), {"limits", "worst excess"});
  for (const auto& [used, j] : order) {
    const auto of = [&](const char* key) { return NumberOf(states[j].at(key)); };
    const double resolution =
        std::fmax(of("allowed_offset"), (of("highest_start") - of("lowest_start")) / 100);
    const auto value = [&](const char* key) { return Value(of(key), resolution); };
    const auto size = [&](const char* key) {
      return std::isnan(of(key)) ? "" : Formatted("{:.3g}", of(key));
    };
    rows.push_back({Formatted("x{}", j), value("lowest_start"), value("highest_start"),
                    std::isnan(of("goal")) && !std::isnan(of("offset")) ? "varies" : value("goal"),
                    size("offset"), size("allowed_offset")});
    if (std::isfinite(of("low")) || std::isfinite(of("high")))
      rows.back().insert(rows.back().end(),
                         {value("low") + " to " + value("high"), size("excess")});
  }
  return FormatTable(rows, 1) + (states.size() > kMostRows ? Formatted("  and {} more, in --json\n",
                                                                       states.size() - kMostRows)
                                                           : "");
}

std::string Poles(const Json& found) {
  constexpr int kMost = 8;
  if (!found.contains("poles")) return "There are no poles. " + found.at("note").get<std::string>();
  std::string text;
  int count = 0;
  for (const Json& pole : found.at("poles")) {
    const double imaginary = NumberOf(pole.at(1));
    if (imaginary < 0 || ++count > kMost) continue;
    text += (count > 1 ? ", " : "") + Radius(pole.at(0)) +
            (imaginary > 0 ? Formatted(" ± {:.3g}i", imaginary) : "");
  }
  return Formatted("The poles at the policy's equilibrium are {}{}.", text,
                   count > kMost ? " and smaller ones" : "");
}

std::string Method(const Json& findings) {
  const std::map<std::string, std::string> sources{
      {"given", "The goal is the one given."},
      {"system", "The goal is the system's own; give another with --set stability.goal."},
      {"expert", "The goal is where the expert's loop rests."},
      {"training",
       "The goal is where the expert rested on the system that the policy was trained on."},
      {"equilibrium",
       "The goal is the equilibrium of the expert's loop, though that does not come to rest."},
      {"termination", "The goal is to end the episode."},
      {"reward",
       "The goal is the equilibrium of highest reward; give another with --set stability.goal."},
      {"starts",
       "No goal is known, so it is the equilibrium nearest the middle of the starts; give yours "
       "with --set stability.goal."}};
  std::string text =
      Formatted("{} {} The loop had {} steps to get there.",
                Poles(findings.at("learner").at("spectral_radius")),
                sources.at(findings.at("goal_source")), findings.at("allowed_steps").dump());
  if (findings.at("screened") != 0)
    text +=
        Formatted(" The worst of {} more starts were tried too.", findings.at("screened").dump());
  if (findings.at("system_changed") == true && findings.contains("expert"))
    text += " The expert was made anew for the changed system, and the policy was not.";
  if (findings.at("expert_left_out") == true) {
    text +=
        " The expert is left out: it does not fit the system, or it is Python code, which runs "
        "only if you "
        "give expert.callable again.";
  }
  return Wrapped(text);
}

}  // namespace

std::string FormatStability(const Json& findings) {
  return Formatted("{}\n{}\n{}\n{}\n", Verdict(findings), SideBySide(findings), States(findings),
                   Method(findings));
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
  return Formatted("{}\nDistance from the goal, in typical starts:\n{}", Verdict(findings),
                   FormatTable(rows, 0));
}

}  // namespace myna
