// Bounds on where each block of surfaces can go, and from them the work of each tile. So cost
// follows the content: a sharp, still tile draws one view of a few blocks.
#include <limits>

#include "passes/exposure/views.h"

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// Highlights are merged in cells that are small beside their blur.
float SpriteCell(float least_blur) {
  float cell = 1;
  while (cell < kBlockSide && 2 * cell <= least_blur) cell *= 2;
  return cell;
}

void BlockRows(const ViewModel& k, const StageIo& io, Range rows) {
  constexpr float kHuge = 1e30f;
  const Image& geometry = io.In(0);
  const int terms = k.moving ? 5 : 1;  // The CoC, then the path.
  Image& blocks = io.Out(0);
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int column = 0; column < blocks.width(); ++column) {
      Vec least[5], most[5];
      std::fill_n(least, 5, Splat(kHuge));
      std::fill_n(most, 5, Splat(-kHuge));
      Vec least_blur = Splat(kHuge);
      for (int y = row * kBlockSide; y < (row + 1) * kBlockSide; ++y) {
        for (int x = column * kBlockSide; x < (column + 1) * kBlockSide; x += kLanes) {
          const Mask present = Load(geometry.Row(kKeyPlane, y) + x) > Splat(0);
          if (!Any(present)) continue;
          Vec values[5] = {Load(geometry.Row(kCocPlane, y) + x), Splat(0), Splat(0)};
          for (int i = 0; i < terms; ++i) {
            if (i > 0) values[i] = Load(io.In(1).Row(i - 1, y) + x);
            least[i] = hn::IfThenElse(present, hn::Min(least[i], values[i]), least[i]);
            most[i] = hn::IfThenElse(present, hn::Max(most[i], values[i]), most[i]);
          }
          const Vec streak = (hn::Abs(values[1]) + hn::Abs(values[2])) * Splat(k.closes - k.opens);
          const Vec blur = hn::Max(hn::Abs(values[0]) * Splat(0.125f), streak * Splat(1.0f / 128));
          const Mask bright = Load(geometry.Row(kExcessPlane, y) + x) > Splat(0);
          least_blur = hn::IfThenElse(bright, hn::Min(least_blur, blur), least_blur);
        }
      }
      const bool occupied = MinLane(least[0]) < kHuge;
      for (int i = 0; i < 5; ++i) {
        const bool known = occupied && i < terms;
        blocks.At(i == 0 ? kLeastCoc : kLeastPath + i - 1, column, row) =
            known ? MinLane(least[i]) : 0;
        blocks.At(i == 0 ? kMostCoc : kMostPath + i - 1, column, row) =
            known ? MaxLane(most[i]) : 0;
      }
      blocks.At(kOccupied, column, row) = occupied ? 1 : 0;
      blocks.At(kSpriteCell, column, row) =
          MinLane(least_blur) < kHuge ? SpriteCell(MinLane(least_blur)) : 0;
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {
namespace {

HWY_EXPORT(BlockRows);

Span Product(Span a, Span b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

float LargestRadius(const Image& blocks, int column, int y) {
  return std::max(-blocks.At(kLeastCoc, column, y), blocks.At(kMostCoc, column, y));
}

// Enough views for one in each pixel that a surface is spread over.
float ViewsWanted(const ViewModel& k, const Image& blocks, int column, int y) {
  const auto fastest = [&](int axis) {
    return std::max(-blocks.At(kLeastPath + axis, column, y),
                    blocks.At(kMostPath + axis, column, y));
  };
  const float radius = LargestRadius(blocks, column, y);
  const float speed = std::max(fastest(0), fastest(1));
  if (radius + speed < 1.0f / 64) return 1;
  return 8 + radius * 16 + radius * radius * 4 + speed * (k.closes - k.opens) * (0.5f + radius * 2);
}

void TileRows(const ViewModel& k, const StageIo& io, Range rows) {
  const Image& blocks = io.In(0);
  Image& tiles = io.Out(0);
  const int layer_blocks = k.layout.layer_rows / kBlockSide;
  const auto first = [&](int start) {
    return std::max(start + k.layout.apron - k.reach, 0) / kBlockSide;
  };
  const auto end = [&](int stop, int count) {
    return std::min((stop + k.layout.apron + k.reach) / kBlockSide + 1, count);
  };
  for (int tile_y = rows.begin; tile_y < rows.end; ++tile_y) {
    for (int tile_x = 0; tile_x < tiles.width(); ++tile_x) {
      const int x = tile_x * kTileWidth;
      const int y = tile_y * kTileHeight;
      int window[4] = {blocks.width(), layer_blocks, 0, 0};
      float wanted = 1;
      for (int layer = 0; layer < k.layout.layers; ++layer) {
        for (int row = first(y); row < end(y + kTileHeight, layer_blocks); ++row) {
          for (int column = first(x); column < end(x + kTileWidth, blocks.width()); ++column) {
            if (!BlockReaches(k, blocks, column, layer, row, x, y)) continue;
            window[kWindowLeft] = std::min(window[kWindowLeft], column);
            window[kWindowTop] = std::min(window[kWindowTop], row);
            window[kWindowRight] = std::max(window[kWindowRight], column + 1);
            window[kWindowBottom] = std::max(window[kWindowBottom], row + 1);
            wanted = std::max(wanted, ViewsWanted(k, blocks, column, layer * layer_blocks + row));
          }
        }
      }
      int level = 0;
      while (k.ViewsAt(level) > 1 && static_cast<float>(k.ViewsAt(level + 1)) >= wanted) ++level;
      for (int plane = 0; plane < tiles.planes(); ++plane) {
        tiles.At(plane, tile_x, tile_y) =
            static_cast<float>(plane < kViewLevel ? window[plane] : level);
      }
    }
  }
}

}  // namespace

Span BlockSweep(const ViewModel& model, const Image& blocks, int column, int layer, int row,
                int axis) {
  const int y = layer * (model.layout.layer_rows / kBlockSide) + row;
  // The margin holds rounding to pixels, and a highlight's soft edge.
  const float radius = LargestRadius(blocks, column, y) * model.aperture_extent + 3 +
                       blocks.At(kSpriteCell, column, y);
  const float delay =
      model.first_delay + static_cast<float>(row * kBlockSide) * model.delay_per_row;
  const float drift = kBlockSide * model.delay_per_row;
  const Span time{(model.opens + delay) + std::min(drift, 0.0f),
                  model.closes + delay + std::max(drift, 0.0f)};
  const Span linear = Product(
      {blocks.At(kLeastPath + axis, column, y), blocks.At(kMostPath + axis, column, y)}, time);
  const Span square = Product(
      {blocks.At(kLeastPath + 2 + axis, column, y), blocks.At(kMostPath + 2 + axis, column, y)},
      {0, Product(time, time).high});
  return {linear.low + square.low - radius, linear.high + square.high + radius};
}

bool BlockReaches(const ViewModel& model, const Image& blocks, int column, int layer, int row,
                  int tile_x, int tile_y) {
  if (blocks.At(kOccupied, column, layer * (model.layout.layer_rows / kBlockSide) + row) == 0)
    return false;
  const auto overlaps = [&](int axis, int block, int start, int length) {
    const Span sweep = BlockSweep(model, blocks, column, layer, row, axis);
    const int gap = start + model.layout.apron - block * kBlockSide;
    return sweep.high > static_cast<float>(gap - kBlockSide) &&
           sweep.low < static_cast<float>(gap + length);
  };
  return overlaps(1, row, tile_y, kTileHeight) && overlaps(0, column, tile_x, kTileWidth);
}

ViewBounds AddViewBounds(Plan& plan, const ViewModel& model, const Surfaces& surfaces,
                         const Shape& picture) {
  const Buffer blocks =
      plan.Create("blocks", surfaces.colour.shape.Reduced(kBlockSide).WithSlices(3));
  plan.Add({.name = "blocks",
            .shader = "exposure/bounds.hlsl",
            .reads = {surfaces.geometry, surfaces.path},
            .writes = {blocks},
            .grain = 2,
            .threads = {blocks.shape.width, blocks.shape.height}},
           model, HWY_DYNAMIC_DISPATCH(BlockRows));
  const Buffer tiles = plan.Create(
      "tiles", {DivideUp(picture.width, kTileWidth), DivideUp(picture.height, kTileHeight), 4, 2});
  plan.Add({.name = "tiles",
            .shader = "exposure/bounds.hlsl",
            .reads = {blocks},
            .writes = {tiles},
            .grain = 1,
            .threads = {tiles.shape.width, tiles.shape.height}},
           model, TileRows);
  return {blocks, tiles};
}

}  // namespace lensref
#endif
