#include "apps/runner/json.h"

#include <cmath>

#include "core/files.h"

namespace myna {

Json Number(double value) {
  if (std::isnan(value)) return nullptr;
  return std::isfinite(value) ? Json(value) : Json(value > 0 ? "inf" : "-inf");
}

double NumberOf(const Json& json) {
  if (json.is_null()) return std::nan("");
  return json.is_string() ? std::stod(json.get<std::string>()) : json.get<double>();
}

Json ToJson(const Config& config) {
  return std::visit(
      []<class T>(const T& value) {
        if constexpr (std::is_same_v<T, Config::Entries>) {
          Json object = Json::object();
          for (const auto& [key, element] : value) object[key] = ToJson(element);
          return object;
        } else if constexpr (std::is_same_v<T, Config::List>) {
          Json array = Json::array();
          for (const Config& element : value) array.push_back(ToJson(element));
          return array;
        } else if constexpr (std::is_same_v<T, double>) {
          return Number(value);
        } else {
          return Json(value);
        }
      },
      config.value());
}

Json ToJson(const Figures& figures) {
  Json json = Json::object();
  for (const auto& [name, value] : figures) json[name] = Number(value);
  return json;
}

Json ReadJson(const std::filesystem::path& file) {
  return Json::parse(ReadFile(file, size_t{1} << 30));
}

std::string Dump(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace myna
