#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include "apps/python/conversions.h"
#include "apps/runner/version.h"
#include "core/loader.h"
#include "core/toml.h"

// NOLINTNEXTLINE(*-identifier-naming, *-reserved-identifier, *-unnecessary-value-param)
NB_MODULE(_core, module) {
  namespace nb = nanobind;
  const nb::exception<myna::InputError> input_error(module, "InputError", PyExc_ValueError);
  module.attr("version") = std::string(myna::kVersion);
  module.attr("program") = myna::InstallPrefix() / "bin/myna";
  module.def("to_toml", [](nb::handle table) { return myna::ToToml(myna::ToConfig(table)); });
  module.def("inline_toml",
             [](nb::handle value) { return myna::InlineToml(myna::ToConfig(value)); });
  myna::BindPolicy(module);
  myna::BindSimulation(module);
}
