#include <numeric>

#include "image/survey.h"
#include "tests/passes/filter/direct_sum.h"

namespace lensref::test {
namespace {

TEST_CASE("neutral filters return the input bit for bit") {
  const Image image = Noise({9, 7, 4});
  for (const char* spec :
       {"filter.gaussian:sigma=0", "filter.box:radius=0", "filter.disc:radius=0",
        "filter.bilateral:radius=0", "filter.edges:blend=0", "filter.resample:scale=1"}) {
    CHECK_MESSAGE(Identical(Filtered(spec, image), image), spec);
  }
}

TEST_CASE("fused stages give the bits of the separate ones") {
  // Alpha is opaque but for one pixel, so that only some bands of rows are.
  Image colour = Noise({150, 301, 4});
  for (int y = 0; y < 301; ++y) std::fill_n(colour.Row(3, y), 150, 1.0f);
  colour.At(3, 149, 200) = 0.5f;
  const Frame frame = FrameOf(std::move(colour));
  CpuExecutor executor(/*poison=*/true);
  for (const std::string filter : {"filter.gaussian:sigma=2", "filter.box:radius=20"}) {
    for (const char* edge : {"clamp", "repeat", "mirror", "constant"}) {
      const std::string spec = filter + ",edge=" + edge;
      const Frame dumped = ChainOf(spec).Run(frame, executor, /*dump=*/true).frame;
      CHECK_MESSAGE(Identical(dumped.Get(kColour), ColourAfter(spec, frame)), spec);
    }
  }
}

TEST_CASE("knowing that a frame is opaque changes no bit") {
  Image colour = Noise({150, 301, 4});
  for (int y = 0; y < 301; ++y) std::fill_n(colour.Row(3, y), 150, 1.0f);
  for (const float last_alpha : {1.0f, 0.5f}) {
    colour.At(3, 149, 300) = last_alpha;
    const Frame frame = FrameOf(colour.Clone());
    Frame surveyed = frame;
    ImageRef& image = surveyed.buffers.find(kColour)->second;
    image = Surveyed(image);
    CHECK(IsKnownOpaque(image) == (last_alpha == 1));
    for (const std::string filter : {"filter.gaussian:sigma=2", "filter.box:radius=20"}) {
      for (const std::string& spec : {filter, filter + ",edge=constant"})
        CHECK_MESSAGE(Identical(ColourAfter(spec, surveyed), ColourAfter(spec, frame)), spec);
    }
  }
}

TEST_CASE("a later stage takes the memory of colour that nothing else holds") {
  CpuExecutor executor(/*poison=*/true);
  const Image colour = Noise({75, 171, 4});
  const Frame kept = FrameOf(colour.Clone());
  const std::string spec = "filter.gaussian:sigma=8";
  const Frame expected = ChainOf(spec).Run(kept, executor).frame;
  CHECK(Identical(kept.Get(kColour), colour));

  Frame given = FrameOf(colour.Clone());
  const Image* const place = &given.Get(kColour);
  const Frame result = ChainOf(spec).Run(std::move(given), executor).frame;
  CHECK(&result.Get(kColour) == place);
  CHECK(Identical(result.Get(kColour), expected.Get(kColour)));
}

// With each edge, on opaque colour and on other. No repeating edge can work in place.
void CheckOverwrites(const std::string& pass, bool can = true) {
  CpuExecutor executor(/*poison=*/true);
  for (const bool opaque : {false, true}) {
    Image colour = Noise({75, 171, 4});
    for (int y = 0; opaque && y < colour.height(); ++y) std::fill_n(colour.Row(3, y), 75, 1.0f);
    const Frame kept = FrameOf(colour.Clone());
    for (const std::string edge : {"clamp", "repeat", "mirror", "constant"}) {
      const std::string spec = fmt::format("{},edge={}", pass, edge);
      INFO(spec);
      OnEveryInstructionSet([&] {
        Frame given = FrameOf(colour.Clone());
        ImageRef& image = given.buffers.find(kColour)->second;
        image = Surveyed(image);
        const Image* const place = image.get();
        const Frame result = ChainOf(spec).Run(std::move(given), executor).frame;
        CHECK((&result.Get(kColour) == place) == (can && edge != "repeat"));
        CHECK(!IsKnownOpaque(result.buffers.find(kColour)->second));
        CHECK(Identical(result.Get(kColour), ColourAfter(spec, kept)));
      });
    }
    Frame sharing = kept;
    sharing.buffers.find(kColour)->second = Surveyed(kept.buffers.find(kColour)->second);
    ChainOf(pass).Run(std::move(sharing), executor);
    CHECK(Identical(kept.Get(kColour), colour));
  }
}

TEST_CASE("filter.box overwrites colour that nothing else holds, and gives the same bits") {
  for (const int radius : {1, 2, 3, 5, 8, 20})
    CheckOverwrites(fmt::format("filter.box:radius={}", radius));
}

TEST_CASE("a narrow filter.gaussian does so too, where it has a plane for each thread") {
  for (const double sigma : {0.4, 1.0, 2.3, 4.4})
    CheckOverwrites(fmt::format("filter.gaussian:sigma={}", sigma), ThreadCount() <= 4);
}

TEST_CASE("filter sizes are in pixels of the finished picture") {
  Frame frame = FrameOf(Impulse(121, 121, 60, 60));
  for (const char* spec :
       {"filter.gaussian:sigma=3", "filter.box:radius=5", "filter.disc:radius=9"}) {
    frame.info.supersample = 1;
    const double plain = MeasureSpot(ColourAfter(spec, frame), 0).rms_radius;
    frame.info.supersample = 3;
    CHECK(MeasureSpot(ColourAfter(spec, frame), 0).rms_radius == Near(3 * plain, 0.03 * plain));
  }
}

TEST_CASE("filter.gaussian matches the direct sum") {
  for (const double sigma : {0.3, 1.0, 2.5, 4.5, 7.0}) {
    CheckAgainst(fmt::format("filter.gaussian:sigma={}", sigma), 1e-4,
                 [&](const Image& image, const std::string& edge) {
                   return DirectGaussian(image, sigma, edge);
                 });
  }
}

TEST_CASE("a separable 5x5 Gaussian equals the direct one, with merged taps too") {
  const auto direct = [](const Image& image, const std::string& edge) {
    return DirectSum(image, 2, edge,
                     [](int dx, int dy) { return std::exp(-(dx * dx + dy * dy) / 2.0); });
  };
  CheckAgainst("filter.gaussian:sigma=1,radius=2", 1e-6, direct);
  // On each axis, under 0.6 of the weight is in pairs, each off by at most half of an 8-bit step.
  CheckAgainst("filter.gaussian:sigma=1,radius=2,hardware_filtering=true", 2 * 0.6 / 512, direct);
}

TEST_CASE("filter.gaussian is within 1e-3 of a step's exact blur at any sigma") {
  const Image step = Paint({801, 3, 4}, [](int, int x, int) { return x < 400 ? 0.0f : 1.0f; });
  for (const double sigma :
       {0.1, 0.5, 1.0, 2.0, 4.4, 4.6, 8.0, 13.7, 32.0, 100.0, 1000.0, 4096.0}) {
    CAPTURE(sigma);
    const auto continuous = [&](int, int x, int) {
      return static_cast<float>(0.5 * std::erfc((399.5 - x) / (sigma * std::sqrt(2))));
    };
    const std::string spec = fmt::format("filter.gaussian:sigma={}", sigma);
    CHECK(MaxDifference(Filtered(spec + ",integrated=true", step),
                        Paint(step.shape(), continuous)) < 1e-3);

    std::vector<double> sums = {0};  // Of the sampled kernel, from -kFar.
    constexpr int kFar = 30000;
    for (int i = -kFar; i <= kFar; ++i)
      sums.push_back(sums.back() + std::exp(-0.5 * i * i / (sigma * sigma)));
    const auto sampled = [&](int, int x, int) {
      return static_cast<float>(sums[kFar + x - 399] / sums.back());
    };
    CHECK(MaxDifference(Filtered(spec, step), Paint(step.shape(), sampled)) < 1e-3);
  }
}

TEST_CASE("a reduced resolution keeps the Gaussian's place, width and energy") {
  for (const int factor : {2, 3, 4, 16}) {
    const Spot spot =
        MeasureSpot(Filtered(fmt::format("filter.gaussian:sigma=10,downsample={}", factor),
                             Impulse(131, 127, 63, 66)),
                    0);
    CHECK(spot.energy == Near(1, 1e-4));
    CHECK(spot.x == Near(63.5, 0.01));
    CHECK(spot.y == Near(66.5, 0.01));
    CHECK(spot.rms_radius == Near(10 * std::sqrt(2), factor <= 4 ? 0.1 : 0.5));
  }
}

TEST_CASE("a very wide Gaussian needs no large buffer") {
  CpuExecutor executor;
  const Frame frame = FrameOf(Image({37, 21, 4}, 0.5f));
  for (const std::string more :
       {"", ",downsample=2", ",downsample=2,radius=9", ",hardware_filtering=true"}) {
    const ChainResult result =
        ChainOf("filter.gaussian:sigma=4096" + more).Run(frame, executor, /*dump=*/true);
    CHECK(MaxDifference(result.frame.Get(kColour), frame.Get(kColour)) < 1e-5);
    for (const BufferInfo& buffer : result.buffers) CHECK(buffer.shape.width < 1200);
  }
}

TEST_CASE("filter.box matches the direct sum") {
  const auto flat = [](int, int) { return 1.0; };
  for (const int radius : {1, 4, 8, 45}) {
    CheckAgainst(fmt::format("filter.box:radius={}", radius), 2e-6,
                 [&](const Image& image, const std::string& edge) {
                   return DirectSum(image, radius, edge, flat);
                 });
  }
  const Image tall = Noise({1, 600, 4});  // Several bands of rows.
  CHECK(MaxDifference(Filtered("filter.box:radius=7", tall), DirectSum(tall, 7, "clamp", flat)) <
        2e-6);
  CHECK(MaxDifference(Filtered("filter.box:radius=150", tall),
                      DirectSum(tall, 150, "clamp", flat)) < 2e-6);
}

// Each radius splits a window differently among vectors and groups of rows.
TEST_CASE("filter.box and filter.gaussian match the direct sum along each axis at every radius") {
  for (const bool across : {true, false}) {
    const Image line = Noise({across ? 413 : 1, across ? 1 : 413, 4});
    for (int radius = 1; radius < 140; ++radius) {
      const Extended extended(line, radius, "mirror");
      const auto check = [&](const std::string& filter, double sigma) {
        std::vector<double> weights;
        for (int i = -radius; i <= radius; ++i)
          weights.push_back(std::exp(-0.5 * i * i / (sigma * sigma)));
        const double total = std::reduce(weights.begin(), weights.end());
        const Image expected = Paint(line.shape(), [&](int plane, int x, int y) {
          double sum = 0;
          for (int i = -radius; i <= radius; ++i)
            sum += weights[i + radius] *
                   extended.At(plane, x + (across ? i : 0), y + (across ? 0 : i));
          return sum / total;
        });
        const std::string spec = fmt::format("{}radius={},edge=mirror", filter, radius);
        OnEveryInstructionSet(
            [&] { CHECK_MESSAGE(MaxDifference(Filtered(spec, line), expected) < 2e-6, spec); });
      };
      check("filter.box:", INFINITY);
      if (radius < 14) check("filter.gaussian:sigma=5,", 5);
      if (radius >= 14 && radius < 36) check("filter.gaussian:sigma=12,", 12);
    }
  }
}

TEST_CASE("a highlight leaves no residue outside the box or the disc") {
  const Image plain = Noise({200, 150, 4});
  for (const float highlight : {1e6f, 1e30f, NAN}) {
    Image lit = plain.Clone();
    lit.At(0, 30, 20) = highlight;
    for (const char* spec : {"filter.box:radius=9", "filter.disc:radius=9"}) {
      const Image before = Filtered(spec, plain);
      const Image after = Filtered(spec, lit);
      const Image outside = Paint(plain.shape(), [&](int plane, int x, int y) {
        return (std::abs(x - 30) <= 9 && std::abs(y - 20) <= 9 ? before : after).At(plane, x, y);
      });
      CHECK_MESSAGE(Identical(outside, before), spec);
    }
  }
}

TEST_CASE("filter.disc matches the direct sum") {
  for (const double radius : {1.0, 2.5, 5.0, 13.0, 40.0}) {
    const auto disc = [&](int dx, int dy) {
      return dx * dx + dy * dy <= radius * radius ? 1.0 : 0.0;
    };
    CheckAgainst(fmt::format("filter.disc:radius={}", radius), 2e-6,
                 [&](const Image& image, const std::string& edge) {
                   return DirectSum(image, static_cast<int>(radius), edge, disc);
                 });
  }
}

TEST_CASE("filter.disc matches the direct sum across strips and batches, on any instruction set") {
  // Wider than a strip, and opaque but for one pixel.
  Image image = Noise({1100, 2, 4});
  for (int y = 0; y < 2; ++y) std::fill_n(image.Row(3, y), 1100, 1.0f);
  image.At(3, 1030, 1) = 0;
  for (const int radius : {3, 60}) {
    const auto disc = [&](int dx, int dy) {
      return dx * dx + dy * dy <= radius * radius ? 1.0 : 0.0;
    };
    for (const std::string edge : {"clamp", "repeat", "mirror", "constant"}) {
      const Image expected = DirectSum(image, radius, edge, disc);
      const std::string spec = fmt::format("filter.disc:radius={},edge={}", radius, edge);
      OnEveryInstructionSet(
          [&] { CHECK_MESSAGE(MaxDifference(Filtered(spec, image), expected) < 2e-6, spec); });
    }
  }
}

TEST_CASE("filter.disc matches the direct sum at a radius beyond the picture") {
  constexpr int kRadius = 130;
  const auto disc = [](int dx, int dy) {
    return dx * dx + dy * dy <= kRadius * kRadius ? 1.0 : 0.0;
  };
  const Image image = Noise({19, 7, 4});
  CHECK(MaxDifference(Filtered("filter.disc:radius=130,edge=mirror", image),
                      DirectSum(image, kRadius, "mirror", disc)) < 2e-6);
}

TEST_CASE("filter.disc gives the same bits on any number of threads") {
  const Image image = Noise({40, 301, 4});
  const int usual = ThreadCount();
  SetThreadCount(1);
  const Image alone = Filtered("filter.disc", image);
  SetThreadCount(3);
  CHECK(Identical(Filtered("filter.disc", image), alone));
  SetThreadCount(usual);
}

TEST_CASE("filter.disc has unit energy, and the exact area when antialiased") {
  const Image point = Impulse(41, 41, 20, 20);
  CHECK(Sum(Filtered("filter.disc:radius=7.3", point), 0) == Near(1, 1e-6));
  const Image smooth = Filtered("filter.disc:radius=7.3,antialias=true", point);
  CHECK(Sum(smooth, 0) == Near(1, 1e-6));
  CHECK(1 / smooth.At(0, 20, 20) == Near(kPi * 7.3 * 7.3, 0.2));
}

TEST_CASE("filter.disc spreads a point into the aperture, the way up that far bokeh is") {
  Frame frame = FrameOf(Noise({45, 39, 4}));
  Aperture& aperture = frame.info.camera.lens.aperture;
  SUBCASE("blades") { aperture = {.blades = 5, .rotation = 11, .squeeze = 1.3f}; }
  SUBCASE("painted") {
    aperture.mask =
        std::make_shared<ApertureMask>(2, 3, std::vector<float>{1, 0, 0.5f, 0.25f, 1, 1});
  }
  const Image expected = DirectSum(frame.Get(kColour), 18, "clamp", [&](int dx, int dy) {
    return aperture.Transmission({static_cast<float>(dx) / 12.3f, static_cast<float>(dy) / 12.3f});
  });
  CHECK(MaxDifference(ColourAfter("filter.disc:radius=12.3,shape=aperture", frame), expected) <
        2e-6);
}

}  // namespace
}  // namespace lensref::test
