#include "plugins/formats/zarr/array.h"

#include <arrow/util/compression.h>
#include <blosc.h>
#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/formatted.h"
#include "core/impostors.h"
#include "core/number_text.h"
#include "plugins/common/storage/arrow_tables.h"
#include "plugins/common/storage/numpy_arrays.h"

namespace myna {
namespace {

using Json = nlohmann::json;
using Lengths = std::vector<int64_t>;

struct Array {
  std::string prefix;  // Of its chunks' paths.
  std::string separator;
  Lengths shape;
  Lengths chunk;
  NumpyType type{""};
  bool column_major = false;
  double fill = std::nan("");
  std::string compressor;
  std::string unknown;  // A codec that cannot be undone.
};

double Product(std::span<const int64_t> lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), 1.0, std::multiplies());
}

void AddCodec(const std::string& name, Array& array) {
  const bool known = std::ranges::count(std::array{"blosc", "gzip", "zlib", "zstd"}, name) > 0;
  (known && array.compressor.empty() ? array.compressor : array.unknown) = name;
}

void ReadVersion2(const Json& json, Array& array) {
  array.chunk = json.at("chunks").get<Lengths>();
  array.separator = json.value("dimension_separator", ".");
  array.type = NumpyType(json.at("dtype").is_string() ? json.at("dtype") : "records");
  array.column_major = json.value("order", "C") == "F";
  if (const Json filters = json.value("filters", Json()); !filters.empty())
    array.unknown = filters.at(0).at("id");
  if (const Json compressor = json.value("compressor", Json()); !compressor.is_null())
    AddCodec(compressor.at("id"), array);
}

void ReadVersion3(const Json& json, Array& array) {
  array.chunk = json.at("chunk_grid").at("configuration").at("chunk_shape").get<Lengths>();
  const Json& encoding = json.at("chunk_key_encoding");
  const bool marked = encoding.at("name") == "default";
  array.separator =
      encoding.value("configuration", Json::object()).value("separator", marked ? "/" : ".");
  if (marked) array.prefix += "c" + array.separator;
  char order = '<';
  for (const Json& codec : json.at("codecs")) {
    if (codec.at("name") != "bytes") {
      AddCodec(codec.at("name"), array);
    } else if (codec.value("configuration", Json::object()).value("endian", "") == "big") {
      order = '>';
    }
  }
  const std::string type = json.at("data_type").is_string() ? json.at("data_type") : "records";
  const size_t digits = std::min(type.find_first_of("123456789"), type.size());
  const std::string kind = type.substr(0, digits);
  array.type = NumpyType(
      type == "bool" ? "|b1"
      : kind == "float" || kind == "int" || kind == "uint"
          ? Formatted("{}{}{}", order, kind[0], ParseNumber(type.substr(digits)).value_or(0) / 8)
          : type);
}

std::string Unpacked(std::string packed, const Array& array, size_t size) {
  if (const std::string what = KnownImpostor(packed);
      packed.starts_with("version ") && !what.empty())
    throw UnreadableError(Formatted("it is {}.", what));
  std::string bytes(array.compressor.empty() ? 0 : size, '\0');
  if (array.compressor.empty()) {
    bytes = std::move(packed);
  } else if (array.compressor == "blosc") {
    size_t stated = 0;
    if (blosc_cbuffer_validate(packed.data(), packed.size(), &stated) != 0 || stated != size ||
        blosc_decompress_ctx(packed.data(), bytes.data(), size, 1) < 0)
      throw std::runtime_error("Blosc cannot unpack it.");
  } else {  // Arrow's gzip reads zlib's header too.
    const auto codec = Checked(arrow::util::Codec::Create(
        array.compressor == "zstd" ? arrow::Compression::ZSTD : arrow::Compression::GZIP));
    bytes.resize(Checked(
        codec->Decompress(std::ssize(packed), reinterpret_cast<const uint8_t*>(packed.data()),
                          std::ssize(bytes), reinterpret_cast<uint8_t*>(bytes.data()))));
  }
  if (bytes.size() != size)
    throw std::runtime_error(
        Formatted("it holds {} bytes, but should hold {}.", bytes.size(), size));
  return bytes;
}

// Steps an index through a box, last axis fastest, and returns false once it is back at the start.
bool Advance(Lengths& index, const Lengths& ends) {
  for (size_t axis = index.size(); axis-- > 0;) {
    if (++index[axis] < ends[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

Lengths GridOf(const Array& array) {
  Lengths grid(array.shape.size());
  for (size_t axis = 0; axis < grid.size(); ++axis)
    grid[axis] = ((array.shape[axis] - 1) / array.chunk[axis]) + 1;
  return grid;
}

DataSource Inside(const DataSource& source, const std::string& key) {
  return {.path = source.path / key, .extension = "", .head = "", .size_limit = source.size_limit};
}

// Calls `visit(bytes, the chunk's place in the grid)` for each chunk that is stored.
template <class Visitor>
void ForEachChunk(const Store& store, const Array& array, const DataSource& source,
                  const Visitor& visit) {
  source.RequireWithinLimit(sizeof(double) * Product(array.chunk));
  const Lengths grid = GridOf(array);
  Lengths cell(grid.size());
  do {
    std::string key = array.prefix;
    for (size_t axis = 0; axis < cell.size(); ++axis)
      key += (axis > 0 ? array.separator : "") + std::to_string(cell[axis]);
    const auto file = store.find(key);
    if (file == store.end()) continue;
    const size_t size = static_cast<size_t>(Product(array.chunk)) * array.type.size();
    visit(Inside(source, key).Reading([&] { return Unpacked(file->second(), array, size); }), cell);
  } while (Advance(cell, grid));
}

void Load(const Store& store, const Array& array, const DataSource& source, MatrixSpan all) {
  all.setConstant(array.fill);
  if (all.size() == 0) return;
  ForEachChunk(store, array, source, [&](std::string bytes, const Lengths& cell) {
    std::vector<double> values(bytes.size() / array.type.size());
    array.type.Convert(bytes.data(), values);
    if (array.column_major) ToRowMajor(array.chunk, values);
    Lengths index(cell.size());
    for (const double value : values) {
      int64_t place = 0;
      bool inside = true;  // Chunks at the edges are padded.
      for (size_t axis = 0; axis < index.size(); ++axis) {
        const int64_t at = (cell[axis] * array.chunk[axis]) + index[axis];
        inside = inside && at < array.shape[axis];
        place = (place * array.shape[axis]) + at;
      }
      if (inside) all.data()[place] = value;
      Advance(index, array.chunk);
    }
  });
}

std::vector<std::string> Items(const Store& store, const Array& array, const DataSource& source) {
  std::vector<std::string> items(array.shape[0], "fill");
  ForEachChunk(store, array, source, [&](const std::string& bytes, const Lengths& cell) {
    const int64_t first = cell[0] * array.chunk[0];
    for (int64_t i = 0; i < array.chunk[0] && first + i < array.shape[0]; ++i)
      items[first + i] = bytes.substr(i * array.type.size(), array.type.size());
  });
  return items;
}

std::optional<Array> Described(const std::string& text, const std::string& folder) {
  const Json json = Json::parse(text);
  if (!json.contains("shape")) return std::nullopt;
  Array array;
  array.prefix = folder;
  array.shape = json.at("shape").get<Lengths>();
  if (json.at("zarr_format") == 2) {
    ReadVersion2(json, array);
  } else {
    ReadVersion3(json, array);
  }
  const Json fill = json.value("fill_value", Json());
  if (fill.is_number()) array.fill = fill;
  if (fill.is_boolean()) array.fill = fill.get<bool>() ? 1 : 0;
  if (array.chunk.size() != array.shape.size() ||
      std::ranges::any_of(array.chunk, [](int64_t length) { return length < 1; }) ||
      std::ranges::any_of(array.shape, [](int64_t length) { return length < 0; }))
    throw std::runtime_error("its shape or chunks are not valid.");
  return array;
}

}  // namespace

std::optional<Series> ZarrSeries(const std::shared_ptr<const Store>& store,
                                 const std::string& metadata, const DataSource& source,
                                 Document& document) {
  const std::string folder = metadata.substr(0, metadata.rfind('/') + 1);
  const std::optional<Array> array =
      Inside(source, metadata).Reading([&] { return Described(store->at(metadata)(), folder); });
  if (!array) return std::nullopt;
  const std::string name = folder.empty() ? "observations" : folder.substr(0, folder.size() - 1);
  const double width = array->shape.empty() ? 0 : Product(std::span(array->shape).subspan(1));
  if (width == 0 || width > std::numeric_limits<int>::max()) {
    document.left_out.push_back(name);
    return std::nullopt;
  }
  const int64_t rows = array->shape[0];
  Series series =
      !array->type.numeric()
          ? Series::Unreadable(
                name, rows, Formatted("has the type {}, and not plain numbers", array->type.name()))
      : !array->unknown.empty()
          ? Series::Unreadable(name, rows,
                               Formatted("is stored with {}, but Myna reads only plain chunks in "
                                         "blosc, gzip, zlib or zstd",
                                         array->unknown))
          : Series::Lazy(
                name, rows, static_cast<int>(width),
                [store, array, source](MatrixSpan all) { Load(*store, *array, source, all); });
  series.image = IsImage(name, array->shape, array->type.size());
  // Unless something marks the episodes, three axes may be episodes by steps.
  if (array->shape.size() == 3 && array->shape[1] > 1 && array->shape[2] > 1 && !series.image &&
      name.find_first_of("0123456789") == std::string::npos &&
      std::ranges::none_of(
          *store, [](const auto& file) { return file.first.find("episode") != std::string::npos; }))
    series = Series::Unreadable(name, rows, "is not a row of numbers for each step");
  if (array->shape.size() == 1 && array->type.size() > 0 && array->unknown.empty())
    series.labels = [store, array, source] { return Items(*store, *array, source); };

  double stored = 0;
  for (auto file = store->lower_bound(array->prefix);
       file != store->end() && file->first.starts_with(array->prefix); ++file)
    stored +=
        std::isdigit(static_cast<unsigned char>(file->first[array->prefix.size()])) != 0 ? 1 : 0;
  // Flags and rewards are often all zeros, but a row of readings is not.
  if (const double expected = Product(GridOf(*array));
      width > 1 && rows > 0 && !series.image && stored < expected)
    document.notes.push_back(
        Formatted("{} has {} of the {} chunks of {}. Zarr reads the others as {}, which is wrong "
                  "if files were lost.",
                  source.path.string(), stored, expected, name, array->fill));
  return series;
}

}  // namespace myna
