// The C++ types that an option can have, and how each is read from and written to a Config.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/config.h"
#include "core/matrix.h"

namespace myna {

/// Read throws InputError for a value of another type. `Name` is for `myna describe`.
template <class T>
struct OptionType {
  static std::string Name();
  static T Read(const Config& config);
  static Config Write(const T& value);
};

extern template struct OptionType<bool>;
extern template struct OptionType<int>;
extern template struct OptionType<int64_t>;
extern template struct OptionType<double>;
extern template struct OptionType<std::string>;
/// Made absolute, from the folder of the file that gives it.
extern template struct OptionType<std::filesystem::path>;
/// A nested component: a table of `name` and options, or just its name.
extern template struct OptionType<Config>;

/// A matrix, as a list of rows. A flat list is one column, and a number is a 1 by 1 matrix.
template <>
struct OptionType<Table<>> {
  static std::string Name() { return "matrix"; }
  static Table<> Read(const Config& config);
  static Config Write(const Table<>& matrix);
};

template <class T>
struct OptionType<std::vector<T>> {
  static std::string Name() { return OptionType<T>::Name() + " list"; }
  static std::vector<T> Read(const Config& config) {
    const auto* list = config.If<Config::List>();
    if (list == nullptr) throw config.Expected("a list in square brackets");
    std::vector<T> values;
    values.reserve(list->size());
    for (const Config& element : *list) values.push_back(OptionType<T>::Read(element));
    return values;
  }
  static Config Write(const std::vector<T>& values) {
    Config::List list;
    list.reserve(values.size());
    for (const T& value : values) list.push_back(OptionType<T>::Write(value));
    return list;
  }
};

}  // namespace myna
