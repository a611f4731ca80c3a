#include "plugins/common/storage/zip_archive.h"

#include <zip.h>
#include <memory>
#include <stdexcept>
#include <tuple>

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

ZipArchive::ZipArchive(const std::filesystem::path& path) : zip_(Open(path, ZIP_RDONLY)) {}

std::vector<ZipArchive::Member> ZipArchive::members() const {
  std::vector<Member> members;
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
    zip_stat_t member;
    if (zip_stat_index(zip_.get(), index, 0, &member) != 0)
      throw std::runtime_error(zip_strerror(zip_.get()));
    const auto open = [zip = zip_, index, size = member.size] {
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
    members.push_back({.name = member.name, .size = member.size, .open = open});
  }
  return members;
}

std::string ZipArchive::comment() const {
  const char* text = zip_get_archive_comment(zip_.get(), nullptr, ZIP_FL_ENC_RAW);
  return text != nullptr ? text : "";
}

void WriteZip(const std::filesystem::path& path,
              const std::vector<std::pair<std::string, std::string>>& members,
              const std::string& comment) {
  Zip zip = Open(path, ZIP_CREATE | ZIP_EXCL);
  for (const auto& [name, bytes] : members) {
    zip_source_t* source = zip_source_buffer(zip.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t index = zip_file_add(zip.get(), name.c_str(), source, 0);
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) != 0)
      throw std::runtime_error(zip_strerror(zip.get()));
  }
  if (zip_set_archive_comment(zip.get(), comment.data(), comment.size()) != 0 ||
      zip_close(zip.get()) != 0)
    throw std::runtime_error(zip_strerror(zip.get()));
  std::ignore = zip.release();
}

}  // namespace myna
