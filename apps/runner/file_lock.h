#pragma once

#include <filesystem>
#include <optional>
#include <utility>

namespace myna {

/// Keeps other processes from locking a file while it lives, or while a child has its descriptor.
/// The kernel lets go when they have all died, so a killed run leaves nothing to clean up. On a
/// file system that has no locks, taking one succeeds and keeps nobody out.
class FileLock {
 public:
  /// Each makes the file and its folder. Try returns nothing if another process has the lock.
  /// @throws InputError if the folder cannot be written.
  static std::optional<FileLock> Try(const std::filesystem::path& file) {
    return Take(file, false);
  }
  static FileLock Wait(const std::filesystem::path& file) { return *Take(file, true); }

  FileLock(FileLock&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), exclusive_(other.exclusive_) {}
  FileLock& operator=(FileLock&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(exclusive_, other.exclusive_);
    return *this;
  }
  ~FileLock();

  int descriptor() const { return descriptor_; }
  /// False on a file system that has no locks.
  bool exclusive() const { return exclusive_; }

 private:
  explicit FileLock(int descriptor) : descriptor_(descriptor) {}
  static std::optional<FileLock> Take(const std::filesystem::path& file, bool wait);

  int descriptor_;
  bool exclusive_ = true;
};

}  // namespace myna
