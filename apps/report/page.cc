#include "apps/report/page.h"

#include <boost/algorithm/string/replace.hpp>
#include <inja/inja.hpp>

#include "apps/study/table_text.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/loader.h"

namespace myna {
namespace {

std::string Asset(const char* name) {
  return ReadFile(InstallPrefix() / "share/myna" / name, size_t{64} << 20);
}

}  // namespace

std::string Render(const Page& page) {
  constexpr size_t kMostRows = 200;  // The downloads have them all.
  nlohmann::json sections = nlohmann::json::array();
  Json charts = Json::array();
  Json downloads = Json::array();
  for (const Section& section : page.sections) {
    if (section.empty()) continue;
    nlohmann::json entry{{"title", section.title},
                         {"paragraphs", section.paragraphs},
                         {"warnings", section.warnings},
                         {"preformatted", section.preformatted},
                         {"tables", nlohmann::json::array()},
                         {"charts", nlohmann::json::array()}};
    for (const TitledTable& table : section.tables) {
      const size_t shown = std::min(table.rows.size() - 1, kMostRows);
      entry["tables"].push_back(
          {{"title", table.title},
           {"header", table.rows[0]},
           {"rows", TextRows(table.rows.begin() + 1, table.rows.begin() + 1 + shown)},
           {"hidden", table.rows.size() - 1 - shown},
           {"number", downloads.size()}});
      downloads.push_back({{"csv", ToCsv(table.rows)}, {"tex", ToLatex(table.rows)}});
    }
    for (const Chart& chart : section.charts) {
      entry["charts"].push_back(charts.size());
      charts.push_back(ToPlotly(chart));
    }
    sections.push_back(std::move(entry));
  }

  inja::Environment environment;
  environment.set_html_autoescape(true);
  std::string html = environment.render(
      Asset("page.html"), {{"title", page.title}, {"seal", kSeal}, {"sections", sections}});
  // These are not HTML, so they go in after the escaping. No user's text can hold the mark, which
  // has a <.
  const std::string data = boost::replace_all_copy(
      Dump({{"charts", charts}, {"downloads", downloads}}, /*indented=*/false), "<", "\\u003c");
  boost::replace_first(html, "<!--style-->", "<style>" + Asset("page.css") + "</style>");
  boost::replace_first(
      html, "<!--scripts-->",
      Formatted(
          R"(<script type="application/json" id="data">{}</script><script>{}</script><script>{}</script>)",
          data, Asset("plotly.min.js"), Asset("page.js")));
  return Sealed(std::move(html));
}

bool IsUnsealedReport(std::string_view bytes) {
  return bytes.starts_with("<!doctype html>") &&
         bytes.find("<h2>Repeating it</h2>") != std::string_view::npos &&
         bytes.find(R"(<script type="application/json" id="data">)") != std::string_view::npos;
}

}  // namespace myna
