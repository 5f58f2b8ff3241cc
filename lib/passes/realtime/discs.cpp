// The reduced levels of dof.realtime. Each passes its largest discs on to the next, and then draws
// the rest.
#include "passes/realtime/discs.h"

#ifndef LENSREF_PER_TARGET
namespace lensref::realtime {
namespace {

struct Reduction {
  DiscShape shape;
  float side;  // Pixels along a texel of the level that is read.
  LENSREF_CONSTANTS(shape, side)
};

struct ReduceIo {
  Sides<Layer<In>> layers;
  Sides<Layer<Out>> next;
  LENSREF_BINDINGS(layers, next)
};

struct DrawIo {
  Sides<Layer<In>> layers;
  Sides<Sums<In>> larger;
  Sides<Sums<Out>> sums;
  LENSREF_BINDINGS(layers, larger, sums)
};

}  // namespace
}  // namespace lensref::realtime
#endif

#include "passes/realtime/discs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

using namespace realtime;

void ReduceSide(const Reduction& k, const Layer<In>& layer, const Layer<Out>& next, Range rows) {
  const Discs discs(k.shape, kLevelRadius);
  using Texels = Planes<Sum::kPlanes>;
  Halve<Sum::kPlanes>(
      layer.colour->shape(), 2, rows,
      [&](int x, int y) HWY_ATTR {
        const auto disc = LoadTexels<Disc>(*layer.discs, x, y);
        Texels larger;
        Sum{LoadTexels(*layer.colour, x, y), disc.mass, disc.mass * disc.coc}
            .Scaled(Leaving(hn::Abs(disc.coc), kLevelRadius * k.side))
            .Put(larger, 0);
        return larger;
      },
      [&](int x, int y, const Texels& halved)
          HWY_ATTR { discs.StoreLevel(Sum::Take(halved, 0), 2 * k.side, next, x, y); });
}

void ReduceRows(const Reduction& k, const ReduceIo& io, Range rows) {
  ReduceSide(k, io.layers.near, io.next.near, rows);
  ReduceSide(k, io.layers.far, io.next.far, rows);
}

Sum Draw(const Discs& discs, const Layer<In>& layer, int x, int y) {
  Sum sum = Sum::Zero();
  discs.ForEachOver(layer, x, y,
                    [&](const Sum& texel, Vec, Vec gain) HWY_ATTR { sum = sum.Plus(texel, gain); });
  return sum;
}

HWY_INLINE void StoreSum(const Sum& sum, const Sums<Out>& sums, int x, int y) {
  StoreTexels(sum.colour, *sums.colour, x, y);
  Store(sum.weight, sums.weights->Row(0, y) + x);
  Store(sum.coc, sums.weights->Row(1, y) + x);
}

// Before the focus a larger disc is nearer, and beyond it a larger disc is farther.
void DrawLevelRows(const DiscShape& k, const DrawIo& io, Range rows) {
  const Discs discs(k, kLevelRadius);
  ForEachVectorInBlocks(rows, io.sums.near.colour->width(), [&](int x, int y) HWY_ATTR {
    StoreSum(Fill(Magnified(io.larger.near, x, y), Draw(discs, io.layers.near, x, y)), io.sums.near,
             x, y);
    StoreSum(Fill(Draw(discs, io.layers.far, x, y), Magnified(io.larger.far, x, y)), io.sums.far, x,
             y);
  });
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(ReduceRows);
HWY_EXPORT(DrawLevelRows);

namespace realtime {

Sides<Layer<Buffer>> CreateLayers(Plan& plan, const Shape& shape) {
  return {{plan.Create("near", shape), plan.Create("near_discs", shape)},
          {plan.Create("far", shape), plan.Create("far_discs", shape)}};
}

Sides<Sums<Buffer>> AddLevels(Plan& plan, const DiscShape& shape,
                              const Sides<Layer<Buffer>>& layers, float radius) {
  constexpr char kShader[] = "realtime/discs.hlsl";
  std::vector levels = {layers};
  for (float side = 2; radius > kFadeFrom * kLevelRadius * side; side *= 2) {
    levels.push_back(CreateLayers(plan, levels.back().near.colour.shape.Reduced(2)));
    plan.Add({.name = "reduce", .shader = kShader},
             ReduceIo{Bind<In>(levels.end()[-2]), Bind<Out>(levels.back())}, Reduction{shape, side},
             HWY_DYNAMIC_DISPATCH(ReduceRows));
  }
  const Sums<Buffer> none = {plan.Table("no_colour", Share(Image({1, 1, 4}, 0))),
                             plan.Table("no_weights", Share(Image({1, 1, 2}, 0)))};
  Sides<Sums<Buffer>> larger = {none, none};
  for (; !levels.empty(); levels.pop_back()) {
    const Shape colour = levels.back().near.colour.shape, weights = colour.WithChannels(2);
    const Sides<Sums<Buffer>> sums = {
        {plan.Create("near_sum", colour), plan.Create("near_weights", weights)},
        {plan.Create("far_sum", colour), plan.Create("far_weights", weights)}};
    // On a GPU each side has its own threads, and each of those draws two texels.
    plan.Add({.name = "draw_level",
              .shader = kShader,
              .grain = 8,
              .threads = {colour.width, DivideUp(colour.height, 2), 2},
              .group = {16, 8}},
             DrawIo{Bind<In>(levels.back()), Bind<In>(larger), Bind<Out>(sums)}, shape,
             HWY_DYNAMIC_DISPATCH(DrawLevelRows));
    larger = sums;
  }
  return larger;
}

}  // namespace realtime
}  // namespace lensref
#endif
