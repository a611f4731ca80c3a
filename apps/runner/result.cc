#include "apps/runner/result.h"

#include <cmath>
#include <format>
#include <utility>

namespace myna {

Json Number(double value) {
  return std::isfinite(value) ? Json(value) : Json(std::format("{}", value));
}

double NumberOf(const Json& json) {
  return json.is_string() ? std::stod(json.get<std::string>()) : json.get<double>();
}

Json ToJson(const Summaries& summaries) {
  Json json = Json::object();
  for (const auto& [name, summary] : summaries) {
    json[name] = {{"median", Number(summary.median)},
                  {"mean", Number(summary.mean)},
                  {"p20", Number(summary.p20)},
                  {"p80", Number(summary.p80)}};
  }
  return json;
}

Json ToJson(const Cost& cost, double seconds, double training_seconds) {
  Json json = {{"seconds", seconds}, {"training_seconds", training_seconds}};
  for (const auto& [name, count] : Cost::Counts()) json[name] = cost.*count;
  return json;
}

Json Result(const Scores& scores, Json cost, std::vector<std::string> warnings) {
  for (const auto& [count, whose] :
       {std::pair{scores.diverged, "policy's"}, {scores.expert_diverged, "expert's"}}) {
    if (count == 0) continue;
    warnings.push_back(
        std::format("{} of the {} {} test episodes diverged, and count as infinite error.", count,
                    whose, scores.episodes));
  }
  Json json = {{"metrics", ToJson(scores.learner)}};
  if (!scores.expert.empty()) json["expert_metrics"] = ToJson(scores.expert);
  json["episodes"] = scores.episodes;
  json["diverged"] = scores.diverged;
  json["cost"] = std::move(cost);
  json["warnings"] = warnings;
  return json;
}

std::string Dump(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace myna
