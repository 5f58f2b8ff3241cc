#include "image/formats/exr_samples.h"

#include <half.h>
#include <hwy/highway.h>
#include <libdeflate.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "image/formats/formats.h"

// Memory and deflate set the pace, so 128-bit vectors of the baseline instruction set are enough.
HWY_BEFORE_NAMESPACE();
namespace lensref {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::Full128<uint8_t> kBytes;
constexpr size_t kStep = 16;
constexpr uint8_t kBias = 128;

void HalvesToFloats(const uint8_t* from, int count, float* to) {
  const hn::Full128<float> f;
  const hn::Full128<uint32_t> u;
  const auto exponent_mask = hn::Set(u, 31u << 23);
  const auto rebias = hn::Set(u, 112u << 23);
  const auto least_normal = hn::Set(u, 113u << 23);
  int x = 0;
  for (; x + 4 <= count; x += 4) {
    const auto bytes = hn::LoadU(hn::Full64<uint8_t>(), from + 2 * x);
    const auto half = hn::PromoteTo(u, hn::BitCast(hn::Full64<uint16_t>(), bytes));
    const auto size = hn::ShiftLeft<13>(half & hn::Set(u, 0x7fff));
    const auto exponent = size & exponent_mask;
    const auto normal = size + rebias + hn::IfThenElseZero(exponent == exponent_mask, rebias);
    const auto small = hn::BitCast(f, size + least_normal) - hn::BitCast(f, least_normal);
    const auto bits = hn::IfThenElse(exponent == hn::Zero(u), hn::BitCast(u, small), normal);
    hn::StoreU(hn::BitCast(f, bits | hn::ShiftLeft<16>(half & hn::Set(u, 0x8000))), f, to + x);
  }
  for (; x < count; ++x) to[x] = imath_half_to_float(LoadNumber<uint16_t>(from + 2 * x));
}

// ZIP stores the even bytes and then the odd ones, each as its difference from the one before.
void Predict(std::span<const uint8_t> raw, uint8_t* out) {
  const size_t pairs = raw.size() / 2;
  out[0] = raw[0];
  out[pairs] = raw[1] - raw[raw.size() - 2] + kBias;
  size_t i = 1;
  for (; i + kStep <= pairs; i += kStep) {
    hn::Vec128<uint8_t> even, odd, last_even, last_odd;
    hn::LoadInterleaved2(kBytes, &raw[2 * i], even, odd);
    hn::LoadInterleaved2(kBytes, &raw[2 * i - 2], last_even, last_odd);
    hn::StoreU(even - last_even + hn::Set(kBytes, kBias), kBytes, out + i);
    hn::StoreU(odd - last_odd + hn::Set(kBytes, kBias), kBytes, out + pairs + i);
  }
  for (; i < pairs; ++i) {
    out[i] = raw[2 * i] - raw[2 * i - 2] + kBias;
    out[pairs + i] = raw[2 * i + 1] - raw[2 * i - 1] + kBias;
  }
}

void SumDifferences(std::span<uint8_t> bytes) {
  auto carry = hn::Set(kBytes, kBias);
  size_t i = 0;
  for (; i + kStep <= bytes.size(); i += kStep) {
    auto sum = hn::LoadU(kBytes, &bytes[i]) - hn::Set(kBytes, kBias);
    sum += hn::ShiftLeftBytes<1>(kBytes, sum);
    sum += hn::ShiftLeftBytes<2>(kBytes, sum);
    sum += hn::ShiftLeftBytes<4>(kBytes, sum);
    sum += hn::ShiftLeftBytes<8>(kBytes, sum) + carry;
    hn::StoreU(sum, kBytes, &bytes[i]);
    carry = hn::TableLookupBytes(sum, hn::Set(kBytes, kStep - 1));
  }
  for (i = std::max<size_t>(i, 1); i < bytes.size(); ++i) bytes[i] += bytes[i - 1] - kBias;
}

void Interleave(std::span<const uint8_t> halves, uint8_t* raw) {
  const size_t pairs = halves.size() / 2;
  size_t i = 0;
  for (; i + kStep <= pairs; i += kStep) {
    hn::StoreInterleaved2(hn::LoadU(kBytes, &halves[i]), hn::LoadU(kBytes, &halves[pairs + i]),
                          kBytes, raw + 2 * i);
  }
  for (; i < pairs; ++i) {
    raw[2 * i] = halves[i];
    raw[2 * i + 1] = halves[pairs + i];
  }
}

}  // namespace

void UnpackSamples(SampleType type, const uint8_t* from, int count, float* to) {
  if (type == SampleType::kHalf) return HalvesToFloats(from, count, to);
  std::memcpy(to, from, count * sizeof(float));
}

}  // namespace lensref
HWY_AFTER_NAMESPACE();

namespace lensref {

void PackSamples(SampleType type, const float* from, int count, uint8_t* to) {
  if (type != SampleType::kHalf) {
    std::memcpy(to, from, count * sizeof(float));
    return;
  }
  constexpr auto kLargest = static_cast<float>(HALF_MAX);
  for (int x = 0; x < count; ++x) {
    const float value = std::isinf(from[x]) ? from[x] : std::clamp(from[x], -kLargest, kLargest);
    const uint16_t half = imath_float_to_half(value);
    std::memcpy(to + 2 * x, &half, sizeof(half));
  }
}

std::span<const uint8_t> Zip(std::span<const uint8_t> raw) {
  constexpr int kFastest = 1;
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>
      compressor(libdeflate_alloc_compressor(kFastest), libdeflate_free_compressor);
  thread_local std::vector<uint8_t> predicted, packed;
  predicted.resize(raw.size());
  packed.resize(raw.size() - 1);
  Predict(raw, predicted.data());
  const size_t size = libdeflate_zlib_compress(compressor.get(), predicted.data(), predicted.size(),
                                               packed.data(), packed.size());
  return size == 0 ? raw : std::span(packed).first(size);
}

std::span<const uint8_t> Unzip(std::span<const uint8_t> packed, size_t raw_size) {
  thread_local const std::unique_ptr<libdeflate_decompressor,
                                     decltype(&libdeflate_free_decompressor)>
      decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  thread_local std::vector<uint8_t> predicted, raw;
  predicted.resize(raw_size);
  raw.resize(raw_size);
  if (libdeflate_zlib_decompress(decompressor.get(), packed.data(), packed.size(), predicted.data(),
                                 raw_size, nullptr) != LIBDEFLATE_SUCCESS) {
    Fail("the file is damaged: a block of pixels does not unpack");
  }
  SumDifferences(predicted);
  Interleave(predicted, raw.data());
  return raw;
}

}  // namespace lensref
