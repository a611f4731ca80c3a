#include "core/format.h"
#include "core/plugin.h"
#include "plugins/common/storage/hdf5_arrays.h"

namespace myna {
namespace {

class D4rl final : public Format {
 public:
  using Options = NoOptions;

  D4rl(Options& /*options*/, const Context& /*context*/) {}

  // It takes any HDF5 file that is not laid out in episodes, so that a damaged one gets a reason.
  bool Recognizes(const DataSource& source) const override {
    if (!IsHdf5(source)) return false;
    try {
      const HighFive::Group root = OpenHdf5(source.path).getGroup("/");
      return NumberedGroups(root, "episode_").empty() &&
             (!HasGroup(root, "data") || NumberedGroups(root.getGroup("data"), "demo_").empty());
    } catch (const HighFive::Exception&) {
      return true;
    }
  }

  Document Read(const DataSource& source) const override {
    return {.sheets = {{.series = SeriesIn(OpenHdf5(source.path).getGroup("/"))}}};
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::D4rl, "d4rl", "One flat HDF5 file, as D4RL and d3rlpy write it.")
