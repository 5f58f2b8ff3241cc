#include "metrics/ssim.h"

#include "base/logarithm-inl.h"
#include "metrics/window-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

constexpr int kRadius = 5;

// SSIM is written in the sum s and difference d of the pictures, which takes four means, not five,
// and is exactly 1 where the pictures are equal.
enum Moment { kSum, kDifference, kSumSquared, kDifferenceSquared, kMomentCount };

HWY_INLINE Vec Encode(Vec light, bool hdr) {
  if (hdr) return light / (light + Splat(1));
  const Vec knee = Splat(0.0031308f);
  const Vec curve = Exp2(Log2(hn::Min(hn::Max(light, knee), Splat(1))) * Splat(1 / 2.4f));
  return hn::IfThenElse(light > knee, hn::MulSub(curve, Splat(1.055f), Splat(0.055f)),
                        light * Splat(12.92f));
}

void LoadMoments(const PlaneView& reference, const PlaneView& test, bool hdr, const Rect& tile,
                 Image& moments) {
  for (int y = 0; y < tile.height + 2 * kRadius; ++y) {
    for (int x = 0; x < tile.width + 2 * kRadius; x += kLanes) {
      const Vec a = Encode(LoadLight(reference, tile.x - kRadius + x, tile.y - kRadius + y), hdr);
      const Vec b = Encode(LoadLight(test, tile.x - kRadius + x, tile.y - kRadius + y), hdr);
      Store(a + b, moments.Row(kSum, y) + x);
      Store(a - b, moments.Row(kDifference, y) + x);
      Store((a + b) * (a + b), moments.Row(kSumSquared, y) + x);
      Store((a - b) * (a - b), moments.Row(kDifferenceSquared, y) + x);
    }
  }
}

HWY_INLINE Vec Similarity(const Image& means, int x) {
  const auto mean = [&](Moment moment) HWY_ATTR { return Load(means.Row(0, moment) + x); };
  const Vec s = mean(kSum) * mean(kSum);
  const Vec d = mean(kDifference) * mean(kDifference);
  const Vec bright = s + Splat(2 * 0.01f * 0.01f);
  const Vec spread = mean(kSumSquared) - s + Splat(2 * 0.03f * 0.03f);
  const Vec spread_of_d = mean(kDifferenceSquared) - d;
  return (bright - d) * (spread - spread_of_d) / ((bright + d) * (spread + spread_of_d));
}

}  // namespace

void SsimTiles(const RgbView& reference, const RgbView& test, bool hdr,
               const std::vector<Rect>& tiles, Image& map) {
  const HalfKernel window = GaussianKernel(1.5, kRadius);
  Image moments = TileScratch(kMomentCount, kRadius, kTileHeight + 2 * kRadius);
  Image column_sums = TileScratch(1, kRadius, 1);
  Image means = TileScratch(1, 0, kMomentCount);
  for (const Rect& tile : tiles) {
    for (int c = 0; c < 3; ++c) {
      LoadMoments(reference[c], test[c], hdr, tile, moments);
      for (int y = 0; y < tile.height; ++y) {
        for (int m = 0; m < kMomentCount; ++m) {
          Filter(window, moments.Row(m, y + kRadius), moments.stride(), tile.width + 2 * kRadius,
                 column_sums.Row(0, 0));
          Filter(window, column_sums.Row(0, 0) + kRadius, 1, tile.width, means.Row(0, m));
        }
        float* out = map.Row(0, tile.y + y) + tile.x;
        for (int x = 0; x < tile.width; x += kLanes) {
          Store(Load(out + x) + Similarity(means, x) / Splat(3), out + x);
        }
      }
    }
  }
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(SsimTiles);

Image SsimMap(const RgbView& reference, const RgbView& test, bool hdr) {
  Image map({reference[0].width(), reference[0].height()}, 0.0f);
  ForEachTileRow(map.width(), map.height(), [&](const std::vector<Rect>& tiles) {
    HWY_DYNAMIC_DISPATCH(SsimTiles)(reference, test, hdr, tiles, map);
  });
  return map;
}

}  // namespace lensref
#endif
