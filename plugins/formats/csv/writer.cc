#include "plugins/formats/csv/writer.h"

#include <arrow/array/util.h>
#include <arrow/builder.h>
#include <arrow/csv/writer.h>
#include <arrow/io/file.h>
#include <arrow/ipc/writer.h>
#include <arrow/scalar.h>
#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <format>
#include <functional>
#include <set>

#include "plugins/common/storage/arrow_tables.h"

namespace myna {
namespace {

// The prefix lets the file be read with no options, and keeps a spreadsheet from taking a name for
// a formula. So no character may stay that could start another cell.
void AddFields(const std::string& prefix, const std::vector<std::string>& names,
               arrow::FieldVector& fields) {
  std::set<std::string> taken;
  for (size_t j = 0; j < names.size(); ++j) {
    std::string name = names[j];
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0 && c != '.'; }, '_');
    if (!boost::istarts_with(name, prefix)) name.insert(0, prefix);
    // The name of a whole array says nothing about one column.
    if (names[j].ends_with(']') || names[j] == "actions" || names[j] == "acts")
      name = prefix + std::to_string(j);
    while (!taken.insert(boost::to_lower_copy(name)).second) name += '_';
    fields.push_back(arrow::field(name, arrow::float64()));
  }
}

}  // namespace

void WriteTable(const Dataset& data, const std::filesystem::path& path) {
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
    Check(writer->WriteTable(*arrow::Table::Make(schema, columns)));
  }
  Check(writer->Close());
  Check(file->Close());
}

}  // namespace myna
