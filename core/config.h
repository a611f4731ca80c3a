#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/error.h"

namespace myna {

/// A tree of settings with TOML's types, in which each node remembers where it came from. Keys
/// match whatever their letter case.
class Config {
 public:
  using List = std::vector<Config>;
  using Entries = std::vector<std::pair<std::string, Config>>;
  using Value = std::variant<Entries, List, bool, int64_t, double, std::string>;

  /// A file or a command-line flag.
  struct Source {
    std::string name;
    std::filesystem::path folder;  ///< What relative paths start from.
    /// It came inside a policy or the like, which anyone may have written, so it may not name code
    /// to run.
    bool stored = false;
  };
  struct Origin {
    std::shared_ptr<const Source> source;
    int line = 0;     ///< From 1; 0 if the source has no lines.
    std::string key;  ///< From the root, such as "learner.alpha".
  };

  /// Makes an empty table.
  Config();
  template <class T>
    requires(!std::is_same_v<T, Config>) && std::is_constructible_v<Value, T>
  Config(T value) : value_(std::move(value)) {}  // NOLINT(*-explicit-constructor)
  Config(const Config&);
  Config(Config&&) noexcept;
  Config& operator=(const Config&);
  Config& operator=(Config&&) noexcept;
  ~Config();

  /// Returns a table that holds only `name`: a component with its default options.
  static Config Named(std::string name);

  const Value& value() const { return value_; }
  /// Returns the value if it has type T, and otherwise null.
  template <class T>
  const T* If() const {
    return std::get_if<T>(&value_);
  }

  /// Returns the entry of a table, or null if there is none.
  const Config* Find(std::string_view key) const;
  /// Adds or replaces an entry. @throws InputError if this is not a table.
  Config& Set(std::string_view key, Config value);
  void Erase(std::string_view key);
  /// Lays `other` over this. Tables merge key by key; any other value replaces the one here. A bare
  /// string counts as a component's `name`.
  void Merge(const Config& other);

  const Origin& origin() const { return origin_; }
  void set_origin(Origin origin) { origin_ = std::move(origin); }

  /// Returns an error that reads "FILE:LINE: KEY complaint".
  InputError Error(std::string_view complaint) const;
  /// Returns an error that reads "FILE:LINE: KEY must be EXPECTED, but is VALUE."
  InputError Expected(std::string_view expected) const;

 private:
  Value value_;
  Origin origin_;
};

/// Returns the key of a value that differs between the two trees, or nothing if they are equal.
std::optional<std::string> FirstDifference(const Config& a, const Config& b);

}  // namespace myna
