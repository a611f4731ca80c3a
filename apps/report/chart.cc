#include "apps/report/chart.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <deque>

#include "core/formatted.h"

namespace myna {
namespace {

// Okabe and Ito's, which stay apart for the colour-blind.
constexpr std::array kColors{"0,114,178", "213,94,0",   "0,158,115", "204,121,167",
                             "230,159,0", "86,180,233", "0,0,0",     "153,153,153"};

constexpr size_t kMostTicks = 10;

// Plotly reads its texts as a little HTML.
std::string Plain(std::string text) {
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "<", "&lt;");
  return text;
}

Json Points(const std::vector<double>& values) {
  Json points = Json::array();
  for (const double value : values)
    points.push_back(std::isfinite(value) ? Json::parse(Formatted("{:.6g}", value)) : Json());
  return points;
}

// Of the finite values.
struct Range {
  double least = INFINITY;
  double most = -INFINITY;
  bool infinite = false;  // There were others.

  void Add(const std::vector<double>& values) {
    for (const double value : values) {
      infinite = infinite || std::isinf(value);
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
};

void AddTraces(const Line& line, std::string_view color, Json& data) {
  using Style = Line::Style;
  const std::string group = std::to_string(data.size());
  Json trace = {
      {"name", Plain(line.name)},
      {"legendgroup", group},
      {"x", Points(line.x)},
      {"y", Points(line.y)},
      {"mode", line.style == Style::kPoints                         ? "markers"
               : line.style == Style::kMarked || line.x.size() == 1 ? "lines+markers"
                                                                    : "lines"},
      {"line",
       {{"color", Formatted("rgb({})", color)},
        {"width", 2},
        {"dash", line.style == Style::kDashed ? "dash" : "solid"}}},
      {"marker",
       {{"color", Formatted("rgb({})", color)}, {"size", line.style == Style::kPoints ? 10 : 6}}}};
  if (!line.low.empty() && line.style == Style::kPoints) {
    const auto apart = [](const std::vector<double>& a, const std::vector<double>& b) {
      std::vector<double> differences(a.size());
      std::ranges::transform(a, b, differences.begin(), std::minus());
      return Points(differences);
    };
    trace["error_y"] = {{"array", apart(line.high, line.y)},
                        {"arrayminus", apart(line.y, line.low)}};
  } else if (!line.low.empty()) {
    // One outline, out along the top and back along the bottom, past any point where either is
    // infinite.
    std::deque<double> x;
    std::deque<double> y;
    for (size_t i = line.x.size(); i-- > 0;) {
      if (!std::isfinite(line.high[i] - line.low[i])) continue;
      x.push_front(line.x[i]);
      y.push_front(line.high[i]);
      x.push_back(line.x[i]);
      y.push_back(line.low[i]);
    }
    data.push_back({{"x", Points({x.begin(), x.end()})},
                    {"y", Points({y.begin(), y.end()})},
                    {"legendgroup", group},
                    {"showlegend", false},
                    {"hoverinfo", "skip"},
                    {"mode", "none"},
                    {"fill", "toself"},
                    {"fillcolor", Formatted("rgba({},0.16)", color)}});
  }
  data.push_back(std::move(trace));
}

}  // namespace

Json ToPlotly(const Chart& chart) {
  Json data = Json::array();
  Range lines;
  Range all;
  for (const Line& line : chart.lines) {
    lines.Add(line.y);
    for (const auto* values : {&line.y, &line.low, &line.high}) all.Add(*values);
  }
  for (size_t k = 0; k < chart.lines.size(); ++k) {
    Line line = chart.lines[k];
    // Half the chart's height beyond everything else, so that it cannot pass for a narrow band.
    const double room = std::max(all.most - all.least, std::abs(all.most)) / 2;
    std::ranges::replace(line.high, INFINITY, all.most + room);
    std::ranges::replace(line.low, -INFINITY, all.least - room);
    AddTraces(line, kColors[k % kColors.size()], data);
  }
  const char* note = lines.infinite ? " (infinite values are left out)"
                     : all.infinite ? " (a band at the edge is infinite)"
                                    : "";
  const bool log_y =
      chart.logarithmic && lines.least > 0 && lines.most > (chart.log_x ? 1.5 : 20) * lines.least;
  const auto axis = [](const std::string& title, bool log) {
    return Json{{"title", {{"text", Plain(title)}, {"standoff", 8}}},
                {"type", log ? "log" : "linear"},
                {"gridcolor", "#e6e9ee"},
                {"zeroline", false},
                {"tickformat", "~g"},
                {"minorloglabels", "complete"},
                {"automargin", true}};
  };
  Json layout = {{"title", {{"text", Plain(chart.title) + note}, {"font", {{"size", 15}}}}},
                 {"xaxis", axis(chart.x_title, chart.log_x)},
                 {"yaxis", axis(chart.y_title, log_y)},
                 {"showlegend", chart.lines.size() > 1},
                 {"legend", {{"orientation", "h"}, {"y", -0.22}}},
                 {"margin", {{"l", 60}, {"r", 15}, {"t", 40}, {"b", 50}}},
                 {"font", {{"family", "Helvetica, Arial, sans-serif"}}}};
  // Every digit's label fits only within about one decade.
  if (log_y && all.most > 8 * all.least && all.most < 2000 * all.least)
    layout["yaxis"]["dtick"] = "D2";
  if (chart.log_x && !chart.lines.empty() && chart.lines[0].x.size() <= kMostTicks)
    layout["xaxis"]["tickvals"] = chart.lines[0].x;
  if (!chart.categories.empty()) {
    for (size_t k = 0; k < chart.categories.size(); ++k) {
      layout["xaxis"]["tickvals"].push_back(k);
      layout["xaxis"]["ticktext"].push_back(Plain(chart.categories[k]));
    }
    layout["xaxis"]["range"] = {-0.5, static_cast<double>(chart.categories.size()) - 0.5};
  }
  return {{"data", data}, {"layout", layout}};
}

}  // namespace myna
