#include "plugins/formats/csv/rows.h"

#include <arrow/buffer.h>
#include <arrow/csv/reader.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/util/compression.h>
#include <algorithm>
#include <set>

#include "core/formatted.h"
#include "core/number_text.h"
#include "plugins/common/storage/arrow_tables.h"

namespace myna {
namespace {

using TablePointer = std::shared_ptr<arrow::Table>;

std::shared_ptr<arrow::Buffer> TextFrom(const TextFile& file, int64_t offset) {
  return Checked(file->ReadAt(offset, Checked(file->GetSize()) - offset));
}

/// Calls `visit(line, its number, whether it is data)` for each line below the header.
/// A row with the id #2 was commented out if other rows have the id 2.
template <class Visitor>
void ForEachLine(const TextFile& file, const Layout& layout, const Visitor& visit) {
  const auto bytes = TextFrom(file, static_cast<int64_t>(layout.data_offset));
  const auto id = [&](std::string_view line) {
    return line.substr(0, line.find(layout.separator));
  };
  std::set<std::string_view> ids;
  std::string_view rest(*bytes);
  if (layout.hash_ids && rest.find('#') != std::string_view::npos) {
    while (!rest.empty()) ids.insert(id(TakeLine(rest)));
  }
  rest = std::string_view(*bytes);
  for (int64_t number = layout.data_line; !rest.empty(); ++number) {
    const std::string_view line = TakeLine(rest);
    visit(line, number,
          !IsEmpty(line, layout.separator) && !IsComment(line, layout.separator, layout.hash_ids) &&
              !(line.starts_with('#') && ids.contains(id(line.substr(1)))));
  }
}

/// Returns the rows of data alone, with one space for each run of them where they separate.
std::shared_ptr<arrow::Buffer> Tidied(const TextFile& file, const DataSource& source,
                                      const Layout& layout, std::vector<std::string>& notes,
                                      EmptyRows& empty) {
  std::string text;
  int64_t rows = 0;
  std::vector<int64_t> kept;
  std::vector<int64_t> skipped;
  ForEachLine(file, layout, [&](std::string_view line, int64_t number, bool data) {
    if (line.starts_with('#')) {
      const std::vector<std::string> cells = Split(Trim(line.substr(1)), layout.separator);
      if (cells.size() == layout.names.size() && std::ranges::any_of(cells, IsNumber))
        (data ? kept : skipped).push_back(number);
    }
    if (!data) {
      if (IsEmpty(line, layout.separator) && line.find_first_not_of(' ') != std::string_view::npos)
        empty.try_emplace(rows, number);
      return;
    }
    ++rows;
    if (layout.separator == ' ') {
      std::ranges::unique_copy(Trim(line), std::back_inserter(text),
                               [](char a, char b) { return a == ' ' && b == ' '; });
    } else {
      text += line;
    }
    text += '\n';
  });
  for (const auto& [lines, fate] :
       {std::pair{&kept, "read as data"}, {&skipped, "skipped as comments"}}) {
    if (!lines->empty())
      notes.push_back(Formatted("In {}, rows that start with # were {}: {} in all, from line {}.",
                                source.path.string(), fate, lines->size(), lines->front()));
  }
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
  convert.decimal_point = layout.notation.mark().value_or('.');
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

}  // namespace

TextFile OpenText(const DataSource& source) {
  constexpr double kLettersPerByte = 3;  // A number of 8 bytes takes up to 24 letters.
  const auto file = Checked(arrow::io::ReadableFile::Open(source.path));
  source.RequireWithinLimit(static_cast<double>(Checked(file->GetSize())) / kLettersPerByte);
  for (const auto& [magic, type] : {std::pair{"\x1f\x8b", arrow::Compression::GZIP},
                                    {"\x28\xb5\x2f\xfd", arrow::Compression::ZSTD},
                                    {"BZh9", arrow::Compression::BZ2}}) {
    if (!source.head.starts_with(magic)) continue;
    const auto codec = Checked(arrow::util::Codec::Create(type));
    const auto in = Checked(arrow::io::CompressedInputStream::Make(codec.get(), file));
    std::string text;
    for (size_t before = -1; text.size() != before;) {
      before = text.size();
      text += std::string_view(*Checked(in->Read(1 << 20)));
      source.RequireWithinLimit(static_cast<double>(text.size()));
    }
    return std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(text)));
  }
  return file;
}

// A clean file is parsed straight from the disk. Each further attempt is slower, and takes more
// forms.
TablePointer ReadRows(const TextFile& file, const DataSource& source, const Layout& layout,
                      std::vector<std::string>& notes, EmptyRows& empty) {
  Check(file->Seek(static_cast<int64_t>(layout.data_offset)));
  auto table = Parse(file, layout, nullptr);
  // Text, or a gap, in every column could be a row of bare separators or a comment.
  const auto whole = [](const auto& column) {
    return column->null_count() == 0 && column->type()->Equals(arrow::float64());
  };
  if (table.ok() && std::ranges::any_of((*table)->columns(), whole) && layout.numeric[0])
    return *table;
  table = TablePointer();

  const auto tidied = Tidied(file, source, layout, notes, empty);
  table = Parse(std::make_shared<arrow::io::BufferReader>(tidied), layout, nullptr);
  if (table.ok()) return *table;
  std::optional<arrow::csv::InvalidRow> ragged;
  table = Parse(std::make_shared<arrow::io::BufferReader>(tidied), layout, &ragged);
  if (!ragged) return Checked(table);
  const bool few = ragged->actual_columns < ragged->expected_columns;
  throw InputError(Formatted("{}, {}: the row has {} cells, but should have {}. It {} column {}.{}",
                             source.path.string(), PlaceOf(file, layout, ragged->number - 1),
                             ragged->actual_columns, ragged->expected_columns,
                             few ? "stops before" : "goes on after",
                             few ? layout.names[ragged->actual_columns] : layout.names.back(),
                             few ? " Is the file cut off?" : ""));
}

std::string PlaceOf(const TextFile& file, const Layout& layout, int64_t row) {
  int64_t found = 0;
  ForEachLine(file, layout, [&](std::string_view /*line*/, int64_t number, bool data) {
    if (data && row-- == 0) found = number;
  });
  return Formatted("line {}", found);
}

bool EndsInsideNumber(const TextFile& file, const Layout& layout) {
  constexpr int64_t kTail = 1 << 14;
  constexpr size_t kLeastRows = 8;
  const auto bytes = TextFrom(
      file, std::max(static_cast<int64_t>(layout.data_offset), Checked(file->GetSize()) - kTail));
  std::string_view rest(*bytes);
  if (rest.ends_with('\n') || rest.ends_with('\r')) return false;
  std::vector<size_t> decimals;  // With any exponent.
  for (TakeLine(rest); !rest.empty();) {
    const std::string cell = Split(TakeLine(rest), layout.separator).back();
    if (IsNumber(cell)) {
      decimals.push_back(cell.size() - std::min(cell.find_first_of(".,"), cell.size()));
    } else if (rest.empty()) {
      return false;
    }
  }
  if (decimals.size() <= kLeastRows) return false;
  const auto [least, most] = std::ranges::minmax(std::span(decimals).first(decimals.size() - 1));
  // Where trailing zeros are dropped, a few digits fewer are chance.
  return decimals.back() + (least == most ? 0 : 3) < least;
}

}  // namespace myna
