// What each method promises of its noise, and that all of them repeat and split exactly.

#include <random>
#include <set>

#include "base/parallel.h"
#include "tests/reference/studio.h"

namespace lensref::test {
namespace {

constexpr Method kMethods[] = {Method::kPinhole, Method::kRaytrace, Method::kAccumulate,
                               Method::kSwept};

// Blurred edges, a mover, a shadow and, if asked for, half-hidden sparks.
Studio Busy(bool sparks) {
  Studio studio;
  studio.AddLight({.intensity = {20, 15, 10}}, {0.05f, 0.02f, 0});
  studio.AddWall(4, Matte({0.8f, 0.8f, 0.8f}));
  studio.AddCard({30, 40}, {12, 70}, 1.2f, Glowing({0.1f, 0.9f, 0.2f}));
  studio.Slide(studio.AddCard({90, 50}, {20, 30}, 2, Glowing({0.9f, 0.1f, 0.2f})), {40, 10});
  if (sparks) {
    studio.AddCard({38, 30}, {2, 2}, 3.9f, Glowing({30, 20, 10}));
    studio.Slide(studio.AddCard({80, 60}, {2, 2}, 3, Glowing({10, 20, 30})), {-30, 0});
  }
  return studio;
}

double MeanOfRgb(const Image& image) {
  return (Sum(image, 0) + Sum(image, 1) + Sum(image, 2)) / (3.0 * image.width() * image.height());
}

Image Tonemapped(const Image& image) {
  return Paint(image.shape(),
               [&](int c, int x, int y) { return image.At(c, x, y) / (1 + image.At(c, x, y)); });
}

// Plain, even sampling from the camera alone.
const Frame& BusyTruth() {
  static const Frame truth = Busy(true).Render({.method = Method::kRaytrace,
                                                .samples = 8192,
                                                .seed = 99,
                                                .adaptive = false,
                                                .light_tracing = false},
                                               {kLens, kHalfShutter});
  return truth;
}

TEST_CASE("variance matches the spread over seeds, and their mean has no bias") {
  constexpr int kSeeds = 24;
  const Scene scene = Busy(true).Build({kLens, kHalfShutter});
  Renderer renderer(scene);
  const Image& truth = BusyTruth().Get(kColour);
  Image mean(truth.shape(), 0);
  double claimed = 0;
  double squared_error = 0;
  RenderOptions options = With(Method::kRaytrace, 32);
  for (options.seed = 0; options.seed < kSeeds; ++options.seed) {
    const Frame frame = renderer.Render(2, options).frame;
    const Image& colour = frame.Get(kColour);
    claimed += MeanOfRgb(frame.Get(kVariance)) / kSeeds;
    squared_error += std::pow(RmsDifference(colour, truth), 2) / kSeeds;
    mean = Paint(mean.shape(), [&](int c, int x, int y) {
      return mean.At(c, x, y) + colour.At(c, x, y) / kSeeds;
    });
  }
  const double floor = MeanOfRgb(BusyTruth().Get(kVariance));
  CHECK(squared_error / (claimed + floor) == Near(1, 0.1));
  CHECK(std::pow(RmsDifference(mean, truth), 2) / (claimed / kSeeds + floor) == Near(1, 0.25));
  CHECK(MeanOfRgb(mean) / MeanOfRgb(truth) == Near(1, 5e-4));
}

TEST_CASE("adaptive sampling and light tracing each lower the error, for about the same rays") {
  const Scene scene = Busy(true).Build({kLens, kHalfShutter});
  Renderer renderer(scene);
  const auto error = [&](bool adaptive, bool light_tracing) {
    const Rendering result = renderer.Render(2, {.method = Method::kRaytrace,
                                                 .samples = 128,
                                                 .adaptive = adaptive,
                                                 .light_tracing = light_tracing});
    // Each camera ray has a shadow ray.
    CHECK(static_cast<double>(result.rays) / (2 * 128 * kWidth * kHeight) == Near(1.05, 0.15));
    return RmsDifference(result.frame.Get(kColour), BusyTruth().Get(kColour));
  };
  CHECK(error(false, true) < error(false, false) / 2);
  CHECK(error(true, true) < error(false, true));
}

TEST_CASE("a target error is met in every tile, without bias") {
  constexpr float kTarget = 0.004f;
  const Frame frame = Busy(true).Render({.method = Method::kRaytrace, .target_error = kTarget},
                                        {kLens, kHalfShutter});
  // BusyTruth's sparks are noisier than the target.
  const Frame finer = Busy(true).Render(With(Method::kRaytrace, 4096), {kLens, kHalfShutter});
  const Image& truth = finer.Get(kColour);
  const Image ours = Tonemapped(frame.Get(kColour));
  const Image theirs = Tonemapped(truth);
  for (int tile = 0; tile < 8 * 6; ++tile) {
    const auto crop = [&](const Image& image) {
      return Paint({16, 16, 3}, [&](int c, int x, int y) {
        return image.At(c, tile % 8 * 16 + x, tile / 8 * 16 + y);
      });
    };
    CHECK(RmsDifference(crop(ours), crop(theirs)) < kTarget);
  }
  CHECK(MeanOfRgb(frame.Get(kColour)) / MeanOfRgb(truth) == Near(1, 1e-3));
}

TEST_CASE("a large lamp made of small triangles stays free of noise") {
  Studio studio;
  const int node = studio.AddWall(4, Glowing({50, 50, 50}));
  Primitive& lamp = studio.PrimitiveOf(node);
  lamp = {.material = lamp.material};
  constexpr uint32_t kSide = 80;
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const uint32_t row = i / kSide;
    lamp.positions.push_back(
        Float3{static_cast<float>(i % kSide) - 40, static_cast<float>(row) - 40} * 0.002f);
    if (i % kSide == 0 || row == 0) continue;
    lamp.triangles.push_back({i, i - 1, i - kSide});
    lamp.triangles.push_back({i - 1, i - kSide - 1, i - kSide});
  }
  CHECK(studio.Render(With(Method::kRaytrace, 16), {kLens}).Get(kColour).At(0, 64, 48) == 50);
}

TEST_CASE("accumulate agrees with raytrace within their noise") {
  const Studio studio = Busy(false);
  const Frame traced = studio.Render(With(Method::kRaytrace, 1024), {kLens, kHalfShutter});
  const auto views = [&](int count, int seed = 0) {
    return studio.Render({.method = Method::kAccumulate, .samples = count, .seed = seed},
                         {kLens, kHalfShutter});
  };
  const Frame many = views(1024);
  const double own_noise = RmsDifference(many.Get(kColour), views(1024, 1).Get(kColour));
  const double error = RmsDifference(many.Get(kColour), traced.Get(kColour));
  CHECK(error < 1.3 * std::sqrt(own_noise * own_noise / 2 + MeanOfRgb(traced.Get(kVariance))));
  CHECK(error < RmsDifference(views(16).Get(kColour), traced.Get(kColour)) / 8);
}

TEST_CASE("shortlists find what the BVH finds") {
  Studio studio = Busy(false);
  std::mt19937 random(5);
  const auto any = [&] { return std::uniform_real_distribution<float>(-1, 1)(random); };
  for (int i = 0; i < 60; ++i) {
    Material material = Glowing({any() + 1, any() + 1, any() + 1});
    material.double_sided = i % 2 == 0;
    const int node = studio.AddCard({64 + 90 * any(), 48 + 70 * any()}, {20, i < 4 ? 9000.0f : 20},
                                    2 + any(), material);
    const Float3 axis = Normalise({any(), any(), any()}) * std::sqrt(0.5f);
    studio.model.nodes[node].trs.rotation = {axis.x, axis.y, axis.z, std::sqrt(0.5f)};
    studio.model.nodes[node].trs.scale.x = i % 5 == 0 ? -1 : 1;
    if (i % 3 == 0) studio.Slide(node, {40 * any(), 40 * any()});
  }
  const auto render = [&] {
    return studio.Render(With(Method::kAccumulate, 16), {kLens, kHalfShutter});
  };
  const Frame listed = render();
  // Triangles with no area, too many to list.
  studio.PrimitiveOf(studio.AddWall(9, {})).triangles.assign(100000, {0, 0, 0});
  const Frame searched = render();
  const Image differs = Paint({kWidth, kHeight}, [&](int, int x, int y) {
    return std::abs(listed.Get(kColour).At(0, x, y) - searched.Get(kColour).At(0, x, y)) > 1e-4f;
  });
  // Rounding may send the odd ray to the other side of an edge.
  CHECK(Sum(differs, 0) <= 10);
}

TEST_CASE("few views give ghosts") {
  Studio studio;
  studio.Slide(studio.AddCard({100, 48}, {4, 200}, 2, Glowing({1, 1, 1})), {160, 0});
  const Frame frame = studio.Render(With(Method::kAccumulate, 4), {kHalfShutter});
  for (const int x : {30, 50, 70, 90}) {
    CHECK(frame.Get(kColour).At(0, x, 48) == 0.25f);
    CHECK(frame.Get(kColour).At(0, x + 10, 48) == 0);
  }
}

TEST_CASE("an 8-bit accumulator bands a ramp") {
  Studio studio;
  const int ramp = studio.AddCard({64, 48}, {128, 96}, 2, {.unlit = true});
  studio.PrimitiveOf(ramp).colours = {{0, 0, 0, 1}, {0, 0, 0, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}};
  const auto levels = [&](std::optional<int> bits) {
    const Frame frame =
        studio.Render({.method = Method::kAccumulate, .samples = 51, .accumulator_bits = bits});
    std::set<float> seen;
    // Only flat runs count as bands.
    for (int x = 1; x < kWidth; ++x) {
      const float* const row = frame.Get(kColour).Row(0, 48);
      if (row[x] == row[x - 1]) seen.insert(row[x]);
    }
    return seen;
  };
  CHECK(levels(8) == std::set{0.0f, 0.2f, 0.4f, 0.6f, 0.8f, 1.0f});
  CHECK(levels(24).empty());
  CHECK(levels(std::nullopt).empty());
}

TEST_CASE("a sliding window equals the full sum, for the cost of its new views") {
  Studio studio = Busy(false);
  studio.model.lights.clear();
  const Scene scene = studio.Build({kLens, "time.shutter_angle=1080,time.fps=4"});
  for (const std::optional<int> bits : {std::optional<int>(), std::optional(12)}) {
    const RenderOptions options = {
        .method = Method::kAccumulate, .samples = 24, .accumulator_bits = bits};
    Renderer sliding(scene);
    for (int frame = 5; frame < 10; ++frame) {
      const Rendering slid = sliding.Render(frame, options);
      const Rendering full = Renderer(scene).Render(frame, options);
      CHECK(Identical(slid.frame.Get(kColour), full.frame.Get(kColour)));
      CHECK(slid.rays == full.rays / (frame == 5 ? 1 : 3));
    }
  }
}

TEST_CASE("swept gives a moving bar its streak and keeps its energy") {
  Studio studio;
  studio.AddWall(4, Glowing({0, 0, 1}));
  studio.Slide(studio.AddCard({110, 48}, {4, 20}, 2, Glowing({1, 0, 0})), {160, 0});
  const Frame frame = studio.Render({.method = Method::kSwept}, {kHalfShutter});
  const Image& colour = frame.Get(kColour);
  CHECK(Sum(colour, 0) == Near(80, 0.8));
  for (int x = 33; x < 107; ++x) CHECK(colour.At(0, x, 48) == Near(0.05, 0.005));
  CHECK(colour.At(0, 27, 48) == 0);
  CHECK(colour.At(0, 112, 48) == 0);
  CHECK(colour.At(0, 60, 48) + colour.At(2, 60, 48) == Near(1, 1e-6));

  studio.AddCard({60, 48}, {4, 200}, 1, Glowing({0, 1, 0}));
  CHECK(studio.Render({.method = Method::kSwept}, {kHalfShutter}).Get(kColour).At(0, 60, 48) == 0);
  CHECK(Identical(studio.Render({.method = Method::kSwept}).Get(kColour),
                  studio.Render({}).Get(kColour)));
}

TEST_CASE("every method gives the same bits on any number of threads, and band by band") {
  const Scene scene = Busy(true).Build({kLens, kHalfShutter, "image.height=90,image.width=125"});
  const int threads = ThreadCount();
  std::vector<RenderOptions> cases = {{.method = Method::kRaytrace, .target_error = 0.01f}};
  for (const Method method : kMethods) cases.push_back(With(method, 32));
  for (RenderOptions options : cases) {
    CAPTURE(MethodName(options.method));
    const Frame whole = Renderer(scene).Render(2, options).frame;
    for (const int count : {1, 2, 7}) {
      SetThreadCount(count);
      const Frame again = Renderer(scene).Render(2, options).frame;
      for (const auto& [name, image] : whole.buffers) CHECK(Identical(*image, again.Get(name)));
    }
    SetThreadCount(threads);
    options.wants_band = [](int band) { return band % 2 == 1; };
    const Frame part = Renderer(scene).Render(2, options).frame;
    for (const auto& buffer : whole.buffers) {
      const Image expected = Paint(buffer.second->shape(), [&](int plane, int x, int y) {
        return options.wants_band(y / kBandRows) ? buffer.second->At(plane, x, y) : 0;
      });
      CHECK(Identical(part.Get(buffer.first), expected));
    }
  }
}

TEST_CASE("a sample count out of range is refused") {
  CHECK(ErrorOf([] { Studio().Render(With(Method::kRaytrace, 0)); }) == Containing("samples"));
}

}  // namespace
}  // namespace lensref::test
