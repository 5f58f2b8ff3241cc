// One view of one tile: every surface that can reach the tile is moved to where the view sees it,
// and the nearest wins.

#include <bit>
#include <vector>

#include "base/simd-inl.h"
#include "passes/exposure/views.h"

#if defined(LENSREF_PASSES_DEPTH_BUFFER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_DEPTH_BUFFER_INL_H
#undef LENSREF_PASSES_DEPTH_BUFFER_INL_H
#else
#define LENSREF_PASSES_DEPTH_BUFFER_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

HWY_INLINE uint32_t BitsOf(Mask mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(kF, mask, bytes);
  return bytes[0] | uint32_t{bytes[1]} << 8;
}

// Calls `visit(value, lanes)` once for each distinct value among the `wanted` lanes.
template <class Visit>
HWY_INLINE void ForEachDistinct(IntVec values, Mask wanted, const Visit& visit) {
  alignas(64) int32_t lanes[kLanes];
  hn::Store(values, kI, lanes);
  while (Any(wanted)) {
    const int value = lanes[hn::FindKnownFirstTrue(kF, wanted)];
    const Mask same = hn::And(wanted, hn::RebindMask(kF, values == SplatInt(value)));
    visit(value, same);
    wanted = hn::AndNot(same, wanted);
  }
}

struct View {
  float lens[2];
  float time;
  float opacity;
  float jitter[2];
};

// Pixels from its place to where a surface lands, before rounding down. Each step is monotonic, so
// the same steps on a block's bounds give exact bounds.
HWY_INLINE Vec Displacement(Vec by_lens, Vec by_speed, Vec by_bend, float jitter) {
  return ((by_lens + by_speed) + by_bend) + Splat(jitter);
}

// The blocks that can reach one tile, in the order of the stack, with each field in a row of its
// own.
class BlockList {
 public:
  // After the block's own planes: its corner from the tile's, its row's delay, and its place.
  enum Field { kCornerX = kSpriteCell + 1, kCornerY, kDelay, kColumn, kRow, kFields };

  void Find(const ViewModel& k, const StageIo& io, int tile_x, int tile_y) {
    const Image& blocks = io.In(kBlocksInput);
    const auto window = [&](int plane) {
      return static_cast<int>(
          io.In(kTilesInput).At(plane, tile_x / kTileWidth, tile_y / kTileHeight));
    };
    for (auto& field : fields_) field.clear();
    for (int layer = 0; layer < k.layout.layers; ++layer) {
      for (int row = window(kWindowTop); row < window(kWindowBottom); ++row) {
        for (int column = window(kWindowLeft); column < window(kWindowRight); ++column) {
          const int y = layer * (k.layout.layer_rows / kBlockSide) + row;
          if (!BlockReaches(blocks, column, y, tile_x, tile_y)) continue;
          for (int plane = 0; plane <= kSpriteCell; ++plane)
            fields_[plane].push_back(blocks.At(plane, column, y));
          fields_[kCornerX].push_back(
              static_cast<float>(column * kBlockSide - k.layout.apron - tile_x));
          fields_[kCornerY].push_back(
              static_cast<float>(row * kBlockSide - k.layout.apron - tile_y));
          fields_[kDelay].push_back(k.first_delay +
                                    static_cast<float>(row * kBlockSide) * k.delay_per_row);
          fields_[kColumn].push_back(static_cast<float>(column * kBlockSide));
          fields_[kRow].push_back(static_cast<float>(y * kBlockSide));
        }
      }
    }
    size_ = static_cast<int>(fields_[0].size());
    for (auto& field : fields_) field.resize(size_ + kLanes);
  }

  int size() const { return size_; }
  float At(int field, int block) const { return fields_[field][block]; }
  int IntAt(int field, int block) const { return static_cast<int>(At(field, block)); }
  HWY_INLINE Vec From(int field, int block) const { return Load(&fields_[field][block]); }

 private:
  std::vector<float> fields_[kFields];
  int size_ = 0;
};

class DepthBuffer {
 public:
  // A ring of one pixel around the tile finds cracks; the columns beyond it save clipping.
  static constexpr int kGuard = 2 * kBlockSide;
  static constexpr int kStride = kTileWidth + 2 * kGuard;
  static constexpr int kSize = (kTileHeight + 2) * kStride;
  static constexpr int IndexOf(int x, int y) { return (y + 1) * kStride + kGuard + x; }

  DepthBuffer(const ViewModel& k, const StageIo& io)
      : k_(k), geometry_(io.In(kGeometryInput)), path_(io.In(kPathInput)) {}

  // With `peel`, only surfaces behind those of the last Draw count.
  void Draw(const BlockList& blocks, const View& view, bool peel) {
    if (peel) std::copy_n(keys_, kSize, limits_);
    for (int y = -1; y <= kTileHeight; ++y) {
      for (int x = -kLanes; x < kTileWidth + kLanes; x += kLanes) {
        Store(Splat(kNoKey), keys_ + IndexOf(x, y));
        hn::StoreU(SplatInt(kNoSource), kI, sources_ + IndexOf(x, y));
      }
    }
    peel ? DrawBlocks<true>(blocks, view) : DrawBlocks<false>(blocks, view);
  }

  // Not positive where nothing landed.
  HWY_INLINE Vec Keys(int index) const { return Load(keys_ + index); }
  // Offsets into a plane of the stack.
  HWY_INLINE IntVec Sources(int index) const { return hn::LoadU(kI, sources_ + index); }

  // A surface that stretches or turns leaves gaps. Where the two pixels on either side were
  // neighbours in the frame, the farther of them covers the gap.
  HWY_INLINE void MendCracks(int index, Vec& keys, IntVec& sources) const {
    Mend(index, 1, 1, geometry_.stride(), keys, sources);
    Mend(index, kStride, geometry_.stride(), 1, keys, sources);
  }

 private:
  // Any key but 0 keeps the compiler from calling memset for each short row.
  static constexpr float kNoKey = -1;
  static constexpr int kNoSource = -(1 << 30);

  HWY_INLINE void Mend(int index, int step, int along, int across, Vec& keys,
                       IntVec& sources) const {
    const IntVec before = Sources(index - step);
    const IntVec after = Sources(index + step);
    const IntVec slip = hn::Abs(after - before - SplatInt(along));
    const Mask split = hn::RebindMask(kF, hn::Or(slip == hn::Zero(kI), slip == SplatInt(across)));
    if (HWY_LIKELY(!Any(split))) return;
    const Vec farther = hn::Min(Keys(index - step), Keys(index + step));
    const Mask cracked = hn::And(split, farther > hn::Max(keys, Splat(0)));
    const IntVec cover =
        hn::IfThenElse(hn::RebindMask(kI, Keys(index - step) == farther), before, after);
    keys = hn::IfThenElse(cracked, farther, keys);
    sources = hn::IfThenElse(hn::RebindMask(kI, cracked), cover, sources);
  }

  // The least and greatest whole displacement of a vector of blocks along one axis.
  HWY_INLINE void Bound(const BlockList& blocks, int first, const View& view, int axis, Vec& low,
                        Vec& high) const {
    const auto product = [&](int least, int most, Vec factor, Vec& smaller, Vec& larger) HWY_ATTR {
      const Vec a = blocks.From(least, first) * factor;
      const Vec b = blocks.From(most, first) * factor;
      smaller = hn::Min(a, b);
      larger = hn::Max(a, b);
    };
    const Vec time = Splat(view.time) + blocks.From(BlockList::kDelay, first);
    Vec lens[2], speed[2], bend[2];
    product(kLeastCoc, kMostCoc, Splat(view.lens[axis]), lens[0], lens[1]);
    product(kLeastPath + axis, kMostPath + axis, time, speed[0], speed[1]);
    product(kLeastPath + 2 + axis, kMostPath + 2 + axis, time * time, bend[0], bend[1]);
    low = hn::Floor(Displacement(lens[0], speed[0], bend[0], view.jitter[axis]));
    high = hn::Floor(Displacement(lens[1], speed[1], bend[1], view.jitter[axis]));
    if (k_.delay_per_row == 0) return;
    const auto size = [&](int term) HWY_ATTR {
      return hn::Max(hn::Neg(blocks.From(kLeastPath + term, first)),
                     blocks.From(kMostPath + term, first));
    };
    const Vec rate = size(axis) + size(2 + axis) * (hn::Abs(time) + Splat(1)) * Splat(2);
    const Vec margin = hn::Ceil(rate * Splat(std::abs(k_.delay_per_row) * kBlockSide));
    low = low - margin;
    high = high + margin;
  }

  template <bool kPeel>
  void DrawBlocks(const BlockList& blocks, const View& view) {
    for (int first = 0; first < blocks.size(); first += kLanes) {
      Mask lands = Inside(first, blocks.size());
      int32_t low[2][kLanes], high[2][kLanes];
      for (int axis = 0; axis < 2; ++axis) {
        Vec least, most;
        Bound(blocks, first, view, axis, least, most);
        const Vec corner = blocks.From(BlockList::kCornerX + axis, first);
        lands =
            hn::And(lands, hn::And(corner + most >= Splat(-kBlockSide),
                                   corner + least <= Splat(axis == 0 ? kTileWidth : kTileHeight)));
        hn::StoreU(hn::ConvertTo(kI, least), kI, low[axis]);
        hn::StoreU(hn::ConvertTo(kI, most), kI, high[axis]);
      }
      for (uint32_t left = BitsOf(lands); left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        const int corner_y = blocks.IntAt(BlockList::kCornerY, first + lane);
        const Range rows{std::max(-1 - corner_y - high[1][lane], 0),
                         std::min(kTileHeight + 1 - corner_y - low[1][lane], kBlockSide)};
        if (low[0][lane] == high[0][lane] && low[1][lane] == high[1][lane]) {
          DrawRigid<kPeel>(blocks, first + lane, rows, low[0][lane], low[1][lane]);
        } else {
          DrawEach<kPeel>(blocks, first + lane, rows, view);
        }
      }
    }
  }

  // The whole block moves by one step.
  template <bool kPeel>
  HWY_INLINE void DrawRigid(const BlockList& blocks, int block, Range rows, int dx, int dy) {
    const int stride = geometry_.stride();
    const float* const keys = geometry_.Row(kKeyPlane, 0);
    int source = (blocks.IntAt(BlockList::kRow, block) + rows.begin) * stride +
                 blocks.IntAt(BlockList::kColumn, block);
    int target = IndexOf(blocks.IntAt(BlockList::kCornerX, block) + dx,
                         blocks.IntAt(BlockList::kCornerY, block) + dy + rows.begin);
    for (int row = rows.begin; row < rows.end; ++row, source += stride, target += kStride) {
      for (int x = 0; x < kBlockSide; x += kLanes)
        Put<kPeel>(Load(keys + source + x), source + x, target + x);
    }
  }

  // Neighbours mostly move alike, so a vector is drawn once for each distinct step in it.
  template <bool kPeel>
  void DrawEach(const BlockList& blocks, int block, Range rows, const View view) {
    const int stride = geometry_.stride();
    const int corner_x = blocks.IntAt(BlockList::kCornerX, block);
    const int corner_y = blocks.IntAt(BlockList::kCornerY, block);
    const int first =
        blocks.IntAt(BlockList::kRow, block) * stride + blocks.IntAt(BlockList::kColumn, block);
    const float start = view.time + blocks.At(BlockList::kDelay, block);
    const float delay_per_row = k_.delay_per_row;
    const bool moving = k_.moving;
    const float* const keys = geometry_.Row(kKeyPlane, 0);
    const float* const cocs = geometry_.Row(kCocPlane, 0);
    const float* const path[4] = {path_.Row(0, 0), path_.Row(1, 0), path_.Row(2, 0),
                                  path_.Row(3, 0)};
    for (int row = rows.begin; row < rows.end; ++row) {
      const Vec time = Splat(start + static_cast<float>(row) * delay_per_row);
      for (int x = 0; x < kBlockSide; x += kLanes) {
        const int source = first + row * stride + x;
        const Vec key = Load(keys + source);
        const auto step = [&](int axis) HWY_ATTR {
          const Vec by_lens = Load(cocs + source) * Splat(view.lens[axis]);
          if (!moving) return FloorToInt(by_lens + Splat(view.jitter[axis]));
          return FloorToInt(Displacement(by_lens, Load(path[axis] + source) * time,
                                         Load(path[2 + axis] + source) * (time * time),
                                         view.jitter[axis]));
        };
        const IntVec left = SplatInt(corner_x + x) + step(0);
        const IntVec top = SplatInt(corner_y + row) + step(1);
        const auto within = [](IntVec at, int size) HWY_ATTR {
          return hn::RebindMask(kF, hn::BitCast(kU, at + SplatInt(1)) < hn::Set(kU, size + 2));
        };
        const Mask lands = hn::And(key > Splat(0), hn::And(within(left + Columns(0), kTileWidth),
                                                           within(top, kTileHeight)));
        const IntVec targets = hn::ShiftLeft<std::countr_zero(unsigned{kStride})>(top) + left +
                               SplatInt(IndexOf(0, 0));
        ForEachDistinct(targets, lands, [&](int target, Mask same) HWY_ATTR {
          Put<kPeel>(hn::IfThenElseZero(same, key), source, target);
        });
      }
    }
  }

  // Of equal keys, the one that comes first in the stack wins, whatever the order of drawing.
  template <bool kPeel>
  HWY_INLINE void Put(Vec key, int source, int target) {
    if constexpr (kPeel) key = hn::IfThenElseZero(key < Load(limits_ + target), key);
    const Vec held = Keys(target);
    const IntVec holder = Sources(target);
    const Mask wins =
        hn::Or(key > held, hn::And(key == held, hn::RebindMask(kF, Columns(source) < holder)));
    Store(hn::Max(key, held), keys_ + target);
    hn::StoreU(hn::IfThenElse(hn::RebindMask(kI, wins), Columns(source), holder), kI,
               sources_ + target);
  }

  const ViewModel& k_;
  const Image& geometry_;
  const Image& path_;
  alignas(64) float keys_[kSize] = {};
  alignas(64) int32_t sources_[kSize] = {};
  alignas(64) float limits_[kSize];
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
