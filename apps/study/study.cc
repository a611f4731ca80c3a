#include "apps/study/study.h"

#include <algorithm>
#include <atomic>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>
#include <set>

#include "apps/runner/experiment.h"
#include "apps/runner/former_defaults.h"
#include "apps/runner/identity.h"
#include "apps/runner/result.h"
#include "apps/runner/run_folder.h"
#include "core/formatted.h"
#include "core/parallel.h"
#include "core/toml.h"

namespace myna {
namespace {

namespace fs = std::filesystem;

constexpr double kMostCells = 1e6;

// Returns a table that holds `value` at a dotted key.
Config At(std::string_view key, Config value) {
  const size_t dot = key.find('.');
  Config table;
  table.set_origin(value.origin());
  table.Set(key.substr(0, dot), dot == std::string_view::npos
                                    ? std::move(value)
                                    : At(key.substr(dot + 1), std::move(value)));
  return table;
}

// A key in quotes may have dots, and means what it would without them.
Config Nested(const Config& table) {
  const auto* entries = table.If<Config::Entries>();
  if (entries == nullptr) return table;
  Config nested;
  nested.set_origin(table.origin());
  for (const auto& [key, value] : *entries) nested.Merge(At(key, Nested(value)));
  return nested;
}

// As Config::Merge, but a whole table that names another component takes the old one's place.
Config Replaced(Config base, const Config& change) {
  if (change.If<Config::Entries>() == nullptr || base.If<Config::Entries>() == nullptr) {
    base.Merge(change);
    return base;
  }
  const Config* old_name = base.Find("name");
  const Config* name = change.Find("name");
  if (name != nullptr && old_name != nullptr && FirstDifference(*name, *old_name)) return change;
  for (const auto& [key, value] : *change.If<Config::Entries>())
    base.Set(key, base.Find(key) != nullptr ? Replaced(*base.Find(key), value) : value);
  return base;
}

Config Overlaid(Config base, const Config& change) {
  base.Merge(change);
  return base;
}

const Config::Entries& TableOf(const Config& config) {
  if (config.If<Config::Entries>() == nullptr) throw config.Expected("a table");
  return *config.If<Config::Entries>();
}

// Makes paths their files' stems, if those tell them apart.
void Shorten(std::vector<std::string>& paths) {
  std::vector<std::string> stems;
  stems.reserve(paths.size());
  for (const std::string& path : paths) stems.push_back(fs::path(path).stem());
  if (std::set(stems.begin(), stems.end()).size() == paths.size()) paths = stems;
}

// Options are in small letters, and the user's own keys as they were written.
std::string AxisName(const std::string& key) {
  size_t end = key.find('.');
  while (end != std::string::npos && !HoldsUsersKeys(key.substr(0, end)))
    end = key.find('.', end + 1);
  end = std::min(end, key.size());
  return boost::to_lower_copy(key.substr(0, end)) + key.substr(end);
}

// The study file, taken apart.
class Design {
 public:
  Design(const Config& config, const fs::path& file) {
    std::optional<fs::path> experiment;
    Config axes;
    Config variants;
    Config report;
    std::optional<std::vector<int64_t>> seeds;
    plan_.title = StudyName(file);
    Schema schema;
    schema.Add("title", plan_.title, "");
    schema.Add("experiment", experiment, "");
    schema.Add("seeds", seeds, "").AtLeast(0);
    schema.Add("set", shared_, "");
    schema.Add("variants", variants, "");
    schema.Add("axes", axes, "");
    schema.Add("report", report, "");
    schema.Read(WithSeedList(config), "a study");
    shared_ = Nested(shared_);

    if (!TableOf(variants).empty())
      plan_.dimensions.push_back({.name = "variant", .labels = {}, .numbers = {}});
    for (const auto& [name, variant] : TableOf(variants)) {
      plan_.dimensions[0].labels.push_back(name);
      Config changes = Nested(variant);
      TableOf(changes);
      variants_.push_back(std::move(changes));
    }
    AddAxes(axes, "");
    if (experiment) shared_.Set("experiment", experiment->string());

    AddCells(seeds ? *seeds : std::vector<int64_t>{0}, config);
    ReadReport(report);
  }

  const Plan& plan() const { return plan_; }

  Config ExperimentOf(const Cell& cell, const Config& last) const {
    struct Change {
      Config values;
      bool whole;  // It gives whole tables.
      std::string axis{};
    };
    std::vector<Change> changes{{.values = shared_, .whole = true}};
    if (!variants_.empty()) changes.push_back({.values = variants_[cell.levels[0]], .whole = true});
    for (size_t a = 0, d = cell.levels.size() - axes_.size(); a < axes_.size(); ++a, ++d) {
      const Config& value = axes_[a][cell.levels[d]];
      const std::string& name = plan_.dimensions[d].name;
      changes.push_back({.values = At(name, value),
                         .whole = value.If<Config::Entries>() != nullptr,
                         .axis = name});
    }
    // A component comes before its options, whichever axis is written first.
    std::ranges::stable_sort(
        changes, {}, [](const Change& change) { return std::ranges::count(change.axis, '.'); });
    changes.push_back({.values = last, .whole = false});

    Config config;
    for (Change& change : changes) {
      if (const Config* seed = change.values.Find("seed"))
        throw seed->Error("cannot be set in a study. Give its seeds.");
      if (const Config* file = change.values.Find("experiment"))
        config = Base(OptionType<fs::path>::Read(*file));
      change.values.Erase("experiment");
    }
    for (const Change& change : changes)
      config = change.whole ? Replaced(config, change.values) : Overlaid(config, change.values);
    for (const Change& change : changes) {
      if (change.axis.empty()) continue;
      if (const auto key = FirstDifference(Overlaid(config, change.values), config))
        throw InputError(Formatted("The axis {} gives {}, but --set or another axis overrides it.",
                                   change.axis, *key));
    }
    config.Set("seed", cell.seed);
    return config;
  }

 private:
  static Config WithSeedList(Config config) {
    const Config* seeds = config.Find("seeds");
    if (seeds == nullptr || seeds->If<Config::List>() != nullptr) return config;
    const int count = OptionType<int>::Read(*seeds);
    if (count < 1 || count > kMostCells)
      throw seeds->Expected("a count from 1 to a million, or a list of seeds");
    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    config.Set("seeds", OptionType<std::vector<int>>::Write(all));
    return config;
  }

  Config Base(const fs::path& file) const {
    const std::scoped_lock lock(mutex_);
    if (!bases_.contains(file)) bases_[file] = ReadToml(file);
    return bases_[file];
  }

  void AddAxes(const Config& table, const std::string& prefix) {
    for (const auto& [key, values] : TableOf(table)) {
      if (values.If<Config::Entries>() != nullptr) {
        AddAxes(values, prefix + key + ".");
        continue;
      }
      const auto* list = values.If<Config::List>();
      if (list == nullptr || list->empty()) throw values.Expected("a list of values");
      if (boost::iequals(prefix + key, "seed"))
        throw values.Error("is not an axis. Give the study's seeds.");
      Dimension axis{.name = AxisName(prefix + key), .labels = {}, .numbers = {}};
      if (std::ranges::count(plan_.dimensions, axis.name, &Dimension::name) > 0)
        throw values.Error("is an axis twice.");
      for (const Config& value : *list) {
        axis.labels.push_back(value.If<std::string>() != nullptr ? *value.If<std::string>()
                                                                 : InlineToml(value));
        if ((value.If<int64_t>() != nullptr || value.If<double>() != nullptr) &&
            std::isfinite(OptionType<double>::Read(value)))
          axis.numbers.push_back(OptionType<double>::Read(value));
      }
      if (std::set(axis.labels.begin(), axis.labels.end()).size() < list->size())
        throw values.Error("has a value twice.");
      if (axis.name == "experiment") Shorten(axis.labels);
      if (axis.numbers.size() < list->size()) axis.numbers.clear();
      plan_.dimensions.push_back(std::move(axis));
      axes_.push_back(*list);
    }
  }

  // Seeds vary slowest, so that a sweep that is cut short has some of every setting.
  void AddCells(const std::vector<int64_t>& seeds, const Config& config) {
    if (seeds.empty() || std::set(seeds.begin(), seeds.end()).size() < seeds.size())
      throw config.Find("seeds")->Expected("a list of different seeds");
    double settings = 1;
    for (const Dimension& dimension : plan_.dimensions)
      settings *= static_cast<double>(dimension.labels.size());
    if (settings * static_cast<double>(seeds.size()) > kMostCells)
      throw config.Error(Formatted("the study has {:.3g} cells, but the limit is a million.",
                                   settings * static_cast<double>(seeds.size())));
    for (const int64_t seed : seeds) {
      for (int setting = 0; setting < static_cast<int>(settings); ++setting) {
        std::vector<int> levels(plan_.dimensions.size());
        for (int d = static_cast<int>(levels.size()) - 1, rest = setting; d >= 0; --d) {
          const int size = static_cast<int>(plan_.dimensions[d].labels.size());
          levels[d] = rest % size;
          rest /= size;
        }
        plan_.cells.push_back({.folder = "", .levels = levels, .seed = seed});
      }
    }
  }

  void ReadReport(const Config& table) {
    ReportOptions& report = plan_.report;
    Schema schema;
    report.Declare(schema);
    schema.Read(table, "[report]");
    if (std::ranges::count(std::array{"median", "mean", "p20", "p80"}, report.statistic) == 0)
      throw table.Find("statistic")->Expected("median, mean, p20 or p80");
    const auto fits = [&](const Dimension& axis) {
      return axis.numbers.size() > 1 && std::ranges::min(axis.numbers) > 0 &&
             (report.budget
                  ? boost::iequals(axis.name, *report.budget)
                  : axis.name == "learner.trajectories" || axis.name == "demonstrations.episodes");
    };
    const auto axis = std::ranges::find_if(plan_.dimensions, fits);
    if (axis != plan_.dimensions.end()) {
      report.budget = axis->name;
    } else if (report.budget || report.target) {
      throw table.Error("needs a budget: the name of an axis of two or more numbers above 0.");
    }
  }

  Plan plan_;
  Config shared_;
  std::vector<Config> variants_;
  mutable std::mutex mutex_;
  mutable std::map<fs::path, Config> bases_;
  std::vector<Config::List> axes_;
};

// Only letters, digits and a few marks, so that it is safe in any shell or file system.
std::string FolderName(const Plan& plan, const Cell& cell, const std::string& fingerprint) {
  constexpr size_t kLongest = 100;
  std::string name;
  for (size_t d = 0; d < cell.levels.size(); ++d) {
    const Dimension& dimension = plan.dimensions[d];
    name +=
        (dimension.numbers.empty() ? "" : dimension.name.substr(dimension.name.rfind('.') + 1)) +
        dimension.labels[cell.levels[d]] + "-";
  }
  std::ranges::replace_if(
      name,
      [](unsigned char c) { return c > 127 || (std::isalnum(c) == 0 && c != '.' && c != '-'); },
      '_');
  if (name.starts_with('.') || name.starts_with('-')) name[0] = '_';
  return Formatted("{}seed{}-{}", name.substr(0, kLongest), cell.seed, fingerprint);
}

// Returns the names of the metrics that say so.
std::vector<std::string> HigherIsBetter(const Experiment& experiment) {
  const Context& context = experiment.task().context();
  std::vector<std::string> names;
  for (const Config& config :
       *experiment.config().Find("evaluation")->Find("metrics")->If<Config::List>()) {
    const auto metric = context.registry->Make<Metric>(config, context);
    if (metric->higher_is_better()) names.push_back(NameOf(*metric));
  }
  return names;
}

// A misspelt name should not come to light only after the runs.
void CheckMetrics(const Study& study, const Config& config) {
  std::set<std::string> known{"score", "diverged", "learner", "expert", "random"};
  const Json cost = ToJson(Cost(), 0, 0);
  for (const auto& [name, value] : cost.items()) known.insert("cost." + name);
  const std::vector<Cell>& cells = study.plan.cells;
  for (size_t k = 0;
       study.plan.report.metrics && k < cells.size() && cells[k].seed == cells[0].seed; ++k) {
    const Config resolved = ParseToml(study.configs[k], {});
    for (const Config& metric : *resolved.Find("evaluation")->Find("metrics")->If<Config::List>())
      known.insert(*metric.Find("name")->If<std::string>());
  }
  for (const std::string& name : study.plan.report.metrics.value_or(std::vector<std::string>())) {
    if (known.contains(name) || known.contains(name.substr(0, name.find('.')))) continue;
    throw config.Find("report")->Find("metrics")->Error(
        Formatted("names \"{}\", which no cell measures. {}", name,
                  Suggest(name, std::vector(known.begin(), known.end()))));
  }
}

}  // namespace

std::string StudyName(const fs::path& file) { return file == "-" ? "study" : file.stem(); }

Study ReadStudy(const fs::path& file, const Config& changes, bool former_defaults,
                const Registry& registry) {
  Config config = ReadToml(file);
  Config last = changes;
  if (const Config* seeds = changes.Find("seeds")) config.Set("seeds", *seeds);
  last.Erase("seeds");
  const Design design(config, file);
  Study study{.plan = design.plan(),
              .configs = {},
              .alternatives = {},
              .file = is_regular_file(file) ? file : ""};
  config.Merge(At("set", last));
  study.plan.source = ToToml(config);
  study.plan.former_defaults = former_defaults;

  std::vector<Cell>& cells = study.plan.cells;
  study.configs.resize(cells.size());
  study.alternatives.resize(cells.size());
  // The first cell that is at fault is the one to report, whichever thread meets it.
  std::vector<std::string> faults(cells.size());
  std::vector<std::string> systems(cells.size());
  std::vector<std::vector<std::string>> gains(cells.size());
  std::atomic<size_t> first_fault = cells.size();
  ParallelFor(static_cast<int>(cells.size()), [&](size_t k) {
    if (k > first_fault) return;
    try {
      const Config given = design.ExperimentOf(cells[k], last);
      const Experiment experiment(given, registry);
      const Config resolved =
          former_defaults ? UnderFormerDefaults(given, experiment.config()) : experiment.config();
      if (cells[k].seed == cells[0].seed) gains[k] = HigherIsBetter(experiment);
      study.configs[k] = ToToml(resolved);
      if (const auto other = former_defaults ? WithOtherPin(given, resolved) : std::nullopt)
        study.alternatives[k] = ToToml(*other);
      if (const Config* system = resolved.Find("system"))
        systems[k] = *system->Find("name")->If<std::string>();
      cells[k].folder = FolderName(study.plan, cells[k], Fingerprint(resolved));
    } catch (const InputError& error) {
      faults[k] = error.what();
      for (size_t known = first_fault; k < known && !first_fault.compare_exchange_weak(known, k);) {
      }
    }
  });
  if (first_fault < cells.size()) {
    const Cell& cell = cells[first_fault];
    const std::string where = study.plan.Describe(cell.levels);
    throw InputError(Formatted("In the cell with {}{}seed {}: {}", where,
                               where.empty() ? "" : " and ", cell.seed, faults[first_fault]));
  }
  study.plan.several_systems = std::set(systems.begin(), systems.end()).size() > 1;
  std::set<std::string> all_gains;
  for (const auto& names : gains) all_gains.insert(names.begin(), names.end());
  study.plan.higher_is_better.assign(all_gains.begin(), all_gains.end());
  CheckMetrics(study, config);
  return study;
}

}  // namespace myna
