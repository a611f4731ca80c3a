#include "core/safetensors.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/checksum.h"
#include "core/files.h"
#include "core/formatted.h"
#include "core/impostors.h"
#include "core/memory.h"
#include "core/toml.h"

namespace myna {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

constexpr uint64_t kLargestHeader = 100'000'000;  // The format's own limit.
constexpr int kDeepestHeader = 4;
constexpr const char* kMetadata = "__metadata__";

// Returns 0 for a type that Myna does not use.
int ElementSize(const std::string& type) {
  if (type == "F64" || type == "I64") return 8;
  if (type == "F32") return 4;
  return type == "U8" ? 1 : 0;
}

std::string ChecksumOf(const Archive::Tensors& tensors) {
  Checksum sum;
  for (const auto& [name, tensor] : tensors) sum.Add(tensor.bytes);
  return sum.text();
}

class Reader {
 public:
  Reader(const std::filesystem::path& file, FileFormat format)
      : file_(file),
        format_(format),
        bytes_(ReadFile(file, static_cast<size_t>(MemoryLimit() / 2))) {}

  TensorFile Read() {
    try {
      const Json header = ReadHeader();
      const Json metadata = header.value(kMetadata, Json::object());
      CheckFormat(metadata);
      Archive::Tensors tensors;
      for (const auto& [name, entry] : header.items()) {
        if (name != kMetadata) tensors[name] = ReadTensor(name, entry);
      }
      if (claimed_ != data_.size()) throw Error("is damaged: it has bytes that no tensor claims");
      std::string checksum = ChecksumOf(tensors);
      if (checksum != metadata.at("crc32").get<std::string>()) {
        throw Error("is damaged: its checksum does not match");
      }
      return {
          .config = ParseToml(
              metadata.at("config").get<std::string>(),
              {.name = file_.string(), .folder = absolute(file_).parent_path(), .stored = true}),
          .archive = Archive(std::move(tensors), file_.string()),
          .checksum = std::move(checksum)};
    } catch (const Json::exception& error) {
      throw Error(Formatted("has a damaged header ({})", error.what()));
    }
  }

 private:
  InputError Error(std::string_view complaint) const {
    return InputError(Formatted("{} {}.", file_.string(), complaint));
  }

  InputError CutOff(uint64_t needed) const {
    return Error(
        Formatted("is cut off: it has {} bytes, and needs at least {}", bytes_.size(), needed));
  }

  Json ReadHeader() {
    uint64_t size = 0;
    if (bytes_.size() <= sizeof size) throw CutOff(sizeof size + 2);
    std::memcpy(&size, bytes_.data(), sizeof size);
    if (size > kLargestHeader || bytes_[sizeof size] != '{') {
      if (const std::string what = KnownImpostor(bytes_); !what.empty()) throw Error("is " + what);
      throw Error(Formatted("is not a {} file: it is not in safetensors format", format_.name));
    }
    if (bytes_.size() < sizeof size + size) throw CutOff(sizeof size + size);
    data_ = std::string_view(bytes_).substr(sizeof size + size);
    return Json::parse(std::string_view(bytes_).substr(sizeof size, size),
                       [this](int depth, Json::parse_event_t, const Json&) {
                         if (depth > kDeepestHeader) throw Error("has a header nested too deeply");
                         return true;
                       });
  }

  void CheckFormat(const Json& metadata) const {
    const std::string name = metadata.value("format", "");
    if (name != format_.name) {
      throw Error(Formatted("is not a {} file: its format is \"{}\"", format_.name, name));
    }
    const std::string version = metadata.at("version");
    if (version != std::to_string(format_.version)) {
      throw Error(Formatted("has format version {}, but this Myna reads version {}. Upgrade Myna",
                            version, format_.version));
    }
  }

  Tensor ReadTensor(const std::string& name, const Json& entry) {
    Tensor tensor{.type = entry.at("dtype"), .shape = entry.at("shape"), .bytes = {}};
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<uint64_t, uint64_t>>();
    double size = ElementSize(tensor.type);
    const bool valid = size > 0 && std::ranges::none_of(tensor.shape, [](auto n) { return n < 0; });
    for (const int64_t length : tensor.shape) size *= static_cast<double>(length);
    if (!valid || end < begin || size != static_cast<double>(end - begin)) {
      throw Error(Formatted("is damaged: the type, shape and size of {} disagree", name));
    }
    if (end > data_.size()) throw CutOff(bytes_.size() - data_.size() + end);
    claimed_ += end - begin;
    if (claimed_ > data_.size()) throw Error("is damaged: its tensors overlap");
    tensor.bytes = data_.substr(begin, end - begin);
    return tensor;
  }

  std::filesystem::path file_;
  FileFormat format_;
  std::string bytes_;
  std::string_view data_;
  uint64_t claimed_ = 0;
};

}  // namespace

void WriteTensorFile(const std::filesystem::path& file, FileFormat format, const Config& config,
                     const Archive& archive) {
  Json header = {{kMetadata,
                  {{"format", format.name},
                   {"version", std::to_string(format.version)},
                   {"config", ToToml(config)},
                   {"crc32", ChecksumOf(archive.tensors())}}}};
  std::vector<std::string_view> pieces(2);
  size_t offset = 0;
  for (const int size : {8, 4, 1}) {  // Widest first keeps every tensor aligned.
    for (const auto& [name, tensor] : archive.tensors()) {
      if (ElementSize(tensor.type) != size) continue;
      header[name] = {{"dtype", tensor.type},
                      {"shape", tensor.shape},
                      {"data_offsets", {offset, offset + tensor.bytes.size()}}};
      offset += tensor.bytes.size();
      pieces.emplace_back(tensor.bytes);
    }
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const uint64_t size = text.size();
  pieces[0] = {reinterpret_cast<const char*>(&size), sizeof size};
  pieces[1] = text;
  ReplaceFile(file, pieces);
}

TensorFile ReadTensorFile(const std::filesystem::path& file, FileFormat format) {
  return Reader(file, format).Read();
}

}  // namespace myna
