#include "plugins/common/storage/arrow_tables.h"

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/util/thread_pool.h>
#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <deque>
#include <mutex>

#include "core/formatted.h"
#include "core/number_text.h"
#include "core/parallel.h"

namespace myna {
namespace {

using Array = std::shared_ptr<arrow::ChunkedArray>;

bool IsList(const arrow::DataType& type) { return arrow::is_list(type.id()); }

Array Cast(const Array& array, const std::shared_ptr<arrow::DataType>& type) {
  if (array->type()->Equals(type)) return array;
  return Checked(arrow::compute::Cast(array, arrow::compute::CastOptions::Unsafe(type)))
      .chunked_array();
}

Array AsLists(const arrow::ChunkedArray& lists) {
  return Cast(std::make_shared<arrow::ChunkedArray>(lists.chunks(), lists.type()),
              arrow::large_list(lists.type()->field(0)));
}

// Returns the elements of all the lists, end to end.
Array Flattened(const arrow::ChunkedArray& lists) {
  arrow::ArrayVector parts;
  for (const Array uniform = AsLists(lists); const auto& chunk : uniform->chunks())
    parts.push_back(Checked(static_cast<const arrow::LargeListArray&>(*chunk).Flatten()));
  return std::make_shared<arrow::ChunkedArray>(parts, lists.type()->field(0)->type());
}

Array StorageOf(const arrow::ChunkedArray& extension) {
  arrow::ArrayVector parts;
  for (const auto& chunk : extension.chunks())
    parts.push_back(static_cast<const arrow::ExtensionArray&>(*chunk).storage());
  return std::make_shared<arrow::ChunkedArray>(
      parts, static_cast<const arrow::ExtensionType&>(*extension.type()).storage_type());
}

// A column's chunks, which it casts when they are first asked for.
template <class Chunk>
class Chunks {
 public:
  Chunks(Array array, std::shared_ptr<arrow::DataType> type)
      : array_(std::move(array)), type_(std::move(type)) {}

  // Calls `visit(chunk, index in it, row from 0)` for each row of a range.
  template <class Visitor>
  void ForEach(int64_t first, int64_t count, const Visitor& visit) {
    if (starts_.empty()) {
      array_ = Cast(array_, type_);
      starts_.push_back(0);
      for (const auto& chunk : array_->chunks())
        starts_.push_back(starts_.back() + chunk->length());
    }
    auto c = std::ranges::upper_bound(starts_, first) - starts_.begin() - 1;
    for (int64_t row = 0; row < count; ++c) {
      const auto& chunk = static_cast<const Chunk&>(*array_->chunk(c));
      const int64_t shift = first - starts_[c];
      for (const int64_t end = std::min(count, chunk.length() - shift); row < end; ++row)
        visit(chunk, row + shift, row);
    }
  }

 private:
  Array array_;
  std::shared_ptr<arrow::DataType> type_;
  std::vector<int64_t> starts_;
};

double NumberIn(std::string_view cell, const NumberParser& parse) {
  cell = Trim(cell);
  if (const auto number = parse ? parse(cell) : ParseNumber(cell)) return *number;
  if (boost::iequals(cell, "true") || boost::iequals(cell, "yes")) return 1;
  return boost::iequals(cell, "false") || boost::iequals(cell, "no") ? 0 : std::nan("");
}

void ReadText(const Array& column, const NumberParser& parse, Series& series) {
  const auto chunks =
      std::make_shared<Chunks<arrow::LargeBinaryArray>>(column, arrow::large_binary());
  series.read = [chunks, parse](int64_t first, MatrixSpan into) {
    chunks->ForEach(first, into.rows(), [&](const auto& chunk, int64_t i, int64_t row) {
      into(row, 0) = NumberIn(chunk.GetView(i), parse);
    });
  };
  series.text = [chunks](int64_t row) {
    std::string cell;
    chunks->ForEach(row, 1, [&](const auto& chunk, int64_t i, int64_t /*row*/) {
      cell = Trim(chunk.GetView(i));
    });
    return boost::iequals(cell, "nan") ? "" : cell;
  };
  series.labels = [text = series.text, rows = series.rows] {
    std::vector<std::string> labels(rows);
    for (int64_t row = 0; row < rows; ++row) labels[row] = text(row);
    return labels;
  };
}

void ReadNumbers(const Array& column, Series& series) {
  series.read = [chunks = std::make_shared<Chunks<arrow::DoubleArray>>(column, arrow::float64())](
                    int64_t first, MatrixSpan into) {
    chunks->ForEach(first, into.rows(), [&](const auto& chunk, int64_t i, int64_t row) {
      into(row, 0) = chunk.IsValid(i) ? chunk.Value(i) : std::nan("");
    });
  };
  series.labels = [column] {
    Series text{.name = "", .rows = column->length(), .read = {}};
    ReadText(Cast(column, arrow::large_utf8()), {}, text);
    return text.labels();
  };
}

void ReadSeconds(const Array& column, Series& series) {
  // The units are numbered from seconds on, each a thousandth of the one before.
  const double ticks = std::pow(
      1000, static_cast<int>(static_cast<const arrow::DurationType&>(*column->type()).unit()));
  ReadNumbers(Cast(column, arrow::int64()), series);
  series.read = [read = series.read, ticks](int64_t first, MatrixSpan into) {
    read(first, into);
    into /= ticks;
  };
}

void ReadLists(const Array& column, Series& series) {
  int64_t filled = 0;
  while (filled + 1 < column->length() && column->Slice(filled, 1)->null_count() > 0) ++filled;
  const int width = series.width = std::max<int>(Flattened(*column->Slice(filled, 1))->length(), 1);
  series.read = [chunks = std::make_shared<Chunks<arrow::LargeListArray>>(
                     column, arrow::large_list(arrow::float64())),
                 width, name = series.name](int64_t first, MatrixSpan into) {
    chunks->ForEach(first, into.rows(), [&](const auto& chunk, int64_t i, int64_t row) {
      const auto& values = static_cast<const arrow::DoubleArray&>(*chunk.values());
      if (chunk.IsValid(i) && chunk.value_length(i) != width)
        throw std::runtime_error(
            Formatted("row {} of column {} has {} numbers, but the first has {}.", first + row,
                      name, chunk.value_length(i), width));
      for (int j = 0; j < width; ++j) {
        const int64_t k = chunk.value_offset(i) + j;
        into(row, j) = chunk.IsValid(i) && values.IsValid(k) ? values.Value(k) : std::nan("");
      }
    });
  };
}

Series SeriesOf(std::string name, Array column, const NumberParser& parse) {
  const auto numeric = [](const arrow::DataType& type) {
    return arrow::is_numeric(type.id()) || arrow::is_decimal(type.id()) ||
           type.id() == arrow::Type::BOOL || type.id() == arrow::Type::NA;
  };
  if (column->type()->id() == arrow::Type::EXTENSION) column = StorageOf(*column);
  if (column->type()->id() == arrow::Type::DICTIONARY)
    column = Cast(column, static_cast<const arrow::DictionaryType&>(*column->type()).value_type());
  if (arrow::is_temporal(column->type()->id())) column = Cast(column, arrow::large_utf8());
  const arrow::DataType& type = *column->type();
  Series series{.name = std::move(name), .rows = column->length(), .read = {}};
  if (numeric(type)) ReadNumbers(column, series);
  if (type.id() == arrow::Type::DURATION) ReadSeconds(column, series);
  if (arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id()) ||
      type.id() == arrow::Type::FIXED_SIZE_BINARY)
    ReadText(column, parse, series);
  if (IsList(type) && numeric(*type.field(0)->type())) ReadLists(column, series);
  return series.read
             ? series
             : Series::Unreadable(series.name, series.rows, "has the type " + type.ToString());
}

void Gather(const std::string& name, const Array& column, const NumberParser& parse,
            std::vector<Series>& all) {
  if (column->type()->id() != arrow::Type::STRUCT) {
    all.push_back(SeriesOf(name, column, parse));
    return;
  }
  const arrow::ChunkedArrayVector members = Checked(column->Flatten());
  for (int k = 0; k < std::ssize(members); ++k) {
    const arrow::Field& member = *column->type()->field(k);
    Gather(name + "/" + member.name(), members[k], parse, all);
    if (arrow::is_base_binary_like(member.type()->id())) all.back().image = true;
  }
}

// Whether each row is an episode. Its observations are then a list of lists; or, if they are
// discrete, a list like its rewards or infos.
bool HasEpisodeRows(const arrow::Table& table) {
  const auto list = [&](std::initializer_list<const char*> names, int depth) {
    return std::ranges::any_of(names, [&](const char* name) {
      const Array column = table.GetColumnByName(name);
      return column != nullptr && IsList(*column->type()) &&
             (depth == 1 || IsList(*column->type()->field(0)->type()));
    });
  };
  return (list({"obs"}, 1) && list({"acts"}, 1) &&
          (list({"obs"}, 2) || list({"infos", "rews"}, 1))) ||
         (list({"obs", "observations"}, 2) && list({"actions"}, 1) &&
          list({"rewards", "dones"}, 1));
}

}  // namespace

void LimitArrowThreads() { Check(arrow::SetCpuThreadPoolCapacity(Threads())); }

std::vector<Series> SeriesOf(const arrow::Table& table, const NumberParser& parse) {
  std::vector<Series> all;
  for (int j = 0; j < table.num_columns(); ++j)
    Gather(table.field(j)->name(), table.column(j), parse, all);
  return all;
}

void AddSheets(const arrow::Table& table, Document& document) {
  if (!HasEpisodeRows(table)) {
    document.sheets.push_back({.series = SeriesOf(table)});
    return;
  }
  const size_t before = document.sheets.size();
  for (int64_t row = 0; row < table.num_rows(); ++row)
    document.sheets.push_back({.series = {}, .episode = Formatted("episode {}", before + row)});
  for (int j = 0; j < table.num_columns(); ++j) {
    const std::string& name = table.field(j)->name();
    // `terminal` is among these. It is true of time-outs too.
    if (!IsList(*table.field(j)->type())) {
      document.left_out.push_back(name);
      continue;
    }
    for (int64_t row = 0; row < table.num_rows(); ++row)
      Gather(name, Flattened(*table.column(j)->Slice(row, 1)), {},
             document.sheets[before + row].series);
  }
}

arrow::MemoryPool& NewPool(const DataSource& source) {
  static std::mutex mutex;
  static auto* const pools = new std::deque<arrow::CappedMemoryPool>;
  const std::scoped_lock lock(mutex);
  return pools->emplace_back(arrow::default_memory_pool(),
                             static_cast<int64_t>(std::min(source.size_limit, 1e18)));
}

std::shared_ptr<arrow::Table> ReadArrow(const DataSource& source, arrow::MemoryPool& pool) {
  return source.Reading([&] {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = &pool;
    const auto file = Checked(arrow::io::ReadableFile::Open(source.path, &pool));
    const auto table =
        source.head.starts_with("ARROW1")
            ? Checked(arrow::ipc::RecordBatchFileReader::Open(file, options))->ToTable()
            : Checked(arrow::ipc::RecordBatchStreamReader::Open(file, options))->ToTable();
    if (table.status().IsOutOfMemory()) source.RequireWithinLimit(source.size_limit * 1.001);
    Check(Checked(table)->ValidateFull());
    return *table;
  });
}

}  // namespace myna
