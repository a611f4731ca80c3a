#include "plugins/formats/minari/stored_space.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/formatted.h"

namespace myna {
namespace {

using Json = nlohmann::ordered_json;

// Returns the numbers of nested lists, by rows.
std::vector<double> Numbers(const Json& json, double null) {
  if (json.is_boolean()) return {json.get<bool>() ? 1.0 : 0.0};
  if (!json.is_array()) return {json.is_null() ? null : json.get<double>()};
  std::vector<double> all;
  for (const Json& part : json) std::ranges::copy(Numbers(part, null), std::back_inserter(all));
  return all;
}

double Choices(const std::vector<double>& low, const std::vector<double>& high) {
  constexpr double kMost = 1e6;
  const double count = (View(high) - View(low)).sum() + static_cast<double>(low.size());
  if (count > kMost) throw UnreadableError("a discrete space has more than a million choices.");
  return count;
}

// Each number of `stored` becomes its index among its choices, or a column for each choice.
Series Encoded(const Series& stored, const std::vector<double>& low,
               const std::vector<double>& high, bool one_hot, const std::string& episode) {
  const int width = one_hot ? static_cast<int>(Choices(low, high)) : 1;
  return Series::Lazy(stored.name, stored.rows, width, [=](MatrixSpan all) {
    Table<> values(stored.rows, stored.width);
    stored.read(0, values.span());
    for (int64_t t = 0; t < stored.rows; ++t) {
      int first = 0;
      for (int j = 0; j < stored.width; ++j) {
        const double value = values[t][j];
        if (value < low[j] || value > high[j] || value != std::floor(value))
          throw UnreadableError(
              Formatted("{}, row {}: {} is {}, but its space has the whole numbers from {} to {}.",
                        episode, t, stored.name, value, low[j], high[j]));
        const int index = static_cast<int>(value - low[j]);
        all(t, one_hot ? first + index : 0) = one_hot ? 1 : index;
        first += static_cast<int>(high[j] - low[j]) + 1;
      }
    }
  });
}

}  // namespace

Json ParsePythonJson(const std::string& text) {
  std::string standard;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (!quoted && (rest.starts_with("NaN") || rest.starts_with("Infinity"))) {
      if (standard.ends_with('-')) standard.pop_back();
      standard += "null";
      i += rest[0] == 'N' ? 2 : 7;
      continue;
    }
    standard += rest.substr(0, rest[0] == '\\' ? 2 : 1);
    if (rest[0] == '\\') ++i;
    if (rest[0] == '"') quoted = !quoted;
  }
  return Json::parse(standard);
}

StoredSpace::StoredSpace(const std::string& name, const std::string& json, std::string index_prefix)
    : name_(name), index_prefix_(std::move(index_prefix)) {
  const Json space = ParsePythonJson(json);
  lone_discrete_ = space.at("type") == "Discrete";
  Add(name, space);
}

void StoredSpace::Add(const std::string& name, const Json& space) {
  const std::string type = space.at("type");
  if (type == "Dict" || type == "Tuple") {
    for (const auto& [key, member] : space.at("subspaces").items())
      Add(Formatted("{}/{}{}", name, type == "Tuple" ? index_prefix_ : "", key), member);
    return;
  }
  Leaf& leaf = leaves_.emplace_back(Leaf{.name = name});
  if (type == "Box") {
    leaf.low = Numbers(space.at("low"), -INFINITY);
    leaf.high = Numbers(space.at("high"), INFINITY);
    leaf.bytes = space.value("dtype", "") == "uint8";
    const std::vector<int64_t> shape = space.at("shape");
    constexpr int64_t kLeastSide = 32;  // As in Minari.
    leaf.image = shape.size() > 1 && shape[0] >= kLeastSide && shape[1] >= kLeastSide;
  } else if (type == "Discrete" || type == "MultiDiscrete") {
    leaf.discrete = true;
    leaf.high = Numbers(space.at(type == "Discrete" ? "n" : "nvec"), 0);
    leaf.low = space.contains("start") ? Numbers(space.at("start"), 0)
                                       : std::vector<double>(leaf.high.size());
    for (size_t j = 0; j < leaf.high.size(); ++j) {
      if (leaf.high[j] < 1) throw std::runtime_error("a discrete space has no choices.");
      leaf.high[j] += leaf.low.at(j) - 1;
    }
  } else if (type == "MultiBinary") {
    const double count = View(Numbers(space.at("n"), 0)).prod();
    leaf.low.assign(static_cast<size_t>(Choices({1}, {std::max(count, 1.0)})), 0);
    leaf.high.assign(leaf.low.size(), 1);
  } else {
    leaf.image = true;
  }
}

bool StoredSpace::indexed() const { return lone_discrete_ && name_ == "actions"; }

std::optional<Space> StoredSpace::AsActions() const {
  if (indexed()) return Space::Discrete(static_cast<int>(Choices(leaves_[0].low, leaves_[0].high)));
  std::vector<double> low;
  std::vector<double> high;
  for (const Leaf& leaf : leaves_) {
    if (leaf.image) continue;
    if (leaf.discrete) {
      low.resize(low.size() + static_cast<size_t>(Choices(leaf.low, leaf.high)), 0);
      high.resize(low.size(), 1);
    } else {
      low.insert(low.end(), leaf.low.begin(), leaf.low.end());
      high.insert(high.end(), leaf.high.begin(), leaf.high.end());
    }
  }
  return low.empty() ? std::nullopt : std::optional(Space::Box(low, high));
}

void StoredSpace::Flatten(Sheet& sheet, const DataSource& source) const {
  for (const Leaf& leaf : leaves_) {
    const auto found = std::ranges::find(sheet.series, leaf.name, &Series::name);
    if (found == sheet.series.end()) {
      if (leaf.image) continue;
      throw source.Error(Formatted("has no {} in {}.", leaf.name, sheet.episode));
    }
    Series series = std::move(*found);
    sheet.series.erase(found);
    const bool fits = series.width == std::ssize(leaf.low);
    series.image = leaf.image || (leaf.bytes && !fits);
    if (!series.image && !fits)
      throw source.Error(Formatted("has {} numbers a step in {} of {}, but its space has {}.",
                                   series.width, leaf.name, sheet.episode, leaf.low.size()));
    if (!fits) {
      series = Series::Unreadable(series.name, series.rows, "holds text or compressed images");
      series.image = true;
    }
    sheet.series.push_back(
        leaf.discrete ? Encoded(series, leaf.low, leaf.high, !indexed(), sheet.episode) : series);
  }
}

}  // namespace myna
