#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "apps/data/formats.h"
#include "apps/data/load.h"
#include "apps/python/conversions.h"

namespace myna {
namespace {

nb::object Matrix(const Table<>& table) {
  return ToArray(table.values(),
                 {static_cast<size_t>(table.rows()), static_cast<size_t>(table.columns())});
}

nb::list EpisodesOf(const Dataset& data) {
  nb::list episodes;
  for (const Trajectory& episode : data.episodes) {
    const std::vector steps{episode.rewards.size()};
    const nb::object actions =
        !data.action_space ? nb::none()
        : data.action_space->discrete
            ? ToArray<int64_t>(Table<int64_t>(episode.actions.view()).values(), steps)
            : Matrix(episode.actions);
    episodes.append(nb::make_tuple(
        Matrix(episode.observations), actions,
        data.rewarded ? ToArray<double>(episode.rewards, steps) : nb::none(),
        episode.ending == Ending::kRunning ? nb::none()
                                           : nb::cast(episode.ending == Ending::kTerminated)));
  }
  return episodes;
}

}  // namespace

void BindDataset(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<Dataset>(module, "Data")
      .def("__init__",
           [](Dataset* self, nb::handle table) {
             DataOptions options;
             Schema schema;
             options.Declare(schema);
             schema.Read(ToConfig(table), "a dataset");
             const nb::gil_scoped_release release;
             new (self) Dataset(LoadDataset(options, Plugins(), nullptr));
           })
      .def(
          "save",
          [](const Dataset& data, const std::filesystem::path& path,
             const std::optional<std::string>& format) {
            return WriteDataset(data, *FormatToWrite(path, format, Plugins()), path);
          },
          "path"_a, "format"_a.none(), nb::call_guard<nb::gil_scoped_release>())
      .def("episodes", &EpisodesOf)
      .def_ro("observation_names", &Dataset::observation_names)
      .def_ro("action_names", &Dataset::action_names)
      .def_ro("notes", &Dataset::notes);
}

}  // namespace myna
