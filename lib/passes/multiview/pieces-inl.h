// What can land in one tile: the blocks that reach it, and those cut into pieces that move alike.

#include <deque>
#include <vector>

#include "base/simd-inl.h"
#include "passes/multiview/views.h"

#if defined(LENSREF_PASSES_PIECES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LENSREF_PASSES_PIECES_INL_H
#undef LENSREF_PASSES_PIECES_INL_H
#else
#define LENSREF_PASSES_PIECES_INL_H
#endif

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {

// The range of each term that moves a surface: the path's four, then the CoC.
class MotionBounds {
 public:
  static constexpr int kTerms = 5;
  static constexpr int kCoc = 4;

  HWY_INLINE MotionBounds() {
    std::fill_n(least_, kTerms, Splat(kHuge));
    std::fill_n(most_, kTerms, Splat(-kHuge));
  }

  HWY_INLINE static void Read(const Image& geometry, const Image* path, int x, int y,
                              Vec (&terms)[kTerms]) {
    for (int i = 0; i < kCoc; ++i) terms[i] = path ? Load(path->Row(i, y) + x) : Splat(0);
    terms[kCoc] = Load(geometry.Row(kCocPlane, y) + x);
  }
  HWY_INLINE void Add(Mask present, const Vec (&terms)[kTerms]) {
    for (int i = 0; i < kTerms; ++i) {
      least_[i] = hn::IfThenElse(present, hn::Min(least_[i], terms[i]), least_[i]);
      most_[i] = hn::IfThenElse(present, hn::Max(most_[i], terms[i]), most_[i]);
    }
  }

  HWY_INLINE Span Of(int term) const { return {MinLane(least_[term]), MaxLane(most_[term])}; }

 private:
  static constexpr float kHuge = 1e30f;
  Vec least_[kTerms], most_[kTerms];
};

struct Block {
  int column, row;         // Of its first pixel, in the stack.
  int corner_x, corner_y;  // From the tile's.
  float delay;             // Of a rolling shutter, at its first row.
  int sprite_cell;
  bool partial;  // Some of its surfaces have a coverage below 1.
  Span terms[MotionBounds::kTerms];
};

// The blocks that can reach a tile, in the order of the stack.
inline void FindBlocks(const ViewModel& k, const ViewIo& io, int tile_x, int tile_y,
                       std::vector<Block>& found) {
  const Image& blocks = *io.blocks;
  const auto window = [&](int plane) {
    return static_cast<int>(io.tiles->At(plane, tile_x / kTileWidth, tile_y / kTileHeight));
  };
  found.clear();
  for (int layer = 0; layer < k.layout.layers; ++layer) {
    for (int row = window(kWindowTop); row < window(kWindowBottom); ++row) {
      for (int column = window(kWindowLeft); column < window(kWindowRight); ++column) {
        const int y = layer * (k.layout.layer_rows / kBlockSide) + row;
        if (!BlockReaches(blocks, column, y, tile_x, tile_y)) continue;
        const auto at = [&](int plane) { return blocks.At(plane, column, y); };
        Block block{column * kBlockSide,
                    y * kBlockSide,
                    column * kBlockSide - k.layout.apron - tile_x,
                    row * kBlockSide - k.layout.apron - tile_y,
                    k.first_delay + static_cast<float>(row * kBlockSide) * k.delay_per_row,
                    static_cast<int>(at(kSpriteCell)),
                    at(kPartial) > 0};
        for (int i = 0; i < MotionBounds::kCoc; ++i)
          block.terms[i] = {at(kLeastPath + i), at(kMostPath + i)};
        block.terms[MotionBounds::kCoc] = {at(kLeastCoc), at(kMostCoc)};
        found.push_back(block);
      }
    }
  }
}

// Some of a block's pixels. The others have a key of 0.
struct Piece {
  Block block;
  const float* keys;
  int key_stride;
  Range rows;
};

// Pieces, with a row of each field beside them, so that a vector of them can be culled at once.
class PieceList {
 public:
  enum Field { kLeast = 0, kMost = MotionBounds::kTerms, kCornerX = 2 * kMost, kCornerY, kDelay };

  void Clear() {
    pieces_.clear();
    for (auto& field : fields_) field.clear();
  }
  void Add(const Piece& piece) {
    pieces_.push_back(piece);
    for (int i = 0; i < MotionBounds::kTerms; ++i) {
      fields_[kLeast + i].push_back(piece.block.terms[i].low);
      fields_[kMost + i].push_back(piece.block.terms[i].high);
    }
    fields_[kCornerX].push_back(static_cast<float>(piece.block.corner_x));
    fields_[kCornerY].push_back(static_cast<float>(piece.block.corner_y));
    fields_[kDelay].push_back(piece.block.delay);
  }
  void Close() {
    for (auto& field : fields_) field.resize(pieces_.size() + kLanes);
  }

  int size() const { return static_cast<int>(pieces_.size()); }
  const Piece& operator[](int index) const { return pieces_[index]; }
  HWY_INLINE Vec From(int field, int first) const { return Load(&fields_[field][first]); }

 private:
  std::vector<Piece> pieces_;
  std::vector<float> fields_[kDelay + 1];
};

// A block that holds an edge has loose bounds: it is drawn into tiles that it misses, and pixel by
// pixel. Its near and far pixels each have tight ones. The depth test takes them in any order.
class TilePieces {
 public:
  TilePieces(const ViewModel& k, const ViewIo& io)
      : k_(k), geometry_(*io.geometries), path_(k.moving ? &*io.paths : nullptr) {}

  void Cut(const std::vector<Block>& blocks) {
    still.Clear();
    moving.Clear();
    scattered.clear();
    used_ = 0;
    for (const Block& block : blocks) {
      const float* const keys = geometry_.Row(kKeyPlane, block.row) + block.column;
      const Piece whole{block, keys, geometry_.stride(), {0, kBlockSide}};
      if (SpreadOf(block) <= kLooseSpread || IsRough(block)) {
        Add(whole, kBlockSide * kBlockSide);
        continue;
      }
      const float middle = MiddleKey(whole);
      AddPart(whole, {0, middle});
      AddPart(whole, {middle, INFINITY});
    }
    still.Close();
    moving.Close();
  }

  PieceList still;  // The same in every view.
  PieceList moving;
  std::vector<Piece> scattered;  // Too loose or too sparse to draw by vectors.

 private:
  // How far apart its surfaces can move, in pixels, before a block is cut and a piece is scattered.
  static constexpr float kLooseSpread = 4;
  // A vector with one surface costs as much as a full one.
  static constexpr int kSparsePixels = 24;

  float Apart(float cocs, float across, float down) const {
    return std::abs(cocs) + (std::abs(across) + std::abs(down)) * (k_.closes - k_.opens);
  }

  float SpreadOf(const Block& block) const {
    const auto spread = [&](int term) { return block.terms[term].high - block.terms[term].low; };
    return Apart(spread(MotionBounds::kCoc), spread(0), spread(1));
  }

  // Whether the block has three surfaces or more, so that one cut would not help. It looks at one
  // pixel in each quarter.
  bool IsRough(const Block& block) const {
    Float3 motions[4];
    int count = 0;
    for (int quarter = 0; quarter < 4; ++quarter) {
      const int x = block.column + (1 + quarter % 2 * 2) * kBlockSide / 4;
      const int y = block.row + (1 + quarter / 2 * 2) * kBlockSide / 4;
      if (!(geometry_.At(kKeyPlane, x, y) > 0)) continue;
      const Float3 own = {geometry_.At(kCocPlane, x, y), path_ ? path_->At(0, x, y) : 0,
                          path_ ? path_->At(1, x, y) : 0};
      const auto is_like = [&](Float3 other) {
        return Apart(own.x - other.x, own.y - other.y, own.z - other.z) <= kLooseSpread;
      };
      if (std::none_of(motions, motions + count, is_like)) motions[count++] = own;
    }
    return count >= 3;
  }

  // Whether its vectors mostly fall into three runs or more, which cost as much as listing them. It
  // looks at the middle row, where a step of half a pixel breaks a run in half of the views.
  bool IsRagged(const Piece& piece) const {
    constexpr float kMostBreaks = 1;
    const int row = (piece.rows.begin + piece.rows.end) / 2, y = piece.block.row + row;
    const float* const keys = piece.keys + row * piece.key_stride;
    float breaks = 0;
    for (int i = 1; i < kBlockSide; ++i) {
      if (!(keys[i] > 0 && keys[i - 1] > 0)) continue;
      const auto rise = [&](const Image* image, int plane) {
        const int x = piece.block.column + i;
        return image ? image->At(plane, x, y) - image->At(plane, x - 1, y) : 0;
      };
      breaks += std::min(Apart(rise(&geometry_, kCocPlane), rise(path_, 0), rise(path_, 1)), 1.0f);
    }
    return breaks > kMostBreaks;
  }

  bool IsPartial(const Piece& piece) const {
    for (int y = piece.rows.begin; y < piece.rows.end; ++y) {
      const float* const coverages =
          geometry_.Row(kCoveragePlane, piece.block.row + y) + piece.block.column;
      for (int x = 0; x < kBlockSide; x += kLanes) {
        const Mask present = Load(piece.keys + y * piece.key_stride + x) > Splat(0);
        if (Any(hn::And(present, Load(coverages + x) < Splat(1)))) return true;
      }
    }
    return false;
  }

  void Add(Piece piece, int pixels) {
    piece.block.partial = piece.block.partial && IsPartial(piece);
    const bool moves = std::ranges::any_of(
        piece.block.terms, [](const Span& term) { return term.low != 0 || term.high != 0; });
    if (!moves && !piece.block.partial && !k_.real_lens) return still.Add(piece);
    if (pixels > kSparsePixels && SpreadOf(piece.block) <= kLooseSpread && !IsRagged(piece))
      return moving.Add(piece);
    scattered.push_back(piece);
  }

  static float MiddleKey(const Piece& piece) {
    Vec least = Splat(INFINITY), most = Splat(0);
    for (int y = 0; y < kBlockSide; ++y) {
      for (int x = 0; x < kBlockSide; x += kLanes) {
        const Vec key = Load(piece.keys + y * piece.key_stride + x);
        least = hn::Min(least, hn::IfThenElse(key > Splat(0), key, least));
        most = hn::Max(most, key);
      }
    }
    return (MinLane(least) + MaxLane(most)) / 2;
  }

  // The pixels whose keys are above `range.low`, up to `range.high`.
  void AddPart(const Piece& whole, Span range) {
    if (used_ == storage_.size()) storage_.emplace_back();
    float* const keys = storage_[used_++].data();
    Piece part{whole.block, keys, kBlockSide, {kBlockSide, 0}};
    MotionBounds bounds;
    int pixels = 0;
    for (int y = 0; y < kBlockSide; ++y) {
      for (int x = 0; x < kBlockSide; x += kLanes) {
        const Vec key = Load(whole.keys + y * whole.key_stride + x);
        const Mask present = hn::And(key > Splat(range.low), key <= Splat(range.high));
        Store(hn::IfThenElseZero(present, key), keys + y * kBlockSide + x);
        if (!Any(present)) continue;
        pixels += static_cast<int>(hn::CountTrue(kF, present));
        Vec terms[MotionBounds::kTerms];
        MotionBounds::Read(geometry_, path_, whole.block.column + x, whole.block.row + y, terms);
        bounds.Add(present, terms);
        part.rows = {std::min(part.rows.begin, y), y + 1};
      }
    }
    if (part.rows.end == 0) return;
    for (int i = 0; i < MotionBounds::kTerms; ++i) part.block.terms[i] = bounds.Of(i);
    Add(part, pixels);
  }

  const ViewModel& k_;
  const Image& geometry_;
  const Image* path_;
  std::deque<std::array<float, kBlockSide * kBlockSide>> storage_;  // Keeps its elements in place.
  size_t used_ = 0;
};

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
