#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/runner/json.h"

namespace myna {

/// A point that is not finite leaves a gap.
struct Line {
  enum class Style : uint8_t { kPlain, kMarked, kDashed, kPoints };

  std::string name;
  std::vector<double> x{};
  std::vector<double> y{};
  std::vector<double> low{};  ///< With `high`, a band about it; or empty.
  std::vector<double> high{};
  Style style = Style::kPlain;
};

struct Chart {
  std::string title;
  std::string x_title;
  std::string y_title;
  std::vector<Line> lines{};
  std::vector<std::string> categories{};  ///< If there are any, x counts them from 0.
  bool logarithmic = true;  ///< Whether an axis may be, where its values span a wide range above 0.
  bool log_x = false;
};

Json ToPlotly(const Chart& chart);

}  // namespace myna
