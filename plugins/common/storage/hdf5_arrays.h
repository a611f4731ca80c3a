#pragma once

#include <filesystem>
#include <highfive/H5File.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/format.h"

namespace myna {

/// Whose conventions an HDF5 file follows. One that is damaged counts as flat.
enum class Hdf5Layout : uint8_t { kNotHdf5, kFlat, kD3rlpy, kManiSkill, kMinari, kRobomimic };
Hdf5Layout LayoutOf(const DataSource& source);

/// Opens it for reading, and keeps the library from printing its errors as well as throwing them.
HighFive::File OpenHdf5(const std::filesystem::path& path);

/// Whether a group has a member that is a group. Links to other files never count.
bool HasGroup(const HighFive::Group& group, const std::string& name);

/// Returns a group's array under `name`, with its first `row_axes` axes as rows and its
/// `scale_factor` and `add_offset` applied; or nothing if it has no rows, or nothing in them.
std::optional<Series> SeriesOf(const HighFive::Group& group, const std::string& member,
                               const std::string& name, bool of_steps, size_t row_axes = 1);

/// Returns a series for each array in a group and its subgroups, named by its path, in the order of
/// their making if the file keeps that. A matrix for each step is flattened by rows. Whatever has
/// no rows is added to `left_out`.
///
/// Unless the group is `of_steps`, an array of its own with three axes cannot be read, since it may
/// be episodes by steps.
std::vector<Series> SeriesIn(const HighFive::Group& group, std::vector<std::string>& left_out,
                             bool of_steps = true);

/// Returns the strings of an array. One that was never written is empty.
std::vector<std::string> StringsOf(const HighFive::DataSet& array);

/// Returns a sheet for each of these subgroups, and leaves out the group's other members.
Document EpisodesIn(const HighFive::Group& group, const std::vector<std::string>& names);

/// Returns the subgroups called PREFIX0, PREFIX1 and so on, in the order of their numbers.
std::vector<std::string> NumberedGroups(const HighFive::Group& group, std::string_view prefix);

}  // namespace myna
