#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/config.h"
#include "core/option_types.h"

namespace myna {

/// One declared option. Its limits hold for every number in its value, lists included.
/// NaN is never allowed.
class Option {
 public:
  using Reader = std::function<void(const Config&)>;
  using Writer = std::function<std::optional<Config>()>;

  Option(std::string name, std::string type, std::string help, Reader read, Writer write);

  Option& AtLeast(double bound);
  Option& Above(double bound);
  Option& AtMost(double bound);
  Option& Below(double bound);
  Option& AllowInfinite();

  const std::string& name() const { return name_; }
  const std::string& type() const { return type_; }
  const std::string& help() const { return help_; }
  /// Returns the limits in words, such as "above 0 and at most 1"; empty if there are none.
  std::string range() const;
  /// Returns the variable's present value, or nothing for an unset std::optional.
  std::optional<Config> value() const { return write_(); }

  /// Sets the variable. @throws InputError for a wrong type or a value outside the limits.
  void Read(const Config& config) const;

 private:
  struct Bound {
    double value;
    bool strict;
  };

  friend class Schema;

  /// Returns the place of a text among the choices. @throws InputError if it is not one.
  static size_t Choose(const Config& config, const std::vector<std::string>& choices);
  Option& OneOf(std::vector<std::string> choices);
  void Check(const Config& config) const;

  std::string name_;
  std::string type_;
  std::string help_;
  Reader read_;
  Writer write_;
  std::optional<Bound> low_;
  std::optional<Bound> high_;
  bool allow_infinite_ = false;
  std::vector<std::string> choices_;
};

/// The options of a component, each bound to a variable that must outlive the schema. The value
/// that a variable holds when it is added is the option's default. Validation, `myna describe` and
/// the saved configuration all come from here.
///
///   schema.Add("alpha", alpha, "Weight of each new network.").Above(0).AtMost(1);
class Schema {
 public:
  template <class T>
  Option& Add(std::string name, T& variable, std::string help) {
    return options_.emplace_back(
        std::move(name), OptionType<T>::Name(), std::move(help),
        [&variable](const Config& config) { variable = OptionType<T>::Read(config); },
        [&variable] { return OptionType<T>::Write(variable); });
  }

  /// Adds an option with no fixed default. What the component's constructor fills in is saved.
  template <class T>
  Option& Add(std::string name, std::optional<T>& variable, std::string help) {
    return options_.emplace_back(
        std::move(name), OptionType<T>::Name(), std::move(help),
        [&variable](const Config& config) { variable = OptionType<T>::Read(config); },
        [&variable] {
          return variable ? std::optional(OptionType<T>::Write(*variable)) : std::nullopt;
        });
  }

  /// Adds an enum whose values count from 0, with a name for each in the same order.
  template <class Enum>
  Option& Choice(std::string name, Enum& variable, const std::vector<std::string>& names,
                 std::string help) {
    using Value = decltype(std::optional(variable))::value_type;  // Enum may be an optional too.
    const auto read = [&variable, names](const Config& config) {
      variable = static_cast<Value>(Option::Choose(config, names));
    };
    const auto write = [&variable, names]() -> std::optional<Config> {
      const std::optional<Value> value = variable;
      return value ? std::optional(Config(names.at(static_cast<size_t>(*value)))) : std::nullopt;
    };
    return options_.emplace_back(std::move(name), "choice", std::move(help), read, write)
        .OneOf(names);
  }

  const std::deque<Option>& options() const { return options_; }

  /// Sets the variables that a table names. `owner` is for messages, such as `learner "cmile"`.
  /// @throws InputError for an unknown key or an invalid value.
  void Read(const Config& table, std::string_view owner) const;

  /// Returns a table of every variable's present value.
  Config Write() const;

 private:
  std::deque<Option> options_;
};

}  // namespace myna
