#pragma once

#include <filesystem>
#include <optional>
#include <utility>

namespace myna {

/// Keeps other processes from locking a file while it lives, or while a child has its descriptor.
/// The kernel lets go when they have all died, so a killed run leaves nothing to clean up.
class FileLock {
 public:
  /// Each makes the file and its folder. Try returns nothing if another process has the lock.
  /// @throws InputError if the folder cannot be written.
  static std::optional<FileLock> Try(const std::filesystem::path& file) {
    return Take(file, false);
  }
  static FileLock Wait(const std::filesystem::path& file) { return *Take(file, true); }

  FileLock(FileLock&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileLock& operator=(FileLock&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileLock();

  int descriptor() const { return descriptor_; }

 private:
  explicit FileLock(int descriptor) : descriptor_(descriptor) {}
  static std::optional<FileLock> Take(const std::filesystem::path& file, bool wait);

  int descriptor_;
};

}  // namespace myna
