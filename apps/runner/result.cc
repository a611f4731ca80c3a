#include "apps/runner/result.h"

#include <cmath>
#include <utility>

#include "core/formatted.h"

namespace myna {

Json ToJson(const Cost& cost, double seconds, double training_seconds) {
  Json json = {{"seconds", seconds}, {"training_seconds", training_seconds}};
  for (const auto& [name, count] : Cost::Counts()) json[name] = cost.*count;
  return json;
}

Json Result(const Scores& scores) {
  std::vector<std::string> warnings;
  for (const auto& [count, whose] :
       {std::pair{scores.own.diverged, "policy's"}, {scores.experts.diverged, "expert's"}}) {
    if (count == 0) continue;
    warnings.push_back(
        Formatted("{} of the {} {} test episodes diverged, and count as infinite error.", count,
                  whose, scores.episodes));
  }
  Json json = {{"metrics", scores.learner}};
  if (!scores.expert.empty()) json["expert_metrics"] = scores.expert;
  json["higher_is_better"] = scores.higher_is_better;
  json["episodes"] = scores.episodes;
  json["diverged"] = scores.own.diverged;
  if (const Tally& own = scores.own; own.episodes() > 0)
    json["endings"] = {
        {"terminated", own.terminated}, {"truncated", own.truncated}, {"diverged", own.diverged}};
  if (scores.has_limits) {
    json["violation_share"] = static_cast<double>(scores.own.violating) / scores.episodes;
    json["worst_excess"] = Number(scores.own.worst_excess);
  }
  if (scores.has_limits && !scores.expert.empty()) {
    json["expert_violation_share"] =
        static_cast<double>(scores.experts.violating) / scores.episodes;
    json["expert_worst_excess"] = Number(scores.experts.worst_excess);
  }
  json["warnings"] = warnings;
  return json;
}

double Headline(const Json& summary, const std::string& statistic) {
  return summary.is_object() ? NumberOf(summary.value("value", summary.value(statistic, Json())))
                             : std::nan("");
}

std::string ChiefMetric(const Json& result) {
  const Json& metrics = result.at("metrics");
  return metrics.contains("return") || metrics.empty() ? "return" : metrics.begin().key();
}

Json OfExpert(const Json& result, const std::string& metric) {
  if (!result.contains("expert_metrics"))
    return result.value("demonstration_metrics", Json::object()).value(metric, Json());
  const bool by_episode = result.at("metrics").value(metric, Json()).contains("median");
  return result["expert_metrics"].value(metric, by_episode ? Summarized({0.0}) : Json());
}

double NormalizedScore(const Json& result) {
  const std::string name = ChiefMetric(result);
  const std::string statistic = ChiefStatistic(name);
  const auto of = [&](const char* whose) {
    return Headline(result.value(whose, Json::object()).value(name, Json()), statistic);
  };
  const double span = Headline(OfExpert(result, name), statistic) - of("random_metrics");
  return std::isnormal(span) ? (of("metrics") - of("random_metrics")) / span : std::nan("");
}

}  // namespace myna
