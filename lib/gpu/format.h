#pragma once

#include <span>
#include <string_view>

namespace lensref {

enum class TextureFormat {
  kRgba32Float,
  kRg32Float,
  kR32Float,
  kR32Uint,
  kRgba16Float,
  kRg16Float,
  kR16Float,
  kR11G11B10Float,
  kRgba16Unorm,
  kRg16Unorm,
  kR16Unorm,
  kRg16Snorm,
  kRgb10A2Unorm,
  kRgba8Unorm,
  kRgba8Srgb,
  kRg8Unorm,
  kR8Unorm,
};

struct FormatFacts {
  TextureFormat format;
  std::string_view name;        // DXGI's, without "DXGI_FORMAT_".
  std::string_view short_name;  // As engines say it.
  int dxgi;                     // The enumerators of the two APIs.
  int vulkan;
  int channels;
  int bytes;
  // Storing a value v changes it by at most relative_step * |v| + absolute_step.
  double relative_step;
  double absolute_step;

  bool Has32BitChannels() const { return bytes == 4 * channels && channels != 3; }
};

std::span<const FormatFacts> AllFormats();
const FormatFacts& FactsOf(TextureFormat format);

// Takes either name, in any case, with or without "DXGI_FORMAT_". Throws for an unknown one.
TextureFormat ParseFormat(std::string_view name);

// The float32 format with room for `channels`.
TextureFormat Float32Format(int channels);

}  // namespace lensref
