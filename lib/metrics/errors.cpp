#include "metrics/errors.h"

#include <cmath>

#include "base/parallel.h"
#include "base/vec.h"

#ifndef LENSREF_PER_TARGET
namespace lensref {
namespace {

// Keeps a difference over a zero allowance finite, and ordered by size.
constexpr float kLeastAllowance = 1e-20f;

struct RowErrors {
  ErrorSums sums;
  int64_t differing = 0, non_finite = 0, unmatched_infinity = 0;
  float worst_excess = 0;
};

}  // namespace
}  // namespace lensref
#endif

#include "base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lensref::HWY_NAMESPACE {
namespace {

HWY_INLINE double Total(Vec sums) { return hn::GetLane(hn::SumOfLanes(kF, sums)); }
HWY_INLINE int64_t Count(Mask mask) { return static_cast<int64_t>(hn::CountTrue(kF, mask)); }

}  // namespace

// Raises `excess` to this plane's, which is over 1 exactly where the plane has a fault.
RowErrors CompareRow(const PlanePair& pair, int y, Allowance allowance, float* excess) {
  const int width = pair.reference.width();
  const float* reference_row = pair.reference.Row(y);
  const float* test_row = pair.test.Row(y);
  const Vec zero = hn::Zero(kF), one = Splat(1);
  Vec absolute = zero, squared = zero, squared_tonemapped = zero;
  Vec reference_sum = zero, test_sum = zero, largest = zero, worst = zero;
  RowErrors row;
  for (int x = 0; x < width; x += kLanes) {
    const Mask inside = Inside(x, width);
    Vec a = hn::IfThenElseZero(inside, Load(reference_row + x));
    Vec b = hn::IfThenElseZero(inside, Load(test_row + x));
    Vec raised = Load(excess + x);
    const Mask finite = hn::And(hn::IsFinite(a), hn::IsFinite(b));
    if (HWY_UNLIKELY(!All(finite))) {
      const Mask broken =
          pair.may_be_infinite ? hn::Or(hn::IsNaN(a), hn::IsNaN(b)) : hn::Not(finite);
      const Mask unmatched = hn::Not(hn::Or(hn::Or(finite, broken), a == b));
      row.non_finite += Count(broken);
      row.unmatched_infinity += Count(unmatched);
      row.sums.count -= Count(hn::Not(finite));
      raised = hn::IfThenElse(hn::Or(broken, unmatched), Splat(INFINITY), raised);
      a = hn::IfThenElseZero(finite, a);
      b = hn::IfThenElseZero(finite, b);
    }
    const Vec difference = hn::Abs(b - a);
    const Vec allowed =
        hn::MulAdd(Splat(allowance.relative), hn::Abs(a), Splat(allowance.absolute));
    const Mask differs = difference > allowed;
    Vec ratio = difference / hn::Max(allowed, Splat(kLeastAllowance));
    ratio = hn::IfThenElse(differs, hn::Max(ratio, Splat(1.000001f)), hn::Min(ratio, one));
    Store(hn::Max(raised, ratio), excess + x);
    worst = hn::Max(worst, ratio);
    row.differing += Count(differs);

    const Vec lit_a = hn::Max(a, zero), lit_b = hn::Max(b, zero);
    const Vec compressed = (lit_b - lit_a) / ((one + lit_a) * (one + lit_b));
    squared_tonemapped = hn::MulAdd(compressed, compressed, squared_tonemapped);
    squared = hn::MulAdd(difference, difference, squared);
    largest = hn::Max(largest, difference);
    absolute += difference;
    reference_sum += a;
    test_sum += b;
  }
  row.sums += {width,
               Total(absolute),
               Total(squared),
               Total(squared_tonemapped),
               Total(reference_sum),
               Total(test_sum),
               MaxLane(largest)};
  row.worst_excess = MaxLane(worst);
  return row;
}

int64_t CountOverOne(const float* excess, int width) {
  int64_t count = 0;
  for (int x = 0; x < width; x += kLanes) count += Count(Load(excess + x) > Splat(1));
  return count;
}

}  // namespace lensref::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lensref {

HWY_EXPORT(CompareRow);
HWY_EXPORT(CountOverOne);

namespace {

// The first column of row y at which `score(reference, test)` is largest.
template <class Score>
int BestColumn(const PlanePair& pair, int y, const Score& score) {
  const auto at = [&](int x) { return score(pair.reference.At(x, y), pair.test.At(x, y)); };
  int best = 0;
  for (int x = 1; x < pair.reference.width(); ++x) {
    if (at(x) > at(best)) best = x;
  }
  return best;
}

// The sweep knows only the row of each fault. Its column is found here, once.
PlaneErrors Summarise(const PlanePair& pair, std::span<const RowErrors> rows, Allowance allowance) {
  PlaneErrors errors;
  for (int y = 0; y < std::ssize(rows); ++y) {
    const RowErrors& row = rows[y];
    if (errors.non_finite.count == 0) errors.non_finite.y = y;
    if (errors.unmatched_infinity.count == 0) errors.unmatched_infinity.y = y;
    if (row.worst_excess > rows[errors.differing.y].worst_excess) errors.differing.y = y;
    errors.sums += row.sums;
    errors.differing.count += row.differing;
    errors.non_finite.count += row.non_finite;
    errors.unmatched_infinity.count += row.unmatched_infinity;
  }
  const auto place = [&](PixelFaults& faults, const auto& score) {
    if (faults.count > 0) faults.x = BestColumn(pair, faults.y, score);
  };
  place(errors.differing, [&](double a, double b) {
    const double allowed = allowance.absolute + allowance.relative * std::abs(a);
    return std::isfinite(a + b) ? std::abs(b - a) / (allowed + kLeastAllowance) : 0;
  });
  place(errors.non_finite, [&](double a, double b) {
    return pair.may_be_infinite ? std::isnan(a) || std::isnan(b) : !std::isfinite(a + b);
  });
  place(errors.unmatched_infinity, [](double a, double b) { return std::isinf(a - b); });
  return errors;
}

double PerValue(double sum, int64_t count) {
  return count > 0 ? sum / static_cast<double>(count) : 0;
}

}  // namespace

ErrorSums& ErrorSums::operator+=(const ErrorSums& other) {
  count += other.count;
  absolute += other.absolute;
  squared += other.squared;
  squared_tonemapped += other.squared_tonemapped;
  reference += other.reference;
  test += other.test;
  max_abs = std::max(max_abs, other.max_abs);
  return *this;
}

double ErrorSums::MeanAbsolute() const { return PerValue(absolute, count); }
double ErrorSums::Rmse() const { return std::sqrt(PerValue(squared, count)); }
double ErrorSums::RmseTonemapped() const { return std::sqrt(PerValue(squared_tonemapped, count)); }
double ErrorSums::Psnr() const { return -20 * std::log10(std::max(Rmse(), 1e-10)); }
double ErrorSums::EnergyRatio() const { return test == reference ? 1 : test / reference; }

PictureErrors MeasureErrors(std::span<const PlanePair> pairs, Allowance allowance, Image* excess) {
  if (pairs.empty()) return {};
  const int width = pairs[0].reference.width();
  const int height = pairs[0].reference.height();
  if (excess) *excess = Image({width, height});
  std::vector<std::vector<RowErrors>> rows(pairs.size(), std::vector<RowErrors>(height));
  std::vector<int64_t> differing(height);
  constexpr int kPixelsPerTask = 1 << 17;
  ParallelFor(height, DivideUp(kPixelsPerTask, width), [&](Range range) {
    Image scratch({width, 1});
    for (int y = range.begin; y < range.end; ++y) {
      float* row_excess = excess ? excess->Row(0, y) : scratch.Row(0, 0);
      std::fill_n(row_excess, RoundUp(width, Image::kPadding), 0.0f);
      for (size_t i = 0; i < pairs.size(); ++i) {
        rows[i][y] = HWY_DYNAMIC_DISPATCH(CompareRow)(pairs[i], y, allowance, row_excess);
      }
      differing[y] = HWY_DYNAMIC_DISPATCH(CountOverOne)(row_excess, width);
    }
  });

  PictureErrors errors;
  for (size_t i = 0; i < pairs.size(); ++i) {
    errors.planes.push_back(Summarise(pairs[i], rows[i], allowance));
  }
  for (const int64_t count : differing) errors.differing_pixels += count;
  return errors;
}

ErrorSums ColourErrors(const RgbView& reference, const RgbView& test) {
  const PlanePair pairs[] = {
      {reference[0], test[0]}, {reference[1], test[1]}, {reference[2], test[2]}};
  ErrorSums sums;
  for (const PlaneErrors& plane : MeasureErrors(pairs).planes) sums += plane.sums;
  return sums;
}

double MeanOf(const Image& map, const Image* mask) {
  double sum = 0;
  int64_t count = 0;
  for (int y = 0; y < map.height(); ++y) {
    const float* row = map.Row(0, y);
    for (int x = 0; x < map.width(); ++x) {
      if (mask && mask->At(0, x, y) == 0) continue;
      sum += row[x];
      ++count;
    }
  }
  return PerValue(sum, count);
}

}  // namespace lensref
#endif
