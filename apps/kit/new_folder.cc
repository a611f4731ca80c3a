#include "apps/kit/new_folder.h"

#include "core/error.h"
#include "core/files.h"
#include "core/formatted.h"

namespace myna {

void WriteNewFolder(const std::filesystem::path& folder, const Files& files) {
  if (exists(folder) && !(is_directory(folder) && is_empty(folder)))
    throw InputError(
        Formatted("{} already exists. Move it, or choose another name.", folder.string()));
  for (const auto& [path, text] : files) {
    create_directories((folder / path).parent_path());
    ReplaceFile(folder / path, text);
  }
}

}  // namespace myna
