#include "plugins/formats/zarr/store.h"

#include <optional>

#include "core/files.h"
#include "plugins/common/storage/zip_archive.h"

namespace myna {

namespace fs = std::filesystem;

bool IsMetadata(const fs::path& file) {
  return file.filename() == ".zarray" || file.filename() == ".zgroup" ||
         file.filename() == "zarr.json";
}

Store OpenStore(const DataSource& source) {
  Store store;
  const auto shared = std::make_shared<const DataSource>(source);
  if (is_directory(source.path)) {
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(source.path)) {
      if (file.is_directory()) continue;
      store[file.path().lexically_relative(source.path)] = [shared, path = file.path()] {
        shared->RequireWithinLimit(static_cast<double>(file_size(path)));
        return ReadFile(path, -1);
      };
    }
    return store;
  }
  const std::vector<ZipArchive::Member> members = ZipArchive(source.path).members();
  std::optional<std::string> root;
  for (const ZipArchive::Member& member : members) {
    const std::string folder = member.name.substr(0, member.name.rfind('/') + 1);
    if (IsMetadata(member.name) && (!root || folder.size() < root->size())) root = folder;
  }
  // A file that was written again is in the zip twice, and the later counts.
  for (const ZipArchive::Member& member : members) {
    if (!root || !member.name.starts_with(*root) || member.name.ends_with('/')) continue;
    store[member.name.substr(root->size())] = [shared, member] {
      shared->RequireWithinLimit(static_cast<double>(member.size));
      std::string bytes(member.size, '\0');
      member.open()(bytes.data(), bytes.size());
      return bytes;
    };
  }
  return store;
}

}  // namespace myna
