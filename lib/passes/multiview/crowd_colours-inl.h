// The sums of a tile whose surfaces are scattered. Such views leave no runs of colour to load, and
// gathering four planes is slow. So the colours around the tile are packed pixel by pixel, and are
// added up in that form.

#include "passes/multiview/probes-inl.h"

#if defined(LENSREF_PASSES_CROWD_COLOURS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_CROWD_COLOURS_INL_H
#undef LENSREF_PASSES_CROWD_COLOURS_INL_H
#else
#define LENSREF_PASSES_CROWD_COLOURS_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

class CrowdColours {
 public:
  CrowdColours(const ViewModel& k, const ViewIo& io) : layout_(k.layout), colours_(*io.colours) {}

  // Packs the blocks' colours. False if they lie too far apart.
  bool Begin(const std::vector<Block>& blocks) {
    // Within a layer, offsets must be exact as floats, with bits to spare for dividing them.
    constexpr int64_t kMostOffsets = 1 << 22;
    // More would leave the cache, and take longer to pack than to gather.
    constexpr int64_t kMostPixels = 1 << 16;
    Range columns{colours_.width(), 0}, rows{layout_.layer_rows, 0};
    for (const Block& block : blocks) {
      const int row = block.row % layout_.layer_rows;
      columns = {std::min(columns.begin, block.column),
                 std::max(columns.end, block.column + kBlockSide)};
      rows = {std::min(rows.begin, row), std::max(rows.end, row + kBlockSide)};
    }
    width_ = columns.end - columns.begin;
    height_ = rows.end - rows.begin;
    if (int64_t{height_} * colours_.stride() > kMostOffsets ||
        int64_t{width_} * height_ * layout_.layers > kMostPixels)
      return false;
    corner_ = rows.begin * colours_.stride() + columns.begin;
    nothing_ = 4 * width_ * height_ * layout_.layers;
    packed_.resize(std::max<size_t>(packed_.size(), nothing_ + 4));
    float* to = packed_.data();
    for (int layer = 0; layer < layout_.layers; ++layer) {
      for (int row = rows.begin; row < rows.end; ++row) {
        const auto from = [&](int c) { return colours_.Row(c, layer * layout_.layer_rows + row); };
        const float *const r = from(0), *const g = from(1), *const b = from(2), *const a = from(3);
        for (int x = columns.begin; x < columns.end; x += kLanes, to += 4 * kLanes)
          hn::StoreInterleaved4(Load(r + x), Load(g + x), Load(b + x), Load(a + x), kF, to);
      }
    }
    std::fill_n(&packed_[nothing_], 4, 0.0f);
    std::ranges::fill(sums_, 0.0f);
    return true;
  }

  // What one view shows in a vector of pixels. Sources count only where their gain is above 0.
  HWY_INLINE void Note(int pixel, IntVec sources, Vec gains) {
    const int layer_size = layout_.layer_rows * colours_.stride();
    IntVec offset = sources - SplatInt(corner_), top = SplatInt(0);
    for (int layer = 1; layer < layout_.layers; ++layer) {
      const auto below = sources > SplatInt(layer * layer_size - 1);
      offset = offset - hn::IfThenElseZero(below, SplatInt(layer_size));
      top = top + hn::IfThenElseZero(below, SplatInt(height_ * width_));
    }
    const IntVec row = hn::ConvertTo(
        kI, (ToFloat(offset) + Splat(0.5f)) * Splat(1 / static_cast<float>(colours_.stride())));
    const IntVec place =
        hn::ShiftLeft<2>(offset + top + row * SplatInt(width_ - colours_.stride()));
    hn::Store(hn::IfThenElse(hn::RebindMask(kI, gains > Splat(0)), place, SplatInt(nothing_)), kI,
              places_[noted_] + pixel);
    Store(gains, gains_[noted_] + pixel);
  }

  // After each view. Several are added at once, so that a sum is read and written once for them.
  void EndView() {
    if (++noted_ == kBatch) AddNoted<kBatch>(0);
    noted_ %= kBatch;
  }

  // Calls `add(pixel, colour)` for each vector of the sums.
  template <class Add>
  void End(const Add& add) {
    for (; noted_ > 0; --noted_) AddNoted<1>(noted_ - 1);
    for (int pixel = 0; pixel < kTilePixels; pixel += kLanes) {
      Vec colour[4];
      hn::LoadInterleaved4(kF, sums_ + 4 * pixel, colour[0], colour[1], colour[2], colour[3]);
      add(pixel, colour);
    }
  }

 private:
  static constexpr int kBatch = 4;

  template <int kViews>
  void AddNoted(int first) {
    const hn::Full128<float> four;
    const float* const packed = packed_.data();
    for (int pixel = 0; pixel < kTilePixels; ++pixel) {
      auto sum = hn::Load(four, sums_ + 4 * pixel);
      for (int view = first; view < first + kViews; ++view)
        sum = hn::MulAdd(hn::LoadU(four, packed + places_[view][pixel]),
                         hn::Set(four, gains_[view][pixel]), sum);
      hn::Store(sum, four, sums_ + 4 * pixel);
    }
  }

  const StackLayout& layout_;
  const Image& colours_;
  std::vector<float> packed_;  // The layers lie one below another.
  int nothing_ = 0;            // A black pixel after them.
  int width_ = 0, height_ = 0, corner_ = 0;
  int noted_ = 0;
  alignas(64) int32_t places_[kBatch][kTilePixels + kLanes];
  alignas(64) float gains_[kBatch][kTilePixels + kLanes];
  alignas(64) float sums_[4 * kTilePixels];
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
