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

/// The keys of a component's resolved options that stand for code: an outside plugin's library, and
/// the files that a component itself runs. They make a run with other code another run, and never
/// keep a component from being made.
inline constexpr std::string_view kPluginChecksumKey = "plugin_checksum";
inline constexpr std::string_view kCodeChecksumKey = "code_checksum";
/// In place of a checksum, it matches every other.
inline constexpr std::string_view kAnyChecksum = "any";

/// Sets the option `key` to the checksum that was `found` for `subject`, so that a run records it.
/// @throws InputError if the option holds another, unless that is "any".
void PinChecksum(std::optional<std::string>& option, std::string_view key, const std::string& found,
                 std::string_view subject);

}  // namespace myna
