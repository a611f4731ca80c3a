#include <arrow/array.h>
#include <arrow/buffer.h>
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "core/format.h"
#include "core/formatted.h"
#include "core/number_text.h"
#include "core/plugin.h"
#include "plugins/common/storage/arrow_tables.h"
#include "plugins/formats/csv/rows.h"
#include "plugins/formats/csv/writer.h"

namespace myna {
namespace {

// Cells that were kept as text may show more of the notation than the first lines did.
std::vector<Series> ReadSeries(const TextFile& file, const DataSource& source, const Layout& layout,
                               std::vector<std::string>& notes, EmptyRows& empty) {
  const auto table =
      Checked(ReadRows(file, source, layout, notes, empty)->RenameColumns(layout.names));
  Notation notation = layout.notation;
  for (int j = 0; j < table->num_columns(); ++j) {
    for (const auto& chunk : table->column(j)->chunks()) {
      const auto* cells = dynamic_cast<const arrow::LargeBinaryArray*>(chunk.get());
      for (int64_t i = 0; cells != nullptr && i < cells->length(); ++i)
        notation.Observe(j, Trim(cells->GetView(i)));
    }
  }
  return SeriesOf(*table, [notation](std::string_view cell) { return notation.Parse(cell); });
}

// Only the loader knows where the episodes end, and so whether an empty row matters.
Series GapsOf(const EmptyRows& empty, int64_t rows) {
  const auto lines = std::make_shared<const EmptyRows>(empty);
  Series gaps = Series::Lazy("myna_gaps", rows, 1, [lines](MatrixSpan all) {
    for (const auto& [row, line] : *lines) {
      if (row < all.rows()) all(row, 0) = 1;
    }
  });
  gaps.place = [lines](int64_t row) { return Formatted("line {}", lines->at(row)); };
  return gaps;
}

// The loader compares them between files.
Series UnitsOf(const Layout& layout) {
  Series units = Series::Lazy("myna_units", 0, static_cast<int>(layout.names.size()),
                              [](MatrixSpan /*all*/) {});
  units.columns = layout.names;
  units.labels = [stated = layout.units] { return stated; };
  return units;
}

void TakeChoices(const DataSource& source, Document& document) {
  std::vector<Series>& all = document.sheets[0].series;
  const auto found = std::ranges::find(all, kChoicesColumn, &Series::name);
  if (found == all.end() || found->rows == 0) return;
  double choices = 0;
  found->read(0, {&choices, 1, 1});
  if (choices < 0 || choices > 1e6 || choices != std::floor(choices))
    throw source.Error(Formatted("should have a number of choices in column {}.", kChoicesColumn));
  document.action_space =
      choices > 0 ? Space::Discrete(static_cast<int>(choices)) : Space::Unbounded(1);
  all.erase(found);
}

class Csv final : public Format, public WritableFormat {
 public:
  enum class Mark : uint8_t { kPoint, kComma };
  struct Options {
    std::optional<Mark> decimal;

    void Declare(Schema& schema) {
      schema.Choice(
          "decimal", decimal, {"point", "comma"},
          "The decimal mark; the other then parts thousands. By default, the cells show it.");
    }
  };

  Csv(Options& options, const Context& /*context*/) {
    if (options.decimal) mark_ = options.decimal == Mark::kPoint ? '.' : ',';
  }

  bool Recognizes(const DataSource& source) const override {
    const bool packed =
        std::ranges::count(std::array{".gz", ".zst", ".zstd", ".bz2"}, source.extension) > 0;
    const std::string extension =
        packed ? boost::to_lower_copy(source.path.stem().extension().string()) : source.extension;
    return !source.head.empty() &&
           std::ranges::count(std::array{".csv", ".tsv", ".txt", ".dat", ".tab"}, extension) > 0;
  }

  Document Read(const DataSource& source) const override {
    constexpr int64_t kHead = 1 << 20;
    const TextFile file = OpenText(source);
    const auto bytes = Checked(file->ReadAt(0, std::min(kHead, Checked(file->GetSize()))));
    const std::string_view head(*bytes);
    if (head.substr(0, 512).find('\0') != std::string::npos)
      throw source.Error(
          "is not plain text: it may be UTF-16, or a spreadsheet's own format. Save it as CSV in "
          "UTF-8.");
    const Layout layout =
        FindLayout(bytes->size() < kHead ? head : head.substr(0, head.find_last_of("\r\n") + 1),
                   mark_, source);

    LimitArrowThreads();
    Document document{.sheets = {}, .named = layout.named, .notes = layout.notes};
    EmptyRows empty;
    document.sheets.push_back({.series = ReadSeries(file, source, layout, document.notes, empty)});
    std::vector<Series>& all = document.sheets[0].series;
    // These read the file again, so that nothing of it stays open or in memory for them.
    const auto origin = std::make_shared<const std::pair<DataSource, Layout>>(source, layout);
    for (size_t j = 0; j < all.size(); ++j) {
      all[j].place = [origin](int64_t row) {
        return PlaceOf(OpenText(origin->first), origin->second, row);
      };
      if (all[j].text) continue;
      all[j].labels = [origin, j] {
        Layout as_text = origin->second;
        as_text.numeric[j] = false;
        std::vector<std::string> repeated;
        EmptyRows known;
        return ReadSeries(OpenText(origin->first), origin->first, as_text, repeated, known)[j]
            .labels();
      };
    }
    if (EndsInsideNumber(file, layout)) {
      const std::string message = Formatted(
          "{}, {}: column {} has fewer digits than the rows above, and no line end. Is the file "
          "cut "
          "off? If it is whole, end the line.",
          source.path.string(), all.back().place(all.back().rows - 1), all.back().name);
      all.back().read = [message](int64_t /*first*/, MatrixSpan /*into*/) {
        throw InputError(message);
      };
    }
    if (layout.trailing) all.pop_back();
    if (!empty.empty()) all.push_back(GapsOf(empty, all[0].rows));
    if (!layout.units.empty()) all.push_back(UnitsOf(layout));
    TakeChoices(source, document);
    return document;
  }

  std::vector<std::string> Write(const Dataset& data,
                                 const std::filesystem::path& path) const override {
    return WriteTable(data, path);
  }

 private:
  std::optional<char> mark_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Csv, "csv", "A text table, separated by commas, semicolons, tabs or spaces.")
