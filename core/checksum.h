#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace myna {

/// A running CRC-32.
class Checksum {
 public:
  Checksum& Add(std::string_view bytes);
  /// Returns 8 hex digits.
  std::string text() const;

 private:
  uint32_t sum_ = 0;
};

/// Sets the option `key` to the checksum that was `found` for `subject`, so that a run records it.
/// @throws InputError if the option holds another, unless that is "any".
void PinChecksum(std::optional<std::string>& option, std::string_view key, const std::string& found,
                 std::string_view subject);

}  // namespace myna
