#include "apps/runner/former_defaults.h"

#include <initializer_list>
#include <string>

namespace myna {
namespace {

const Config* At(const Config& config, std::initializer_list<const char*> path) {
  const Config* node = &config;
  for (const char* key : path) node = node != nullptr ? node->Find(key) : nullptr;
  return node;
}

Config FormerLearner(const Config& given, const Config& resolved) {
  Config learner = *resolved.Find("learner");
  if (learner.Find("loss") != nullptr && At(given, {"learner", "loss"}) == nullptr &&
      resolved.Find("demonstrations") == nullptr)
    learner.Set("loss", std::string("norm"));
  if (At(given, {"learner", "screening"}) == nullptr) learner.Erase("screening");
  if (At(learner, {"certificate", "margin"}) != nullptr &&
      At(learner, {"certificate", "epsilon"}) == nullptr)
    learner.Merge(Config::Entries{{"certificate", Config::Entries{{"epsilon", 1e-3}}}});
  return learner;
}

}  // namespace

Config UnderFormerDefaults(const Config& given, Config resolved) {
  resolved.Set("learner", FormerLearner(given, resolved));
  Config policy = *resolved.Find("policy");
  if (policy.Find("from") == nullptr && At(given, {"policy", "rest_action"}) == nullptr) {
    for (const char* key : {"rest_observation", "rest_action"}) policy.Erase(key);
  }
  resolved.Set("policy", policy);
  if (At(given, {"evaluation", "metrics"}) != nullptr) return resolved;
  Config::List metrics = *At(resolved, {"evaluation", "metrics"})->If<Config::List>();
  for (Config& metric : metrics) metric.Erase("scaled");
  resolved.Merge(Config::Entries{{"evaluation", Config::Entries{{"metrics", metrics}}}});
  return resolved;
}

std::optional<Config> WithOtherPin(const Config& given, Config former) {
  const Config* pin = At(former, {"policy", "zero_at_origin"});
  if (pin == nullptr || At(given, {"policy", "zero_at_origin"}) != nullptr) return std::nullopt;
  former.Merge(Config::Entries{{"policy", Config::Entries{{"zero_at_origin", !*pin->If<bool>()}}}});
  return former;
}

}  // namespace myna
