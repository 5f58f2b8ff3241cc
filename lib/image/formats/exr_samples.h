// The byte work of EXR's uncompressed and ZIP chunks. Doing it here lets libdeflate take the place
// of zlib, and lets chunks go straight to and from planes on every thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "image/image_file.h"

namespace lensref {

// `type` is kHalf, or one of 32 bits.
inline size_t SampleSize(SampleType type) { return type == SampleType::kHalf ? 2 : 4; }
void UnpackSamples(SampleType type, const uint8_t* from, int count, float* to);
// A finite value that is too large for a half becomes the largest half.
void PackSamples(SampleType type, const float* from, int count, uint8_t* to);

// Each returns memory of the calling thread, which lasts until its next call.
// Zip returns `raw` itself where that is smaller, as the format requires.
std::span<const uint8_t> Zip(std::span<const uint8_t> raw);
std::span<const uint8_t> Unzip(std::span<const uint8_t> packed, size_t raw_size);

}  // namespace lensref
