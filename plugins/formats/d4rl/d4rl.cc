#include <algorithm>
#include <optional>

#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/hdf5_arrays.h"
#include "plugins/common/storage/stacks/stacks.h"

namespace myna {
namespace {

ShapedArray Shaped(const HighFive::Group& root, const std::string& name) {
  const HighFive::DataSet array = root.getDataSet(name);
  const std::vector<size_t> lengths = array.getDimensions();
  return {.name = name,
          .shape = {lengths.begin(), lengths.end()},
          .real = array.getDataType().getClass() == HighFive::DataTypeClass::Float,
          .series = [&root, &name](size_t row_axes) {
            return SeriesOf(root, name, name, /*of_steps=*/true, row_axes).value();
          }};
}

class D4rl final : public Format {
 public:
  struct Options {
    std::optional<bool> stacked;

    void Declare(Schema& schema) { schema.Add("stacked", stacked, kStackedHelp); }
  };

  D4rl(Options& options, const Context& /*context*/) : stacked_(options.stacked) {}

  // It takes any HDF5 file that no other format does, so that a damaged one gets a reason.
  bool Recognizes(const DataSource& source) const override {
    return LayoutOf(source) == Hdf5Layout::kFlat;
  }

  Document Read(const DataSource& source) const override {
    const HighFive::Group root = OpenHdf5(source.path).getGroup("/");
    Document document;
    std::vector<Series> all = SeriesIn(root, document.left_out, /*of_steps=*/stacked_.has_value());
    std::vector<ShapedArray> arrays;
    std::vector<std::string> others;
    for (const Series& series : all) {
      if (series.rows > 0 && series.name.find('/') == std::string::npos) {
        arrays.push_back(Shaped(root, series.name));
      } else {
        others.push_back(series.name);
      }
    }
    const bool pictures = std::ranges::any_of(
        all, [](const Series& series) { return series.image && IsObservationName(series.name); });
    if (stacked_ ? *stacked_ : !pictures && IsStacked(arrays, "d4rl", source)) {
      AddStackedEpisodes(arrays, source, document);
      std::ranges::move(others, std::back_inserter(document.left_out));
    } else {
      document.sheets.push_back({.series = std::move(all)});
    }
    return document;
  }

 private:
  std::optional<bool> stacked_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::D4rl, "d4rl", "One flat HDF5 file, as D4RL and d3rlpy 1 write it.")
