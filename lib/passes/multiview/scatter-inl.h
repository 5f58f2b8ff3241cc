// Surfaces that move unlike their neighbours, as in foliage and rain. Bounds on their blocks say
// little and they form no runs, so they are listed, culled and drawn one by one. A list serves a
// group of views that lie close together, and so holds few surfaces that do not land.

#include <hwy/cache_control.h>

#include <bit>
#include <span>

#include "passes/common/scratch.h"
#include "passes/multiview/pieces-inl.h"

#if defined(LENSREF_PASSES_SCATTER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_SCATTER_INL_H
#undef LENSREF_PASSES_SCATTER_INL_H
#else
#define LENSREF_PASSES_SCATTER_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

struct View {
  float lens[2];
  float time;
  float opacity;
  float jitter[2];
  float coverage;  // A surface with less is not there.
  float weight;
  int index;  // Among the tile's views.
};

// Pixels from its place to where a surface lands, before rounding down. Each step is monotonic, so
// the same steps on a block's bounds give exact bounds.
HWY_INLINE Vec Displacement(Vec by_lens, Vec by_speed, Vec by_bend, float jitter) {
  return ((by_lens + by_speed) + by_bend) + Splat(jitter);
}

// The box around some views: the middle of each term, and how far it strays from that.
struct ViewBox {
  enum Term { kLens = 0, kTime = 2, kJitter, kTerms = kJitter + 2 };

  static float TermOf(const View& view, int term) {
    return term < kTime ? view.lens[term] : term == kTime ? view.time : view.jitter[term - kJitter];
  }

  explicit ViewBox(std::span<const View> views) {
    for (int term = 0; term < kTerms; ++term) {
      Span span{INFINITY, -INFINITY};
      for (const View& view : views)
        span = {std::min(span.low, TermOf(view, term)), std::max(span.high, TermOf(view, term))};
      middle[term] = (span.low + span.high) / 2;
      half[term] = (span.high - span.low) / 2;
    }
  }

  float middle[kTerms], half[kTerms];
};

// A surface's key in the high half, and its source with every bit flipped in the low. So the
// greater of two wins the depth test. Positive floats order as their bits do.
struct Claim {
  uint32_t flipped_source, key;

  HWY_INLINE uint64_t Bits() const { return std::bit_cast<uint64_t>(*this); }
};

class ScatterList {
 public:
  // Where a surface lands: its place in the batch, and its index in the depth buffer.
  struct Landing {
    uint16_t surface, target;
  };

  ScatterList(const ViewModel& k, const ViewIo& io)
      : k_(k), geometry_(*io.geometries), path_(*io.paths) {}

  // Lists those of the pieces' surfaces that may land in the tile in any of its views.
  void Collect(const std::vector<Piece>& pieces, std::span<const View> views) {
    all_.size = chosen_.size = 0;
    if (pieces.empty()) return;
    Measure(pieces);
    storage_ = Scratch(
        {static_cast<int>(pieces.size()) * kBlockSide * kBlockSide + kLanes, 1, 2 * kFields});
    claims_.resize(storage_.width());
    for (int field = 0; field < kFields; ++field) {
      all_.fields[field] = storage_.Row(field, 0);
      some_.fields[field] = storage_.Row(kFields + field, 0);
    }
    const ViewBox box(views);
    for (const Piece& piece : pieces) CollectPiece(piece, box);
    Close(all_);
  }

  // Whether so many are listed that few vectors of a view are made of one or two runs.
  bool IsCrowded() const { return all_.size > kTileWidth * kTileHeight / 4; }

  // Puts the views in groups, and calls `draw(group)` for each, with the list cut down to it.
  template <class Draw>
  void ForEachGroup(std::span<View> views, const Draw& draw) {
    chosen_ = all_;
    Split(views, true, draw);
  }

  // Calls `land(words, claims)` for batches of the surfaces that land in the tile or its
  // ring; Unpack reads a word. The tile's corner has the index `origin`, and its rows lie `stride`
  // apart.
  template <class Land>
  HWY_INLINE void Project(const View view, int origin, int stride, const Land& land) const {
    constexpr int kBatch = 1024;
    const Terms terms = terms_;
    const Vec common_time = Splat(view.time + k_.first_delay);
    const Vec middle =
        Splat(static_cast<float>(origin) + kMiddle[0] + kMiddle[1] * static_cast<float>(stride));
    alignas(64) int32_t words[kBatch + kLanes];
    for (int first = 0; first < chosen_.size; first += kBatch) {
      const float* const base = chosen_.fields[0] + first;
      const ptrdiff_t step = chosen_.fields[1] - chosen_.fields[0];
      size_t count = 0;
      for (int i = 0, end = std::min(chosen_.size - first, kBatch); i < end; i += kLanes) {
        const auto read = [&](int field) HWY_ATTR { return Load(base + field * step + i); };
        const Vec time =
            terms.rolling ? (Splat(view.time) + read(kDelay)) + read(kRowDelay) : common_time;
        const auto place = [&](int axis) HWY_ATTR {
          // As Displacement, without the terms that are 0.
          Vec moved = terms.lens ? read(kCoc) * Splat(view.lens[axis]) : Splat(0);
          if (terms.speed) moved = moved + read(kSpeed + axis) * time;
          if (terms.bend) moved = moved + read(kBend + axis) * (time * time);
          return read(kPlace + axis) + hn::Floor(moved + Splat(view.jitter[axis]));
        };
        const Vec x = place(0), y = place(1);
        Mask lands = hn::And(hn::Abs(x) < Splat(kHalf[0]), hn::Abs(y) < Splat(kHalf[1]));
        if (terms.coverage) lands = hn::And(lands, read(kCoverage) > Splat(view.coverage));
        const IntVec target =
            hn::ConvertTo(kI, hn::MulAdd(y, Splat(static_cast<float>(stride)), x + middle));
        // Some processors compress into a register far quicker than into memory.
        hn::StoreU(
            hn::Compress(hn::Or(hn::ShiftLeft<16>(target), Columns(i)), hn::RebindMask(kI, lands)),
            kI, words + count);
        count += hn::CountTrue(kF, lands);
      }
      land(std::span<const int32_t>(words, count), claims_.data() + first);
    }
  }

  HWY_INLINE static Landing Unpack(int32_t word) {
    return {static_cast<uint16_t>(word), static_cast<uint16_t>(word >> 16)};
  }

 private:
  // Places are measured from the middle of the tile. A source is an integer's bits.
  enum Field {
    kPlace = 0,
    kKey = 2,
    kSource,
    kCoc,
    kSpeed,
    kBend = kSpeed + 2,
    kCoverage = kBend + 2,
    kDelay,
    kRowDelay,
    kFields
  };
  static constexpr float kMiddle[] = {(kTileWidth - 1) / 2.0f, (kTileHeight - 1) / 2.0f};
  // To the outside of the ring.
  static constexpr float kHalf[] = {kMiddle[0] + 1.5f, kMiddle[1] + 1.5f};

  struct List {
    float* fields[kFields] = {};
    int size = 0;
  };
  // Which fields any surface of the tile has a use for. The others are not read or stored.
  struct Terms {
    bool lens, speed, bend, coverage, rolling;
  };

  void Measure(const std::vector<Piece>& pieces) {
    float largest[MotionBounds::kTerms] = {};
    bool partial = false;
    for (const Piece& piece : pieces) {
      partial |= piece.block.partial;
      for (int i = 0; i < MotionBounds::kTerms; ++i)
        largest[i] = std::max({largest[i], -piece.block.terms[i].low, piece.block.terms[i].high});
    }
    radius_ = largest[MotionBounds::kCoc];
    speed_ = std::max(largest[0], largest[1]);
    terms_ = {radius_ > 0, speed_ > 0, largest[2] + largest[3] > 0, partial, k_.delay_per_row != 0};
  }

  void CollectPiece(const Piece& piece, const ViewBox& box) {
    const Block block = piece.block;
    const Terms terms = terms_;
    List list = all_;
    for (int row = piece.rows.begin; row < piece.rows.end; ++row) {
      for (int x = 0; x < kBlockSide; x += kLanes) {
        const int source = (block.row + row) * geometry_.stride() + block.column + x;
        const Vec key = Load(piece.keys + row * piece.key_stride + x);
        // The rows of a block lie too far apart for the processor to see what comes next.
        const int ahead = source + 2 * kBlockSide;
        hwy::Prefetch(geometry_.Row(kKeyPlane, 0) + ahead);
        if (terms.lens) hwy::Prefetch(geometry_.Row(kCocPlane, 0) + ahead);
        for (int axis = 0; terms.speed && axis < 2; ++axis)
          hwy::Prefetch(path_.Row(axis, 0) + ahead);
        const auto read = [&](int field) HWY_ATTR {
          if (field == kPlace) return ToFloat(Columns(block.corner_x + x)) - Splat(kMiddle[0]);
          if (field < kKey) return Splat(static_cast<float>(block.corner_y + row) - kMiddle[1]);
          if (field == kKey) return key;
          if (field == kSource) return hn::BitCast(kF, Columns(source));
          if (field == kCoc) return Load(geometry_.Row(kCocPlane, 0) + source);
          if (field < kCoverage) return Load(path_.Row(field - kSpeed, 0) + source);
          if (field == kCoverage) return Load(geometry_.Row(kCoveragePlane, 0) + source);
          return Splat(field == kDelay ? block.delay : static_cast<float>(row) * k_.delay_per_row);
        };
        const Mask kept = hn::And(key > Splat(0), MayLand(terms, box, read));
        if (Any(kept)) Append(terms, kept, read, list);
      }
    }
    all_.size = list.size;
  }

  // Halves the views along the term that spreads the surfaces most.
  template <class Draw>
  void Split(std::span<View> views, bool whole, const Draw& draw) {
    // Cutting the list down costs as much as drawing two views, and culls little within this reach.
    constexpr size_t kLeastGroup = 6;
    constexpr float kLeastReach = 12;
    if (all_.size == 0) return draw(views);
    const ViewBox box(views);
    const float reaches[] = {box.half[0] * radius_, box.half[1] * radius_,
                             box.half[ViewBox::kTime] * speed_};
    const auto term = static_cast<int>(std::ranges::max_element(reaches) - reaches);
    if (views.size() < 2 * kLeastGroup || reaches[term] < kLeastReach) {
      if (!whole) Choose(box);
      Stake();
      return draw(views);
    }
    std::ranges::sort(views, {}, [term](const View& view) {
      return std::pair(ViewBox::TermOf(view, term), view.index);
    });
    Split(views.first(views.size() / 2), false, draw);
    Split(views.subspan(views.size() / 2), false, draw);
  }

  void Stake() {
    auto* const halves = reinterpret_cast<int32_t*>(claims_.data());
    const auto bits = [&](int field, int i)
                          HWY_ATTR { return hn::BitCast(kI, Load(chosen_.fields[field] + i)); };
    for (int i = 0; i < chosen_.size; i += kLanes)
      hn::StoreInterleaved2(hn::Not(bits(kSource, i)), bits(kKey, i), kI, halves + 2 * i);
  }

  void Choose(const ViewBox box) {
    const Terms terms = terms_;
    const List all = all_;
    List list = some_;
    for (int i = 0; i < all.size; i += kLanes) {
      const auto read = [&](int field) HWY_ATTR { return Load(all.fields[field] + i); };
      Append(terms, hn::And(Inside(i, all.size), MayLand(terms, box, read)), read, list);
    }
    Close(chosen_ = list);
  }

  // Within the box, a surface stays near a stretch of a line. Whether that can meet the tile.
  template <class Read>
  HWY_INLINE Mask MayLand(Terms terms, const ViewBox& box, const Read& read) const {
    const Vec time = Splat(box.middle[ViewBox::kTime]) +
                     (terms.rolling ? read(kDelay) + read(kRowDelay) : Splat(k_.first_delay));
    const Vec lasts = Splat(box.half[ViewBox::kTime]);
    Vec middle[2], slack[2], stretch[2];
    HWY_UNROLL(2)
    for (int axis = 0; axis < 2; ++axis) {
      // Rounding down takes up to a pixel off; the rest of the margin is for the last bits.
      middle[axis] = read(kPlace + axis) + Splat(box.middle[ViewBox::kJitter + axis] - 0.5f);
      slack[axis] = Splat(kHalf[axis] + box.half[ViewBox::kJitter + axis] + 0.5f);
      stretch[axis] = Splat(0);
      if (terms.lens) {
        middle[axis] = hn::MulAdd(read(kCoc), Splat(box.middle[axis]), middle[axis]);
        slack[axis] = hn::MulAdd(hn::Abs(read(kCoc)), Splat(box.half[axis]), slack[axis]);
      }
      if (terms.speed) {
        middle[axis] = hn::MulAdd(read(kSpeed + axis), time, middle[axis]);
        stretch[axis] = read(kSpeed + axis) * lasts;
      }
      if (terms.bend) {
        const Vec bend = read(kBend + axis);
        middle[axis] = hn::MulAdd(bend, time * time, middle[axis]);
        stretch[axis] = hn::MulAdd(bend, (time + time) * lasts, stretch[axis]);
        slack[axis] = hn::MulAdd(hn::Abs(bend), lasts * lasts, slack[axis]);
      }
    }
    const Vec wide = hn::Abs(stretch[0]), high = hn::Abs(stretch[1]);
    const Vec aside = hn::Abs(middle[0] * stretch[1] - middle[1] * stretch[0]);
    return hn::And(
        hn::And(hn::Abs(middle[0]) <= slack[0] + wide, hn::Abs(middle[1]) <= slack[1] + high),
        aside <= hn::MulAdd(slack[0], high, slack[1] * wide));
  }

  template <class Read>
  HWY_INLINE static void Append(Terms terms, Mask kept, const Read& read, List& list) {
    const auto lanes = hn::IndicesFromVec(kF, hn::Compress(Columns(0), hn::RebindMask(kI, kept)));
    const bool used[kFields] = {true,       true,           true,          true,
                                terms.lens, terms.speed,    terms.speed,   terms.bend,
                                terms.bend, terms.coverage, terms.rolling, terms.rolling};
    HWY_UNROLL(12)
    for (int field = 0; field < kFields; ++field) {
      if (used[field])
        Store(hn::TableLookupLanes(read(field), lanes), list.fields[field] + list.size);
    }
    list.size += static_cast<int>(hn::CountTrue(kF, kept));
  }

  // Fills the last vector with surfaces that land nowhere.
  static void Close(const List& list) {
    for (int field = 0; field < kFields; ++field)
      Store(Splat(field == kPlace ? kMaxSide : 0), list.fields[field] + list.size);
  }

  const ViewModel& k_;
  const Image& geometry_;
  const Image& path_;
  Terms terms_{};
  float radius_ = 0, speed_ = 0;  // The largest.
  Image storage_;
  List all_, some_, chosen_;
  std::vector<Claim> claims_;  // Of the chosen.
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
