#include "core/schema.h"

#include <algorithm>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "core/formatted.h"
#include "core/toml.h"

namespace myna {

Option::Option(std::string name, std::string type, std::string help, Reader read, Writer write)
    : name_(std::move(name)),
      type_(std::move(type)),
      help_(std::move(help)),
      read_(std::move(read)),
      write_(std::move(write)) {}

Option& Option::AtLeast(double bound) {
  low_ = {.value = bound, .strict = false};
  return *this;
}

Option& Option::Above(double bound) {
  low_ = {.value = bound, .strict = true};
  return *this;
}

Option& Option::AtMost(double bound) {
  high_ = {.value = bound, .strict = false};
  return *this;
}

Option& Option::Below(double bound) {
  high_ = {.value = bound, .strict = true};
  return *this;
}

Option& Option::AllowInfinite() {
  allow_infinite_ = true;
  return *this;
}

Option& Option::OneOf(std::vector<std::string> choices) {
  choices_ = std::move(choices);
  return *this;
}

std::string Option::range() const {
  if (!choices_.empty()) return boost::join(choices_, " | ");
  std::vector<std::string> limits;
  if (low_) limits.push_back(Formatted("{} {}", low_->strict ? "above" : "at least", low_->value));
  if (high_) {
    limits.push_back(Formatted("{} {}", high_->strict ? "below" : "at most", high_->value));
  }
  return boost::join(limits, " and ");
}

void Option::Read(const Config& config) const {
  read_(config);
  Check(config);
}

size_t Option::Choose(const Config& config, const std::vector<std::string>& choices) {
  const std::string text = OptionType<std::string>::Read(config);
  const auto found =
      std::ranges::find_if(choices, [&](const auto& name) { return boost::iequals(name, text); });
  if (found == choices.end()) {
    throw config.Error(Formatted("cannot be {}. {}", InlineToml(config), Suggest(text, choices)));
  }
  return found - choices.begin();
}

void Option::Check(const Config& config) const {
  if (const auto* list = config.If<Config::List>()) {
    for (const Config& element : *list) Check(element);
  } else if (config.If<double>() != nullptr || config.If<int64_t>() != nullptr) {
    const double x = OptionType<double>::Read(config);
    if (std::isnan(x)) throw config.Expected("a number");
    if (std::isinf(x) && !allow_infinite_) throw config.Expected("finite");
    const bool too_low = low_ && (low_->strict ? x <= low_->value : x < low_->value);
    const bool too_high = high_ && (high_->strict ? x >= high_->value : x > high_->value);
    if (too_low || too_high) throw config.Expected(range());
  }
}

void Schema::Read(const Config& table, std::string_view owner) const {
  const auto* entries = table.If<Config::Entries>();
  if (entries == nullptr) throw table.Expected("a table");
  for (const auto& [key, value] : *entries) {
    const auto option = std::ranges::find_if(
        options_, [&](const Option& candidate) { return boost::iequals(candidate.name(), key); });
    if (option == options_.end()) {
      std::vector<std::string> names;
      names.reserve(options_.size());
      for (const Option& known : options_) names.push_back(known.name());
      throw value.Error(Formatted("is not an option of {}. {}", owner, Suggest(key, names)));
    }
    option->Read(value);
  }
}

Config Schema::Write() const {
  Config table;
  for (const Option& option : options_) {
    if (std::optional<Config> value = option.value()) table.Set(option.name(), std::move(*value));
  }
  return table;
}

}  // namespace myna
