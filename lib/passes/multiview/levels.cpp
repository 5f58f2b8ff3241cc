// The mean root of brightness, and the mean alpha, over a coarse grid. The root keeps a small, very
// bright light from raising the level that it is measured against.
#include "passes/multiview/surfaces.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

struct LevelGrid {
  int cell;
  int width, height;  // Of the frame.
  LENSREF_CONSTANTS(cell, width, height)
  LENSREF_LITERALS(SurfaceLiterals())
};

struct LevelIo {
  In colour;
  Out result;
  LENSREF_BINDINGS(colour, result)
};

}  // namespace
}  // namespace lensref
#endif

#include "passes/multiview/surface-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

void LevelRows(const LevelGrid& k, const LevelIo& io, Range rows) {
  const Image& colour = *io.colour;
  Image& levels = *io.result;
  std::vector<float> columns(colour.stride());
  for (int plane = 0; plane < levels.planes(); ++plane) {
    const int slice = plane / 2;
    for (int row = rows.begin; row < rows.end; ++row) {
      // Cells at the far edges are moved inwards, so that each covers as many pixels.
      const int height = std::min(k.cell, colour.height());
      const int width = std::min(k.cell, colour.width());
      const int top = std::min(row * k.cell, colour.height() - height);
      std::ranges::fill(columns, 0.0f);
      for (int y = top; y < top + height; ++y) {
        for (int x = 0; x < colour.width(); x += kLanes) {
          const auto channel = [&](int c)
                                   HWY_ATTR { return Load(colour.Row(4 * slice + c, y) + x); };
          Store(Load(&columns[x]) +
                    (plane % 2 == 1 ? channel(3)
                                    : hn::Sqrt(Brightness(channel(0), channel(1), channel(2)))),
                &columns[x]);
        }
      }
      for (int column = 0; column < levels.width(); ++column) {
        const int left = std::min(column * k.cell, colour.width() - width);
        float sum = 0;
        for (int x = left; x < left + width; ++x) sum += columns[x];
        levels.At(plane, column, row) = sum / static_cast<float>(width * height);
      }
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(LevelRows);

Levels AddLevels(Plan& plan, const Buffer& colour, bool layered) {
  constexpr int kWidestCell = 128;
  const int cell = std::clamp(plan.info().picture.width / 30, 16, kWidestCell);
  const Buffer grid =
      plan.Create("levels", colour.shape.Reduced(cell).WithChannels(2), {.array = true});
  plan.Add({.name = "levels",
            .shader = "multiview/levels.hlsl",
            .entry = layered ? "levels_layered" : "levels",
            .grain = 1,
            .threads = {grid.shape.width * kWidestCell, grid.shape.height, grid.shape.slices},
            .group = {kWidestCell}},
           LevelIo{.colour = colour, .result = grid},
           LevelGrid{cell, colour.shape.width, colour.shape.height},
           HWY_DYNAMIC_DISPATCH(LevelRows));
  return {grid, cell};
}

}  // namespace lensref
#endif
