// Bounds on where each block of surfaces can go, and from them the work of each tile. So cost
// follows the content: a sharp, still tile draws one view of a few blocks.
#include "passes/multiview/views.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

// Less blur than this, in pixels, is none.
constexpr float kLeastBlur = 1.0f / 64;
// Enough to place a surface between pixels.
constexpr float kLeastViews = 8;
// Even a small disc needs many, or a focus pull flickers.
constexpr float kViewsPerRadius = 128;
// A streak needs one every other pixel, and a swept disc one for each pixel that it covers.
constexpr float kViewsPerLength = 0.5f;

struct Bounding {
  ViewModel model;
  LENSREF_CONSTANTS(model)
  LENSREF_LITERALS(kLeastBlur, kLeastViews, kViewsPerRadius, kViewsPerLength)
};

struct BlockIo {
  In geometries, paths;
  Out result;
  LENSREF_BINDINGS(geometries, paths, result)
};

struct TileIo {
  In block_bounds;
  Out result;
  LENSREF_BINDINGS(block_bounds, result)
};

struct BlockBounds {
  Span coc;
  Span path[4];
  float sprite_cell = 0;
  bool partial = false;  // Some surface has a coverage below 1.

  float Radius() const { return std::max(-coc.low, coc.high); }
};

// Highlights are merged in cells that are small beside their blur.
float SpriteCell(float least_blur) {
  float cell = 1;
  while (cell < kBlockSide && 2 * cell <= least_blur) cell *= 2;
  return cell;
}

float ViewsWanted(const ViewModel& k, const BlockBounds& block) {
  if (k.real_lens) return static_cast<float>(k.most_views);
  const float radius = block.Radius();
  const float speed =
      std::max({-block.path[0].low, block.path[0].high, -block.path[1].low, block.path[1].high});
  if (radius + speed < kLeastBlur) return 1;
  return kLeastViews + radius * kViewsPerRadius +
         speed * (k.closes - k.opens) * (kViewsPerLength + radius * 2);
}

Span Product(Span a, Span b) {
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

// How far the block's surfaces can move along one axis. `row` is the block's, within its layer.
Span Sweep(const ViewModel& k, const BlockBounds& block, int row, int axis) {
  const float radius =
      block.Radius() * k.aperture_extent + kSweepMargin + block.sprite_cell + k.aberration;
  const float delay = k.first_delay + static_cast<float>(row * kBlockSide) * k.delay_per_row;
  const float drift = kBlockSide * k.delay_per_row;
  const Span time{k.opens + delay + std::min(drift, 0.0f),
                  k.closes + delay + std::max(drift, 0.0f)};
  const Span linear = Product(block.path[axis], time);
  const Span square = Product(block.path[2 + axis], {0, Product(time, time).high});
  return {linear.low + square.low - radius, linear.high + square.high + radius};
}

void StoreBlock(const ViewModel& k, const BlockBounds& block, int column, int y, Image& blocks) {
  const auto store = [&](int plane, float value) { blocks.At(plane, column, y) = value; };
  for (int term = 0; term < 4; ++term) {
    store(kLeastPath + term, block.path[term].low);
    store(kMostPath + term, block.path[term].high);
  }
  store(kLeastCoc, block.coc.low);
  store(kMostCoc, block.coc.high);
  store(kViewsWanted,
        std::max(ViewsWanted(k, block), block.partial ? static_cast<float>(k.coverage_steps) : 0));
  store(kSpriteCell, block.sprite_cell);
  store(kPartial, block.partial ? 1 : 0);
  const int row = y % (k.layout.layer_rows / kBlockSide);
  for (int axis = 0; axis < 2; ++axis) {
    const Span sweep = Sweep(k, block, row, axis);
    const int corner = (axis == 0 ? column : row) * kBlockSide - k.layout.apron;
    store(kSweepLow + axis, static_cast<float>(corner) + std::floor(sweep.low));
    store(kSweepHigh + axis, static_cast<float>(corner + kBlockSide) + std::ceil(sweep.high));
  }
}

void TileRows(const ViewModel& k, const TileIo& io, Range rows) {
  const Image& blocks = *io.block_bounds;
  Image& tiles = *io.result;
  const int layer_blocks = k.layout.layer_rows / kBlockSide;
  const auto near = [&](int start, int length, int count) {
    return Range{std::max(start + k.layout.apron - k.reach, 0) / kBlockSide,
                 std::min((start + length + k.layout.apron + k.reach) / kBlockSide + 1, count)};
  };
  for (int tile_y = rows.begin; tile_y < rows.end; ++tile_y) {
    for (int tile_x = 0; tile_x < tiles.width(); ++tile_x) {
      const Range near_rows = near(tile_y * kTileHeight, kTileHeight, layer_blocks);
      const Range near_columns = near(tile_x * kTileWidth, kTileWidth, blocks.width());
      int window[4] = {blocks.width(), layer_blocks, 0, 0};
      float wanted = 1;
      for (int layer = 0; layer < k.layout.layers; ++layer) {
        for (int row = near_rows.begin; row < near_rows.end; ++row) {
          const int y = layer * layer_blocks + row;
          for (int column = near_columns.begin; column < near_columns.end; ++column) {
            if (!BlockReaches(blocks, column, y, tile_x * kTileWidth, tile_y * kTileHeight))
              continue;
            window[kWindowLeft] = std::min(window[kWindowLeft], column);
            window[kWindowTop] = std::min(window[kWindowTop], row);
            window[kWindowRight] = std::max(window[kWindowRight], column + 1);
            window[kWindowBottom] = std::max(window[kWindowBottom], row + 1);
            wanted = std::max(wanted, blocks.At(kViewsWanted, column, y));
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
}  // namespace lensref
#endif

#include "passes/multiview/pieces-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// False if the block is empty.
bool MeasureBlock(const ViewModel& k, const BlockIo& io, int left, int top, BlockBounds& block) {
  constexpr float kHuge = 1e30f;
  constexpr int kCoc = MotionBounds::kCoc;
  const Image& geometry = *io.geometries;
  MotionBounds bounds;
  Vec least_blur = Splat(kHuge);
  for (int y = top; y < top + kBlockSide; ++y) {
    for (int x = left; x < left + kBlockSide; x += kLanes) {
      const Mask present = Load(geometry.Row(kKeyPlane, y) + x) > Splat(0);
      if (!Any(present)) continue;
      Vec values[MotionBounds::kTerms];
      MotionBounds::Read(geometry, k.moving ? &*io.paths : nullptr, x, y, values);
      bounds.Add(present, values);
      block.partial |=
          k.coverage_steps > 0 && Any(Load(geometry.Row(kCoveragePlane, y) + x) < Splat(1));
      const Vec streak = (hn::Abs(values[0]) + hn::Abs(values[1])) * Splat(k.closes - k.opens);
      const Vec blur = hn::Max(hn::Abs(values[kCoc]) * Splat(0.125f), streak * Splat(1.0f / 128));
      const Mask bright = hn::Abs(Load(geometry.Row(kExcessPlane, y) + x)) > Splat(0);
      least_blur = hn::IfThenElse(bright, hn::Min(least_blur, blur), least_blur);
    }
  }
  for (int i = 0; i < kCoc; ++i) block.path[i] = bounds.Of(i);
  block.coc = bounds.Of(kCoc);
  if (MinLane(least_blur) < kHuge) block.sprite_cell = SpriteCell(MinLane(least_blur));
  return block.coc.low <= block.coc.high;
}

void BlockRows(const Bounding& bounding, const BlockIo& io, Range rows) {
  const ViewModel& k = bounding.model;
  Image& blocks = *io.result;
  for (int row = rows.begin; row < rows.end; ++row) {
    for (int plane = 0; plane < blocks.planes(); ++plane)
      std::fill_n(blocks.Row(plane, row), blocks.width(), 0.0f);
    for (int column = 0; column < blocks.width(); ++column) {
      BlockBounds block;
      if (MeasureBlock(k, io, column * kBlockSide, row * kBlockSide, block))
        StoreBlock(k, block, column, row, blocks);
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(BlockRows);

ViewBounds AddViewBounds(Plan& plan, const ViewModel& model, const Surfaces& surfaces,
                         const Shape& picture) {
  const Buffer blocks =
      plan.Create("blocks", surfaces.colour.shape.Reduced(kBlockSide).WithSlices(5));
  plan.Add({.name = "blocks",
            .shader = "multiview/bounds.hlsl",
            .grain = 2,
            .threads = {surfaces.colour.shape.width, blocks.shape.height},
            .group = {8 * kBlockSide}},
           BlockIo{.geometries = surfaces.geometry, .paths = surfaces.path, .result = blocks},
           Bounding{model}, HWY_DYNAMIC_DISPATCH(BlockRows));
  constexpr Size3 kSearch = {8, 8};  // The threads that look for one tile's blocks.
  const Buffer tiles = plan.Create(
      "tiles", {DivideUp(picture.width, kTileWidth), DivideUp(picture.height, kTileHeight), 4, 2});
  plan.Add({.name = "tiles",
            .shader = "multiview/bounds.hlsl",
            .grain = 1,
            .threads = {tiles.shape.width * kSearch.x, tiles.shape.height * kSearch.y},
            .group = kSearch},
           TileIo{.block_bounds = blocks, .result = tiles}, model, TileRows);
  return {blocks, tiles};
}

}  // namespace lensref
#endif
