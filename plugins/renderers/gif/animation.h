#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace myna {

/// Returns a looping GIF of frames that are RGB from the bottom row up, each shown for `hundredths`
/// of a second.
std::string EncodeGif(std::span<const std::vector<uint8_t>> frames, int width, int hundredths);

}  // namespace myna
