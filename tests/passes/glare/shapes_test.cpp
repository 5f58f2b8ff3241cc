// Streaks, halo, corona, flare and diffraction, and what all glare has in common.
#include "image/image_file.h"
#include "tests/passes/glare/lights.h"
#include "tests/support/paths.h"

namespace lensref::test {
namespace {

constexpr const char* kGlarePasses[] = {"glare.bloom",  "glare.streaks", "glare.halo",
                                        "glare.corona", "glare.flare",   "glare.diffraction"};

// One plane's energy at each whole degree or whole distance from the image's centre.
struct Polar {
  Polar(const Image& image, int plane, double nearest = 0, double farthest = 1e9)
      : by_distance(image.width() + image.height()) {
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        const double dx = x + 0.5 - image.width() / 2.0, dy = y + 0.5 - image.height() / 2.0;
        const double distance = std::hypot(dx, dy);
        if (distance < nearest || distance > farthest) continue;
        by_distance[std::lround(distance)] += image.At(plane, x, y);
        by_angle[std::lround(360 + std::atan2(dy, dx) * 180 / kPi) % 360] += image.At(plane, x, y);
      }
    }
  }

  // The angles that hold more than their neighbours, and over a third of the most.
  std::vector<int> Spikes() const {
    std::vector<int> angles;
    for (int angle = 0; angle < 360; ++angle) {
      bool highest = by_angle[angle] > std::ranges::max(by_angle) / 3;
      for (int i = 1; i <= 3; ++i) {
        highest = highest && by_angle[angle] > by_angle[(angle + i) % 360] &&
                  by_angle[angle] >= by_angle[(angle + 360 - i) % 360];
      }
      if (highest) angles.push_back(angle);
    }
    return angles;
  }
  double MeanDistance() const {
    double sum = 0, moment = 0;
    for (size_t i = 0; i < by_distance.size(); ++i) {
      sum += by_distance[i];
      moment += by_distance[i] * static_cast<double>(i);
    }
    return moment / sum;
  }

  std::vector<double> by_distance;
  std::vector<double> by_angle = std::vector<double>(360);
};

Frame CentredLight(int side, double energy = 1000, double size = 1) {
  return LightAt(side, side, side / 2.0, side / 2.0, energy, size);
}

TEST_CASE("no glare returns the input bit for bit") {
  const Frame frame = FrameOf(Noise({13, 7, 4}));
  for (const std::string pass : kGlarePasses) {
    CHECK_MESSAGE(
        Identical(ColourAfter(pass + ":threshold=0,intensity=0", frame), frame.Get(kColour)), pass);
    CHECK_MESSAGE(Sum(ColourAfter(pass + ":threshold=0,intensity=0,mix=only", frame), 0) == 0,
                  pass);
    CHECK_MESSAGE(Identical(ColourAfter(pass + ":threshold=2", frame), frame.Get(kColour)), pass);
  }
}

TEST_CASE("one bad pixel spoils no other") {
  for (const float bad : {NAN, INFINITY}) {
    Image image({64, 64, 4}, 0.5f);
    for (int c = 0; c < 3; ++c) image.At(c, 20, 30) = bad;
    const Frame frame = FrameOf(std::move(image));
    for (const std::string pass : kGlarePasses) {
      const Image result = ColourAfter(pass + ":threshold=0", frame);
      int spoilt = 0;
      for (int i = 0; i < 64 * 64; ++i)
        spoilt += result.At(1, i % 64, i / 64) == Near(0.5, 0.25) ? 0 : 1;
      CHECK_MESSAGE(spoilt == 1, pass);
    }
  }
}

TEST_CASE("glare has one size and energy at every resolution") {
  for (const std::string pass : kGlarePasses) {
    CAPTURE(pass);
    const auto measure = [&](int width) {
      return MeasureSpot(
          GlareOf(pass, LightAt(width, width / 2, 0.55 * width, 0.25 * width, 1000, width / 125.0)),
          1);
    };
    const Spot small = measure(500), large = measure(1500);
    CHECK(large.energy == Near(small.energy, 0.02 * small.energy));
    CHECK(large.rms_radius / 1500 == Near(small.rms_radius / 500, 0.02 * small.rms_radius / 500));
  }
}

TEST_CASE("streaks have their count and angle") {
  const Frame light = CentredLight(301);
  const auto spikes = [&](const char* settings) {
    return Polar(GlareOf("glare.streaks", light, std::string(",length=0.2") + settings), 1, 60, 140)
        .Spikes();
  };
  CHECK(spikes(",count=2") == std::vector{0, 180});
  CHECK(spikes(",count=5,angle=20") == std::vector{20, 92, 164, 236, 308});
}

TEST_CASE("a streak fades exponentially, and keeps the light's energy") {
  const Image streak =
      GlareOf("glare.streaks", LightAt(400, 9, 10.5, 4.5), ",count=1,length=0.05,dispersion=0");
  const double fade = std::exp(-1 / 20.0);
  for (const int distance : {0, 1, 7, 63, 64, 200}) {
    double column = 0;
    for (int y = 0; y < 9; ++y) column += streak.At(0, 10 + distance, y);
    CHECK(column / (1000 * (1 - fade) * std::pow(fade, distance)) == Near(1, 1e-4));
  }
  CHECK(streak.At(0, 9, 4) == 0);
  CHECK(Sum(GlareOf("glare.streaks", CentredLight(301), ",count=7"), 1) == Near(1000, 0.1));
}

TEST_CASE("the halo is red outside and violet inside, whatever the light's distance") {
  // A lamp four times as far is a quarter as wide. The channels' mean wavelengths are 608, 540 and
  // 468 nm.
  for (const double size : {1.0, 4.0}) {
    const Image halo =
        GlareOf("glare.halo", CentredLight(301, 1000 * size * size, size), ",radius=0.3");
    CHECK(Polar(halo, 0).MeanDistance() == Near(0.3 * 301 * 608 / 550, 1));
    CHECK(Polar(halo, 1).MeanDistance() == Near(0.3 * 301 * 540 / 550, 1));
    CHECK(Polar(halo, 2).MeanDistance() == Near(0.3 * 301 * 468 / 550, 1));
    CHECK(halo.At(1, 150, 150) < 1e-4 * halo.At(1, 150 + 89, 150));
  }
}

TEST_CASE("the corona's rays are fine, and move with the light from frame to frame") {
  Frame frame = LightAt(201, 201, 100.5, 100.5);
  const Image first = GlareOf("glare.corona", frame, ",radius=0.45");
  CHECK(Polar(first, 1, 30, 90).Spikes().size() > 15);

  frame = LightAt(201, 201, 107.5, 97.5);
  frame.info.number = 1;
  const Image second = GlareOf("glare.corona", frame, ",radius=0.45");
  const auto window = [](const Image& image, int left, int top) {
    return Paint({150, 150, 3},
                 [&](int c, int x, int y) { return image.At(c, left + x, top + y); });
  };
  CHECK(MaxDifference(window(first, 20, 20), window(second, 27, 17)) < 1e-5);
}

TEST_CASE("a ghost lies across the centre from its light, and grows as the light nears it") {
  const auto ghost = [](double x, double y) {
    return GlareOf("glare.flare", LightAt(400, 300, x, y), ",ghosts=1");
  };
  const Image far = ghost(360.5, 30.5), near = ghost(220.5, 135.5);
  const Spot far_spot = MeasureSpot(far, 1), near_spot = MeasureSpot(near, 1);
  CHECK((far_spot.x - 200) / (far_spot.y - 150) == Near(160.5 / -119.5, 1e-3));
  CHECK(far_spot.x < 200);
  // They are 0.8 and 0.1 of the way to a corner, so the default falloff keeps 0.6 and 0.95.
  CHECK(far_spot.rms_radius / near_spot.rms_radius == Near(0.6 / 0.95, 0.01));
  const auto opacity = [](const Image& image, const Spot& spot) {
    return image.At(1, static_cast<int>(spot.x), static_cast<int>(spot.y));
  };
  CHECK(opacity(far, far_spot) / opacity(near, near_spot) == Near(0.6 / 0.95, 0.01));
}

TEST_CASE("ghosts have the aperture's shape") {
  Frame frame = CentredLight(201);
  frame.info.camera.lens.aperture.blades = 5;
  const Image ghost = GlareOf("glare.flare", frame, ",ghosts=1,size=0.4");
  CHECK(ghost.At(1, 100, 100 - 72) > 0);  // Towards the corner that points up.
  CHECK(ghost.At(1, 100, 100 + 72) == 0);
}

TEST_CASE("a window's ghost is even, and has the energy of a lamp's") {
  const Frame window = PaintFrame(640, 360, [](int x, int y) {
    const float light = x >= 330 && x < 610 && y >= 30 && y < 250 ? 1 : 0;
    return Surface{{light, light, light, 1}};
  });
  const Image ghost = ColourAfter(
      "glare.flare:mix=only,intensity=1,threshold=0,falloff=0,ghosts=1,size=0.02", window);
  CHECK(Sum(ghost, 1) == Near(280 * 220, 60));
  // The first ghost is 0.62 times the size, across the centre.
  for (int y = 160; y < 250; y += 3) {
    for (int x = 170; x < 290; x += 3) REQUIRE(ghost.At(1, x, y) == Near(1 / (0.62 * 0.62), 1e-3));
  }
}

TEST_CASE("a half-hidden light gives half the flare") {
  // A lamp at 10 m and, left of x = `edge`, a black card before it.
  const auto flare = [](int edge, const std::string& settings) {
    const Frame frame = PaintFrame(400, 200, [&](int x, int y) {
      const float lamp = std::hypot(x + 0.5 - 300, y + 0.5 - 60) < 4 ? 100 : 0;
      return x < edge ? Surface{{0, 0, 0, 1}, 1} : Surface{{lamp, lamp, lamp, 1}, 10};
    });
    return Sum(ColourAfter("glare.flare:mix=only" + settings, frame), 1);
  };
  for (const std::string settings : {"", ",light=[0.75,0.3,10]"}) {
    CHECK(flare(300, settings) / flare(0, settings) == Near(0.5, 0.01));
    CHECK(flare(310, settings) == 0);
  }
}

TEST_CASE("six blades give six spikes, and five give ten") {
  Frame frame = CentredLight(401);
  const auto spikes = [&](int blades) {
    frame.info.camera.lens.aperture.blades = blades;
    return Polar(GlareOf("glare.diffraction", frame, ",size=0.003"), 1, 60, 120).Spikes();
  };
  // Each is at right angles to an edge, and a corner points up.
  CHECK(spikes(6) == std::vector{0, 60, 120, 180, 240, 300});
  CHECK(spikes(5) == std::vector{18, 54, 90, 126, 162, 198, 234, 270, 306, 342});
}

TEST_CASE("a disc diffracts as Airy found") {
  // 83.8% of the light is within the first dark ring, at 1.22 times the size.
  const Polar pattern(GlareOf("glare.diffraction", CentredLight(401, 1), ",size=0.02"), 1, 0,
                      1.22 * 0.02 * 401);
  double within = 0;
  for (const double energy : pattern.by_distance) within += energy;
  CHECK(within == Near(0.838, 0.02));
}

TEST_CASE("diffraction does not wrap around, or show rounding far from a highlight") {
  const Image glare = GlareOf("glare.diffraction", LightAt(256, 128, 1.5, 1.5, 1e6));
  const Image far_side =
      Paint({100, 128, 3}, [&](int c, int x, int y) { return glare.At(c, 156 + x, y); });
  CHECK(MaxDifference(far_side, Image(far_side.shape(), 0.0f)) < 1e-4);
  CHECK(glare.At(1, 20, 1) > 0.1);
}

TEST_CASE("a kernel picture is convolved as by the direct sum") {
  const TempFolder folder;
  const ImageRef kernel = Share(Noise({15, 9, 4}, 7));
  WriteImageFile(ImageFileOf(kernel), folder / "kernel.exr");
  const double total = std::max({Sum(*kernel, 0), Sum(*kernel, 1), Sum(*kernel, 2)});
  for (const Shape& shape : {Shape{37, 150, 4}, Shape{300, 5, 4}, Shape{8, 1, 4}}) {
    const Frame frame = FrameOf(Noise(shape));
    const Image& image = frame.Get(kColour);
    const Image expected = Paint(shape, [&](int c, int x, int y) {
      double sum = 0;
      for (int v = std::max(y - 4, 0); v <= std::min(y + 4, shape.height - 1); ++v) {
        for (int u = std::max(x - 7, 0); u <= std::min(x + 7, shape.width - 1); ++u)
          sum += image.At(c, u, v) * kernel->At(c, x - u + 7, y - v + 4);
      }
      return c == 3 ? image.At(3, x, y) : static_cast<float>(sum / total);
    });
    const std::string settings = fmt::format(",kernel=\"{}\",kernel_size={}",
                                             (folder / "kernel.exr").string(), 15.0 / shape.width);
    CHECK(MaxDifference(GlareOf("glare.diffraction", frame, settings), expected) < 2e-6);
  }
  WriteImageFile(ImageFileOf(Share(Image({3, 3, 4}, 0.0f))), folder / "black.exr");
  CHECK(ErrorOf([&] {
          GlareOf("glare.diffraction", CentredLight(9),
                  ",kernel=" + (folder / "black.exr").string());
        }) == Containing("is black"));
}

}  // namespace
}  // namespace lensref::test
