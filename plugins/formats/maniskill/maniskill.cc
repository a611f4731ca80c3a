#include <algorithm>
#include <memory>

#include "core/format.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/storage/hdf5_arrays.h"

namespace myna {
namespace {

// Clears a flag on every row but the last, and returns whether it was set on any of those.
bool KeepLastFlag(Series& series) {
  Table<> flags(series.rows, 1);
  series.read(0, flags.span());
  const double last = flags.values().back();
  series = Series::Lazy(series.name, series.rows, 1,
                        [last](MatrixSpan all) { all(all.rows() - 1, 0) = last; });
  return (flags.view().topRows(flags.rows() - 1).array() != 0).any();
}

class ManiSkill final : public Format {
 public:
  using Options = NoOptions;

  ManiSkill(Options& /*options*/, const Context& /*context*/) {}

  bool Recognizes(const DataSource& source) const override {
    return LayoutOf(source) == Hdf5Layout::kManiSkill;
  }

  Document Read(const DataSource& source) const override {
    const HighFive::Group root = OpenHdf5(source.path).getGroup("/");
    Document document = EpisodesIn(root, NumberedGroups(root, "traj_"));
    bool early = false;
    for (Sheet& sheet : document.sheets) {
      for (Series& series : sheet.series) {
        // The cameras' matrices go with their pictures.
        series.image = series.image || series.name.starts_with("obs/sensor_param/") ||
                       series.name.starts_with("obs/camera_param/");
        if ((series.name != "terminated" && series.name != "truncated") || series.rows == 0 ||
            series.width != 1)
          continue;
        source.RequireWithinLimit(sizeof(double) * static_cast<double>(series.rows));
        early = KeepLastFlag(series) || early;
      }
    }
    if (early)
      document.notes.push_back(
          Formatted("{} records on after terminated or truncated is set. Those steps were kept, "
                    "and each episode ends as its last step says.",
                    source.path.string()));
    return document;
  }
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::ManiSkill, "maniskill",
            "An HDF5 file with a group traj_N for each episode, as ManiSkill records it.")
