#include "apps/runner/requirements.h"

#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "core/error.h"
#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {
namespace {

double FigureAt(const Json& json, const std::string& key) {
  std::vector<std::string> parts;
  boost::split(parts, key, [](char letter) { return letter == '.'; });
  const Json* node = &json;
  const auto refusal = [&](const std::string& part) {
    std::vector<std::string> keys;
    if (node->is_structured()) {
      for (const auto& entry : node->items()) keys.push_back(entry.key());
    }
    return InputError(Formatted("--require names {}, which is not a figure of this result. {}", key,
                                keys.empty() ? "" : Suggest(part, keys)));
  };
  for (const std::string& part : parts) {
    const Json* child = nullptr;
    for (const auto& entry : node->items()) {  // A list's keys are its indices.
      if (node->is_structured() && entry.key() == part) child = &entry.value();
    }
    if (child == nullptr) throw refusal(part);
    node = child;
  }
  if (node->is_boolean()) return node->get<bool>() ? 1 : 0;
  if (!node->is_number() && !node->is_null() && *node != "inf" && *node != "-inf")
    throw refusal("");
  return NumberOf(*node);
}

}  // namespace

Requirements::Requirements(const std::vector<std::string>& texts) {
  for (const std::string_view text : texts) {
    const size_t sign = std::min(text.find("<="), text.find(">="));
    const auto number =
        sign == std::string::npos ? std::nullopt : ParseNumber(Trim(text.substr(sign + 2)));
    if (!number || std::isnan(*number) || Trim(text.substr(0, sign)).empty()) {
      throw InputError(Formatted(
          "--require must be 'KEY <= NUMBER' or 'KEY >= NUMBER', in quotes, but is '{}'.", text));
    }
    bounds_.push_back({.key = std::string(Trim(text.substr(0, sign))),
                       .at_most = text[sign] == '<',
                       .number = *number});
  }
}

std::vector<std::string> Requirements::Failures(const Json& json) const {
  std::vector<std::string> failures;
  for (const auto& [key, at_most, number] : bounds_) {
    const double figure = FigureAt(json, key);
    if (at_most ? figure <= number : figure >= number) continue;
    failures.push_back(
        Formatted("{} must be at {} {}, but {}.", key, at_most ? "most" : "least", number,
                  std::isnan(figure) ? "there is no such figure" : Formatted("is {}", figure)));
  }
  return failures;
}

}  // namespace myna
