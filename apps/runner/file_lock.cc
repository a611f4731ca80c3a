#include "apps/runner/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <cerrno>
#include <system_error>

#include "core/error.h"
#include "core/formatted.h"

namespace myna {

std::optional<FileLock> FileLock::Take(const std::filesystem::path& file, bool wait) {
  std::error_code error;
  create_directories(file.parent_path(), error);
  // A file, and not its folder, because NFS locks only what is open for writing.
  FileLock lock(error ? -1 : open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.descriptor_ >= 0 && flock(lock.descriptor_, LOCK_EX | (wait ? 0 : LOCK_NB)) == 0)
    return lock;
  if (lock.descriptor_ >= 0 && (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP)) {
    lock.exclusive_ = false;
    return lock;
  }
  if (!error) error.assign(errno, std::generic_category());
  if (error == std::errc::operation_would_block) return std::nullopt;
  throw InputError(Formatted("The folder {} cannot be written: {}.", file.parent_path().string(),
                             error.message()));
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace myna
