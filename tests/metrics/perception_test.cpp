#include <algorithm>
#include <nlohmann/json.hpp>

#include "image/colour.h"
#include "metrics/errors.h"
#include "metrics/flip.h"
#include "metrics/judge.h"
#include "metrics/ssim.h"
#include "tests/support/check.h"
#include "tests/support/images.h"
#include "tests/support/paths.h"

namespace lensref::test {
namespace {

double MeanFlip(const Image& reference, const Image& test, bool hdr = true) {
  return MeanOf(FlipMap(RgbOf(reference), RgbOf(test), {.hdr = hdr}));
}

// Wang et al. 2004, equation 13, at one pixel of one plane.
double DirectSsim(const Image& a, const Image& b, int plane, int x, int y) {
  double total = 0, mean_a = 0, mean_b = 0, aa = 0, bb = 0, ab = 0;
  for (int j = -5; j <= 5; ++j) {
    for (int i = -5; i <= 5; ++i) {
      const int column = std::clamp(x + i, 0, a.width() - 1),
                row = std::clamp(y + j, 0, a.height() - 1);
      const double weight = std::exp(-(i * i + j * j) / (2 * 1.5 * 1.5));
      const double p = Compress(a.At(plane, column, row)), q = Compress(b.At(plane, column, row));
      total += weight;
      mean_a += weight * p;
      mean_b += weight * q;
      aa += weight * p * p;
      bb += weight * q * q;
      ab += weight * p * q;
    }
  }
  mean_a /= total;
  mean_b /= total;
  const double squares = mean_a * mean_a + mean_b * mean_b;
  return (2 * mean_a * mean_b + 1e-4) * (2 * (ab / total - mean_a * mean_b) + 9e-4) /
         ((squares + 1e-4) * ((aa + bb) / total - squares + 9e-4));
}

TEST_CASE("FLIP agrees with the official tool") {
  const auto folder = SharedPath("data/flip");
  if (!folder) return;
  const auto expected = nlohmann::json::parse(ReadFile(*folder / "expected.json"));
  REQUIRE(!expected["pairs"].empty());
  for (const auto& pair : expected["pairs"]) {
    const Path reference = *folder / pair["reference"].get<std::string>();
    CAPTURE(reference);
    const Judgement judgement =
        Judge(ReadImageFile(reference), ReadImageFile(*folder / pair["test"].get<std::string>()),
              {}, {.flip = true});
    CHECK(*judgement.verdict.figures->flip == Near(pair["mean"], 1e-4));
    if (pair["mode"] != "hdr") continue;
    const ImageRef colour = ReadColour(reference);
    const std::vector<float> stops = FlipExposures(RgbOf(*colour), RgbOf(*colour));
    CHECK(stops.size() == pair["num_exposures"]);
    CHECK(stops.front() == Near(pair["start_exposure"], 1e-3));
    CHECK(stops.back() == Near(pair["stop_exposure"], 1e-3));
  }
}

TEST_CASE("FLIP is 0 for equal pictures and 1 for green against blue") {
  const Image noise = Noise({37, 21, 3});
  CHECK(MeanFlip(noise, noise) == 0);
  const auto primary = [](int c) {
    return Paint({1, 1, 3}, [=](int plane, int, int) { return plane == c; });
  };
  CHECK(MeanFlip(primary(1), primary(2), false) == Near(1, 1e-4));
}

TEST_CASE("FLIP has no seams between its tiles") {
  const auto error_around = [](int spot_x, int spot_y) {
    const Image grey({300, 100, 3}, 0.2f);
    const Image spot = Paint(grey.shape(), [&](int c, int x, int y) {
      return c == 2 && x == spot_x && y == spot_y ? 1 : 0.2f;
    });
    return MeanFlip(grey, spot, false);
  };
  CHECK(error_around(100, 30) > 0);
  CHECK(error_around(256, 64) == Near(error_around(100, 30), 1e-9));
}

TEST_CASE("HDR-FLIP sees what is added to a mostly black reference") {
  const Image black({64, 64, 3}, 0.0f);
  const Image star =
      Paint(black.shape(), [](int, int x, int y) { return x == 9 && y == 9 ? 1000 : 0; });
  CHECK(MeanFlip(black, Image(black.shape(), 0.5f)) > 0.9);
  CHECK(MeanFlip(star, Image(black.shape(), 0.01f)) > 0.9);
  CHECK(FlipMap(RgbOf(star), RgbOf(black)).At(0, 9, 9) > 0.5);
  CHECK(MeanFlip(black, black) == 0);
  CHECK(MeanFlip(black, Image(black.shape(), 1e-12f)) < 1e-3);
}

TEST_CASE("FLIP is 1 at a NaN, even one that both pictures have") {
  Image picture({40, 40, 3}, 0.5f);
  picture.At(1, 20, 10) = NAN;
  const Image map = FlipMap(RgbOf(picture), RgbOf(picture));
  CHECK(map.At(0, 20, 10) == 1);
  CHECK(Sum(map, 0) == 1);
}

TEST_CASE("SSIM matches the direct formula, across tiles and at the border") {
  const Image a = Noise({261, 67, 3}, 1), other = Noise(a.shape(), 2);
  const Image b = Paint(a.shape(), [&](int c, int x, int y) {
    return a.At(c, x, y) + other.At(c, x, y) * static_cast<float>(x) / 99;
  });
  const Image map = SsimMap(RgbOf(a), RgbOf(b), true);
  for (const auto& [x, y] : {std::pair{0, 0}, {30, 20}, {255, 63}, {256, 64}, {260, 66}}) {
    const double direct =
        (DirectSsim(a, b, 0, x, y) + DirectSsim(a, b, 1, x, y) + DirectSsim(a, b, 2, x, y)) / 3;
    CHECK(map.At(0, x, y) == Near(direct, 1e-4));
  }
  CHECK(MeanOf(SsimMap(RgbOf(a), RgbOf(a), false)) == 1);
}

}  // namespace
}  // namespace lensref::test
