#pragma once

#include <filesystem>
#include <highfive/H5File.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

bool IsHdf5(const DataSource& source);
/// Opens it for reading, and keeps the library from printing its errors as well as throwing them.
HighFive::File OpenHdf5(const std::filesystem::path& path);

/// Whether a group has a member that is a group. Links to other files never count.
bool HasGroup(const HighFive::Group& group, const std::string& name);

/// Returns a series for each array of numbers or flags in a group and its subgroups, named by its
/// path. Images, which are bytes along more than two axes, are left out.
std::vector<Series> SeriesIn(const HighFive::Group& group);

/// Returns the subgroups called PREFIX0, PREFIX1 and so on, in the order of their numbers.
std::vector<std::string> NumberedGroups(const HighFive::Group& group, std::string_view prefix);

}  // namespace myna
