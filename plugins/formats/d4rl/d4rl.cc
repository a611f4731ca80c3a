#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/hdf5_arrays.h"

namespace myna {
namespace {

class D4rl final : public Format {
 public:
  using Options = NoOptions;

  D4rl(Options& /*options*/, const Context& /*context*/) {}

  // It takes any HDF5 file that no other format does, so that a damaged one gets a reason.
  bool Recognizes(const DataSource& source) const override {
    return LayoutOf(source) == Hdf5Layout::kFlat;
  }

  Document Read(const DataSource& source) const override {
    Document document;
    document.sheets.push_back({.series = SeriesIn(OpenHdf5(source.path).getGroup("/"),
                                                  document.left_out, /*of_steps=*/false)});
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::D4rl, "d4rl", "One flat HDF5 file, as D4RL and d3rlpy 1 write it.")
