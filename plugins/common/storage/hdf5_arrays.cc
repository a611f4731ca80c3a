#include "plugins/common/storage/hdf5_arrays.h"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>
#include <numeric>
#include <set>

#include "core/formatted.h"
#include "core/memory.h"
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

HighFive::DataSet OpenReadable(const HighFive::Group& group, const std::string& name) {
  const HighFive::DataSet array = group.getDataSet(name);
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
  return array;
}

std::vector<std::string> MembersOf(const HighFive::Group& group) {
  unsigned order = 0;
  H5Pget_link_creation_order(group.getCreatePropertyList().getId(), &order);
  if ((order & H5P_CRT_ORDER_TRACKED) != 0)
    return group.listObjectNames(HighFive::IndexType::CRT_ORDER);
  std::vector<std::string> names = group.listObjectNames();
  std::ranges::sort(names, NaturallyBefore);
  return names;
}

std::vector<std::string> Labels(const HighFive::DataSet& array) {
  if (array.getDataType().getClass() == HighFive::DataTypeClass::String) return StringsOf(array);
  std::vector<uint64_t> bits(array.getElementCount());
  array.read_raw(bits.data(), array.getDataType());
  std::vector<std::string> labels(bits.size());
  std::ranges::transform(bits, labels.begin(), [](uint64_t id) { return std::to_string(id); });
  return labels;
}

// Returns an attribute's number for each column, or `absent` if the array lacks it.
Eigen::RowVectorXd AttributeOf(const HighFive::DataSet& array, const std::string& name,
                               Eigen::Index columns, double absent) {
  if (!array.hasAttribute(name)) return Eigen::RowVectorXd::Constant(columns, absent);
  const HighFive::Attribute attribute = array.getAttribute(name);
  Eigen::RowVectorXd values(attribute.getSpace().getElementCount());
  if ((values.size() != 1 && values.size() != columns) ||
      H5Aread(attribute.getId(), H5T_NATIVE_DOUBLE, values.data()) < 0)
    throw UnreadableError(
        Formatted("the {} of {} must be a number, or one for each column.", name, array.getPath()));
  return values.replicate(1, columns / values.size());
}

// Returns the stored values that the CF conventions' attributes declare to be missing.
std::vector<double> MissingCodes(const HighFive::DataSet& array) {
  const bool single = array.getDataType() == HighFive::AtomicType<float>();
  std::vector<double> codes;
  for (const char* name : {"_FillValue", "missing_value"}) {
    if (!array.hasAttribute(name)) continue;
    const HighFive::Attribute attribute = array.getAttribute(name);
    std::vector<double> values(attribute.getSpace().getElementCount());
    if (H5Aread(attribute.getId(), H5T_NATIVE_DOUBLE, values.data()) < 0) continue;
    for (const double value : values) codes.push_back(single ? static_cast<float>(value) : value);
  }
  return codes;
}

// By the CF conventions, a value is stored * scale_factor + add_offset, unless it is missing.
void ReadUnpacked(const HighFive::DataSet& array, MatrixSpan all) {
  array.read_raw(all.data(), HighFive::AtomicType<double>());
  for (const double code : MissingCodes(array))
    all = (all.array() == code).select(std::numeric_limits<double>::quiet_NaN(), all);
  if (!array.hasAttribute("scale_factor") && !array.hasAttribute("add_offset")) return;
  const Eigen::RowVectorXd scale = AttributeOf(array, "scale_factor", all.cols(), 1);
  const Eigen::RowVectorXd offset = AttributeOf(array, "add_offset", all.cols(), 0);
  for (Eigen::Index i = 0; i < all.rows(); ++i) {
    for (Eigen::Index j = 0; j < all.cols(); ++j) all(i, j) = (all(i, j) * scale[j]) + offset[j];
  }
}

// Adds a series NAME/FIELD for each field of a table of records.
void AddFields(const HighFive::Group& group, const std::string& member, const std::string& name,
               std::vector<Series>& all) {
  const HighFive::DataSet array = group.getDataSet(member);
  const HighFive::DataType type = array.getDataType();
  const auto rows = static_cast<int64_t>(array.getElementCount());
  for (int k = 0; k < H5Tget_nmembers(type.getId()); ++k) {
    const std::unique_ptr<char, decltype(&H5free_memory)> text(H5Tget_member_name(type.getId(), k),
                                                               H5free_memory);
    const std::string field = text.get();
    const std::string path = Formatted("{}/{}", name, field);
    const H5T_class_t kind = H5Tget_member_class(type.getId(), k);
    if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) {
      all.push_back(Series::Unreadable(path, rows, "is a field that is not one number"));
      continue;
    }
    // NOLINTNEXTLINE(bugprone-exception-escape): moving it copies the group.
    all.push_back(Series::Lazy(path, rows, 1, [group, member, field](MatrixSpan into) {
      const std::vector<HighFive::CompoundType::member_def> only{
          {field, HighFive::AtomicType<double>()}};
      OpenReadable(group, member).read_raw(into.data(), HighFive::CompoundType(only));
    }));
  }
}

bool IsTable(const HighFive::DataSet& array) {
  return array.getDataType().getClass() == HighFive::DataTypeClass::Compound &&
         array.getDimensions().size() == 1;
}

}  // namespace

std::optional<Series> SeriesOf(const HighFive::Group& group, const std::string& member,
                               const std::string& name, bool of_steps, size_t row_axes) {
  const HighFive::DataSet array = group.getDataSet(member);
  std::vector<size_t> lengths = array.getDimensions();
  for (; row_axes > 1 && lengths.size() > 1; --row_axes) {
    lengths[1] *= lengths[0];
    lengths.erase(lengths.begin());
  }
  const std::vector<int64_t> shape(lengths.begin(), lengths.end());
  if (shape.empty() || shape[0] < 0) return std::nullopt;
  const double width = std::accumulate(lengths.begin() + 1, lengths.end(), 1.0, std::multiplies());
  if (width == 0 || width > std::numeric_limits<int>::max()) return std::nullopt;

  using Class = HighFive::DataTypeClass;
  const Class type = array.getDataType().getClass();  // h5py's flags are enumerations.
  const size_t item_bytes = array.getDataType().getSize();
  const bool image = IsImage(name, shape, item_bytes) &&
                     (of_steps || shape.size() != 3 || item_bytes == 1 || !IsObservationName(name));
  const bool matrices =
      std::count_if(shape.begin() + 1, shape.end(), [](int64_t length) { return length > 1; }) > 1;
  Series series = Series::Unreadable(name, shape[0], "is not a row of numbers for each step");
  // An open array holds a cache, so it is opened again when it is needed.
  // NOLINTBEGIN(bugprone-exception-escape): moving these copies the group.
  if ((type == Class::Float || type == Class::Integer || type == Class::Enum) &&
      (of_steps || image || !matrices)) {
    series = Series::Lazy(name, shape[0], static_cast<int>(width), [group, member](MatrixSpan all) {
      ReadUnpacked(OpenReadable(group, member), all);
    });
    series.image = image;
  }
  if (width == 1 && (type == Class::String || (type == Class::Integer && item_bytes == 8)))
    series.labels = [group, member] { return Labels(OpenReadable(group, member)); };
  // NOLINTEND(bugprone-exception-escape)
  series.image = series.image || type == Class::VarLen;  // As JPEG frames are stored.
  return series;
}

namespace {

void Gather(const HighFive::Group& group, const std::string& prefix, bool of_steps,
            std::vector<Series>& all, std::vector<std::string>& left_out) {
  constexpr int kDeepest = 6;  // Links may form a loop.
  for (const std::string& member : MembersOf(group)) {
    const std::string name = prefix + member;
    if (!IsLocal(group, member)) {
      all.push_back(Series::Unreadable(
          name, 0, "is a link that leaves the file, which Myna does not follow"));
      continue;
    }
    const HighFive::ObjectType kind = group.getObjectType(member);
    if (kind == HighFive::ObjectType::Group && std::ranges::count(prefix, '/') < kDeepest) {
      Gather(group.getGroup(member), name + "/", /*of_steps=*/true, all, left_out);
      continue;
    }
    if (kind == HighFive::ObjectType::Dataset && IsTable(group.getDataSet(member))) {
      AddFields(group, member, name, all);
      continue;
    }
    std::optional<Series> series = kind == HighFive::ObjectType::Dataset
                                       ? SeriesOf(group, member, name, of_steps)
                                       : std::nullopt;
    if (series) {
      all.push_back(std::move(*series));
    } else {
      left_out.push_back(name);
    }
  }
}

}  // namespace

Hdf5Layout LayoutOf(const DataSource& source) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  // The signature may follow a block of the user's own, as it does in MATLAB's files.
  if (source.head.starts_with("MATLAB") ||
      (!source.head.starts_with("\x89HDF\r\n") &&
       (!is_regular_file(source.path) || H5Fis_accessible(source.path.c_str(), H5P_DEFAULT) <= 0)))
    return Hdf5Layout::kNotHdf5;
  try {
    const HighFive::Group root = OpenHdf5(source.path).getGroup("/");
    if (IsLocal(root, "columns") && IsLocal(root, "num_episodes")) return Hdf5Layout::kD3rlpy;
    if (!NumberedGroups(root, "episode_").empty()) return Hdf5Layout::kMinari;
    if (!NumberedGroups(root, "traj_").empty()) return Hdf5Layout::kManiSkill;
    return HasGroup(root, "data") && !NumberedGroups(root.getGroup("data"), "demo_").empty()
               ? Hdf5Layout::kRobomimic
               : Hdf5Layout::kFlat;
  } catch (const HighFive::Exception&) {
    return Hdf5Layout::kFlat;
  }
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

std::vector<Series> SeriesIn(const HighFive::Group& group, std::vector<std::string>& left_out,
                             bool of_steps) {
  std::vector<Series> series;
  Gather(group, "", of_steps, series, left_out);
  return series;
}

// HighFive's own reader crashes on the null that stands for an unwritten string.
std::vector<std::string> StringsOf(const HighFive::DataSet& array) {
  const HighFive::DataType type = array.getDataType();
  if (type.getClass() != HighFive::DataTypeClass::String)
    throw std::runtime_error(Formatted("{} should hold strings.", array.getPath()));
  RequireMemory(static_cast<double>(array.getElementCount()) *
                    static_cast<double>(type.getSize() + sizeof(std::string)),
                array.getPath());
  std::vector<std::string> strings(array.getElementCount());
  if (type.isVariableStr()) {
    std::vector<char*> texts(strings.size());
    array.read_raw(texts.data(), type);
    std::ranges::transform(texts, strings.begin(),
                           [](const char* text) { return text != nullptr ? text : ""; });
    H5Treclaim(type.getId(), array.getSpace().getId(), H5P_DEFAULT,
               static_cast<void*>(texts.data()));
    return strings;
  }
  std::vector<char> bytes(strings.size() * type.getSize());
  array.read_raw(bytes.data(), type);
  for (size_t k = 0; k < strings.size(); ++k) {
    const char* text = &bytes[k * type.getSize()];
    strings[k].assign(text, std::find(text, text + type.getSize(), '\0'));
  }
  return strings;
}

Document EpisodesIn(const HighFive::Group& group, const std::vector<std::string>& names) {
  Document document;
  for (const std::string& name : names)
    document.sheets.push_back(
        {.series = SeriesIn(group.getGroup(name), document.left_out), .episode = name});
  const std::set<std::string> read(names.begin(), names.end());
  for (const std::string& member : MembersOf(group)) {
    if (!read.contains(member)) document.left_out.push_back(member);
  }
  return document;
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
