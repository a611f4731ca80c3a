#include "plugins/common/storage/hdf5_arrays.h"

#include <algorithm>
#include <format>
#include <limits>
#include <numeric>

#include "core/number_text.h"

namespace myna {
namespace {

void Gather(const HighFive::Group& group, const std::string& prefix, int depth,
            std::vector<Series>& series) {
  constexpr int kDeepest = 4;  // Hard links may form a loop.
  std::vector<std::string> names = group.listObjectNames();
  std::ranges::sort(names, NaturallyBefore);
  for (const std::string& name : names) {
    if (group.getLinkType(name) != HighFive::LinkType::Hard) continue;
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
                     [group, name](MatrixSpan all) {
                       const HighFive::DataSet opened = group.getDataSet(name);
                       const auto properties = opened.getCreatePropertyList();
                       if (H5Pget_external_count(properties.getId()) > 0 ||
                           H5Pget_layout(properties.getId()) == H5D_VIRTUAL)
                         throw std::runtime_error(std::format(
                             "{} is stored in other files, which Myna does not follow.", name));
                       opened.read_raw(all.data(), HighFive::AtomicType<double>());
                     }));
  }
}

}  // namespace

bool IsHdf5(const DataSource& source) { return source.head.starts_with("\x89HDF\r\n"); }

HighFive::File OpenHdf5(const std::filesystem::path& path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return HighFive::File(path, HighFive::File::ReadOnly);
}

bool HasGroup(const HighFive::Group& group, const std::string& name) {
  return group.exist(name) && group.getLinkType(name) == HighFive::LinkType::Hard &&
         group.getObjectType(name) == HighFive::ObjectType::Group;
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
