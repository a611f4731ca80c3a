#include <algorithm>

#include "core/format.h"
#include "core/number_text.h"
#include "core/plugin.h"
#include "plugins/formats/zarr/array.h"

namespace myna {
namespace {

class Zarr final : public Format {
 public:
  using Options = NoOptions;

  Zarr(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    if (is_directory(source.path))
      return exists(source.path / ".zgroup") || exists(source.path / "zarr.json") ||
             source.extension == ".zarr";
    if (!source.head.starts_with("PK")) return false;
    try {
      return !OpenStore(source).empty();
    } catch (const std::runtime_error&) {
      return source.extension == ".zip";  // Reading it then says how it is damaged.
    }
  }

  Document Read(const DataSource& source) const override {
    const auto store = std::make_shared<const Store>(OpenStore(source));
    Document document;
    Sheet sheet;
    for (const auto& [key, read] : *store) {
      if (!IsMetadata(key)) continue;
      if (std::optional<Series> series = ZarrSeries(store, key, source, document))
        sheet.series.push_back(std::move(*series));
    }
    if (sheet.series.empty()) throw source.Error("holds no Zarr array.");
    std::ranges::sort(sheet.series, NaturallyBefore, &Series::name);
    document.sheets.push_back(std::move(sheet));
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Zarr, "zarr", "A Zarr folder or zip, such as Diffusion Policy's replay buffers.")
