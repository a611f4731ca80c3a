#include "core/option_types.h"

#include <cmath>
#include <limits>
#include <utility>

#include "core/formatted.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

template <class T>
const T& Exactly(const Config& config, std::string_view expected) {
  const T* value = config.If<T>();
  if (value == nullptr) throw config.Expected(expected);
  return *value;
}

template <class T>
T ReadInteger(const Config& config) {
  using Limits = std::numeric_limits<T>;
  const auto out_of_range = [&] {
    return config.Expected(Formatted("between {} and {}", Limits::min(), Limits::max()));
  };
  // 1e6 is a handy way to write a count.
  if (const auto* real = config.If<double>(); real != nullptr && *real == std::floor(*real)) {
    if (std::abs(*real) >= std::ldexp(1.0, Limits::digits)) throw out_of_range();
    return static_cast<T>(*real);
  }
  const int64_t value = Exactly<int64_t>(config, "a whole number");
  if (!std::in_range<T>(value)) throw out_of_range();
  return static_cast<T>(value);
}

}  // namespace

template <class T>
std::string OptionType<T>::Name() {
  if constexpr (std::is_same_v<T, bool>) return "boolean";
  if constexpr (std::is_same_v<T, double>) return "number";
  if constexpr (std::is_same_v<T, std::string>) return "text";
  if constexpr (std::is_same_v<T, fs::path>) return "path";
  if constexpr (std::is_same_v<T, Config>) return "component";
  return "integer";
}

template <class T>
T OptionType<T>::Read(const Config& config) {
  if constexpr (std::is_same_v<T, bool>) {
    return Exactly<bool>(config, "true or false");
  } else if constexpr (std::is_integral_v<T>) {
    return ReadInteger<T>(config);
  } else if constexpr (std::is_same_v<T, double>) {
    if (const auto* whole = config.If<int64_t>()) return static_cast<double>(*whole);
    return Exactly<double>(config, "a number");
  } else if constexpr (std::is_same_v<T, std::string>) {
    return Exactly<std::string>(config, "text in quotes");
  } else if constexpr (std::is_same_v<T, fs::path>) {
    const auto& source = config.origin().source;
    const fs::path folder = source ? source->folder : fs::current_path();
    return fs::weakly_canonical(folder / Exactly<std::string>(config, "a path in quotes"));
  } else {
    if (config.If<std::string>() == nullptr) Exactly<Config::Entries>(config, "a name or a table");
    Config table = config;
    table.Merge(Config());
    return table;
  }
}

template <class T>
Config OptionType<T>::Write(const T& value) {
  if constexpr (std::is_same_v<T, fs::path>) {
    return value.string();
  } else {
    return value;
  }
}

Table<> OptionType<Table<>>::Read(const Config& config) {
  const auto* rows = config.If<Config::List>();
  Table<> matrix;
  for (const Config& row : rows != nullptr ? *rows : Config::List{config}) {
    const auto values = row.If<Config::List>() != nullptr
                            ? OptionType<std::vector<double>>::Read(row)
                            : std::vector{OptionType<double>::Read(row)};
    if (matrix.rows() == 0) matrix = {0, std::ssize(values)};
    if (std::ssize(values) != matrix.columns()) {
      throw row.Error(
          Formatted("has {} numbers, but the first row has {}.", values.size(), matrix.columns()));
    }
    matrix.Append(View(values));
  }
  if (matrix.values().empty()) throw config.Expected("a matrix with at least one number");
  return matrix;
}

Config OptionType<Table<>>::Write(const Table<>& matrix) {
  Config::List rows;
  for (std::ptrdiff_t i = 0; i < matrix.rows(); ++i) {
    const VectorView row = matrix[i];
    rows.push_back(row.size() == 1 ? Config(row[0]) : Config::List(row.begin(), row.end()));
  }
  return matrix.values().size() == 1 ? rows[0] : rows;
}

template struct OptionType<bool>;
template struct OptionType<int>;
template struct OptionType<int64_t>;
template struct OptionType<double>;
template struct OptionType<std::string>;
template struct OptionType<fs::path>;
template struct OptionType<Config>;

}  // namespace myna
