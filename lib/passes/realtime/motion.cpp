// motion.realtime. At each instant a pixel tries its own arc and those of the two movers that pass
// over its cell. A try holds if the pixel that it leads to would indeed be here. The nearest that
// holds is seen, and the backdrop if none does.
#include "graph/pass.h"
#include "passes/multiview/paths.h"
#include "passes/realtime/arcs.h"
#include "passes/realtime/backdrop.h"
#include "passes/realtime/texels.h"

#ifndef LENSREF_PER_TARGET
namespace lensref::realtime {
namespace {

struct Motion {
  int samples = 256;
  StreakCap cap;

  void Declare(ParamTable& table) {
    table.Integer("samples", samples, {2, 1024}, "",
                  "The most instants for a pixel; a longer streak skips pixels");
    cap.Declare(table);
  }
};

// A try may miss by this many pixels plus this share of its length, since no body is quite rigid.
// None of these four is round, so that round speeds do not tie.
constexpr float kSlackPixels = 0.97f;
constexpr float kSlackShare = 0.103f;
// Two guesses that are fewer pixels apart are the same.
constexpr float kSamePlace = 0.47f;
// Added to a place before it is rounded down. At a round speed, every place is half a pixel.
constexpr float kRounding = 0.493f;
// A GPU's time goes into its reads, so streaks of more pixels than this take fewer. They are
// filtered along one axis alone.
constexpr float kLongStreak = 7.7f;
// An arc that strays by fewer pixels from its tangent is straight.
constexpr float kStraightSag = 0.23f;
// The pixels of a block take the same number of instants. On a GPU it is one group.
constexpr int kBlockWidth = 2 * kCell;

struct Exposure {
  StreakTiming timing;
  int samples;
  LENSREF_CONSTANTS(timing, samples)
  LENSREF_LITERALS(ArcLiterals(), kSlackPixels, kSlackShare, kSamePlace, kRounding, kLongStreak,
                   kStraightSag, kArcSide)
};

struct ExposeIo {
  In colour, arcs, movers, bounds, slots, backdrop, shutter;
  Out result;
  LENSREF_BINDINGS(colour, arcs, movers, bounds, slots, backdrop, shutter, result)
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

struct Try {
  Offset source;  // Where, from this pixel, the surface that was found has to be read.
  Vec depth;
  Mask holds;
};

class Block {
 public:
  Block(const Exposure& k, const ExposeIo& io, int left, int cell_y)
      : k_(k), io_(io), left_(left), top_(cell_y * kCell) {
    const Box own = BoxAt(left / kCell).With(BoxAt(left / kCell + 1));
    const Vec own_speed = hn::Max(Major(own.low_x, own.low_y), Major(own.high_x, own.high_y));
    Box around = own;
    Vec speed = own_speed;
    for (int x = left; x < left + kBlockWidth; x += kLanes) {
      for (int slot = 0; slot < kSlots; ++slot) {
        const Arc mover = MoverOf(x, cell_y, slot);
        passing_[(x - left) / kLanes][slot] = mover;
        speed = hn::Max(speed, Major(mover.x, mover.y));
        const Offset velocity =
            Select(mover.depth != Splat(0), {mover.x, mover.y}, {own.low_x, own.low_y});
        around = around.With({velocity.x, velocity.y, velocity.x, velocity.y});
      }
    }
    top_speed_ = MaxLane(speed);
    plain_ = IsAlike(own, own_speed, around) && IsAlike(own, own_speed, UnderStreaks(own));
  }

  void Expose() const {
    for (int y = top_; y < std::min(top_ + kCell, io_.result->height()); ++y) {
      for (int x = left_; x < std::min(left_ + kBlockWidth, io_.result->width()); x += kLanes)
        StoreTexels(top_speed_ == 0 ? LoadTexels(*io_.colour, x, y) : Mean(x, y), *io_.result, x,
                    y);
    }
  }

 private:
  HWY_INLINE Box BoxAt(int cell_x) const {
    const auto bound = [&](int plane) HWY_ATTR {
      return Splat(io_.bounds->At(plane, std::min(cell_x, io_.bounds->width() - 1), top_ / kCell));
    };
    return {bound(0), bound(1), bound(2), bound(3)};
  }

  // Of the cells that the block's own streaks read, in any lane.
  HWY_INLINE Box UnderStreaks(const Box& own) const {
    const Image& bounds = *io_.bounds;
    const auto cells = [&](Vec low, Vec high, int start, int length, int count) HWY_ATTR {
      const Vec before = Splat(-k_.timing.earliest), after = Splat(-k_.timing.latest);
      const auto cell = [&](Vec offset, int pixel) HWY_ATTR {
        return std::clamp((pixel + hn::GetLane(FloorToInt(offset))) / kCell, 0, count - 1);
      };
      return Range{cell(hn::Min(low * before, high * after), start),
                   cell(hn::Max(high * before, low * after), start + length) + 1};
    };
    const Range columns = cells(own.low_x, own.high_x, left_, kBlockWidth, bounds.width());
    const Range rows = cells(own.low_y, own.high_y, top_, kCell, bounds.height());
    Box box = own;
    for (int y = rows.begin; y < rows.end; ++y) {
      for (int x = columns.begin; x < columns.end; x += kLanes) {
        const ColumnRun run(Columns(x), columns.end);
        box = box.With({run.Read(bounds.Row(0, y)), run.Read(bounds.Row(1, y)),
                        run.Read(bounds.Row(2, y)), run.Read(bounds.Row(3, y))});
      }
    }
    return box;
  }

  HWY_INLINE bool IsAlike(const Box& own, Vec speed, const Box& other) const {
    const Vec exposure = Splat(std::max(-k_.timing.earliest, k_.timing.latest));
    const Vec spread = hn::Max(hn::Max(other.high_x - own.low_x, other.high_y - own.low_y),
                               hn::Max(own.high_x - other.low_x, own.high_y - other.low_y));
    return All(spread * exposure <= Splat(kSamePlace) + (speed * exposure) * Splat(kSlackShare));
  }

  // A slot's mover, as at the centre of the slot's cell. All 0 if there is none.
  HWY_INLINE Arc MoverOf(int x, int cell_y, int slot) const {
    const Image& movers = *io_.movers;
    static_assert(kCell == 1 << 3);
    const IntVec cell = ClampIndex(hn::ShiftRight<3>(Columns(x)), movers.width());
    const IntVec key =
        hn::BitCast(kI, ColumnRun(cell, movers.width()).Read(io_.slots->Row(slot, cell_y)));
    const Mask filled = hn::RebindMask(kF, key != SplatInt(0));
    if (!Any(filled)) return {Splat(0), Splat(0), Splat(0), Splat(0)};
    const IntVec dx = hn::And(key, SplatInt(255)) - SplatInt(kCellBias);
    const IntVec dy = hn::And(hn::ShiftRight<8>(key), SplatInt(255)) - SplatInt(kCellBias);
    return ReadArcs(NearestTaps(movers, cell + dx, SplatInt(cell_y) + dy), movers)
        .Beside(ToFloat(dx) * Splat(-kCell), ToFloat(dy) * Splat(-kCell))
        .OnlyWhere(filled);
  }

  HWY_INLINE static Arc ReadArcs(const NearestTaps& taps, const Image& arcs) {
    return {taps.Read(arcs, 0), taps.Read(arcs, 1), taps.Read(arcs, 2), taps.Read(arcs, 3)};
  }

  HWY_INLINE Try TryAt(int x, int y, const Offset& guess, Vec time) const {
    const Offset whole = Whole(guess);
    const Arc found = ReadArcs(TapsAt(x, y, whole), *io_.arcs);
    const Offset source = found.Beside(hn::Neg(whole.x), hn::Neg(whole.y)).After(hn::Neg(time));
    const Vec slack = Splat(kSlackPixels) + Major(guess.x, guess.y) * Splat(kSlackShare);
    return {source, found.depth, Apart(source, guess) < slack};
  }

  HWY_INLINE static Offset Select(Mask mask, const Offset& yes, const Offset& no) {
    return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y)};
  }

  HWY_INLINE static Offset Whole(const Offset& place) {
    return {hn::Floor(place.x + Splat(kRounding)), hn::Floor(place.y + Splat(kRounding))};
  }

  HWY_INLINE NearestTaps TapsAt(int x, int y, const Offset& whole) const {
    return {*io_.arcs, Columns(x) + hn::ConvertTo(kI, whole.x),
            SplatInt(y) + hn::ConvertTo(kI, whole.y)};
  }

  // Filters only in the lanes that each mask has for its axis.
  HWY_INLINE PixelColours ColourAt(int x, int y, const Offset& place, Mask in_x, Mask in_y) const {
    const Offset whole = Whole(place);
    if (!Any(hn::Or(in_x, in_y))) return ReadColours(TapsAt(x, y, whole), *io_.colour);
    return BilinearColours(*io_.colour, x, y, hn::IfThenElse(in_x, place.x, whole.x),
                           hn::IfThenElse(in_y, place.y, whole.y));
  }

  // Sets `touched` in the lanes that a mover covers.
  HWY_INLINE PixelColours SeenAt(int x, int y, const Arc& own, Vec time, int moment,
                                 Mask& touched) const {
    const Offset guess = own.After(hn::Neg(time));
    const Vec streak = Major(own.x, own.y) * Splat(k_.timing.duration);
    const Mask level = hn::Abs(own.x) >= hn::Abs(own.y), moves = Major(own.x, own.y) > Splat(0);
    const Mask is_short = streak <= Splat(kLongStreak);
    Mask in_x = hn::And(moves, hn::Or(is_short, level));
    Mask in_y = hn::And(moves, hn::Or(is_short, hn::Not(level)));
    if (plain_) return ColourAt(x, y, guess, in_x, in_y);
    Try best = TryAt(x, y, guess, time);
    // If what was found is nearer, it hides the pixel's own surface. If not, it has been uncovered.
    const Offset hidden = Select(best.depth < own.depth, guess, best.source);

    const Vec centre = Splat((kCell - 1) * 0.5f);
    const Vec dx = ToFloat(hn::And(Columns(x), SplatInt(kCell - 1))) - centre;
    const Vec dy = Splat(static_cast<float>(y - top_)) - centre;
    for (int slot = 2 * moment; slot < 2 * moment + 2; ++slot) {
      const Arc& mover = passing_[(x - left_) / kLanes][slot];
      const Offset other = mover.Beside(dx, dy).After(hn::Neg(time));
      const Mask differs =
          hn::And(mover.depth != Splat(0), Apart(other, guess) > Splat(kSamePlace));
      if (!Any(differs)) continue;
      const Try rival = TryAt(x, y, other, time);
      const Mask wins = hn::And(hn::And(differs, rival.holds),
                                hn::Or(hn::Not(best.holds), rival.depth < best.depth));
      // Its outline was tested at a whole pixel, and filtering would blend in what lies beside it.
      in_x = hn::AndNot(wins, in_x);
      in_y = hn::AndNot(wins, in_y);
      best = {Select(wins, other, best.source), hn::IfThenElse(wins, rival.depth, best.depth),
              hn::Or(wins, best.holds)};
      touched = hn::Or(touched, wins);
    }
    const PixelColours seen = ColourAt(x, y, best.source, in_x, in_y);
    if (All(best.holds)) return seen;
    const Vec per_pixel = Splat(1.0f / kArcSide);
    const BilinearTaps taps(*io_.backdrop, (PixelCentres(x) + hidden.x) * per_pixel,
                            (Splat(static_cast<float>(y) + 0.5f) + hidden.y) * per_pixel);
    return SelectColours(best.holds, seen, ReadColours(taps, *io_.backdrop));
  }

  HWY_FLATTEN PixelColours Mean(int x, int y) const {
    const auto own = LoadTexels<Arc>(*io_.arcs, x, y);
    const Vec speed = Major(own.x, own.y), streak = speed * Splat(k_.timing.duration);
    const Vec exposure = Splat(std::max(-k_.timing.earliest, k_.timing.latest));
    const Vec sag = (hn::Abs(own.spin) * speed) * (exposure * exposure) * Splat(0.5f);
    const Mask line = hn::And(streak > Splat(kLongStreak), sag < Splat(kStraightSag));
    if (!plain_ || k_.timing.shaped ||
        top_speed_ * k_.timing.duration >= static_cast<float>(k_.samples) || !Any(line))
      return MeanOfInstants(x, y, own);
    const PixelColours along = MeanAlongLine(x, y, own.OnlyWhere(line));
    return All(line) ? along : SelectColours(line, along, MeanOfInstants(x, y, own));
  }

  // Steps along a straight streak by whole pixels, and weighs each by the time that it takes to
  // pass.
  HWY_INLINE PixelColours MeanAlongLine(int x, int y, const Arc& own) const {
    const Vec speed = Major(own.x, own.y), streak = speed * Splat(k_.timing.duration);
    const Vec per_speed = Splat(1) / hn::Max(speed, Splat(kTiny));
    const Vec per_streak = Splat(1) / hn::Max(streak, Splat(1));
    const Mask level = hn::Abs(own.x) >= hn::Abs(own.y);
    const Offset way = {hn::Neg(own.x * per_speed), hn::Neg(own.y * per_speed)};
    const Vec start = speed * Splat(RowOpens(k_.timing, y));
    PixelColours sum = NoColours();
    Vec light = Splat(0), step = hn::Floor(start + Splat(0.5f));
    for (int left = static_cast<int>(MaxLane(streak)) + 2; left > 0;
         --left, step = step + Splat(1)) {
      const Vec by_now = Saturate((step + Splat(0.5f) - start) * per_streak);
      sum = AddColours(ColourAt(x, y, {way.x * step, way.y * step}, hn::Not(level), level),
                       by_now - light, sum);
      light = by_now;
    }
    return sum;
  }

  // An instant for each pixel of the longest streak.
  HWY_INLINE PixelColours MeanOfInstants(int x, int y, const Arc& own) const {
    const StreakTiming& timing = k_.timing;
    const float streak = top_speed_ * timing.duration;
    const float instants = std::clamp(std::ceil(streak), 2.0f, static_cast<float>(k_.samples));
    const Vec per_instant = Reciprocal(Splat(instants));
    const Vec moments_per_frame =
        Reciprocal(Splat(timing.latest - timing.earliest)) * Splat(kMoments);
    PixelColours sum = NoColours();
    Vec light = Splat(0);
    Mask touched = Major(own.x, own.y) != Splat(0);
    for (int i = 0; i < static_cast<int>(instants); ++i) {
      const Vec time = Splat(RowOpens(timing, y)) +
                       (Splat(static_cast<float>(i) + 0.5f) * per_instant) * Splat(timing.duration);
      const float moment = hn::GetLane((time - Splat(timing.earliest)) * moments_per_frame);
      const Vec by_now = LightBy(timing, *io_.shutter, Splat(static_cast<float>(i + 1) / instants));
      sum = AddColours(
          SeenAt(x, y, own, time, std::clamp(static_cast<int>(moment), 0, kMoments - 1), touched),
          by_now - light, sum);
      light = by_now;
    }
    // A still pixel that nothing covered keeps its bits, which the sum would round.
    return SelectColours(touched, sum, LoadTexels(*io_.colour, x, y));
  }

  Arc passing_[kBlockWidth / kLanes][kSlots];
  const Exposure& k_;
  const ExposeIo& io_;
  int left_, top_;
  float top_speed_;
  bool plain_;  // All that the block can see moves alike, so nothing need be tried.
};

void ExposeCellRows(const Exposure& k, const ExposeIo& io, Range cell_rows) {
  for (int cell_y = cell_rows.begin; cell_y < cell_rows.end; ++cell_y) {
    for (int x = 0; x < io.result->width(); x += kBlockWidth) Block(k, io, x, cell_y).Expose();
  }
}

}  // namespace
}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(ExposeCellRows);

namespace {

void PlanRealtimeMotion(const realtime::Motion& params, Plan& plan) {
  using namespace realtime;
  const Float2 size = plan.info().Size();
  const float longest =
      params.cap.max_streak ? *params.cap.max_streak * size.x : std::max(size.x, size.y);
  const std::optional<Streaks> streaks =
      PlanStreaks(plan, {std::min(longest, kLongestStreak) / size.x});
  if (!streaks) return;
  const StreakTiming& timing = streaks->timing;
  const Buffer colour = plan.Input(kColour);
  const Arcs arcs = AddArcs(plan, timing);
  const float exposure = std::max(-timing.earliest, timing.latest);
  const Backdrop backdrop =
      AddBackdrop(plan, colour, arcs.arcs,
                  {.exposure = exposure,
                   .widest_shift = 2 * kArcOverChord * streaks->reach / exposure,
                   .least_shift = 0});
  const Buffer result = plan.Create("result", colour.shape);
  plan.Add({.name = "expose",
            .shader = "realtime/motion.hlsl",
            .items = arcs.movers.shape.height,
            .grain = 1,
            .group = {kBlockWidth, kCell}},
           ExposeIo{colour, arcs.arcs, arcs.movers, arcs.bounds, arcs.slots, backdrop.colour,
                    streaks->shutter, result},
           Exposure{timing, params.samples}, HWY_DYNAMIC_DISPATCH(ExposeCellRows));
  plan.Output(kColour, result);
}

}  // namespace

PassType MotionRealtimePass() {
  return DefinePass<realtime::Motion, PlanRealtimeMotion>({
      .name = "motion.realtime",
      .summary = "Our motion blur for games: a depth test at each instant, along arcs",
      .description =
          "Each pixel searches, at each instant, for the nearest surface that is passing over it. "
          "It tries its own path and those of two movers nearby. How the vectors change across a "
          "body shows its spin, so wheels come out right with no next-frame vectors. What a mover "
          "uncovers is filled from its surroundings. Where three or more movers cross, those in "
          "the middle can lose blocks of 8 pixels. A streak is at most 960 pixels long. Its export "
          "stands alone.",
      .simulates = Simulates::kShutter,
      .exercises = {"", "samples=3,max_streak=0.1"},
  });
}

}  // namespace lensref
#endif
