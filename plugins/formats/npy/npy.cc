#include <fstream>
#include <memory>

#include "core/format.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/storage/numpy_arrays.h"

namespace myna {
namespace {

class Npy final : public Format {
 public:
  using Options = NoOptions;

  Npy(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return source.head.starts_with(kNumpyMagic);
  }

  Document Read(const DataSource& source) const override {
    const auto open = [path = source.path] {
      return
          [in = std::make_shared<std::ifstream>(path, std::ios::binary)](char* into, size_t count) {
            if (!in->read(into, static_cast<std::streamsize>(count)))
              throw std::runtime_error("it ends too soon.");
          };
    };
    const NumpyArray array(open, file_size(source.path));
    const std::vector<int64_t>& shape = array.shape();
    if (!array.type().numeric()) {
      throw source.Error(
          Formatted("holds {}, and not plain numbers. Save an array of numbers, or episodes of "
                    "unequal lengths as a table.",
                    array.type().name() == "|O" ? "pickled objects, which Myna never opens"
                                                : "the type " + array.type().name()));
    }
    if (shape.empty() || shape.size() > 3)
      throw source.Error(
          Formatted("has {} axes, but must be steps by columns, or episodes by steps by columns.",
                    shape.size()));
    const Series all = array.ToSeries("", shape.size() == 3 ? 2 : 1);
    source.RequireWithinLimit(sizeof(double) * static_cast<double>(all.rows) * all.width);
    if (all.rows == 0 || all.width == 0) throw source.Error("is an empty array.");

    const auto whole = std::make_shared<Table<>>(all.rows, all.width);
    all.read(0, whole->span());
    Document document{.sheets = {}, .named = false};
    const int64_t episodes = shape.size() == 3 ? shape[0] : 1;
    for (int64_t e = 0; e < episodes; ++e) {
      Sheet& sheet = document.sheets.emplace_back(
          Sheet{.series = {}, .episode = shape.size() == 3 ? Formatted("episode {}", e) : ""});
      const int64_t rows = all.rows / episodes;
      for (int j = 0; j < all.width; ++j) {
        sheet.series.push_back(
            {.name = std::to_string(j),
             .rows = rows,
             .read = [whole, start = e * rows, j](int64_t first, MatrixSpan into) {
               into = whole->view().block(start + first, j, into.rows(), 1);
             }});
      }
    }
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Npy, "npy", "One NumPy array: steps by columns, or episodes by steps by columns.")
