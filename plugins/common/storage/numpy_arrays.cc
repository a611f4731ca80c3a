#include "plugins/common/storage/numpy_arrays.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <map>
#include <numeric>
#include <regex>
#include <stdexcept>

#include "core/formatted.h"

namespace myna {
namespace {

template <class T>
void ConvertAs(const char* bytes, std::span<double> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    T value{};
    std::memcpy(static_cast<void*>(&value), bytes + (i * sizeof(T)), sizeof(T));
    values[i] = static_cast<double>(value);
  }
}

int64_t Product(std::span<const int64_t> lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), int64_t{1}, std::multiplies());
}

}  // namespace

NumpyType::NumpyType(std::string name) : name_(std::move(name)) {
  static const std::map<std::string, decltype(convert_), std::less<>> kConverters{
      {"f8", ConvertAs<double>},   {"f4", ConvertAs<float>},    {"f2", ConvertAs<Eigen::half>},
      {"b1", ConvertAs<uint8_t>},  {"i1", ConvertAs<int8_t>},   {"i2", ConvertAs<int16_t>},
      {"i4", ConvertAs<int32_t>},  {"i8", ConvertAs<int64_t>},  {"u1", ConvertAs<uint8_t>},
      {"u2", ConvertAs<uint16_t>}, {"u4", ConvertAs<uint32_t>}, {"u8", ConvertAs<uint64_t>}};
  static const std::regex kStrings(R"(.[SU]\d{1,4})");
  if (name_.size() < 3) return;
  if (const auto found = kConverters.find(name_.substr(1)); found != kConverters.end())
    convert_ = found->second;
  if (numeric() || std::regex_match(name_, kStrings))
    size_ = std::stoul(name_.substr(2)) * (name_[1] == 'U' ? 4 : 1);
}

void NumpyType::Convert(char* bytes, std::span<double> values) const {
  if (name_[0] == '>') {
    for (size_t i = 0; i < values.size(); ++i)
      std::reverse(bytes + (i * size_), bytes + ((i + 1) * size_));
  }
  convert_(bytes, values);
}

void ToRowMajor(std::span<const int64_t> shape, std::span<double> values) {
  const std::vector<double> stored(values.begin(), values.end());
  for (size_t k = 0; k < stored.size(); ++k) {
    size_t rest = k;
    size_t place = 0;
    for (const int64_t length : shape) {
      place = (place * length) + (rest % length);
      rest /= length;
    }
    values[place] = stored[k];
  }
}

NumpyArray::NumpyArray(Opener open, uint64_t bytes) : open_(std::move(open)) {
  constexpr uint32_t kLongestHeader = 10000;  // As in NumPy.
  const auto read = open_();
  std::array<char, 8> start{};
  read(start.data(), start.size());
  uint32_t length = 0;
  const size_t length_size = start[6] == 1 ? 2 : 4;
  read(reinterpret_cast<char*>(&length), length_size);
  if (std::string_view(start.data(), 6) != kNumpyMagic || length > kLongestHeader)
    throw std::runtime_error("an array has no valid header.");
  std::string header(length, ' ');
  read(header.data(), length);
  header_size_ = start.size() + length_size + length;

  static const std::regex kType(R"('descr': *'([^']{1,32})')");
  static const std::regex kShape(R"('shape': *\(([\dL, ]{0,200})\))");
  static const std::regex kLength(R"(\d{1,18})");
  std::smatch found;
  type_ = NumpyType(std::regex_search(header, found, kType) ? found.str(1) : "records");
  column_major_ = header.find("'fortran_order': True") != std::string::npos;
  if (!std::regex_search(header, found, kShape))
    throw std::runtime_error("an array has no valid shape.");
  double count = 1;
  for (std::sregex_iterator axis(found[1].first, found[1].second, kLength), end; axis != end;
       ++axis) {
    count *=
        static_cast<double>(std::max<int64_t>(shape_.emplace_back(std::stoll(axis->str())), 1));
  }
  if (count > 1e18) throw std::runtime_error("an array has no valid shape.");

  const double needed = static_cast<double>(header_size_) +
                        (static_cast<double>(type_.size()) * static_cast<double>(Product(shape_)));
  if (needed > static_cast<double>(bytes))
    throw std::runtime_error(Formatted("an array needs {:.0f} bytes, but has {}.", needed, bytes));
}

void NumpyArray::Load(std::span<double> values) const {
  constexpr size_t kBlock = 1 << 14;
  const auto read = open_();
  std::string bytes(std::max(header_size_, kBlock * type_.size()), '\0');
  read(bytes.data(), header_size_);
  for (size_t first = 0; first < values.size(); first += kBlock) {
    const size_t count = std::min(kBlock, values.size() - first);
    read(bytes.data(), count * type_.size());
    type_.Convert(bytes.data(), values.subspan(first, count));
  }
  if (column_major_) ToRowMajor(shape_, values);
}

std::vector<std::string> NumpyArray::Items() const {
  const auto read = open_();
  read(std::string(header_size_, '\0').data(), header_size_);
  std::vector<std::string> items(Product(shape_), std::string(type_.size(), '\0'));
  for (std::string& item : items) read(item.data(), item.size());
  return items;
}

Series NumpyArray::ToSeries(const std::string& name, size_t row_axes) const {
  const int64_t rows = Product(std::span(shape_).first(row_axes));
  const int64_t width = Product(std::span(shape_).subspan(row_axes));
  if (width > std::numeric_limits<int>::max())
    throw std::runtime_error("an array's rows are too long.");
  Series series = Series::Unreadable(
      name, rows,
      type_.name() == "|O" ? "holds pickled objects, which Myna never opens"
                           : Formatted("has the type {}, and not plain numbers", type_.name()));
  if (type_.numeric()) {
    series = Series::Lazy(name, rows, static_cast<int>(width), [array = *this](MatrixSpan all) {
      array.Load({all.data(), static_cast<size_t>(all.size())});
    });
    series.image = IsImage(name, std::span(shape_).subspan(row_axes - 1), type_.size());
  }
  if (type_.size() > 0 && width == 1 && row_axes == 1 && type_.name()[1] != 'f')
    series.labels = [array = *this] { return array.Items(); };
  return series;
}

std::string NumpyFile(std::string_view type, const std::vector<int64_t>& shape,
                      std::string_view bytes) {
  constexpr size_t kHeader = 118;  // With what comes before it, a multiple of 64.
  std::string lengths;
  for (const int64_t length : shape) lengths += Formatted("{}, ", length);
  std::string header =
      Formatted("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, lengths);
  header.resize(kHeader - 1, ' ');
  return (std::string(kNumpyMagic) + std::string{1, 0, kHeader, 0} + header + '\n').append(bytes);
}

}  // namespace myna
