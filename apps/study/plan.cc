#include "apps/study/plan.h"

#include "core/files.h"
#include "core/formatted.h"
#include "core/toml.h"

namespace myna {
namespace {

constexpr int kVersion = 1;

}  // namespace

void ReportOptions::Declare(Schema& schema) {
  schema.Add("metrics", metrics, "Those to summarise. By default all, and the score.");
  schema.Add("statistic", statistic,
             "What stands for a run's test episodes: median, mean, p20 or p80.");
  schema.Add("budget", budget,
             "The axis to fit errors against. By default, one of trajectories or demonstrations.");
  schema.Add("target", target, "The error for which to find the budget.").Above(0);
  schema.Add("curves", curves, "The keys of the log to plot.");
}

std::string Plan::Describe(const std::vector<int>& levels) const {
  std::string text;
  for (size_t d = 0; d < dimensions.size(); ++d) {
    if (levels[d] < 0) continue;
    const Dimension& dimension = dimensions[d];
    text +=
        (text.empty() ? "" : ", ") +
        (dimension.name == "variant" || dimension.name == "experiment" ? ""
                                                                       : dimension.name + " = ") +
        dimension.labels[levels[d]];
  }
  return text;
}

void SavePlan(const Plan& plan, const std::filesystem::path& file) {
  ReportOptions report = plan.report;
  Schema schema;
  report.Declare(schema);
  Json json = {{"format", "myna-study"},
               {"version", kVersion},
               {"title", plan.title},
               {"source", plan.source},
               {"report", ToToml(schema.Write())},
               {"several_systems", plan.several_systems},
               {"higher_is_better", plan.higher_is_better},
               {"file", plan.file},
               {"former_defaults", plan.former_defaults},
               {"dimensions", Json::array()}};
  for (const Dimension& dimension : plan.dimensions)
    json["dimensions"].push_back(
        {{"name", dimension.name}, {"labels", dimension.labels}, {"numbers", dimension.numbers}});
  for (const Cell& cell : plan.cells)
    json["cells"].push_back(
        {{"folder", cell.folder}, {"levels", cell.levels}, {"seed", cell.seed}});
  ReplaceFile(file, Dump(json, /*indented=*/false));
}

Plan LoadPlan(const std::filesystem::path& file) try {
  const Json json = ReadJson(file);
  if (json.at("version") != kVersion)
    throw InputError(
        Formatted("{} has format version {}, but this Myna reads version {}. Upgrade Myna.",
                  file.string(), json.at("version").dump(), kVersion));
  Plan plan{.title = json.at("title"),
            .source = json.at("source"),
            .dimensions = {},
            .cells = {},
            .report = {},
            .several_systems = json.at("several_systems"),
            .higher_is_better = json.value("higher_is_better", std::vector<std::string>()),
            .file = json.value("file", ""),
            .former_defaults = json.value("former_defaults", true)};
  Schema schema;
  plan.report.Declare(schema);
  schema.Read(ParseToml(json.at("report").get<std::string>(), {.name = file, .folder = {}}),
              "[report]");
  for (const Json& entry : json.at("dimensions")) {
    const Dimension& dimension =
        plan.dimensions.emplace_back(entry.at("name"), entry.at("labels"), entry.at("numbers"));
    if (!dimension.numbers.empty() && dimension.numbers.size() != dimension.labels.size())
      throw std::out_of_range("an axis has too few numbers");
  }
  for (const Json& entry : json.at("cells")) {
    const Cell& cell =
        plan.cells.emplace_back(entry.at("folder"), entry.at("levels"), entry.at("seed"));
    if (cell.folder.starts_with('.') || cell.folder.find('/') != std::string::npos ||
        cell.levels.size() != plan.dimensions.size())
      throw std::out_of_range("a cell is not valid");
    for (size_t d = 0; d < cell.levels.size(); ++d)
      std::ignore = plan.dimensions[d].labels.at(cell.levels[d]);
  }
  return plan;
} catch (const InputError&) {
  throw;
} catch (const std::exception& error) {
  throw InputError(
      Formatted("{} is damaged ({}). Sweep the study's file with --force to rewrite it.",
                file.string(), error.what()));
}

}  // namespace myna
