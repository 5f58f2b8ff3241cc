#include "passes/realtime/backdrop.h"

#include "passes/realtime/texels.h"

#ifndef LENSREF_PER_TARGET
namespace lensref::realtime {
namespace {

// Two opposite finds count 1 + kAgreement / (kAlike + contrast²) times: 21 times if they are the
// same colour, and hardly more than one alone if they differ by a half.
constexpr float kAgreement = 0.1f;
constexpr float kAlike = 0.005f;
// A far pixel within the texel lies about this many texels away, and weighs as a lone find there.
constexpr float kOwnDistance = 0.5f;
constexpr float kOwnWeight = 1 / (kOwnDistance * kOwnDistance);
// Of the texel itself otherwise. Any find outweighs it.
constexpr float kLeastWeight = 1.0f / (1 << 30);

struct Blocks : NoConstants {
  LENSREF_LITERALS(kCocSide, kArcSide)
};

int SideFor(const Shape& surfaces) { return surfaces.channels == 1 ? kCocSide : kArcSide; }

struct Search {
  float shift_per_texel;  // The difference of shifts that uncovers one texel.
  float least_shift;
  int side;
  int reach;  // Texels.
  LENSREF_CONSTANTS(shift_per_texel, least_shift, side, reach)
  LENSREF_LITERALS(TexelLiterals(), kAgreement, kAlike, kOwnDistance, kOwnWeight, kLeastWeight)
};

struct ExtremesIo {
  In colour, surfaces;
  Out nearest, farthest, farthest_colour;
  LENSREF_BINDINGS(colour, surfaces, nearest, farthest, farthest_colour)
};

struct BackdropIo {
  In nearest, farthest, farthest_colour;
  Out colour, depth;
  LENSREF_BINDINGS(nearest, farthest, farthest_colour, colour, depth)
};

}  // namespace
}  // namespace lensref::realtime
#endif

#include "passes/realtime/arcs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

using namespace realtime;

void ExtremesRows(const Blocks& /*k*/, const ExtremesIo& io, Range rows) {
  const Image& surfaces = *io.surfaces;
  const int side = SideFor(surfaces.shape());
  const float* const depths = surfaces.Row(surfaces.planes() - 1, 0);
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < io.nearest->width(); x += kLanes) {
      const auto offsets = [&](IntVec i, IntVec j) HWY_ATTR {
        return OffsetsOf(surfaces, Columns(x) * SplatInt(side) + i, SplatInt(y * side) + j);
      };
      IntVec near_i = SplatInt(0), near_j = near_i, far_i = near_i, far_j = near_i;
      Vec least = Gather(depths, offsets(near_i, near_j)), most = least;
      for (int index = 1; index < side * side; ++index) {
        const IntVec i = SplatInt(index % side), j = SplatInt(index / side);
        const Vec depth = Gather(depths, offsets(i, j));
        near_i = SelectInts(depth < least, i, near_i);
        near_j = SelectInts(depth < least, j, near_j);
        far_i = SelectInts(depth > most, i, far_i);
        far_j = SelectInts(depth > most, j, far_j);
        least = hn::Min(least, depth);
        most = hn::Max(most, depth);
      }
      // Both as at one place, so that a body which spins agrees with itself.
      const auto at_corner = [&](IntVec i, IntVec j, Vec depth) HWY_ATTR {
        if (surfaces.planes() == 1) return Arc{hn::Min(depth, Splat(0)), Splat(0), Splat(0), depth};
        return GatherTexels<Arc>(surfaces, offsets(i, j))
            .Beside(ToFloat(hn::Neg(i)), ToFloat(hn::Neg(j)));
      };
      StoreTexels(at_corner(near_i, near_j, least), *io.nearest, x, y);
      StoreTexels(at_corner(far_i, far_j, most), *io.farthest, x, y);
      StoreTexels(GatherTexels(*io.colour, offsets(far_i, far_j)), *io.farthest_colour, x, y);
    }
  }
}

struct Find {
  PixelColours colour;
  Vec depth;
  Vec distance;  // In texels; 0 if nothing was found.
};

HWY_INLINE Vec SquaredParallax(const Arc& a, const Arc& b) {
  return (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y);
}

// `back` lies (dx, dy) texels away. Parallax that the front's own spin explains does not count.
HWY_INLINE Mask Uncovers(const Search& k, const Arc& front, const Arc& back, int dx, int dy) {
  const float least = std::max(static_cast<float>(dx * dx + dy * dy), kOwnDistance * kOwnDistance) *
                      (k.shift_per_texel * k.shift_per_texel);
  const Arc there = front.Beside(ToFloat(SplatInt(dx * k.side)), ToFloat(SplatInt(dy * k.side)));
  return hn::And(back.depth > front.depth, hn::Min(SquaredParallax(front, back),
                                                   SquaredParallax(there, back)) > Splat(least));
}

Find Walk(const Search& k, const BackdropIo& io, int x, int y, const Arc& front, Mask seeking,
          const int (&way)[2]) {
  Find find = {NoColours(), Splat(0), Splat(0)};
  for (int steps = 1; steps <= k.reach && Any(seeking); steps += std::max(steps / 2, 1)) {
    const int dx = way[0] * steps, dy = way[1] * steps;
    const auto back = LoadTexels<Arc>(*io.farthest, x + dx, y + dy);
    const Mask found = hn::And(seeking, Uncovers(k, front, back, dx, dy));
    if (!Any(found)) continue;
    find = {SelectColours(found, LoadTexels(*io.farthest_colour, x + dx, y + dy), find.colour),
            hn::IfThenElse(found, back.depth, find.depth),
            hn::IfThenElse(found, hn::Sqrt(ToFloat(SplatInt(dx * dx + dy * dy))), find.distance)};
    seeking = hn::AndNot(found, seeking);
  }
  return find;
}

// Two opposite finds are interpolated, and count far more if they agree, so that lines carry on.
HWY_INLINE Vec WeightOf(const Find& own, const Find& opposite) {
  const Vec near = Saturate(own.distance) / hn::Max(own.distance, Splat(1));
  const Vec contrast = Light(AddColours(opposite.colour, Splat(-1), own.colour)) /
                       (Light(own.colour) + Light(opposite.colour) + Splat(kTiny));
  const Vec paired = Splat(2) / (own.distance + opposite.distance) *
                     (Splat(1) + Splat(kAgreement) / hn::MulAdd(contrast, contrast, Splat(kAlike)));
  return near * hn::IfThenElse(opposite.distance > Splat(0), paired, near);
}

void BackdropRows(const Search& k, const BackdropIo& io, Range rows) {
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < io.colour->width(); x += kLanes) {
      const auto front = LoadTexels<Arc>(*io.nearest, x, y);
      const auto back = LoadTexels<Arc>(*io.farthest, x, y);
      Vec total =
          hn::IfThenElse(Uncovers(k, front, back, 0, 0), Splat(kOwnWeight), Splat(kLeastWeight));
      PixelColours colours = ScaleColours(LoadTexels(*io.farthest_colour, x, y), total);
      Vec depths = back.depth * total;
      const Mask seeking = hn::Max(hn::Abs(front.x), hn::Abs(front.y)) >= Splat(k.least_shift);
      for (int i = 0; i < 8 && Any(seeking); i += 2) {
        const Find pair[] = {Walk(k, io, x, y, front, seeking, kCompass[i]),
                             Walk(k, io, x, y, front, seeking, kCompass[i + 1])};
        for (int side = 0; side < 2; ++side) {
          const Vec weight = WeightOf(pair[side], pair[1 - side]);
          colours = AddColours(pair[side].colour, weight, colours);
          depths = hn::MulAdd(pair[side].depth, weight, depths);
          total = total + weight;
        }
      }
      StoreTexels(ScaleColours(colours, Splat(1) / total), *io.colour, x, y);
      Store(depths / total, io.depth->Row(0, y) + x);
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(ExtremesRows);
HWY_EXPORT(BackdropRows);

realtime::Backdrop realtime::AddBackdrop(Plan& plan, const Buffer& colour, const Buffer& surfaces,
                                         const BackdropSearch& search) {
  constexpr char kShader[] = "realtime/backdrop.hlsl";
  const int side = SideFor(surfaces.shape);
  const Shape shape = colour.shape.Reduced(side);
  const Buffer nearest = plan.Create("nearest", shape);
  const Buffer farthest = plan.Create("farthest", shape);
  const Buffer farthest_colour = plan.Create("farthest_colour", shape);
  plan.Add({.name = "extremes",
            .shader = kShader,
            .entry = side == kCocSide ? "extremes_of_cocs" : "extremes"},
           ExtremesIo{colour, surfaces, nearest, farthest, farthest_colour}, Blocks(),
           HWY_DYNAMIC_DISPATCH(ExtremesRows));

  const Backdrop backdrop = {plan.Create("backdrop", shape),
                             plan.Create("backdrop_depth", shape.WithChannels(1))};
  const float shift_per_texel = kLeastParallax * static_cast<float>(side) / search.exposure;
  const auto across = static_cast<float>(std::max(shape.width, shape.height));
  const int reach = static_cast<int>(std::min(search.widest_shift / shift_per_texel, 2 * across));
  plan.Add({.name = "backdrop", .shader = kShader, .hard_choice = true},
           BackdropIo{nearest, farthest, farthest_colour, backdrop.colour, backdrop.depth},
           Search{shift_per_texel, search.least_shift, side, reach},
           HWY_DYNAMIC_DISPATCH(BackdropRows));
  return backdrop;
}

}  // namespace lensref
#endif
