// Lays the frame's layers, or its one layer and the guess behind it, into the stack of surfaces.
#include "passes/exposure/surfaces.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct Stacking {
  SurfaceModel model;
  StackLayout layout;
  int level_cell;
  int guess_cell;  // 0 where there is no guess.
  LENSREF_CONSTANTS(model, layout, level_cell, guess_cell)
};

// In quarters of the distance from the border.
constexpr int kFan[][2] = {{4, 1}, {-1, 4}, {-4, -1}, {1, -4}, {5, 6}, {-6, 5}, {-5, -6}, {6, -5}};

constexpr int kLevelsInput = 5;
constexpr int kFarthestInput = 6;
constexpr int kBehindInput = 9;
constexpr int kMatchesInput = 12;

}  // namespace
}  // namespace lensref
#endif

#include "passes/exposure/patterns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

// What lies beyond the border is unknown, and the farther out, the less like the border it is. So
// the apron takes the mean of its surface over a fan that grows with the distance.
HWY_NOINLINE void BlurApron(const StageIo& io, int slice, int x, int y, Vec (&colour)[4]) {
  const Image& depth = io.In(1);
  const IntVec column = ClampIndex(Columns(x), depth.width());
  const IntVec row = ClampIndex(SplatInt(y), depth.height());
  const IntVec distance = hn::Max(hn::Abs(Columns(x) - column), hn::Abs(SplatInt(y) - row));
  const Vec own = hn::Min(NearestTaps(depth, column, row).Read(depth, slice), Splat(kSkyDepth));
  Vec sums[4] = {colour[0], colour[1], colour[2], colour[3]};
  Vec count = Splat(1);
  for (const auto& [dx, dy] : kFan) {
    const NearestTaps taps(depth, column + hn::ShiftRight<2>(distance * SplatInt(dx)),
                           row + hn::ShiftRight<2>(distance * SplatInt(dy)));
    Mask alike = hn::Abs(hn::Min(taps.Read(depth, slice), Splat(kSkyDepth)) - own) <
                 own * Splat(2 * kEdgeDepth);
    if (slice > 0) alike = hn::And(alike, taps.Read(depth, slice - 1) < Splat(kSkyDepth));
    for (int c = 0; c < 4; ++c)
      sums[c] = sums[c] + hn::IfThenElseZero(alike, taps.Read(io.In(0), 4 * slice + c));
    count = count + hn::IfThenElseZero(alike, Splat(1));
  }
  for (int c = 0; c < 4; ++c)
    colour[c] = hn::IfThenElse(ToFloat(distance) > Splat(0), sums[c] / count, colour[c]);
}

// The cell of the guess that holds a pixel, which may lie outside the frame.
HWY_INLINE IntVec CellOf(const Stacking& k, IntVec pixel) {
  return FloorToInt((ToFloat(pixel) + Splat(0.5f)) * Splat(1 / static_cast<float>(k.guess_cell)));
}

HWY_NOINLINE void PatternApron(const Stacking& k, const StageIo& io, int x, int y, SurfaceVec& s) {
  const IntVec column = ClampIndex(Columns(x), io.In(0).width());
  const IntVec row = ClampIndex(SplatInt(y), io.In(0).height());
  const IntVec beyond_x = hn::Abs(Columns(x) - column);
  const IntVec beyond_y = hn::Abs(SplatInt(y) - row);
  const auto upright = beyond_x > beyond_y;
  const UnseenCells cells{
      CellOf(k, Columns(x)),
      CellOf(k, SplatInt(y)),
      PatchOf(CellOf(k, hn::IfThenElse(upright, row, column))),
      hn::IfThenElse(upright, SplatInt(x < 0 ? kLeftRow : kRightRow),
                     SplatInt(y < 0 ? kTopRow : kBottomRow)),
      s.key,
      s.key * Splat(kBorderLikeness),
      ToFloat(hn::Max(beyond_x, beyond_y)) / Splat(static_cast<float>(k.guess_cell))};
  BlendMatches(io.In(kFarthestInput), io.In(kFarthestInput + 1), io.In(kMatchesInput), cells,
               s.colour);
}

// (x, y) is in the frame's pixels, and may lie in the apron.
HWY_INLINE SurfaceVec OwnLayer(const Stacking& k, const StageIo& io, int slice, int x, int y) {
  const Image& depth = io.In(1);
  const int row = std::clamp(y, 0, depth.height() - 1);
  const auto reader = [&](int dx, int dy) HWY_ATTR {
    return [column = x + dx, at = std::clamp(y + dy, 0, depth.height() - 1)](const Image& image,
                                                                             int plane)
               HWY_ATTR { return LoadClamped(image.Row(plane, at), column, image.width()); };
  };
  const Mask present =
      slice == 0 ? hn::FirstN(kF, kLanes) : reader(0, 0)(depth, slice - 1) < Splat(kSkyDepth);
  if (!Any(present)) return NoSurfaces();
  SurfaceVec s = DescribePixels(k.model, io, slice, reader);
  const Mask inside = hn::AndNot(Inside(x, 0), Inside(x, row == y ? depth.width() : 0));
  if (!All(inside)) {
    BlurApron(io, slice, x, y, s.colour);
    if (k.guess_cell > 0) PatternApron(k, io, x, y, s);
  }

  // A highlight that is hardly blurred is better left to the views.
  const Vec blur =
      hn::Abs(s.coc) + (hn::Abs(s.path[0]) + hn::Abs(s.path[1])) * Splat(k.model.farthest_time / 2);
  const Vec share = Saturate(blur * Splat(2) - Splat(1));
  if (Any(share > Splat(0))) {
    SplitHighlights(io.In(kLevelsInput), k.level_cell, slice, PixelCentres(x),
                    Splat(static_cast<float>(row) + 0.5f), share, s);
  }
  // The apron must not repeat a light that touches the border.
  s.excess = hn::IfThenElseZero(inside, s.excess);
  return Choose(present, s, NoSurfaces());
}

// The views cannot hide a highlight behind a surface within its slack. That one moves with it, so
// it is dimmed here, once.
HWY_NOINLINE void DimCovered(const SurfaceModel& model, const SurfaceVec& cover, SurfaceVec& s) {
  float keys[kLanes], cocs[kLanes], slacks[kLanes];
  Store(s.key, keys);
  Store(s.coc, cocs);
  for (int i = 0; i < kLanes; ++i) slacks[i] = LightSlack(keys[i], cocs[i], -model.coc_scale);
  const Vec opacity = Saturate(cover.colour[3]);
  const Vec gap = (cover.key - s.key) / Load(slacks);
  const Vec slide = Parallax(model, cover, s) - hn::Abs(cover.coc - s.coc);
  const Vec close = Saturate((Splat(1) + opacity * opacity - gap) * Splat(2));
  s.excess = s.excess * (Splat(1) - opacity * close * Saturate(Splat(2) - slide / Splat(2)));
}

HWY_INLINE SurfaceVec GuessedLayer(const Stacking& k, const StageIo& io, const SurfaceVec& front,
                                   int x, int y) {
  const Image& grid = io.In(kFarthestInput);
  const NearestTaps taps(grid, CellOf(k, ClampIndex(Columns(x), io.In(0).width())),
                         SplatInt(std::clamp(y, 0, io.In(0).height() - 1) / k.guess_cell));
  const auto read = [&](const Image& image, int plane) HWY_ATTR { return taps.Read(image, plane); };

  SurfaceVec hidden = NoSurfaces();
  if (Any(read(io.In(kBehindInput + 1), kKeyPlane) > Splat(0)))
    hidden = ReadSurfaces(io, kBehindInput, k.model.moving, read);
  // Where an edge crosses a cell, the cell's own far side is the best guess.
  const Mask nearer = read(io.In(kFarthestInput + 1), kKeyPlane) < front.key;
  if (!Any(nearer)) return hidden;
  const SurfaceVec farthest = ReadSurfaces(io, kFarthestInput, k.model.moving, read);
  const Mask apart =
      Parallax(k.model, front, farthest) > Splat(kEdgeParallax * static_cast<float>(k.guess_cell));
  return Choose(hn::And(nearer, apart), farthest, hidden);
}

void StackRows(const Stacking& k, const StageIo& io, Range rows) {
  const StackLayout& layout = k.layout;
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < io.Out(0).width(); x += kLanes) {
      SurfaceVec cover = NoSurfaces();
      for (int slice = 0; slice < io.In(1).slices(); ++slice) {
        SurfaceVec own = OwnLayer(k, io, slice, x - layout.apron, y - layout.apron);
        if (slice > 0 && Any(own.excess > Splat(0))) DimCovered(k.model, cover, own);
        StoreSurfaces(own, k.model.moving, io, x, slice * layout.layer_rows + y);
        cover = own;
      }
      if (k.guess_cell == 0) continue;
      StoreSurfaces(GuessedLayer(k, io, cover, x - layout.apron, y - layout.apron), k.model.moving,
                    io, x, layout.layer_rows + y);
    }
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(StackRows);

SurfaceStack AddSurfaceStack(Plan& plan, const FrameLayers& frame, const SurfaceModel& model,
                             const Levels& levels, const std::optional<HiddenGuess>& guess,
                             float reach) {
  const Shape& shape = frame.colour.shape;
  // Past the apron there is nothing, and views that find nothing do not count.
  const int widest_apron = std::max(plan.info().picture.width / 32, 2 * kBlockSide);
  const int apron = RoundUp(std::min(static_cast<int>(reach) + 1, widest_apron), kBlockSide);
  const StackLayout layout{apron, RoundUp(shape.height, kBlockSide) + 2 * apron,
                           guess ? 2 : shape.slices};
  const int width = RoundUp(shape.width, kBlockSide) + 2 * apron;
  if (int64_t{width + 2 * Image::kPadding} * layout.layer_rows * layout.layers > kMaxStackPixels) {
    Fail("{} layers of {}x{} are too many pixels", layout.layers, shape.width, shape.height);
  }
  const Surfaces stack =
      CreateSurfaces(plan, "surfaces", {width, layout.layer_rows * layout.layers}, model.moving);

  Stage stage{
      .name = "stack",
      .shader = "exposure/stack.hlsl",
      .entry = frame.layered ? "stack_layered"
               : guess       ? "stack_guessed"
                             : "stack",
      .reads = {frame.colour, frame.depth, frame.coc, frame.velocity, frame.next, levels.grid},
      .writes = {stack.colour, stack.geometry, stack.path},
      .items = layout.layer_rows,
      .threads = {width, layout.layer_rows}};
  if (guess) {
    for (const Surfaces& part : {guess->farthest, guess->behind}) {
      stage.reads.insert(stage.reads.end(), {part.colour, part.geometry, part.path});
    }
    stage.reads.push_back(guess->matches);
  }
  plan.Add(std::move(stage), Stacking{model, layout, levels.cell, guess ? guess->cell : 0},
           HWY_DYNAMIC_DISPATCH(StackRows));
  return {stack, layout};
}

}  // namespace lensref
#endif
