#include "core/config.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "core/formatted.h"
#include "core/toml.h"

namespace myna {
namespace {

auto HasKey(const Config& table, std::string_view key) {
  const bool exact = HoldsUsersKeys(table.origin().key);
  return [key, exact](const auto& entry) {
    return exact ? entry.first == key : boost::iequals(entry.first, key);
  };
}

}  // namespace

Config::Config() = default;
Config::Config(const Config&) = default;
Config::Config(Config&&) noexcept = default;
Config& Config::operator=(const Config&) = default;
Config& Config::operator=(Config&&) noexcept = default;
Config::~Config() = default;

Config Config::Named(std::string name) {
  Config config;
  config.Set("name", std::move(name));
  return config;
}

const Config* Config::Find(std::string_view key) const {
  const auto* entries = If<Entries>();
  if (entries == nullptr) return nullptr;
  const auto found = std::ranges::find_if(*entries, HasKey(*this, key));
  return found == entries->end() ? nullptr : &found->second;
}

Config& Config::Set(std::string_view key, Config value) {
  auto* entries = std::get_if<Entries>(&value_);
  if (entries == nullptr) throw Expected("a table");
  const auto found = std::ranges::find_if(*entries, HasKey(*this, key));
  if (found != entries->end()) return found->second = std::move(value);
  return entries->emplace_back(key, std::move(value)).second;
}

void Config::Erase(std::string_view key) {
  if (auto* entries = std::get_if<Entries>(&value_)) std::erase_if(*entries, HasKey(*this, key));
}

void Config::Merge(const Config& other) {
  const auto* entries = other.If<Entries>();
  if (entries != nullptr && If<std::string>() != nullptr) {
    // A bare string names a component, and options are now being added to it.
    value_ = Entries{{"name", *this}};
  }
  if (other.If<std::string>() != nullptr && Find("name") != nullptr) {
    Set("name", other);
    return;
  }
  if (entries == nullptr || If<Entries>() == nullptr) {
    *this = other;
    return;
  }
  for (const auto& [key, value] : *entries) {
    const Config* present = Find(key);
    Config merged = present != nullptr ? *present : value;
    if (present != nullptr) merged.Merge(value);
    Set(key, std::move(merged));
  }
}

InputError Config::Error(std::string_view complaint) const {
  std::string place;
  if (origin_.source) {
    place = origin_.source->name + (origin_.line > 0 ? Formatted(":{}: ", origin_.line) : ": ");
  }
  return InputError(
      Formatted("{}{}{}{}", place, origin_.key, origin_.key.empty() ? "" : " ", complaint));
}

InputError Config::Expected(std::string_view expected) const {
  constexpr size_t kLongest = 60;
  std::string found = InlineToml(*this);
  if (found.size() > kLongest) found = found.substr(0, kLongest) + "...";
  return Error(Formatted("must be {}, but is {}.", expected, found));
}

std::optional<std::string> FirstDifference(const Config& a, const Config& b) {
  const auto* left_list = a.If<Config::List>();
  const auto* right_list = b.If<Config::List>();
  if (left_list != nullptr && right_list != nullptr) {
    const auto same = [](const Config& x, const Config& y) { return !FirstDifference(x, y); };
    return std::ranges::equal(*left_list, *right_list, same) ? std::nullopt : std::optional("");
  }
  const auto* left = a.If<Config::Entries>();
  const auto* right = b.If<Config::Entries>();
  if (left == nullptr || right == nullptr) {
    return InlineToml(a) == InlineToml(b) ? std::nullopt : std::optional("");
  }
  for (const auto& [key, value] : *left) {
    const Config* other = b.Find(key);
    if (other == nullptr) return key;
    if (const auto inner = FirstDifference(value, *other))
      return inner->empty() ? key : Formatted("{}.{}", key, *inner);
  }
  for (const auto& [key, value] : *right) {
    if (a.Find(key) == nullptr) return key;
  }
  return std::nullopt;
}

}  // namespace myna
