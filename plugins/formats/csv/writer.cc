#include "plugins/formats/csv/writer.h"

#include <arrow/array/util.h>
#include <arrow/builder.h>
#include <arrow/csv/writer.h>
#include <arrow/io/file.h>
#include <arrow/ipc/writer.h>
#include <arrow/scalar.h>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <regex>
#include <set>

#include "core/number_text.h"
#include "plugins/common/storage/arrow_tables.h"

namespace myna {
namespace {

// Returns what follows the prefix in a column's name: gyro_2 for gyro[2], and 2 for obs[2]. No
// character may stay that could start another cell.
std::string SuffixOf(std::string name, const std::string& prefix, size_t position) {
  static const std::regex kWhole(R"((obs|observations?|acts?|actions?)(\[(\d+)\])?)",
                                 std::regex::icase);
  if (std::smatch parts; name.size() < 40 && std::regex_match(name, parts, kWhole) &&
                         IsActionName(name) == IsActionName(prefix))
    return parts[3].matched ? parts.str(3) : std::to_string(position);
  if (name.ends_with(']')) name.pop_back();
  const auto punctuation = [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; };
  std::ranges::replace_if(name, [&](char c) { return punctuation(c) && c != '.'; }, '_');
  if (boost::istarts_with(name, prefix)) name.erase(0, prefix.size());
  if (IsObservationName(prefix + name) || IsActionName(prefix + name)) return name;
  // An action that is called like a flag, as "mask" is, would not be read back.
  std::erase_if(name, punctuation);
  return name + std::to_string(position);
}

// The prefix lets the file be read with no options, and keeps a spreadsheet from taking a name for
// a formula.
void AddFields(const std::string& prefix, const std::vector<std::string>& names,
               arrow::FieldVector& fields) {
  std::vector<std::string> suffixes;
  std::vector<double> numbers;
  for (size_t j = 0; j < names.size(); ++j) {
    suffixes.push_back(SuffixOf(names[j], prefix, j));
    if (const auto number = ParseNumber(suffixes.back())) numbers.push_back(*number);
  }
  // Names that are only numbers would be read in the order of those.
  const bool unsorted = numbers.size() == names.size() && !std::ranges::is_sorted(numbers);
  std::set<std::string> taken;
  for (const std::string& suffix : suffixes) {
    std::string name = prefix;
    name.append(unsorted ? "column_" : "").append(suffix);
    while (!taken.insert(boost::to_lower_copy(name)).second) name += '_';
    fields.push_back(arrow::field(name, arrow::float64()));
  }
}

// Returns the number of choices, or 0 for real actions, unless the actions leave no doubt of it.
std::optional<int> ChoicesToState(const Dataset& data) {
  constexpr size_t kFew = 8;
  if (!data.action_space || data.action_space->size() != 1) return std::nullopt;
  std::set<double> seen;
  for (const Trajectory& episode : data.episodes) {
    for (const double action : episode.actions.values()) {
      if (action < 0 || action != std::floor(action)) return std::nullopt;
      seen.insert(action);
    }
  }
  if (!data.action_space->discrete) return 0;
  const int choices = data.action_space->outputs();
  return std::ssize(seen) == choices && choices > 1 && seen.size() <= kFew ? std::nullopt
                                                                           : std::optional(choices);
}

}  // namespace

std::vector<std::string> WriteTable(const Dataset& data, const std::filesystem::path& path) {
  const bool endings = std::ranges::none_of(
      data.episodes, [](const Trajectory& episode) { return episode.ending == Ending::kRunning; });
  arrow::FieldVector fields{arrow::field("episode", arrow::int64())};
  AddFields("obs_", data.observation_names, fields);
  AddFields("action_", data.action_names, fields);
  if (data.rewarded) fields.push_back(arrow::field("reward", arrow::float64()));
  for (const char* name : {"terminated", "truncated"}) {
    if (endings) fields.push_back(arrow::field(name, arrow::float64()));
  }
  // A last observation is told from a step by the cells that it leaves empty.
  const bool last_rows = fields.size() > 1 + data.observation_names.size();
  const std::optional<int> choices = ChoicesToState(data);
  if (choices) fields.push_back(arrow::field(kChoicesColumn, arrow::float64()));

  arrow::csv::WriteOptions options;
  options.delimiter = boost::iequals(path.extension().string(), ".tsv") ? '\t' : ',';
  options.quoting_header = arrow::csv::QuotingStyle::None;
  const auto schema = arrow::schema(fields);
  const auto file = Checked(arrow::io::FileOutputStream::Open(path));
  const auto writer = Checked(arrow::csv::MakeCSVWriter(file, schema, options));
  for (int64_t e = 0; e < std::ssize(data.episodes); ++e) {
    const Trajectory& episode = data.episodes[e];
    const int64_t rows = last_rows ? episode.observations.rows() : episode.steps();
    arrow::ArrayVector columns{Checked(arrow::MakeArrayFromScalar(arrow::Int64Scalar(e), rows))};
    const auto add = [&](const Eigen::VectorXd& values) {
      arrow::DoubleBuilder column;
      Check(column.AppendValues(values.data(), std::min<int64_t>(values.size(), rows)));
      Check(column.AppendNulls(rows - column.length()));
      columns.push_back(Checked(column.Finish()));
    };
    for (const Table<>* table : {&episode.observations, &episode.actions}) {
      for (Eigen::Index j = 0; j < table->columns(); ++j) add(table->view().col(j));
    }
    if (data.rewarded) add(View(episode.rewards));
    for (const Ending ending : {Ending::kTerminated, Ending::kTruncated}) {
      if (endings)
        add(Eigen::VectorXd::Unit(episode.steps(), episode.steps() - 1) *
            (episode.ending == ending ? 1 : 0));
    }
    if (choices) add(Eigen::VectorXd::Constant(rows, *choices));
    Check(writer->WriteTable(*arrow::Table::Make(schema, columns)));
  }
  Check(writer->Close());
  Check(file->Close());

  std::vector<std::string> notes;
  if (data.action_space && !data.action_space->discrete && data.action_space->bounded())
    notes.emplace_back(
        "A table has no place for the actions' limits. To use it with no system, set "
        "demonstrations.action_low and action_high; or write npz, which keeps them.");
  if (!last_rows && std::ranges::any_of(data.episodes, &Trajectory::has_last_observation))
    notes.emplace_back(
        "With only observations, a table cannot mark an episode's last one, so that was left out.");
  if (!endings && std::ranges::count(data.episodes, Ending::kRunning, &Trajectory::ending) <
                      std::ssize(data.episodes))
    notes.emplace_back("Only some episodes say how they ended, so no ending was written.");
  return notes;
}

}  // namespace myna
