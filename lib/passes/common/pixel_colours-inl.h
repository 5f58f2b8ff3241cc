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

// The same bits as BilinearTaps at (dx, dy) from the pixels at (x, y), with short cuts for offsets
// that change slowly.
HWY_INLINE PixelColours BilinearColours(const Image& image, int x, int y, Vec dx, Vec dy) {
  const Vec share_x = dx - hn::Floor(dx);
  const Vec share_y = dy - hn::Floor(dy);
  const IntVec columns = Columns(x) + FloorToInt(dx);
  const IntVec rows = SplatInt(y) + FloorToInt(dy);
  const int left = hn::GetLane(columns);
  const int top = hn::GetLane(rows);
  if (hn::AllTrue(kI, hn::And(columns == Columns(left), rows == SplatInt(top))) && left >= 0 &&
      left < image.width() - kLanes && top >= 0 && top < image.height() - 1) {
    const ColourRow upper(image, top);
    const ColourRow lower(image, top + 1);
    return LerpColours(LerpColours(upper.At(left), upper.At(left + 1), share_x),
                       LerpColours(lower.At(left), lower.At(left + 1), share_x), share_y);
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
