#include "apps/report/curves.h"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "apps/runner/result.h"
#include "apps/runner/run_folder.h"
#include "apps/runner/statistics.h"

namespace myna {

Logs::Logs(const std::vector<std::filesystem::path>& folders, const std::string& statistic) {
  std::string first_figure;
  for (const std::filesystem::path& folder : folders) {
    std::ifstream log(folder / kLogFileName);
    for (std::string text; std::getline(log, text);) {
      const Json line = Json::parse(text, nullptr, /*allow_exceptions=*/false);
      if (!line.contains("round") || line.size() < 2) continue;
      const auto add = [&](const std::string& key, double value) {
        if (!std::isnan(value)) values_[key][line["round"]].push_back(value);
      };
      const Json metrics = line.value("metrics", Json::object());
      for (const auto& [name, summary] : metrics.items()) {
        add(name, Headline(summary, statistic));
        if (std::ranges::count(usual_keys_, name) == 0) usual_keys_.push_back(name);
      }
      for (const auto& [key, value] : line.items()) {
        if (!value.is_structured()) add("training " + key, NumberOf(value));
      }
      first_figure = "training " + std::next(line.begin()).key();
    }
  }
  if (!first_figure.empty()) usual_keys_.push_back(first_figure);
}

Line Logs::Curve(const std::string& key, std::string name) const {
  constexpr size_t kMostPoints = 300;
  Line line{.name = std::move(name)};
  const auto found = values_.contains(key) ? values_.find(key) : values_.find("training " + key);
  if (found == values_.end()) return line;
  const size_t spacing = 1 + (found->second.size() / kMostPoints);
  const bool several = found->second.begin()->second.size() > 1;
  for (size_t left = found->second.size(); const auto& [round, values] : found->second) {
    if (--left % spacing != 0) continue;
    const Summary summary = Summarize(values);
    line.x.push_back(static_cast<double>(round));
    line.y.push_back(summary.median);
    if (!several) continue;
    line.low.push_back(summary.p20);
    line.high.push_back(summary.p80);
  }
  return line;
}

}  // namespace myna
