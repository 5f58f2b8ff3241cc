#include "gpu/format.h"

#include "base/error.h"
#include "base/text.h"

namespace lensref {
namespace {

// Each is a whole step, not half of one, since a GPU may round towards zero.
constexpr double kHalf = 0x1p-10;
constexpr double kHalfFloor = 0x1p-24;
// The slope of the sRGB curve is 2.28 v^0.583, which is at most 1.8 v + 0.5.
constexpr double kSrgb = 1.8 / 255;
constexpr double kSrgbFloor = 0.5 / 255;

using enum TextureFormat;
constexpr FormatFacts kFormats[] = {
    {kRgba32Float, "R32G32B32A32_FLOAT", "RGBA32F", 2, 109, 4, 16, 0, 0},
    {kRg32Float, "R32G32_FLOAT", "RG32F", 16, 103, 2, 8, 0, 0},
    {kR32Float, "R32_FLOAT", "R32F", 41, 100, 1, 4, 0, 0},
    {kR32Uint, "R32_UINT", "R32UI", 42, 98, 1, 4, 0, 0},
    {kRgba16Float, "R16G16B16A16_FLOAT", "RGBA16F", 10, 97, 4, 8, kHalf, kHalfFloor},
    {kRg16Float, "R16G16_FLOAT", "RG16F", 34, 83, 2, 4, kHalf, kHalfFloor},
    {kR16Float, "R16_FLOAT", "R16F", 54, 76, 1, 2, kHalf, kHalfFloor},
    {kR11G11B10Float, "R11G11B10_FLOAT", "R11G11B10", 26, 122, 3, 4, 0x1p-5, 0x1p-19},
    {kRgba16Unorm, "R16G16B16A16_UNORM", "RGBA16", 11, 91, 4, 8, 0, 1.0 / 65535},
    {kRg16Unorm, "R16G16_UNORM", "RG16", 35, 77, 2, 4, 0, 1.0 / 65535},
    {kR16Unorm, "R16_UNORM", "R16", 56, 70, 1, 2, 0, 1.0 / 65535},
    {kRg16Snorm, "R16G16_SNORM", "RG16S", 37, 78, 2, 4, 0, 1.0 / 32767},
    {kRgb10A2Unorm, "R10G10B10A2_UNORM", "RGB10A2", 24, 64, 4, 4, 0, 1.0 / 1023},
    {kRgba8Unorm, "R8G8B8A8_UNORM", "RGBA8", 28, 37, 4, 4, 0, 1.0 / 255},
    {kRgba8Srgb, "R8G8B8A8_UNORM_SRGB", "RGBA8_SRGB", 29, 43, 4, 4, kSrgb, kSrgbFloor},
    {kRg8Unorm, "R8G8_UNORM", "RG8", 49, 16, 2, 2, 0, 1.0 / 255},
    {kR8Unorm, "R8_UNORM", "R8", 61, 9, 1, 1, 0, 1.0 / 255},
};

}  // namespace

std::span<const FormatFacts> AllFormats() { return kFormats; }

const FormatFacts& FactsOf(TextureFormat format) { return kFormats[static_cast<int>(format)]; }

TextureFormat ParseFormat(std::string_view name) {
  constexpr std::string_view kPrefix = "dxgi_format_";
  std::string wanted = Lowercase(name);
  if (wanted.starts_with(kPrefix)) wanted.erase(0, kPrefix.size());
  std::vector<std::string> known;
  for (const FormatFacts& facts : kFormats) {
    if (wanted == Lowercase(facts.name) || wanted == Lowercase(facts.short_name)) {
      return facts.format;
    }
    known.emplace_back(facts.short_name);
  }
  Fail("{}", UnknownName("format", name, known));
}

TextureFormat Float32Format(int channels) {
  if (channels > 4) Fail("a texture has at most 4 channels, not {}", channels);
  return channels == 1 ? kR32Float : channels == 2 ? kRg32Float : kRgba32Float;
}

}  // namespace lensref
