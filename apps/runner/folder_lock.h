#pragma once

#include <filesystem>

namespace myna {

/// Keeps other processes out of a folder. The kernel frees the lock however the process ends.
class FolderLock {
 public:
  /// Creates the folder if need be.
  /// @throws InputError if it cannot be written, or another process holds it.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_ = -1;
};

}  // namespace myna
