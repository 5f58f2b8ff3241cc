#include "tests/passes/filter/direct_sum.h"

namespace lensref::test {
namespace {

// What source pixel `from` gives to new pixel `to`: a tent on the coarser grid, averaged over a
// pixel of the finer one by the midpoint rule.
double LinearWeight(int from, int to, double step) {
  constexpr int kPoints = 200;
  const double wide = std::max(step, 1.0);
  double sum = 0;
  for (int i = 0; i < kPoints; ++i) {
    const double offset =
        from + 0.5 - (to + 0.5) * step + ((i + 0.5) / kPoints - 0.5) * std::min(step, 1.0);
    sum += std::max(0.0, 1 - std::abs(offset) / wide) / wide;
  }
  return sum / kPoints;
}

Image DirectResample(const Image& image, int width, int height, const std::string& edge) {
  const auto weights = [](int from, int to) {
    std::vector<std::vector<std::pair<int, double>>> lists(to);
    for (int i = 0; i < to; ++i) {
      for (int j = -from - 2; j < 2 * from + 2; ++j) {
        const double weight = from == to ? i == j : LinearWeight(j, i, 1.0 * from / to);
        if (weight > 0) lists[i].emplace_back(j, weight);
      }
    }
    return lists;
  };
  const auto across = weights(image.width(), width);
  const auto down = weights(image.height(), height);
  const Extended extended(image, std::max(image.width(), image.height()) + 2, edge);
  return Paint({width, height, 4}, [&](int plane, int x, int y) {
    double sum = 0;
    for (const auto& [row, vertical] : down[y]) {
      for (const auto& [column, horizontal] : across[x])
        sum += vertical * horizontal * extended.At(plane, column, row);
    }
    return static_cast<float>(sum);
  });
}

TEST_CASE("filter.resample matches the direct sum") {
  for (const Shape& to : {Shape{7, 30}, Shape{50, 2}, Shape{1, 1}}) {
    CheckAgainst(fmt::format("filter.resample:width={},height={}", to.width, to.height), 2e-5,
                 [&](const Image& image, const std::string& edge) {
                   return DirectResample(image, to.width, to.height, edge);
                 });
  }
}

TEST_CASE("filter.resample shifts nothing, at any size and with any kernel") {
  const Image ramps = Paint({61, 47, 4}, [](int plane, int x, int y) {
    return plane == 0 ? (static_cast<float>(x) + 0.5f) / 61 : (static_cast<float>(y) + 0.5f) / 47;
  });
  for (const std::string kernel : {"linear", "box", "cubic", "lanczos"}) {
    for (const auto& [width, height] : {std::pair{31, 23}, {17, 47}, {122, 95}, {200, 13}}) {
      const Image result = Filtered(
          fmt::format("filter.resample:width={},height={},kernel={}", width, height, kernel),
          ramps);
      REQUIRE(result.shape() == Shape{width, height, 4});
      INFO(fmt::format("{} to {}x{}", kernel, width, height));
      // The middle of a symmetric picture stays in the middle.
      CHECK(Sum(result, 0) / (width * height) == Near(0.5, 1e-6));
      CHECK(Sum(result, 1) / (width * height) == Near(0.5, 1e-6));
      if (kernel != "linear") continue;
      for (int x = 3; x < width - 3; ++x)
        CHECK(result.At(0, x, 5) == Near((x + 0.5) / width, 0.02 / 61));
    }
  }
}

TEST_CASE("filter.resample keeps a highlight's energy and place wherever it lies") {
  for (int x = 20; x < 27; ++x) {
    const Spot spot =
        MeasureSpot(Filtered("filter.resample:width=19,height=19", Impulse(50, 50, x, 25)), 0);
    CHECK(spot.energy == Near(0.38 * 0.38, 1e-6));
    CHECK(spot.x == Near((x + 0.5) * 0.38, 1e-5));
  }
}

TEST_CASE("filter.resample carries depth and velocity by nearest sample") {
  const Frame frame = PaintFrame(30, 12, [](int x, int) {
    return x < 15 ? Surface{.depth = 1, .velocity = {0.25f, 0}} : Surface{.depth = INFINITY};
  });
  const Frame result = RunPass("filter.resample:width=20", frame);
  CHECK(result.info.picture == Rect{0, 0, 20, 8});
  for (int x = 0; x < 20; ++x) {
    CHECK(result.Get(kDepth).At(0, x, 3) == (x < 10 ? 1 : INFINITY));
    CHECK(result.Get(kVelocity).At(0, x, 3) == (x < 10 ? 0.25f : 0));
  }
}

TEST_CASE("filter.resample scales the overscan with the picture") {
  Frame frame = FrameOf(Impulse(50, 40, 20, 17));
  frame.info.picture = {5, 5, 40, 30};
  const Frame result = RunPass("filter.resample", frame);
  const Spot spot = MeasureSpot(result.Get(kColour), 0);
  CHECK(result.info.Size() == Float2{20, 15});
  CHECK(spot.x - result.info.picture.x == Near(15.5 / 2, 1e-5));
  CHECK(spot.y - result.info.picture.y == Near(12.5 / 2, 1e-5));
}

TEST_CASE("filter.resample refuses a size past the limits") {
  CHECK(ErrorOf([] { Filtered("filter.resample:width=32768,height=32768", Noise({2, 2, 4})); }) ==
        Containing("outside the limits"));
}

}  // namespace
}  // namespace lensref::test
