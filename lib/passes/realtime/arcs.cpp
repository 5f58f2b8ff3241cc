#include "passes/realtime/arcs.h"

#include <bit>

#include "passes/common/scratch.h"

#ifndef LENSREF_PER_TARGET
namespace lensref::realtime {
namespace {

// Stands for the sky, so that depths can be averaged.
constexpr float kSky = 1e9f;
// At the same depth, a mover lies in front of what is still, by this share.
constexpr float kMoverLead = 1.0f / 1024;
// A surface that travels fewer pixels covers no other pixel.
constexpr float kLeastTravel = 0.47f;
// Below this, the sine of a turn is rounding.
constexpr float kLeastSine = 1e-5f;

struct Tracking {
  StreakTiming timing;
  LENSREF_CONSTANTS(timing)
  LENSREF_LITERALS(ArcLiterals(), kSky, kMoverLead, kLeastTravel, kLeastSine)
};

struct FitIo {
  In velocity, depth;
  Out arcs;
  LENSREF_BINDINGS(velocity, depth, arcs)
};

struct PickIo {
  In arcs;
  Out movers, bounds;
  Out slots;  // It empties them, which on a GPU is far quicker than a clear.
  LENSREF_BINDINGS(arcs, movers, bounds, slots)
};

struct SweepIo {
  In movers;
  Out slots;
  LENSREF_BINDINGS(movers, slots)
};

}  // namespace
}  // namespace lensref::realtime
#endif

#include "passes/motion/streaks-inl.h"
#include "passes/multiview/exact-inl.h"
#include "passes/realtime/arcs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

using namespace realtime;

// The change of the vectors along an axis, on the side where it is less: the other may be an edge.
HWY_INLINE Offset Slope(const PixelVelocity& before, const PixelVelocity& own,
                        const PixelVelocity& after) {
  const Offset ahead = {after.x - own.x, after.y - own.y};
  const Offset back = {own.x - before.x, own.y - before.y};
  const Mask less = Major(ahead.x, ahead.y) < Major(back.x, back.y);
  return {hn::IfThenElse(less, ahead.x, back.x), hn::IfThenElse(less, ahead.y, back.y)};
}

// Across a body that has turned, the vectors change as a rotation's matrix does. Slopes that are
// far from any such matrix give no spin.
HWY_INLINE Vec Spin(const Offset& right, const Offset& down) {
  const Vec cosine = Splat(1) + (right.x + down.y) * Splat(0.5f);
  const Vec sine = (down.x - right.y) * Splat(0.5f);
  if (All(sine == Splat(0))) return Splat(0);
  const Vec misfit = hn::Abs((cosine * cosine + sine * sine) - Splat(1)) +
                     (hn::Abs(right.x - down.y) + hn::Abs(right.y + down.x));
  const Vec trust =
      Saturate((hn::Abs(sine) * Splat(2) - misfit) * Reciprocal(hn::Abs(sine) + Splat(kLeastSine)));
  const Vec spin = AngleOf(cosine, hn::Abs(sine)) * trust;
  return hn::IfThenElse(sine < Splat(0), hn::Neg(spin), spin);
}

void FitRows(const Tracking& k, const FitIo& io, Range rows) {
  const auto vectors = [&](int x, int y) HWY_ATTR {
    return UsableVelocity(k.timing, LoadPlane(*io.velocity, 0, x, y),
                          LoadPlane(*io.velocity, 1, x, y));
  };
  for (int y = rows.begin; y < rows.end; ++y) {
    for (int x = 0; x < io.arcs->width(); x += kLanes) {
      const PixelVelocity back = vectors(x, y);
      const Vec spin = Spin(Slope(vectors(x - 1, y), back, vectors(x + 1, y)),
                            Slope(vectors(x, y - 1), back, vectors(x, y + 1)));
      // From the chord to the tangent, by the series of (a / 2) / tan(a / 2).
      const Vec squared = spin * spin;
      const Vec along = squared * (Splat(1 / 12.0f) +
                                   squared * (Splat(1 / 720.0f) + squared * Splat(1 / 24576.0f))) -
                        Splat(1);
      const Vec across = spin * Splat(-0.5f);
      const Vec ux = back.x * along - back.y * across, uy = back.x * across + back.y * along;
      const Vec kept =
          hn::Min(Splat(k.timing.speed_limit) * ReciprocalRoot((ux * ux + uy * uy) + Splat(1e-12f)),
                  Splat(1));
      const Vec lead = hn::Min(Major(ux * kept, uy * kept), Splat(1)) * Splat(kMoverLead);
      const Vec depth = hn::Min(LoadPlane(*io.depth, 0, x, y), Splat(kSky)) * (Splat(1) - lead);
      StoreTexels(Arc{ux * kept, uy * kept, spin, depth}, *io.arcs, x, y);
    }
  }
}

// What is found in each column of a row of cells.
// Four planes hold its box, and two its nearest mover.
constexpr int kMoverDepth = 4, kMoverRow = 5, kColumnPlanes = 6;

void SearchColumns(const Tracking& k, const Image& arcs, int cell_y, Image& columns) {
  const Vec farthest_time = Splat(std::max(-k.timing.earliest, k.timing.latest));
  for (int x = 0; x < columns.width(); x += kLanes) {
    const auto top = LoadTexels<Arc>(arcs, x, cell_y * kCell);
    Box box = {top.x, top.y, top.x, top.y};
    Vec depth = Splat(2 * kSky), row = Splat(0);
    for (int j = 0; j < kCell; ++j) {
      const auto arc = LoadTexels<Arc>(arcs, x, cell_y * kCell + j);
      box = box.With({arc.x, arc.y, arc.x, arc.y});
      const Mask wins =
          hn::And(Major(arc.x, arc.y) * farthest_time > Splat(kLeastTravel), arc.depth < depth);
      depth = hn::IfThenElse(wins, arc.depth, depth);
      row = hn::IfThenElse(wins, Splat(static_cast<float>(j)), row);
    }
    StoreTexels(box, columns, x, 0);
    Store(depth, columns.Row(kMoverDepth, 0) + x);
    Store(row, columns.Row(kMoverRow, 0) + x);
  }
}

void PickRows(const Tracking& k, const PickIo& io, Range rows) {
  const Image& arcs = *io.arcs;
  Image columns = Scratch({RoundUp(arcs.width(), kCell), 1, 1, kColumnPlanes});
  for (int cell_y = rows.begin; cell_y < rows.end; ++cell_y) {
    SearchColumns(k, arcs, cell_y, columns);
    for (int slot = 0; slot < kSlots; ++slot)
      std::fill_n(io.slots->UintRow(slot, cell_y), io.slots->width(), 0);
    for (int x = 0; x < io.movers->width(); x += kLanes) {
      const IntVec left = ClampIndex(Columns(x), io.movers->width()) * SplatInt(kCell);
      auto box = GatherTexels<Box>(columns, left);
      Vec depth = Splat(2 * kSky), column = Splat(0), row = Splat(0);
      for (int i = 0; i < kCell; ++i) {
        box = box.With(GatherTexels<Box>(columns, left + SplatInt(i)));
        const Vec rival = Gather(columns.Row(kMoverDepth, 0), left + SplatInt(i));
        const Vec its_row = Gather(columns.Row(kMoverRow, 0), left + SplatInt(i));
        // A tie goes to the first in reading order, as on a GPU.
        const Mask wins = hn::Or(rival < depth, hn::And(rival == depth, its_row < row));
        depth = hn::IfThenElse(wins, rival, depth);
        row = hn::IfThenElse(wins, its_row, row);
        column = hn::IfThenElse(wins, Splat(static_cast<float>(i)), column);
      }
      const Vec centre = Splat((kCell - 1) * 0.5f);
      const IntVec pixel =
          OffsetsOf(arcs, left + FloorToInt(column), SplatInt(cell_y * kCell) + FloorToInt(row));
      const Arc mover = GatherTexels<Arc>(arcs, pixel).Beside(centre - column, centre - row);
      StoreTexels(mover.OnlyWhere(depth < Splat(2 * kSky)), *io.movers, x, cell_y);
      StoreTexels(box, *io.bounds, x, cell_y);
    }
  }
}

// A rectangle of cells in each lane, counted from the lane's own.
struct Footprints {
  int left[kLanes], top[kLanes], right[kLanes], bottom[kLanes];
};

void Mark(const SweepIo& io, int moment, int x, int y, const Footprints& prints, int lane) {
  Image& slots = *io.slots;
  const uint32_t far_key = std::bit_cast<uint32_t>(io.movers->At(3, x, y)) << 1U & 0xFFFF0000U;
  const uint32_t near_key = ~far_key & 0xFFFF0000U;
  const int right = std::min({prints.right[lane], kCellBias - 1, slots.width() - 1 - x});
  const int bottom = std::min({prints.bottom[lane], kCellBias - 1, slots.height() - 1 - y});
  for (int j = std::max({prints.top[lane], 1 - kCellBias, -y}); j <= bottom; ++j) {
    uint32_t* const nearest = slots.UintRow(2 * moment, y + j) + x;
    uint32_t* const farthest = slots.UintRow(2 * moment + 1, y + j) + x;
    for (int i = std::max({prints.left[lane], 1 - kCellBias, -x}); i <= right; ++i) {
      const auto way_back = static_cast<uint32_t>((kCellBias - j) * 256 + kCellBias - i);
      nearest[i] = std::max(nearest[i], near_key | way_back);
      farthest[i] = std::max(farthest[i], far_key | way_back);
    }
  }
}

// Follows a vector of movers through one moment, in steps of at most a cell.
void Sweep(const StreakTiming& timing, const SweepIo& io, int moment, int x, int y) {
  const auto mover = LoadTexels<Arc>(*io.movers, x, y);
  const float span = timing.latest - timing.earliest;
  // The first of the 2×2 cells that it overlaps.
  const auto cell_at = [&](Vec share) HWY_ATTR {
    const Offset offset =
        mover.After(Splat(timing.earliest) +
                    (Splat(static_cast<float>(moment)) + share) * Splat(span * (1.0f / kMoments)));
    return Offset{offset.x * Splat(1.0f / kCell), offset.y * Splat(1.0f / kCell)};
  };
  const Vec cells = Major(mover.x, mover.y) * Splat(span * (1.0f / (kMoments * kCell)));
  const Vec steps = hn::IfThenElseZero(
      hn::And(Inside(x, io.movers->width()), mover.depth != Splat(0)), hn::Floor(cells) + Splat(1));
  float lane_steps[kLanes];
  Store(steps, lane_steps);
  Offset from = cell_at(Splat(0));
  for (int i = 1; i <= static_cast<int>(MaxLane(steps)); ++i) {
    const Offset to = cell_at(Splat(static_cast<float>(i)) * Reciprocal(hn::Max(steps, Splat(1))));
    Footprints prints;
    hn::StoreU(FloorToInt(hn::Min(from.x, to.x)), kI, prints.left);
    hn::StoreU(FloorToInt(hn::Min(from.y, to.y)), kI, prints.top);
    hn::StoreU(FloorToInt(hn::Max(from.x, to.x)) + SplatInt(1), kI, prints.right);
    hn::StoreU(FloorToInt(hn::Max(from.y, to.y)) + SplatInt(1), kI, prints.bottom);
    for (int lane = 0; lane < kLanes; ++lane) {
      if (static_cast<float>(i) <= lane_steps[lane]) Mark(io, moment, x + lane, y, prints, lane);
    }
    from = to;
  }
}

void SweepMoments(const Tracking& k, const SweepIo& io, Range moments) {
  for (int moment = moments.begin; moment < moments.end; ++moment) {
    for (int y = 0; y < io.movers->height(); ++y) {
      for (int x = 0; x < io.movers->width(); x += kLanes) Sweep(k.timing, io, moment, x, y);
    }
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(FitRows);
HWY_EXPORT(PickRows);
HWY_EXPORT(SweepMoments);

realtime::Arcs realtime::AddArcs(Plan& plan, const StreakTiming& timing) {
  constexpr char kShader[] = "realtime/arcs.hlsl";
  const Tracking tracking = {timing};
  const Buffer velocity = plan.Input(kVelocity);
  const Shape pixels = velocity.shape.WithChannels(4), cells = pixels.Reduced(kCell);
  Arcs made = {plan.Create("arcs", pixels), plan.Create("movers", cells),
               plan.Create("bounds", cells),
               plan.Create("slots", cells.WithChannels(1).WithSlices(kSlots), {.uint = true})};
  plan.Add({.name = "fit_arcs", .shader = kShader}, FitIo{velocity, plan.Input(kDepth), made.arcs},
           tracking, HWY_DYNAMIC_DISPATCH(FitRows));
  plan.Add({.name = "pick_movers", .shader = kShader, .grain = 4},
           PickIo{made.arcs, made.movers, made.bounds, made.slots}, tracking,
           HWY_DYNAMIC_DISPATCH(PickRows));
  made.slots = plan.Rewrite(made.slots);
  plan.Add({.name = "sweep",
            .shader = kShader,
            .items = kMoments,
            .grain = 1,
            .threads = {cells.width, cells.height, kMoments}},
           SweepIo{made.movers, made.slots}, tracking, HWY_DYNAMIC_DISPATCH(SweepMoments));
  return made;
}

}  // namespace lensref
#endif
