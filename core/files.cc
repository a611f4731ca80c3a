#include "core/files.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "core/checksum.h"
#include "core/error.h"
#include "core/formatted.h"

namespace myna {
namespace {

struct Close {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, Close>;

constexpr size_t kSealDigits = 8;
constexpr std::string_view kSealPrefix = kSeal.substr(0, kSeal.size() - kSealDigits);

// Returns the checksum of all but the digits that start at `place`.
std::string SealOf(std::string_view bytes, size_t place) {
  return Checksum()
      .Add(bytes.substr(0, place))
      .Add(bytes.substr(std::min(place + kSealDigits, bytes.size())))
      .text();
}

}  // namespace

std::string ReadFile(const std::filesystem::path& file, size_t limit) {
  const auto unreadable = [&] {
    return InputError(
        Formatted("{} cannot be read: {}.", file.string(), std::generic_category().message(errno)));
  };
  const auto too_large = [&] {
    return InputError(
        Formatted("{} is larger than the limit of {} MB.", file.string(), limit >> 20));
  };
  const File in(std::fopen(file.c_str(), "rbe"));
  if (!in) throw unreadable();
  std::string bytes;
  if (is_regular_file(file)) {  // A pipe has no size.
    if (file_size(file) > limit) throw too_large();
    bytes.reserve(file_size(file));
  }
  std::array<char, 1 << 16> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), in.get())) {
    if (bytes.size() + count > limit) throw too_large();
    bytes.append(block.data(), count);
  }
  if (std::ferror(in.get()) != 0) throw unreadable();
  return bytes;
}

void ReplaceFile(const std::filesystem::path& file, std::span<const std::string_view> pieces) {
  const std::filesystem::path draft =
      file.parent_path() / ("." + file.filename().string() + ".part");
  const auto check = [&](bool succeeded) {
    if (succeeded) return;
    const int cause = errno;
    std::remove(draft.c_str());
    throw std::system_error(cause, std::generic_category(), file.string() + " cannot be written");
  };
  const File out(std::fopen(draft.c_str(), "wbe"));
  check(out != nullptr);
  for (const std::string_view piece : pieces) {
    check(std::fwrite(piece.data(), 1, piece.size(), out.get()) == piece.size());
  }
  check(std::fflush(out.get()) == 0 && fdatasync(fileno(out.get())) == 0);
  check(std::rename(draft.c_str(), file.c_str()) == 0);
}

void ReplaceFile(const std::filesystem::path& file, std::string_view bytes) {
  ReplaceFile(file, std::span(&bytes, 1));
}

std::string Sealed(std::string bytes) {
  const size_t seal = bytes.find(kSeal);
  if (seal == std::string::npos) return bytes;
  const size_t place = seal + kSealPrefix.size();
  bytes.replace(place, kSealDigits, SealOf(bytes, place));
  return bytes;
}

void RequireReplaceable(const std::filesystem::path& file, bool force,
                        const std::function<bool(std::string_view)>& is_ours) {
  constexpr size_t kLargestOfOurs = size_t{1} << 30;
  if (is_directory(file))
    throw InputError(Formatted("{} is a folder. Give the path of a file.", file.string()));
  if (force || !exists(file)) return;
  std::string_view fault = "exists, and Myna did not write it for this purpose";
  if (is_regular_file(file) && file_size(file) <= kLargestOfOurs) {
    const std::string bytes = ReadFile(file, kLargestOfOurs);
    // What mktemp and the like leave holds nothing to lose.
    if (bytes.empty()) return;
    if (const size_t seal = bytes.find(kSealPrefix); seal != std::string::npos) {
      const size_t place = seal + kSealPrefix.size();
      if (bytes.compare(place, kSealDigits, SealOf(bytes, place)) == 0) return;
      fault = "has been edited since Myna wrote it";
    } else if (is_ours && is_ours(bytes)) {
      return;
    }
  }
  throw InputError(Formatted("{} {}. Choose another path, or add --force.", file.string(), fault));
}

}  // namespace myna
