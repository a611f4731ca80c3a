#include <algorithm>
#include <optional>

#include "core/format.h"
#include "core/formatted.h"
#include "core/plugin.h"
#include "plugins/common/storage/hdf5_arrays.h"

namespace myna {
namespace {

class Robomimic final : public Format {
 public:
  struct Options {
    std::optional<std::string> mask;

    void Declare(Schema& schema) {
      schema.Add("mask", mask,
                 "Read only the demonstrations that this filter key lists, such as train.");
    }
  };

  Robomimic(Options& options, const Context& /*context*/) : mask_(options.mask) {}

  bool Recognizes(const DataSource& source) const override {
    return LayoutOf(source) == Hdf5Layout::kRobomimic;
  }

  Document Read(const DataSource& source) const override {
    const HighFive::File file = OpenHdf5(source.path);
    const HighFive::Group data = file.getGroup("data");
    std::vector<std::string> names = NumberedGroups(data, "demo_");
    if (mask_) {
      const auto masks =
          file.exist("mask") ? file.getGroup("mask").listObjectNames() : std::vector<std::string>();
      if (std::ranges::count(masks, *mask_) == 0)
        throw source.Error(Formatted("has no mask \"{}\". {}", *mask_, Suggest(*mask_, masks)));
      const std::vector<std::string> listed = StringsOf(file.getDataSet("mask/" + *mask_));
      std::erase_if(names,
                    [&](const std::string& name) { return std::ranges::count(listed, name) == 0; });
    }

    Document document = EpisodesIn(data, names);
    if (mask_)
      std::erase_if(document.left_out,
                    [](const std::string& name) { return name.starts_with("demo_"); });
    const auto has_keys = [&](const std::string& name) {
      return HasGroup(data.getGroup(name), "obs");
    };
    const bool keyed = std::ranges::any_of(names, has_keys);
    if (keyed) {  // Otherwise another program wrote it, and the usual names apply.
      document.observations = {"obs/*"};
      document.actions = {"actions"};
    }
    for (Sheet& sheet : document.sheets) {
      const bool raw = std::ranges::count(sheet.series, "states", &Series::name) > 0 &&
                       std::ranges::none_of(sheet.series, IsObservationName, &Series::name);
      if (keyed ? !has_keys(sheet.episode) : raw)
        throw source.Error(Formatted(
            "has no observations in {}. Make them with robomimic's dataset_states_to_obs.py.",
            sheet.episode));
      // It marks each step of success, and not the end.
      if (std::erase_if(sheet.series, [](const Series& series) { return series.name == "dones"; }) >
          0)
        document.left_out.emplace_back("dones");
    }
    return document;
  }

 private:
  std::optional<std::string> mask_;
};

}  // namespace
}  // namespace myna

MYNA_PLUGIN(myna::Robomimic, "robomimic",
            "A robomimic file's low-dimensional observations and its actions.")
