#include "plugins/renderers/gif/animation.h"

#include <gif_lib.h>
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "core/files.h"

namespace myna {
namespace {

constexpr int kColors = 128;
constexpr int kBins = 1 << 15;

// Five bits of each channel.
int Bin(const uint8_t* rgb) { return ((rgb[0] >> 3) << 10) | ((rgb[1] >> 3) << 5) | (rgb[2] >> 3); }

Eigen::Vector3i ColorOf(int bin) {
  return Eigen::Vector3i(bin >> 10, (bin >> 5) & 31, bin & 31) * 255 / 31;
}

struct Palette {
  std::vector<GifColorType> colors;
  std::vector<GifPixelType> nearest;  // For each bin.
};

// Each colour in turn is the one that the palette so far serves worst, by its distance times its
// count.
Palette PaletteOf(std::span<const std::vector<uint8_t>> frames) {
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(kBins);
  for (const std::vector<uint8_t>& frame : frames) {
    for (size_t i = 0; i < frame.size(); i += 3) ++counts[Bin(&frame[i])];
  }
  Palette palette{.colors = {}, .nearest = std::vector<GifPixelType>(kBins)};
  Eigen::ArrayXd errors = Eigen::ArrayXd::Constant(kBins, 1e6);
  for (int k = 0; k < kColors; ++k) {
    int worst = 0;
    (counts * errors).maxCoeff(&worst);
    const Eigen::Vector3i color = ColorOf(worst);
    palette.colors.push_back({static_cast<GifByteType>(color[0]),
                              static_cast<GifByteType>(color[1]),
                              static_cast<GifByteType>(color[2])});
    for (int bin = 0; bin < kBins; ++bin) {
      const double error = (ColorOf(bin) - color).squaredNorm();
      if (error >= errors[bin]) continue;
      errors[bin] = error;
      palette.nearest[bin] = k;
    }
  }
  return palette;
}

}  // namespace

std::string EncodeGif(std::span<const std::vector<uint8_t>> frames, int width, int hundredths) {
  const Palette palette = PaletteOf(frames);
  const int height = static_cast<int>(frames[0].size() / 3 / width);
  std::string bytes;
  const auto append = [](GifFileType* file, const GifByteType* data, int count) {
    static_cast<std::string*>(file->UserData)->append(reinterpret_cast<const char*>(data), count);
    return count;
  };
  std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif(
      EGifOpen(&bytes, append, nullptr), [](GifFileType* file) { EGifCloseFile(file, nullptr); });
  const auto check = [&](int status) {
    if (status != GIF_OK) throw std::runtime_error(GifErrorString(gif->Error));
  };
  const std::unique_ptr<ColorMapObject, decltype(&GifFreeMapObject)> map(
      GifMakeMapObject(kColors, palette.colors.data()), GifFreeMapObject);
  EGifSetGifVersion(gif.get(), /*gif89=*/true);
  check(EGifPutScreenDesc(gif.get(), width, height, 8, 0, map.get()));
  check(EGifPutExtensionLeader(gif.get(), APPLICATION_EXT_FUNC_CODE));
  check(EGifPutExtensionBlock(gif.get(), 11, "NETSCAPE2.0"));
  check(EGifPutExtensionBlock(gif.get(), 3, "\1\0\0"));  // Loop for ever.
  check(EGifPutExtensionTrailer(gif.get()));
  check(EGifPutComment(gif.get(), std::string(kSeal).c_str()));

  const GraphicsControlBlock timing{.DisposalMode = DISPOSE_DO_NOT,
                                    .UserInputFlag = false,
                                    .DelayTime = hundredths,
                                    .TransparentColor = NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> control{};
  EGifGCBToExtension(&timing, control.data());
  std::vector<GifPixelType> row(width);
  for (const std::vector<uint8_t>& frame : frames) {
    check(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, control.size(), control.data()));
    check(EGifPutImageDesc(gif.get(), 0, 0, width, height, /*GifInterlace=*/false, nullptr));
    for (int y = height - 1; y >= 0; --y) {
      for (int x = 0; x < width; ++x)
        row[x] = palette.nearest[Bin(&frame[3 * ((size_t{1} * y * width) + x)])];
      check(EGifPutLine(gif.get(), row.data(), width));
    }
  }
  gif.reset();
  return bytes;
}

}  // namespace myna
