#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace lensref {

inline constexpr int kMaxSide = 32768;
inline constexpr int64_t kMaxPixels = int64_t{1} << 28;

// Throws unless a picture of this size is within the limits above.
void CheckImageSize(int64_t width, int64_t height);

// The size of an image: what a GPU would call a texture array of `slices` slices.
struct Shape {
  int width = 0;
  int height = 0;
  int channels = 1;
  int slices = 1;

  int planes() const { return channels * slices; }
  Shape WithChannels(int count) const { return {width, height, count, slices}; }
  Shape WithSlices(int count) const { return {width, height, channels, count}; }
  // One pixel for each block of factor × factor, rounded up.
  Shape Reduced(int factor) const {
    return {(width + factor - 1) / factor, (height + factor - 1) / factor, channels, slices};
  }
  bool operator==(const Shape&) const = default;
};

// Planar float32 pixels. Plane `slice * channels + channel` holds one channel of one slice.
//
// Rows are aligned and padded to whole vectors, so kernels have no tail loop. A kernel may write
// the padding, and may read one vector before and after any row; what it finds there is arbitrary.
class Image {
 public:
  // Floats in the widest vector.
  static constexpr int kPadding = 16;

  // Uninitialised memory for `floats` floats, which its deleter may hand back to a pool.
  using Memory = std::shared_ptr<float>;
  static Memory Allocate(size_t floats);
  static size_t FloatsFor(const Shape& shape);

  Image() = default;
  // The pixels start out undefined.
  explicit Image(const Shape& shape) : Image(shape, Allocate(FloatsFor(shape))) {}
  Image(const Shape& shape, Memory memory);
  Image(const Shape& shape, float value) : Image(shape) { Fill(value); }

  // Images move, and are copied only by name.
  Image(Image&&) = default;
  Image& operator=(Image&&) = default;
  Image Clone() const;

  const Shape& shape() const { return shape_; }
  int width() const { return shape_.width; }
  int height() const { return shape_.height; }
  int channels() const { return shape_.channels; }
  int slices() const { return shape_.slices; }
  int planes() const { return shape_.planes(); }
  // Floats from one row to the next.
  int stride() const { return stride_; }

  float* Row(int plane, int y) { return pixels_ + Offset(plane, y); }
  const float* Row(int plane, int y) const { return pixels_ + Offset(plane, y); }
  float& At(int plane, int x, int y) { return Row(plane, y)[x]; }
  float At(int plane, int x, int y) const { return Row(plane, y)[x]; }

  // For buffers that hold integers: keys for depth tests, indices, fixed-point sums.
  uint32_t* UintRow(int plane, int y) { return reinterpret_cast<uint32_t*>(Row(plane, y)); }
  const uint32_t* UintRow(int plane, int y) const {
    return reinterpret_cast<const uint32_t*>(Row(plane, y));
  }

  void Fill(float value);
  void FillBits(uint32_t bits);

 private:
  ptrdiff_t Offset(int plane, int y) const {
    return plane * plane_stride_ + static_cast<ptrdiff_t>(y) * stride_;
  }

  Shape shape_;
  int stride_ = 0;
  ptrdiff_t plane_stride_ = 0;
  Memory memory_;
  float* pixels_ = nullptr;
};

// Finished images never change, so frames, history and results share them freely.
using ImageRef = std::shared_ptr<const Image>;

inline ImageRef Share(Image image) { return std::make_shared<const Image>(std::move(image)); }

// Whether two images have the same shape and the same bits in every pixel.
bool Identical(const Image& a, const Image& b);

}  // namespace lensref
