#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "apps/runner/json.h"
#include "core/schema.h"

namespace myna {

inline constexpr const char* kPlanFileName = "study.json";

/// The table [report] of a study.
struct ReportOptions {
  std::optional<std::vector<std::string>> metrics;
  std::string statistic = "median";
  std::optional<std::string> budget;
  std::optional<double> target;
  std::vector<std::string> curves;

  void Declare(Schema& schema);
};

/// One run of a study.
struct Cell {
  std::string folder;       ///< Its name ends in the fingerprint of the run's resolved options.
  std::vector<int> levels;  ///< Its place along each dimension.
  int64_t seed;
};

/// The variants, or an axis.
struct Dimension {
  std::string name;
  std::vector<std::string> labels;
  std::vector<double> numbers;  ///< Empty unless every value is one.
};

/// What a study consists of today. Its folder may also hold the cells of its earlier forms.
struct Plan {
  std::string title;
  std::string source;  ///< The study's options, as TOML.
  std::vector<Dimension> dimensions;
  std::vector<Cell> cells;
  ReportOptions report;
  bool several_systems = false;                 ///< Then only the settings' scores can be compared.
  std::vector<std::string> higher_is_better{};  ///< The metrics that say so.
  std::string file{};  ///< The study's own, from its folder. Empty if it has none, or is unknown.
  /// It was begun in format version 1, and all its cells keep the defaults of that time.
  bool former_defaults = false;

  /// Returns such as "dagger, system.p = 3", leaving out the dimensions at a level of −1.
  std::string Describe(const std::vector<int>& levels) const;
};

void SavePlan(const Plan& plan, const std::filesystem::path& file);
/// @throws InputError if the file is damaged, or of a later version.
Plan LoadPlan(const std::filesystem::path& file);

}  // namespace myna
