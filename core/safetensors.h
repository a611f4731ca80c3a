#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/archive.h"
#include "core/config.h"

namespace myna {

/// One of Myna's file formats, such as "myna-policy", and the version that this build writes.
struct FileFormat {
  std::string_view name;
  int version;
};

/// A safetensors file whose metadata hold `format`, `version`, `config` (TOML) and `crc32`, the
/// checksum of the tensors' bytes in the order of their names.
struct TensorFile {
  Config config;
  Archive archive;
  std::string checksum;
};

/// Replaces the file atomically. Equal contents give equal bytes.
void WriteTensorFile(const std::filesystem::path& file, FileFormat format, const Config& config,
                     const Archive& archive);

/// @throws InputError if the file is cut off, damaged, of another format or of a later version.
TensorFile ReadTensorFile(const std::filesystem::path& file, FileFormat format);

}  // namespace myna
