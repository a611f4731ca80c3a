#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <cstddef>
#include <span>
#include <vector>

#include "core/config.h"
#include "core/matrix.h"
#include "core/registry.h"

namespace myna {

namespace nb = nanobind;

using Doubles = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

/// Takes dicts, sequences, arrays, paths, numbers and text. A None in a dict is left out.
/// @throws InputError for anything else.
Config ToConfig(nb::handle object);

/// Takes whatever numpy.asarray does.
Doubles ToDoubles(nb::handle object);

/// Returns a NumPy array that owns a copy of the numbers.
template <class T>
nb::object ToArray(std::span<const T> values, const std::vector<size_t>& shape) {
  return nb::ndarray<nb::numpy, T>(const_cast<T*>(values.data()), shape.size(), shape.data())
      .cast(nb::rv_policy::copy);
}

/// The installed plugins, and those on MYNA_PLUGIN_PATH when it is first called.
const Registry& Plugins();

void BindPolicy(nb::module_& module);
void BindSimulation(nb::module_& module);

}  // namespace myna
