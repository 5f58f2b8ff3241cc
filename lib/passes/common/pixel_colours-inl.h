// The four channels of a vector of pixels, for stages that make one pass over the colour.

#include <hwy/cache_control.h>

#include "passes/common/sampling-inl.h"

#if defined(LENSREF_PASSES_PIXEL_COLOURS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_PIXEL_COLOURS_INL_H
#undef LENSREF_PASSES_PIXEL_COLOURS_INL_H
#else
#define LENSREF_PASSES_PIXEL_COLOURS_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

struct PixelColours {
  Vec r, g, b, a;
};

// One row of an RGBA image.
class ColourRow {
 public:
  HWY_INLINE ColourRow(const Image& image, int y)
      : red_(image.Row(0, y)), plane_(image.Row(1, y) - red_) {}

  // `read(row)` for the row of each channel.
  template <class Read>
  HWY_INLINE PixelColours Map(const Read& read) const {
    return {read(red_), read(red_ + plane_), read(red_ + 2 * plane_), read(red_ + 3 * plane_)};
  }
  HWY_INLINE PixelColours At(int x) const {
    return Map([x](const float* row) HWY_ATTR { return Load(row + x); });
  }
  // For a row that will be needed soon, where the processor cannot see that by itself.
  HWY_INLINE void Prefetch(int x) const {
    for (int c = 0; c < 4; ++c) hwy::Prefetch(red_ + c * plane_ + x);
  }

 private:
  const float* red_;
  ptrdiff_t plane_;
};

// Writes one row past the caches, which saves reading it first: a frame does not fit in them.
class ResultRow {
 public:
  HWY_INLINE ResultRow(Image& image, int y)
      : red_(image.Row(0, y)), plane_(image.Row(1, y) - red_) {}
  ResultRow(const ResultRow&) = delete;
  ResultRow& operator=(const ResultRow&) = delete;
  HWY_INLINE ~ResultRow() { hwy::FlushStream(); }

  HWY_INLINE void Put(int x, const PixelColours& colours) const {
    hn::Stream(colours.r, kF, red_ + x);
    hn::Stream(colours.g, kF, red_ + plane_ + x);
    hn::Stream(colours.b, kF, red_ + 2 * plane_ + x);
    hn::Stream(colours.a, kF, red_ + 3 * plane_ + x);
  }

 private:
  float* red_;
  ptrdiff_t plane_;
};

HWY_INLINE PixelColours SelectColours(Mask mask, const PixelColours& yes, const PixelColours& no) {
  return {hn::IfThenElse(mask, yes.r, no.r), hn::IfThenElse(mask, yes.g, no.g),
          hn::IfThenElse(mask, yes.b, no.b), hn::IfThenElse(mask, yes.a, no.a)};
}

HWY_INLINE PixelColours LerpColours(const PixelColours& from, const PixelColours& to, Vec share) {
  return {Lerp(from.r, to.r, share), Lerp(from.g, to.g, share), Lerp(from.b, to.b, share),
          Lerp(from.a, to.a, share)};
}

// colours · gain + sum
HWY_INLINE PixelColours AddColours(const PixelColours& colours, Vec gain, const PixelColours& sum) {
  return {hn::MulAdd(colours.r, gain, sum.r), hn::MulAdd(colours.g, gain, sum.g),
          hn::MulAdd(colours.b, gain, sum.b), hn::MulAdd(colours.a, gain, sum.a)};
}

HWY_INLINE PixelColours ScaleColours(const PixelColours& colours, Vec gain) {
  return {colours.r * gain, colours.g * gain, colours.b * gain, colours.a * gain};
}

HWY_INLINE PixelColours NoColours() { return {Splat(0), Splat(0), Splat(0), Splat(0)}; }

template <class Taps>
HWY_INLINE PixelColours ReadColours(const Taps& taps, const Image& image) {
  return {taps.Read(image, 0), taps.Read(image, 1), taps.Read(image, 2), taps.Read(image, 3)};
}

// Bilinear taps whose first pixels lie up to kRight columns and kDown rows, in each lane, from
// those of the vector at (left, top). Whole vectors are loaded, and each lane picks from them.
template <int kRight, int kDown>
HWY_INLINE HWY_FLATTEN PixelColours BilinearNearby(const Image& image, int left, int top,
                                                   IntVec right, IntVec down, Vec share_x,
                                                   Vec share_y) {
  const auto from = [](IntVec steps, int least)
                        HWY_ATTR { return hn::RebindMask(kF, steps > SplatInt(least - 1)); };
  const ptrdiff_t stride = image.stride();
  return ColourRow(image, top).Map([&](const float* row) HWY_ATTR {
    const auto across = [&](const float* pixels) HWY_ATTR {
      Vec first = Load(pixels), second = Load(pixels + 1);
      for (int i = 1; i <= kRight; ++i) {
        first = hn::IfThenElse(from(right, i), Load(pixels + i), first);
        second = hn::IfThenElse(from(right, i), Load(pixels + i + 1), second);
      }
      return Lerp(first, second, share_x);
    };
    const Vec upper = across(row + left), lower = across(row + left + stride);
    if constexpr (kDown == 0) return Lerp(upper, lower, share_y);
    return Lerp(hn::IfThenElse(from(down, 1), lower, upper),
                hn::IfThenElse(from(down, 1), across(row + left + 2 * stride), lower), share_y);
  });
}

// The same bits as BilinearTaps at (dx, dy) from the pixels at (x, y), with short cuts for offsets
// that change slowly.
HWY_INLINE PixelColours BilinearColours(const Image& image, int x, int y, Vec dx, Vec dy) {
  const Vec share_x = dx - hn::Floor(dx);
  const Vec share_y = dy - hn::Floor(dy);
  // Such offsets are least at one end of the vector.
  const auto least = [](IntVec steps)
                         HWY_ATTR { return hn::GetLane(hn::Min(steps, hn::Reverse(kI, steps))); };
  const int left = x + least(FloorToInt(dx));
  const int top = y + least(FloorToInt(dy));
  const IntVec columns = Columns(x) + FloorToInt(dx);
  const IntVec rows = SplatInt(y) + FloorToInt(dy);
  if (left >= 0 && left < image.width() - kLanes - 2 && top >= 0 && top < image.height() - 2) {
    const IntVec right = columns - Columns(left);
    const IntVec down = rows - SplatInt(top);
    const auto at_most = [](IntVec steps, uint32_t most) HWY_ATTR {
      const UintVec bits = hn::BitCast(kU, steps);
      return hn::AllTrue(kU, hn::Min(bits, hn::Set(kU, most)) == bits);
    };
    if (at_most(hn::Or(right, down), 0))
      return BilinearNearby<0, 0>(image, left, top, right, down, share_x, share_y);
    if (at_most(hn::Or(right, down), 1))
      return BilinearNearby<1, 1>(image, left, top, right, down, share_x, share_y);
    if (at_most(right, 2) && at_most(down, 1))
      return BilinearNearby<2, 1>(image, left, top, right, down, share_x, share_y);
  }

  const IntVec x0 = ClampIndex(columns, image.width());
  const IntVec y0 = ClampIndex(rows, image.height());
  const IntVec x1 = ClampIndex(hn::Min(columns, x0) + SplatInt(1), image.width());
  const IntVec y1 = ClampIndex(hn::Min(rows, y0) + SplatInt(1), image.height());
  const TapWindow window(image, x0, y0, x1, y1);
  if (HWY_UNLIKELY(!window.fits))
    return ReadColours(BilinearTaps(image, Columns(x), SplatInt(y), dx, dy), image);
  PixelColours upper = NoColours();
  PixelColours lower = NoColours();
  for (int row = window.top; row <= window.bottom; ++row) {
    const PixelColours between = ColourRow(image, row).Map([&](const float* pixels) HWY_ATTR {
      return Lerp(window.Pick(pixels, x0), window.Pick(pixels, x1), share_x);
    });
    upper = SelectColours(IsRow(y0, row), between, upper);
    lower = SelectColours(IsRow(y1, row), between, lower);
  }
  return LerpColours(upper, lower, share_y);
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
