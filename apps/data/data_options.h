#pragma once

#include <filesystem>
#include <optional>
#include <string>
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
  double action_scale = 1;
  std::optional<int> choices;
  std::optional<std::vector<double>> action_low;
  std::optional<std::vector<double>> action_high;
  double size_limit = 4;

  void Declare(Schema& schema);
};

}  // namespace myna
