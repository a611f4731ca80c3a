#include "plugins/formats/npz/zip_file.h"

#include <zip.h>
#include <memory>
#include <stdexcept>

namespace myna {
namespace {

using Zip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Zip Open(const std::filesystem::path& path, int flags) {
  int code = 0;
  Zip zip(zip_open(path.c_str(), flags, &code), zip_discard);
  if (zip) return zip;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string text = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw std::runtime_error(text);
}

}  // namespace

std::map<std::string, NumpyArray> ReadNpz(const std::filesystem::path& path) {
  const std::shared_ptr<zip_t> zip = Open(path, ZIP_RDONLY);
  std::map<std::string, NumpyArray> arrays;
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip.get(), 0); ++index) {
    zip_stat_t member;
    if (zip_stat_index(zip.get(), index, 0, &member) != 0)
      throw std::runtime_error(zip_strerror(zip.get()));
    const std::string_view name = member.name;
    if (!name.ends_with(".npy")) continue;
    const auto open = [zip, index, size = member.size] {
      zip_file_t* opened = zip_fopen_index(zip.get(), index, 0);
      if (opened == nullptr) throw std::runtime_error(zip_strerror(zip.get()));
      return [file = std::shared_ptr<zip_file_t>(opened, zip_fclose), left = size](
                 char* into, size_t count) mutable {
        const bool filled = zip_fread(file.get(), into, count) == static_cast<zip_int64_t>(count);
        // The checksum is tested only by a read that meets the end.
        char more = 0;
        left -= count;
        if (!filled || (left == 0 && zip_fread(file.get(), &more, 1) != 0))
          throw std::runtime_error(zip_file_strerror(file.get()));
      };
    };
    arrays.try_emplace(std::string(name.substr(0, name.size() - 4)), open, member.size);
  }
  return arrays;
}

void WriteNpz(const std::filesystem::path& path, const std::map<std::string, std::string>& files) {
  Zip zip = Open(path, ZIP_CREATE | ZIP_EXCL);
  for (const auto& [name, bytes] : files) {
    zip_source_t* source = zip_source_buffer(zip.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(zip.get(), (name + ".npy").c_str(), source, 0);
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) != 0)
      throw std::runtime_error(zip_strerror(zip.get()));
  }
  if (zip_close(zip.get()) != 0) throw std::runtime_error(zip_strerror(zip.get()));
  std::ignore = zip.release();
}

}  // namespace myna
