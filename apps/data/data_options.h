#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/schema.h"

namespace myna {

/// Names, patterns or positions of columns: a list, or one text with commas.
struct ColumnList {
  std::vector<std::string> items;
};

/// One path, or a list of them.
struct PathList {
  std::vector<std::filesystem::path> items;
};

/// A number for each action: a list, or one number for them all.
struct PerAction {
  std::vector<double> items;
  bool bare = true;  ///< Whether it was given as one number.

  /// @throws InputError, naming demonstrations.KEY, if it is a list of another length.
  std::vector<double> For(size_t actions, std::string_view key) const;
};

template <>
struct OptionType<PerAction> {
  static std::string Name() { return "numbers"; }
  static PerAction Read(const Config& config);
  static Config Write(const PerAction& numbers);
};

template <>
struct OptionType<ColumnList> {
  static std::string Name() { return "columns"; }
  static ColumnList Read(const Config& config);
  static Config Write(const ColumnList& list);
};

template <>
struct OptionType<PathList> {
  static std::string Name() { return "paths"; }
  static PathList Read(const Config& config);
  static Config Write(const PathList& list);
};

/// The keys of [demonstrations] that say how to read files.
struct DataOptions {
  PathList path;
  std::optional<PathList> actions_path;
  std::optional<Config> format;
  std::optional<ColumnList> observations;
  std::optional<ColumnList> actions;
  std::optional<ColumnList> episode;
  std::optional<ColumnList> reward;
  std::optional<ColumnList> terminated;
  std::optional<ColumnList> truncated;
  std::optional<int> episode_length;
  std::optional<int> episodes;
  int shift = 0;
  bool trim = false;
  PerAction action_scale{.items = {1}};
  std::optional<int> choices;
  std::optional<PerAction> action_low;
  std::optional<PerAction> action_high;
  double size_limit = 4;

  void Declare(Schema& schema);
  bool scaled() const;
};

}  // namespace myna
