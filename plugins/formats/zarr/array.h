#pragma once

#include <memory>
#include <optional>
#include <string>

#include "plugins/formats/zarr/store.h"

namespace myna {

/// Returns the array that the file `metadata` of a store describes, in Zarr's version 2 or 3; or
/// nothing for a group. What is not a series goes to the document's `left_out`.
/// @throws InputError, naming the file of the store, if it is damaged.
std::optional<Series> ZarrSeries(const std::shared_ptr<const Store>& store,
                                 const std::string& metadata, const DataSource& source,
                                 Document& document);

}  // namespace myna
