#include "plugins/common/storage/description.h"

#include <cmath>
#include <nlohmann/json.hpp>

namespace myna {
namespace {

using Json = nlohmann::ordered_json;

// An infinite bound is written as null.
std::vector<double> Bounds(const Json& list, double infinity) {
  std::vector<double> bounds;
  for (const Json& bound : list) bounds.push_back(bound.is_null() ? infinity : bound.get<double>());
  return bounds;
}

}  // namespace

std::string DescriptionOf(const Dataset& data) {
  Json json{{"observations", data.observation_names}, {"actions", data.action_names}};
  if (const std::optional<Space>& space = data.action_space; space && space->discrete) {
    json["choices"] = space->outputs();
  } else if (space) {
    json["action_low"] = space->low;
    json["action_high"] = space->high;
  }
  if (data.rate) json["rate"] = *data.rate;
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

void ApplyDescription(const std::string& text, Document& document) {
  const Json json = Json::parse(text);
  for (const char* key : {"observations", "actions"}) {
    const std::vector<std::string> names = json.at(key);
    for (Sheet& sheet : document.sheets) {
      for (Series& series : sheet.series) {
        if (series.name == key && series.width == std::ssize(names)) series.columns = names;
      }
    }
  }
  if (json.contains("choices")) document.action_space = Space::Discrete(json.at("choices"));
  if (json.contains("action_low"))
    document.action_space = Space::Box(Bounds(json.at("action_low"), -INFINITY),
                                       Bounds(json.at("action_high"), INFINITY));
  if (json.contains("rate")) document.rate = json.at("rate").get<double>();
}

}  // namespace myna
