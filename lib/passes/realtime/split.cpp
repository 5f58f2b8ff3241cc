#include "passes/realtime/split.h"

#ifndef LENSREF_PER_TARGET
namespace lensref::realtime {
namespace {

// Two neighbours lie across an edge if their CoCs differ by this many pixels. A neighbour at a
// corner is farther off, and counts by a share. Neither is round, so that round CoCs do not tie.
constexpr float kLeastStep = 1.53f;
constexpr float kCornerShare = 0.707f;
// A pixel lies on one side of an edge if it is within this share of the step from it.
constexpr float kSameSurface = 0.31f;
// The variance of a surface's colour from pixel to pixel, as a share of its square.
constexpr float kColourDoubt = 0.1f;
// A pixel that seems to hold less of the other surface than this is only textured.
constexpr float kTextureShare = 0.1f;
// Depth says which surface is the pixel's own, so the other has at most this share.
constexpr float kMostShare = 0.7f;
// An alpha that is within this of 1 is opaque but for rounding.
constexpr float kAlphaSlack = 1e-4f;
// Over these radii the backdrop comes in beneath a surface that has left for the near layer. Any
// sooner, it would show through. It is never quite absent there, so that some weight remains.
constexpr Float2 kHiddenRamp = {kSlightRadius, kSlightRadius + 1};
constexpr float kLeastHidden = 1.0f / 64;

struct Splitting {
  DiscShape shape;
  LENSREF_CONSTANTS(shape)
  LENSREF_LITERALS(kLeastStep, kCornerShare, kSameSurface, kColourDoubt, kTextureShare, kMostShare,
                   kAlphaSlack, kHiddenRamp, kLeastHidden)
};

struct SplitIo {
  In dimmed, cocs, backdrop, backdrop_cocs;
  Layer<Out> slight;
  Out pairs;
  Sides<Layer<Out>> sides;
  LENSREF_BINDINGS(dimmed, cocs, backdrop, backdrop_cocs, slight, pairs, sides)
};

}  // namespace
}  // namespace lensref::realtime
#endif

#include "passes/realtime/discs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

using namespace realtime;

// Each surface has a weight of 1.
struct Pair {
  Sum front, back;
  Vec cover;
};

HWY_INLINE Sum Surface(const PixelColours& colour, Vec coc) { return {colour, Splat(1), coc}; }

HWY_INLINE Sum Select(Mask mask, const Sum& yes, const Sum& no) {
  return Surface(SelectColours(mask, yes.colour, no.colour), hn::IfThenElse(mask, yes.coc, no.coc));
}

// The neighbour whose CoC differs most, or the pixel itself if it is on no edge.
struct Across {
  IntVec dx, dy;
  Vec coc;
};

HWY_INLINE Across AcrossEdge(const Image& cocs, int x, int y, Vec coc) {
  Across across = {SplatInt(0), SplatInt(0), coc};
  Vec most = Splat(kLeastStep);
  for (int i = 0; i < 8; ++i) {
    const auto [dx, dy] = kCompass[i];
    const Vec other = LoadPlane(cocs, 0, x + dx, y + dy);
    const Vec rise = hn::Abs(other - coc) * Splat(i < 4 ? 1 : kCornerShare);
    const Mask wins = rise > most;
    across = {SelectInts(wins, SplatInt(dx), across.dx), SelectInts(wins, SplatInt(dy), across.dy),
              hn::IfThenElse(wins, other, across.coc)};
    most = hn::Max(most, rise);
  }
  return across;
}

// The colour one step on from (x, y), if that lies on the same surface: it is purer.
PixelColours Purest(const SplitIo& io, IntVec x, IntVec y, IntVec dx, IntVec dy, Vec coc,
                    Vec rise) {
  const Vec beyond = NearestTaps(*io.cocs, x + dx, y + dy).Read(*io.cocs, 0);
  const Mask same = hn::Abs(beyond - coc) < rise * Splat(kSameSurface);
  return ReadColours(
      NearestTaps(*io.dimmed, SelectInts(same, x + dx, x), SelectInts(same, y + dy, y)),
      *io.dimmed);
}

HWY_INLINE Vec Dot(const PixelColours& a, const PixelColours& b) {
  return hn::MulAdd(a.r, b.r, hn::MulAdd(a.g, b.g, a.b * b.b));
}

// How much of `other` the pixel holds, by its place between the two colours.
HWY_INLINE Vec ShareOf(const PixelColours& seen, const PixelColours& own,
                       const PixelColours& other) {
  const Vec tiny = Splat(kTiny), scale = Splat(1) / (Light(own) + Light(other) + tiny);
  const PixelColours from = ScaleColours(own, scale), to = ScaleColours(other, scale);
  const PixelColours gap = AddColours(from, Splat(-1), to);
  const auto offset = [&](Vec value, Vec start) HWY_ATTR {
    return hn::Min(hn::Max(value * scale, Splat(-1)), Splat(1)) - start;
  };
  const Vec doubt = hn::MulAdd(Dot(from, from) + Dot(to, to), Splat(kColourDoubt), tiny);
  const Vec along =
      Dot({offset(seen.r, from.r), offset(seen.g, from.g), offset(seen.b, from.b), Splat(0)}, gap) /
      (Dot(gap, gap) + doubt);
  // What is left must have no negative light, and an alpha from 0 to 1.
  const auto room = [&](Vec whole, Vec part)
                        HWY_ATTR { return (whole + tiny) / hn::Max(part, tiny); };
  const Vec most = hn::Min(hn::Min(hn::Min(room(seen.r, other.r), room(seen.g, other.g)),
                                   hn::Min(room(seen.b, other.b), room(seen.a, other.a))),
                           room(Splat(1) - seen.a + Splat(kAlphaSlack), Splat(1) - other.a));
  const Vec share = (along - Splat(kTextureShare)) * Splat(1 / (1 - kTextureShare));
  return hn::Max(hn::Min(hn::Min(share, Splat(kMostShare)), most), Splat(0));
}

HWY_INLINE Pair PairAt(const SplitIo& io, int x, int y) {
  const Sum seen = Surface(LoadTexels(*io.dimmed, x, y), LoadPlane(*io.cocs, 0, x, y));
  const Mask near = hn::Neg(seen.coc) > Splat(kFadeFrom * kSlightRadius);
  Pair pair = {seen, seen, Splat(1)};
  const auto [dx, dy, other_coc] = AcrossEdge(*io.cocs, x, y, seen.coc);
  const Mask in_front = other_coc > seen.coc, behind = hn::AndNot(near, other_coc < seen.coc);
  if (const Mask mixed = hn::Or(in_front, behind); Any(mixed)) {
    const Vec rise = hn::Abs(other_coc - seen.coc);
    const IntVec column = ClampIndex(Columns(x), io.cocs->width()), row = SplatInt(y);
    const Sum other =
        Surface(Purest(io, column + dx, row + dy, dx, dy, other_coc, rise), other_coc);
    const PixelColours pure = Purest(io, column, row, hn::Neg(dx), hn::Neg(dy), seen.coc, rise);
    const Vec share = hn::IfThenElseZero(mixed, ShareOf(seen.colour, pure, other.colour));
    const Sum own = Surface(ScaleColours(AddColours(other.colour, hn::Neg(share), seen.colour),
                                         Splat(1) / (Splat(1) - share)),
                            seen.coc);
    pair = {Select(behind, other, own), Select(in_front, other, own),
            hn::IfThenElse(behind, share, Splat(1) - share)};
  }
  if (Any(near)) {
    const Magnifier taps(*io.backdrop, 2, x, y);
    pair.back =
        Select(near, Surface(MagnifyColours(taps, *io.backdrop), taps.Read(*io.backdrop_cocs, 0)),
               pair.back);
  }
  return pair;
}

// A pixel is a square of light, so a disc of any radius r gives 2 r / (3 pi) of it to each
// neighbour. A drawn disc reaches them only from half a pixel on. Below one pixel, this is about
// the radius that gives them as much.
HWY_INLINE Vec Widened(Vec radius) {
  const Vec wider = hn::MulAdd(radius * Splat(0.25f), radius + Splat(1), Splat(0.5f));
  return hn::Max(radius, hn::Min(wider, Splat(1)));
}

// The rows are those of the halved layers.
void SplitRows(const Splitting& k, const SplitIo& io, Range rows) {
  const Discs slight_discs(k.shape, kSlightRadius), level_discs(k.shape, kLevelRadius);
  using Both = Planes<2 * Sum::kPlanes>;
  const auto sort = [&](int x, int y) HWY_ATTR {
    const Pair pair = PairAt(io, x, y);
    const Vec nearness = Leaving(hn::Neg(pair.front.coc), kSlightRadius);
    const Vec hidden =
        hn::Max(Ramp(hn::Neg(pair.front.coc), kHiddenRamp), nearness * Splat(kLeastHidden));
    const Vec front = pair.cover * (Splat(1) - nearness);
    const Vec back = Splat(1) - pair.cover * (Splat(1) - hidden);
    const Vec far_front = front * Leaving(pair.front.coc, kSlightRadius);
    const Vec far_back = back * Leaving(pair.back.coc, kSlightRadius);
    const Sum slight = pair.front.Scaled(front - far_front).Plus(pair.back, back - far_back);
    StoreTexels(slight.colour, *io.slight.colour, x, y);
    StoreTexels(
        slight_discs.Of(slight, Widened(slight_discs.RoundRadius(slight.MeanCoc(), kSlightRadius)),
                        Splat(1)),
        *io.slight.discs, x, y);
    StoreTexels(
        PixelColours{pair.front.coc, pair.cover, pair.back.coc,
                     hn::MulAdd(pair.front.coc, front, pair.back.coc * back) / (front + back)},
        *io.pairs, x, y);
    Both sides;
    pair.front.Scaled(pair.cover * nearness).Put(sides, 0);
    pair.front.Scaled(far_front).Plus(pair.back, far_back).Put(sides, Sum::kPlanes);
    return sides;
  };
  Halve<2 * Sum::kPlanes>(
      io.dimmed->shape(), 2, rows, sort, [&](int x, int y, const Both& halved) HWY_ATTR {
        level_discs.StoreLevel(Sum::Take(halved, 0), 2, io.sides.near, x, y);
        level_discs.StoreLevel(Sum::Take(halved, Sum::kPlanes), 2, io.sides.far, x, y);
      });
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(SplitRows);

realtime::Split realtime::AddSplit(Plan& plan, const DiscShape& shape, const Buffer& dimmed,
                                   const Buffer& cocs, const Backdrop& backdrop) {
  const Shape half = dimmed.shape.Reduced(2);
  const Split split = {
      {plan.Create("slight", dimmed.shape), plan.Create("slight_discs", dimmed.shape)},
      CreateLayers(plan, half),
      plan.Create("pairs", dimmed.shape)};
  plan.Add({.name = "split",
            .shader = "realtime/split.hlsl",
            .items = half.height,
            .grain = 8,
            .hard_choice = true},
           SplitIo{dimmed,
                   cocs,
                   backdrop.colour,
                   backdrop.depth,
                   {split.slight.colour, split.slight.discs},
                   split.pairs,
                   Bind<Out>(split.sides)},
           Splitting{shape}, HWY_DYNAMIC_DISPATCH(SplitRows));
  return split;
}

}  // namespace lensref
#endif
