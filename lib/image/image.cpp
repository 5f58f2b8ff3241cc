#include "image/image.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "base/parallel.h"
#include "base/vec.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace lensref {
namespace {

// An odd number of cache lines, so that a column's rows and planes fall in different cache sets.
ptrdiff_t OddLines(ptrdiff_t floats) {
  return ((floats + Image::kPadding - 1) / Image::kPadding | 1) * Image::kPadding;
}

ptrdiff_t PlaneStride(const Shape& shape) { return OddLines(OddLines(shape.width) * shape.height); }

// Calls `work(plane, y)` for every row, in parallel when the image is large enough to gain.
template <class Work>
void ForEachRow(const Shape& shape, const Work& work) {
  constexpr int kFloatsPerTask = 1 << 17;
  const int grain = std::max(1, kFloatsPerTask / std::max(shape.width, 1));
  ParallelFor(shape.planes() * shape.height, grain, [&](Range rows) {
    for (int i = rows.begin; i < rows.end; ++i) work(i / shape.height, i % shape.height);
  });
}

}  // namespace

void CheckImageSize(int64_t width, int64_t height) {
  if (width < 1 || height < 1 || width > kMaxSide || height > kMaxSide ||
      width * height > kMaxPixels) {
    Fail("a picture of {}x{} is outside the limits: 1 to {} pixels a side, and {} in all", width,
         height, kMaxSide, kMaxPixels);
  }
}

Image::Memory Image::Allocate(size_t floats) {
  // With huge pages, first touching a 1080p frame takes 16 faults and not 8,000.
  constexpr size_t kHugePage = size_t{2} << 20;
  const size_t bytes = floats * sizeof(float);
  const size_t alignment = bytes >= kHugePage ? kHugePage : kPadding * sizeof(float);
  // Aligned by hand: glibc's aligned blocks fragment its heap, so a long sequence would grow.
  size_t space = bytes + alignment;
  const std::shared_ptr<std::byte[]> block(new std::byte[space]);
  void* memory = block.get();
  std::align(alignment, bytes, memory, space);
#ifdef __linux__
  if (bytes >= kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return {block, static_cast<float*>(memory)};
}

size_t Image::FloatsFor(const Shape& shape) {
  return static_cast<size_t>(PlaneStride(shape) * shape.planes() + kPadding + kPadding);
}

Image::Image(const Shape& shape, Memory memory)
    : shape_(shape),
      stride_(static_cast<int>(OddLines(shape.width))),
      plane_stride_(PlaneStride(shape)),
      memory_(std::move(memory)),
      pixels_(memory_.get() + kPadding) {}

Image Image::Clone() const {
  Image copy(shape_);
  ForEachRow(shape_, [&](int plane, int y) {
    std::memcpy(copy.Row(plane, y), Row(plane, y), stride_ * sizeof(float));
  });
  return copy;
}

void Image::Fill(float value) { FillBits(std::bit_cast<uint32_t>(value)); }

void Image::FillBits(uint32_t bits) {
  uint32_t line[kPadding];
  std::fill_n(line, kPadding, bits);
  ForEachRow(shape_, [&](int plane, int y) {
    float* const row = Row(plane, y);
    for (int x = 0; x < stride_; x += kPadding) std::memcpy(row + x, line, sizeof(line));
  });
}

bool Identical(const Image& a, const Image& b) {
  if (a.shape() != b.shape()) return false;
  for (int plane = 0; plane < a.planes(); ++plane) {
    for (int y = 0; y < a.height(); ++y) {
      if (std::memcmp(a.Row(plane, y), b.Row(plane, y), a.width() * sizeof(float)) != 0)
        return false;
    }
  }
  return true;
}

}  // namespace lensref
