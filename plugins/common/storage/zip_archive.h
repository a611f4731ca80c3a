#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

struct zip;

namespace myna {

/// A zip file that is open for reading, by one thread at a time. Copies share it. Whatever is
/// damaged throws std::runtime_error.
class ZipArchive {
 public:
  struct Member {
    std::string name;
    uint64_t size;  ///< Unpacked.
    /// Returns a source of its bytes, each call of which fills a buffer.
    std::function<std::function<void(char* into, size_t count)>()> open;
  };

  explicit ZipArchive(const std::filesystem::path& path);

  /// In the order in which they were added.
  std::vector<Member> members() const;
  std::string comment() const;

 private:
  std::shared_ptr<zip> zip_;
};

inline constexpr size_t kLongestZipComment = 65535;

/// Writes members, each a name and its bytes, without compression.
void WriteZip(const std::filesystem::path& path,
              const std::vector<std::pair<std::string, std::string>>& members,
              const std::string& comment);

}  // namespace myna
