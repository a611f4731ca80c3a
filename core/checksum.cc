#include "core/checksum.h"

#include <zlib.h>

#include "core/error.h"
#include "core/formatted.h"

namespace myna {

Checksum& Checksum::Add(std::string_view bytes) {
  // Given a null pointer, zlib starts again.
  if (!bytes.empty())
    sum_ = crc32_z(sum_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return *this;
}

std::string Checksum::text() const { return Formatted("{:08x}", sum_); }

void PinChecksum(std::optional<std::string>& option, std::string_view key, const std::string& found,
                 std::string_view subject) {
  if (option.value_or(found) != found && option != kAnyChecksum) {
    throw InputError(Formatted(
        R"({} is "{}", but {} has changed, and now has "{}". Set that, or "any", to use it.)", key,
        *option, subject, found));
  }
  option = found;
}

}  // namespace myna
