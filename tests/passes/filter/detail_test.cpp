#include "tests/passes/filter/direct_sum.h"

namespace lensref::test {
namespace {

Image DirectBilateral(const Image& image, int radius, double sigma_space, double sigma_range,
                      const std::string& edge) {
  const Extended extended(image, radius, edge);
  return Paint(image.shape(), [&](int plane, int x, int y) {
    double sum = 0;
    double total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        double distance = (dx * dx + dy * dy) / (sigma_space * sigma_space);
        for (int c = 0; c < 3; ++c)
          distance +=
              std::pow((extended.At(c, x + dx, y + dy) - image.At(c, x, y)) / sigma_range, 2);
        sum += std::exp(-distance / 2) * extended.At(plane, x + dx, y + dy);
        total += std::exp(-distance / 2);
      }
    }
    return static_cast<float>(sum / total);
  });
}

TEST_CASE("filter.bilateral matches the direct sum") {
  CheckAgainst("filter.bilateral:radius=6,sigma_space=3,sigma_range=0.3", 1e-5,
               [](const Image& image, const std::string& edge) {
                 return DirectBilateral(image, 6, 3, 0.3, edge);
               });
}

TEST_CASE("filter.bilateral keeps a step, however high, and smooths its sides") {
  const Image noise = Noise({40, 30, 4});
  for (const float height : {1.0f, 1e25f}) {
    const Image result =
        Filtered("filter.bilateral", Paint(noise.shape(), [&](int plane, int x, int y) {
                   return x < 20 ? 0.04f * noise.At(plane, x, y) : height;
                 }));
    for (int y = 0; y < 30; ++y) {
      CHECK(result.At(0, 19, y) == Near(0.02, 0.008));
      CHECK(result.At(0, 20, y) / height == Near(1, 1e-5));
    }
  }
}

TEST_CASE("filter.dog is the difference of two direct sums") {
  CheckAgainst("filter.dog:sigma=1.5,ratio=2,gain=3", 3e-4,
               [](const Image& image, const std::string& edge) {
                 const Image narrow = DirectGaussian(image, 1.5, edge);
                 const Image wide = DirectGaussian(image, 3, edge);
                 return Paint(image.shape(), [&](int plane, int x, int y) {
                   return plane == 3 ? image.At(3, x, y)
                                     : 3 * (narrow.At(plane, x, y) - wide.At(plane, x, y));
                 });
               });
}

TEST_CASE("filter.dog is zero on flat input") {
  const Image flat({33, 21, 4}, 0.7f);
  const Image expected =
      Paint(flat.shape(), [](int plane, int, int) { return plane == 3 ? 0.7f : 0.0f; });
  CHECK(MaxDifference(Filtered("filter.dog", flat), expected) < 1e-6);
  CHECK(MaxDifference(Filtered("filter.dog:sigma=9", flat), expected) < 1e-6);
}

TEST_CASE("filter.edges matches Sobel's sums") {
  CheckAgainst("filter.edges:gain=2", 1e-6, [](const Image& image, const std::string& edge) {
    const Extended extended(image, 1, edge);
    return Paint(image.shape(), [&](int plane, int x, int y) {
      double across = 0;
      double down = 0;
      for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) {
          across += dx * (2 - dy * dy) * extended.At(plane, x + dx, y + dy) / 8;
          down += dy * (2 - dx * dx) * extended.At(plane, x + dx, y + dy) / 8;
        }
      }
      return plane == 3 ? image.At(3, x, y) : static_cast<float>(2 * std::hypot(across, down));
    });
  });
}

TEST_CASE("filter.edges measures a known gradient, alone or blended") {
  const Image ramp =
      Paint({20, 20, 4}, [](int, int x, int y) { return static_cast<float>(0.03 * x + 0.04 * y); });
  for (const std::string method : {"sobel", "scharr", "prewitt", "central"}) {
    CHECK(Filtered("filter.edges:operator=" + method, ramp).At(1, 10, 10) == Near(0.05, 1e-6));
  }
  CHECK(Filtered("filter.edges:blend=0.25", ramp).At(1, 10, 10) ==
        Near(0.75 * 0.7 + 0.25 * 0.05, 1e-6));
  CHECK(Filtered("filter.edges:style=outline,gain=4", ramp).At(1, 10, 10) == Near(0.7 * 0.8, 1e-6));
}

}  // namespace
}  // namespace lensref::test
