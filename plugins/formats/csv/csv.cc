#include <arrow/buffer.h>
#include <arrow/csv/reader.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <algorithm>

#include "core/files.h"
#include "core/format.h"
#include "core/formatted.h"
#include "core/number_text.h"
#include "core/plugin.h"
#include "plugins/common/storage/arrow_tables.h"
#include "plugins/formats/csv/layout.h"
#include "plugins/formats/csv/writer.h"

namespace myna {
namespace {

using TablePointer = std::shared_ptr<arrow::Table>;

/// Calls `visit(line, its number)` for each row of data in a file.
template <class Visitor>
void ForEachRow(const DataSource& source, const Layout& layout, const Visitor& visit) {
  const std::string bytes = ReadFile(source.path, -1);
  std::string_view rest = std::string_view(bytes).substr(layout.data_offset);
  for (int64_t number = layout.data_line; !rest.empty(); ++number) {
    const std::string_view line = TakeLine(rest);
    if (!IsBlank(line, layout.separator)) visit(line, number);
  }
}

std::string Place(const DataSource& source, const Layout& layout, int64_t row) {
  int64_t found = 0;
  ForEachRow(source, layout, [&](std::string_view /*line*/, int64_t number) {
    if (row-- == 0) found = number;
  });
  return Formatted("line {}", found);
}

/// Returns the rows of data alone, with one space for each run of them where they separate.
std::shared_ptr<arrow::Buffer> Tidied(const DataSource& source, const Layout& layout) {
  std::string text;
  ForEachRow(source, layout, [&](std::string_view line, int64_t /*number*/) {
    if (layout.separator == ' ') {
      std::ranges::unique_copy(Trim(line), std::back_inserter(text),
                               [](char a, char b) { return a == ' ' && b == ' '; });
    } else {
      text += line;
    }
    text += '\n';
  });
  return arrow::Buffer::FromString(std::move(text));
}

/// With `ragged`, it reads every cell as text and in order, and keeps there the first row of
/// another length.
arrow::Result<TablePointer> Parse(const std::shared_ptr<arrow::io::InputStream>& in,
                                  const Layout& layout,
                                  std::optional<arrow::csv::InvalidRow>* ragged) {
  arrow::csv::ReadOptions read;
  arrow::csv::ParseOptions parse;
  auto convert = arrow::csv::ConvertOptions::Defaults();
  read.use_threads = ragged == nullptr;
  read.block_size = std::max<int>(read.block_size, 256 * layout.names.size());
  parse.delimiter = layout.separator;
  parse.newlines_in_values = layout.quoted;
  convert.decimal_point = layout.mark;
  convert.null_values = {""};
  for (size_t j = 0; j < layout.names.size(); ++j) {
    read.column_names.push_back(std::to_string(j));  // The header's need not differ.
    convert.column_types[read.column_names.back()] =
        layout.numeric[j] && ragged == nullptr ? arrow::float64() : arrow::large_binary();
  }
  if (ragged != nullptr) {
    parse.invalid_row_handler = [ragged](const arrow::csv::InvalidRow& row) {
      ragged->emplace(row);
      return arrow::csv::InvalidRowResult::Error;
    };
  }
  return Checked(arrow::csv::TableReader::Make(arrow::io::default_io_context(), in, read, parse,
                                               convert))
      ->Read();
}

// A clean file is parsed straight from the disk. Each further attempt is slower, and takes more
// forms.
TablePointer ReadRows(const DataSource& source, const Layout& layout) {
  const auto file = Checked(arrow::io::ReadableFile::Open(source.path));
  Check(file->Seek(static_cast<int64_t>(layout.data_offset)));
  auto table = Parse(file, layout, nullptr);
  // Text, or a gap, in every column could be a row of bare separators or a comment.
  const auto whole = [](const auto& column) {
    return column->null_count() == 0 && column->type()->Equals(arrow::float64());
  };
  if (table.ok() && std::ranges::any_of((*table)->columns(), whole) && layout.numeric[0])
    return *table;
  table = TablePointer();

  const auto tidied = Tidied(source, layout);
  table = Parse(std::make_shared<arrow::io::BufferReader>(tidied), layout, nullptr);
  if (table.ok()) return *table;
  std::optional<arrow::csv::InvalidRow> ragged;
  table = Parse(std::make_shared<arrow::io::BufferReader>(tidied), layout, &ragged);
  if (!ragged) return Checked(table);
  const bool few = ragged->actual_columns < ragged->expected_columns;
  throw InputError(Formatted("{}, {}: the row has {} cells, but should have {}. It {} column {}.{}",
                             source.path.string(), Place(source, layout, ragged->number - 1),
                             ragged->actual_columns, ragged->expected_columns,
                             few ? "stops before" : "goes on after",
                             few ? layout.names[ragged->actual_columns] : layout.names.back(),
                             few ? " Is the file cut off?" : ""));
}

class Csv final : public Format, public WritableFormat {
 public:
  using Options = NoOptions;

  Csv(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return !source.head.empty() &&
           std::ranges::count(std::array{".csv", ".tsv", ".txt", ".dat", ".tab"},
                              source.extension) > 0;
  }

  Document Read(const DataSource& source) const override {
    if (source.head.find('\0') != std::string::npos)
      throw source.Error(
          "is not plain text: it may be UTF-16, or a spreadsheet's own format. Save it as CSV in "
          "UTF-8.");
    source.RequireWithinLimit(static_cast<double>(file_size(source.path)) /
                              3);  // A number takes up to 24 letters.
    constexpr int64_t kHead = 1 << 20;
    const auto bytes = Checked(Checked(arrow::io::ReadableFile::Open(source.path))->Read(kHead));
    const std::string_view head(*bytes);
    const Layout layout = FindLayout(
        bytes->size() < kHead ? head : head.substr(0, head.find_last_of("\r\n") + 1), source);

    LimitArrowThreads();
    Sheet sheet{.series = SeriesOf(*Checked(ReadRows(source, layout)->RenameColumns(layout.names)),
                                   layout.mark)};
    if (layout.trailing) sheet.series.pop_back();
    const auto place = [shared = std::make_shared<std::pair<DataSource, Layout>>(source, layout)](
                           int64_t row) { return Place(shared->first, shared->second, row); };
    for (Series& series : sheet.series) series.place = place;
    return {.sheets = {sheet}, .named = layout.named, .notes = layout.notes};
  }

  std::vector<std::string> Write(const Dataset& data,
                                 const std::filesystem::path& path) const override {
    WriteTable(data, path);
    return {};
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Csv, "csv", "A text table, separated by commas, semicolons, tabs or spaces.")
