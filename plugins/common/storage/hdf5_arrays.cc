#include "plugins/common/storage/hdf5_arrays.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "core/formatted.h"
#include "core/number_text.h"

namespace myna {
namespace {

// Whether a name leads to something without leaving the file, by hard links or soft ones.
bool IsLocal(const HighFive::Group& group, const std::string& name) {
  const hid_t access = H5Pcreate(H5P_LINK_ACCESS);
  H5Pset_elink_cb(access, [](auto...) -> herr_t { return -1; }, nullptr);
  const bool found = H5Oexists_by_name(group.getId(), name.c_str(), access) > 0;
  H5Pclose(access);
  return found;
}

void Read(const HighFive::DataSet& array, const std::string& name, MatrixSpan all) {
  const auto properties = array.getCreatePropertyList();
  const hid_t id = properties.getId();
  if (H5Pget_external_count(id) > 0 || H5Pget_layout(id) == H5D_VIRTUAL)
    throw UnreadableError(
        Formatted("{} is stored in other files, which Myna does not follow.", name));
  for (int k = 0; k < H5Pget_nfilters(id); ++k) {
    std::array<char, 64> filter{};
    if (H5Zfilter_avail(H5Pget_filter2(id, k, nullptr, nullptr, nullptr, filter.size(),
                                       filter.data(), nullptr)) <= 0)
      throw UnreadableError(
          Formatted("{} is compressed with {}, which HDF5 itself lacks. Save it with gzip.", name,
                    filter.data()));
  }
  array.read_raw(all.data(), HighFive::AtomicType<double>());
}

void Gather(const HighFive::Group& group, const std::string& prefix, int depth,
            std::vector<Series>& series) {
  constexpr int kDeepest = 4;  // Links may form a loop.
  std::vector<std::string> names = group.listObjectNames();
  std::ranges::sort(names, NaturallyBefore);
  for (const std::string& name : names) {
    if (!IsLocal(group, name)) {
      series.push_back(Series::Unreadable(
          prefix + name, 0, "is a link that leaves the file, which Myna does not follow"));
      continue;
    }
    const HighFive::ObjectType kind = group.getObjectType(name);
    if (kind == HighFive::ObjectType::Group && depth < kDeepest)
      Gather(group.getGroup(name), prefix + name + "/", depth + 1, series);
    if (kind != HighFive::ObjectType::Dataset) continue;

    const HighFive::DataSet array = group.getDataSet(name);
    const std::vector<size_t> shape = array.getDimensions();
    using Class = HighFive::DataTypeClass;
    const Class type = array.getDataType().getClass();  // h5py's flags are enumerations.
    if (shape.empty() || shape[0] > std::numeric_limits<int64_t>::max() ||
        (shape.size() > 2 && array.getDataType().getSize() == 1))
      continue;
    if ((type != Class::Float && type != Class::Integer && type != Class::Enum) ||
        std::count_if(shape.begin() + 1, shape.end(), [](size_t length) { return length > 1; }) >
            1) {
      series.push_back(Series::Unreadable(prefix + name, static_cast<int64_t>(shape[0]),
                                          "is not a row of numbers for each step"));
      continue;
    }
    const size_t width =
        std::accumulate(shape.begin() + 1, shape.end(), size_t{1}, std::multiplies());
    if (width == 0 || width > std::numeric_limits<int>::max()) continue;
    // An open array holds a cache, so it is opened again when it is needed.
    series.push_back(
        Series::Lazy(prefix + name, static_cast<int64_t>(shape[0]), static_cast<int>(width),
                     // NOLINTNEXTLINE(bugprone-exception-escape): moving it copies the group.
                     [group, name](MatrixSpan all) { Read(group.getDataSet(name), name, all); }));
  }
}

}  // namespace

bool IsHdf5(const DataSource& source) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  // The signature may follow a block of the user's own.
  return source.head.starts_with("\x89HDF\r\n") ||
         (is_regular_file(source.path) && H5Fis_accessible(source.path.c_str(), H5P_DEFAULT) > 0);
}

HighFive::File OpenHdf5(const std::filesystem::path& path) try {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return HighFive::File(path, HighFive::File::ReadOnly);
} catch (const HighFive::FileException& error) {
  if (std::string_view(error.what()).find("Unable to lock") == std::string_view::npos) throw;
  throw InputError(
      Formatted("{} is open for writing in another program. Close it there first.", path.string()));
}

bool HasGroup(const HighFive::Group& group, const std::string& name) {
  return IsLocal(group, name) && group.getObjectType(name) == HighFive::ObjectType::Group;
}

std::vector<Series> SeriesIn(const HighFive::Group& group) {
  std::vector<Series> series;
  Gather(group, "", 0, series);
  return series;
}

std::vector<std::string> NumberedGroups(const HighFive::Group& group, std::string_view prefix) {
  std::vector<std::string> names = group.listObjectNames();
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with(prefix) || !HasGroup(group, name);
  });
  std::ranges::sort(names, NaturallyBefore);
  return names;
}

}  // namespace myna
