// One view of one tile: every surface that can reach the tile is moved to where the view sees it,
// and the nearest wins.

#include <bit>

#include "passes/multiview/scatter-inl.h"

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

class DepthBuffer {
 public:
  // A ring of one pixel around the tile finds cracks; the columns beyond it save clipping.
  static constexpr int kGuard = 2 * kBlockSide;
  static constexpr int kStride = kTileWidth + 2 * kGuard;
  static constexpr int kSize = (kTileHeight + 2) * kStride;
  static constexpr int IndexOf(int x, int y) { return (y + 1) * kStride + kGuard + x; }

  DepthBuffer(const ViewModel& k, const ViewIo& io)
      : k_(k), geometry_(*io.geometries), path_(*io.paths) {}

  // Draws what never moves, which the views then start from.
  void DrawStill(const TilePieces& pieces) {
    has_still_ = pieces.still.size() > 0;
    if (!has_still_) return;
    Clear();
    DrawPieces<false>(pieces.still, {.jitter = {0.5f, 0.5f}});
    ForEachVector([&](int i) HWY_ATTR {
      Store(Keys(i), still_keys_ + i);
      hn::StoreU(Sources(i), kI, still_sources_ + i);
    });
  }

  void ShowStill() {
    if (!has_still_) return Clear();
    ForEachVector([&](int i) HWY_ATTR {
      Store(Load(still_keys_ + i), keys_ + i);
      hn::StoreU(hn::LoadU(kI, still_sources_ + i), kI, sources_ + i);
    });
  }

  void Draw(const TilePieces& pieces, const ScatterList& list, const View& view) {
    std::fill_n(touched_, kTileHeight, 0);
    ShowStill();
    DrawPieces<false>(pieces.moving, view);
    DrawList<false>(list, view);
  }

  // Only surfaces behind those that the buffer holds count.
  void Peel(const TilePieces& pieces, const ScatterList& list, const View& view) {
    std::copy_n(keys_, kSize, limits_);
    Clear();
    DrawPieces<true>(pieces.still, view);
    DrawPieces<true>(pieces.moving, view);
    DrawList<true>(list, view);
  }

  // False if the vector at (x, y), and the pixels around it, show only what never moves.
  bool Touched(int x, int y) const { return !has_still_ || (touched_[y] >> (x / kLanes) & 1) != 0; }

  // Not positive where nothing landed.
  HWY_INLINE Vec Keys(int index) const { return Load(keys_ + index); }
  // Offsets into a plane of the stack.
  HWY_INLINE IntVec Sources(int index) const { return hn::LoadU(kI, sources_ + index); }

  // A surface that stretches or turns leaves gaps. Where the two pixels on either side were
  // neighbours in the frame, the farther of them covers the gap. If cracks are `common`, looking
  // for them first saves nothing.
  HWY_INLINE void MendCracks(int index, bool common, Vec& keys, IntVec& sources) const {
    Mend(index, 1, 1, common, keys, sources);
    Mend(index, kStride, geometry_.stride(), common, keys, sources);
  }

 private:
  // Any key but 0 keeps the compiler from calling memset for each short row.
  static constexpr float kNoKey = -1;
  static constexpr int kNoSource = -(1 << 30);
  static constexpr int kCrowdStride = kTileWidth + kLanes;

  template <class Visit>
  HWY_INLINE static void ForEachVector(const Visit& visit) {
    for (int y = -1; y <= kTileHeight; ++y) {
      for (int x = -kLanes; x < kTileWidth + kLanes; x += kLanes) visit(IndexOf(x, y));
    }
  }

  void Clear() {
    ForEachVector([&](int i) HWY_ATTR {
      Store(Splat(kNoKey), keys_ + i);
      hn::StoreU(SplatInt(kNoSource), kI, sources_ + i);
    });
  }

  // Marks the vectors in a rectangle of pixels, or beside it.
  HWY_INLINE void Touch(Range columns, Range rows) {
    const int first = std::max(columns.begin - 1, 0) / kLanes;
    const int last = std::min(columns.end, kTileWidth - 1) / kLanes;
    const uint32_t bits = (2U << last) - (1U << first);
    for (int y = std::max(rows.begin - 1, 0); y < std::min(rows.end + 1, kTileHeight); ++y)
      touched_[y] |= bits;
  }

  HWY_INLINE void Mend(int index, int step, int along, bool common, Vec& keys,
                       IntVec& sources) const {
    const IntVec before = Sources(index - step);
    const IntVec after = Sources(index + step);
    const IntVec apart = hn::Abs(after - before);
    const auto diagonal = hn::Abs(apart - SplatInt(geometry_.stride())) == SplatInt(1);
    const Mask split = hn::RebindMask(kF, hn::Or(apart == SplatInt(along), diagonal));
    if (HWY_LIKELY(!common && !Any(split))) return;
    const Vec farther = hn::Min(Keys(index - step), Keys(index + step));
    const Mask cracked = hn::And(split, farther > hn::Max(keys, Splat(0)));
    const IntVec cover =
        hn::IfThenElse(hn::RebindMask(kI, Keys(index - step) == farther), before, after);
    keys = hn::IfThenElse(cracked, farther, keys);
    sources = hn::IfThenElse(hn::RebindMask(kI, cracked), cover, sources);
  }

  // The least and greatest whole displacement of a vector of pieces along one axis.
  HWY_INLINE void Bound(const PieceList& pieces, int first, const View& view, int axis, Vec& low,
                        Vec& high) const {
    const auto least = [&](int term)
                           HWY_ATTR { return pieces.From(PieceList::kLeast + term, first); };
    const auto most = [&](int term)
                          HWY_ATTR { return pieces.From(PieceList::kMost + term, first); };
    const auto product = [&](int term, Vec factor, Vec(&ends)[2]) HWY_ATTR {
      ends[0] = hn::Min(least(term) * factor, most(term) * factor);
      ends[1] = hn::Max(least(term) * factor, most(term) * factor);
    };
    const Vec time = Splat(view.time) + pieces.From(PieceList::kDelay, first);
    Vec lens[2], speed[2], bend[2];
    product(MotionBounds::kCoc, Splat(view.lens[axis]), lens);
    product(axis, time, speed);
    product(2 + axis, time * time, bend);
    low = hn::Floor(Displacement(lens[0], speed[0], bend[0], view.jitter[axis]));
    high = hn::Floor(Displacement(lens[1], speed[1], bend[1], view.jitter[axis]));
    if (k_.delay_per_row == 0) return;
    const auto size = [&](int term) HWY_ATTR { return hn::Max(hn::Neg(least(term)), most(term)); };
    const Vec rate = size(axis) + size(2 + axis) * (hn::Abs(time) + Splat(1)) * Splat(2);
    const Vec margin = hn::Ceil(rate * Splat(std::abs(k_.delay_per_row) * kBlockSide));
    low = low - margin;
    high = high + margin;
  }

  template <bool kPeel>
  void DrawPieces(const PieceList& pieces, const View& view) {
    for (int first = 0; first < pieces.size(); first += kLanes) {
      Mask lands = Inside(first, pieces.size());
      int32_t low[2][kLanes], high[2][kLanes];
      for (int axis = 0; axis < 2; ++axis) {
        Vec least, most;
        Bound(pieces, first, view, axis, least, most);
        const Vec corner = pieces.From(PieceList::kCornerX + axis, first);
        lands =
            hn::And(lands, hn::And(corner + most >= Splat(-kBlockSide),
                                   corner + least <= Splat(axis == 0 ? kTileWidth : kTileHeight)));
        hn::StoreU(hn::ConvertTo(kI, least), kI, low[axis]);
        hn::StoreU(hn::ConvertTo(kI, most), kI, high[axis]);
      }
      for (uint32_t left = BitsOf(lands); left != 0; left &= left - 1) {
        const int lane = std::countr_zero(left);
        const Piece& piece = pieces[first + lane];
        const int x = piece.block.corner_x;
        const int y = piece.block.corner_y;
        const Range rows{std::max(-1 - y - high[1][lane], piece.rows.begin),
                         std::min(kTileHeight + 1 - y - low[1][lane], piece.rows.end)};
        if (rows.begin >= rows.end) continue;
        if (has_still_) {
          Touch({x + low[0][lane], x + kBlockSide + high[0][lane]},
                {y + rows.begin + low[1][lane], y + rows.end + high[1][lane]});
        }
        if (low[0][lane] == high[0][lane] && low[1][lane] == high[1][lane]) {
          DrawRigid<kPeel>(piece, rows, view, low[0][lane], low[1][lane]);
        } else {
          DrawRuns<kPeel>(piece, rows, view);
        }
      }
    }
  }

  // Null if the piece covers all its pixels.
  const float* CoveragesOf(const Piece& piece) const {
    return piece.block.partial ? geometry_.Row(kCoveragePlane, 0) : nullptr;
  }
  HWY_INLINE static Vec Present(Vec key, const float* coverages, int source, Vec needed) {
    return coverages ? hn::IfThenElseZero(Load(coverages + source) > needed, key) : key;
  }

  // The whole piece moves by one step.
  template <bool kPeel>
  HWY_INLINE void DrawRigid(const Piece& piece, Range rows, const View& view, int dx, int dy) {
    const int stride = geometry_.stride();
    const int key_stride = piece.key_stride;
    const float* const coverages = CoveragesOf(piece);
    const Vec needed = Splat(view.coverage);
    const float* keys = piece.keys + rows.begin * key_stride;
    int source = (piece.block.row + rows.begin) * stride + piece.block.column;
    int target = IndexOf(piece.block.corner_x + dx, piece.block.corner_y + dy + rows.begin);
    for (int row = rows.begin; row < rows.end;
         ++row, keys += key_stride, source += stride, target += kStride) {
      for (int x = 0; x < kBlockSide; x += kLanes)
        Put<kPeel>(Present(Load(keys + x), coverages, source + x, needed), Columns(source + x),
                   target + x);
    }
  }

  // Calls `land(keys, x, y, targets, lands)` for each vector of the piece, where `targets` holds
  // the index at which the vector's first lane would be if all moved as this one does.
  template <class Land>
  HWY_INLINE void Project(const Piece piece, Range rows, const View view, const Land& land) const {
    const int stride = geometry_.stride();
    const int corner_x = piece.block.corner_x;
    const int corner_y = piece.block.corner_y;
    const int first = piece.block.row * stride + piece.block.column;
    const float start = view.time + piece.block.delay;
    const float delay_per_row = k_.delay_per_row;
    const bool moving = k_.moving;
    const float* const coverages = CoveragesOf(piece);
    const float* const cocs = geometry_.Row(kCocPlane, 0);
    const float* const path[4] = {path_.Row(0, 0), path_.Row(1, 0), path_.Row(2, 0),
                                  path_.Row(3, 0)};
    for (int row = rows.begin; row < rows.end; ++row) {
      const Vec time = Splat(start + static_cast<float>(row) * delay_per_row);
      for (int x = 0; x < kBlockSide; x += kLanes) {
        const int source = first + row * stride + x;
        const Vec key = Present(Load(piece.keys + row * piece.key_stride + x), coverages, source,
                                Splat(view.coverage));
        if (!Any(key > Splat(0))) continue;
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
        land(key, x, row, targets, lands);
      }
    }
  }

  // Neighbours move nearly alike, so a vector is drawn once for each distinct step in it.
  template <bool kPeel>
  void DrawRuns(const Piece& piece, Range rows, const View& view) {
    Project(piece, rows, view, [&](Vec key, int x, int y, IntVec targets, Mask lands) HWY_ATTR {
      const int source = (piece.block.row + y) * geometry_.stride() + piece.block.column + x;
      ForEachDistinct(targets, lands, [&](int target, Mask same) HWY_ATTR {
        Put<kPeel>(hn::IfThenElseZero(same, key), Columns(source), target);
      });
    });
  }

  template <bool kPeel>
  HWY_NOINLINE void DrawList(const ScatterList& list, const View& view) {
    if (!kPeel && list.IsCrowded()) return DrawCrowd(list, view);
    // So many leave few vectors of the tile untouched.
    constexpr size_t kMany = 64;
    const auto land = [&](std::span<const int32_t> words, const Claim* claims) HWY_ATTR {
      for (const int32_t word : words) {
        const auto [surface, target] = ScatterList::Unpack(word);
        const Claim claim = claims[surface];
        if (kPeel && std::bit_cast<float>(claim.key) >= limits_[target]) continue;
        PutOne(static_cast<int32_t>(claim.key), static_cast<int32_t>(~claim.flipped_source),
               target);
      }
      if (kPeel || !has_still_) return;
      if (words.size() > kMany) return Touch({0, kTileWidth}, {0, kTileHeight});
      for (const int32_t word : words) {
        const int target = ScatterList::Unpack(word).target;
        const int x = target % kStride - kGuard, y = target / kStride - 1;
        Touch({x, x + 1}, {y, y + 1});
      }
    };
    list.Project(view, IndexOf(0, 0), kStride, land);
  }

  // A crowd contends in a buffer of its own, where the depth test is one maximum.
  void DrawCrowd(const ScatterList& list, const View& view) {
    uint64_t* const best = best_claims_;
    list.Project(view, kCrowdStride + 1, kCrowdStride,
                 [best](std::span<const int32_t> words, const Claim* claims) HWY_ATTR {
                   HWY_UNROLL(4)
                   for (const int32_t word : words) {
                     const auto [surface, target] = ScatterList::Unpack(word);
                     best[target] = std::max(best[target], claims[surface].Bits());
                   }
                 });
    for (int y = -1; y <= kTileHeight; ++y) {
      for (int x = -1; x <= kTileWidth; x += kLanes) {
        auto* const halves = reinterpret_cast<int32_t*>(best + (y + 1) * kCrowdStride + x + 1);
        IntVec flipped, keys;
        hn::LoadInterleaved2(kI, halves, flipped, keys);
        hn::StoreU(SplatInt(0), kI, halves);
        hn::StoreU(SplatInt(0), kI, halves + kLanes);
        Put<false>(hn::BitCast(kF, keys), hn::Not(flipped), IndexOf(x, y));
      }
    }
    Touch({0, kTileWidth}, {0, kTileHeight});
  }

  // As Put does, with no branch to mispredict. Positive floats order as their bits do.
  HWY_INLINE void PutOne(int32_t key, int32_t source, int target) {
    const auto held = std::bit_cast<int32_t>(keys_[target]);
    const int32_t holder = sources_[target];
    const int wins = -static_cast<int>(key + static_cast<int>(source < holder) > held);
    keys_[target] = std::bit_cast<float>(std::max(key, held));
    sources_[target] = holder ^ ((holder ^ source) & wins);
  }

  // Of equal keys, the one that comes first in the stack wins, whatever the order of drawing.
  template <bool kPeel>
  HWY_INLINE void Put(Vec key, IntVec sources, int target) {
    if constexpr (kPeel) key = hn::IfThenElseZero(key < Load(limits_ + target), key);
    const Vec held = Keys(target);
    const IntVec holder = Sources(target);
    const Mask wins =
        hn::Or(key > held, hn::And(key == held, hn::RebindMask(kF, sources < holder)));
    Store(hn::Max(key, held), keys_ + target);
    hn::StoreU(hn::IfThenElse(hn::RebindMask(kI, wins), sources, holder), kI, sources_ + target);
  }

  const ViewModel& k_;
  const Image& geometry_;
  const Image& path_;
  alignas(64) float keys_[kSize] = {};
  alignas(64) int32_t sources_[kSize] = {};
  alignas(64) float limits_[kSize];
  alignas(64) float still_keys_[kSize];
  alignas(64) int32_t still_sources_[kSize];
  alignas(64) uint64_t best_claims_[(kTileHeight + 2) * kCrowdStride] = {};
  bool has_still_ = false;
  uint32_t touched_[kTileHeight] = {};  // A bit for each vector of a row.
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
