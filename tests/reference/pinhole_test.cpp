#include "tests/reference/studio.h"

namespace lensref::test {
namespace {

constexpr Float2 kCentre = {64, 48};
constexpr float kSky = std::numeric_limits<float>::infinity();

void CheckPixels(const Image& vectors, int x, int y, Float2 expected) {
  CHECK(vectors.At(0, x, y) * kWidth == Near(expected.x, 2e-3));
  CHECK(vectors.At(1, x, y) * kHeight == Near(expected.y, 2e-3));
}

Scene WithCameraNode(Studio& studio, int node) {
  studio.model.cameras.push_back({.node = node, .yfov = 2 * std::atan(48 / kFocalPixels)});
  return {ParseSceneFile(R"(scene = {gltf = "a.glb"}
                            image = {width = 128, height = 96}
                            time = {fps = 1, frame = 2, cuts = [3]})",
                         "a.toml"),
          studio.model};
}

TEST_CASE("depth is along the axis, and the sky is infinite and opaque") {
  Studio studio;
  studio.AddCard({0, 0}, {100, 100}, 3, Glowing({1, 1, 1}));
  const Frame frame = studio.Render({}, {"camera.focal_length=1"});
  CHECK(frame.Get(kDepth).At(0, 63, 47) == Near(3, 1e-5));
  CHECK(frame.Get(kDepth).At(0, 70, 50) == kSky);
  CHECK(frame.Get(kColour).At(3, 70, 50) == 1);

  Studio wall;
  wall.AddCard(kCentre, {1e5, 1e5}, 3, Glowing({1, 1, 1}));
  const Frame wide = wall.Render({}, {"camera.focal_length=1"});
  CHECK(MaxDifference(wide.Get(kDepth), Image({kWidth, kHeight}, 3)) < 1e-4);
}

TEST_CASE("an empty scene is sky") {
  for (const Method method :
       {Method::kPinhole, Method::kRaytrace, Method::kAccumulate, Method::kSwept}) {
    CHECK(Sum(Studio().Render(With(method), {kLens, kHalfShutter}).Get(kColour), 0) == 0);
  }
}

TEST_CASE("a mover's vectors point to the previous and next frames") {
  Studio studio;
  studio.AddWall(4, Glowing({0, 0, 1}));
  studio.Slide(studio.AddCard(kCentre, {20, 20}, 2, Glowing({1, 0, 0})), {8, 2});
  const Frame frame = studio.Render({});
  CheckPixels(frame.Get(kVelocity), 60, 45, {-8, -2});
  CheckPixels(frame.Get(kNext), 60, 45, {8, 2});
  CHECK(frame.Get(kVelocity).At(0, 10, 10) == 0);
}

TEST_CASE("morphs and skins move under a still camera, in vectors and in the truth") {
  Studio studio;
  const int card = studio.AddCard(kCentre, {20, 20}, 2, Glowing({1, 0, 0}));
  Primitive& primitive = studio.PrimitiveOf(card);
  const float shift = 20 * 2 / kFocalPixels;  // 20 px
  SUBCASE("morph") {
    primitive.targets = {{.positions = std::vector(4, Float3{shift, 0, 0})}};
    studio.model.nodes[card].weights = {0};
    studio.Animate(card, Property::kWeights, {-2, 2});
  }
  SUBCASE("skin") {
    primitive.joint_sets = {{std::vector(4, std::array<uint16_t, 4>{}), std::vector(4, Float4{1})}};
    const int joint = studio.AddNode(PointAt(kCentre, 2));
    studio.Slide(joint, {20, 0});
    studio.model.skins = {{{joint}, {kIdentity}}};
    studio.InstanceOf(card).skin = 0;
  }
  CheckPixels(studio.Render({}).Get(kVelocity), 60, 45, {-20, 0});
  for (const Method method : {Method::kRaytrace, Method::kSwept}) {
    const Spot spot = MeasureSpot(studio.Render(With(method), {kHalfShutter}).Get(kColour), 0);
    CHECK(spot.x == Near(59, 0.05));
    CHECK(spot.energy == Near(400, 2));
  }
}

TEST_CASE("the sky moves with the camera's turn alone, and a cut has no velocity") {
  Studio studio;
  studio.AddCard({20, 48}, {20, 20}, 2, Glowing({1, 1, 1}));
  const int camera = studio.AddNode({});
  SUBCASE("turning left by 10 px a frame") {
    const float half = 10 / kFocalPixels;
    studio.Animate(camera, Property::kRotation,
                   {0, -std::sin(half), 0, std::cos(half), 0, std::sin(half), 0, std::cos(half)});
    const Scene scene = WithCameraNode(studio, camera);
    Renderer renderer(scene);
    CheckPixels(renderer.Render(2, {}).frame.Get(kVelocity), 68, 48, {-10, 0});
    CHECK(MaxDifference(renderer.Render(3, {}).frame.Get(kVelocity),
                        Image({kWidth, kHeight, 2}, 0)) == 0);
  }
  SUBCASE("tracking right by 1 cm a frame") {
    studio.Animate(camera, Property::kTranslation, {-0.02f, 0, 0, 0.02f, 0, 0});
    const Scene scene = WithCameraNode(studio, camera);
    const Frame frame = Renderer(scene).Render(2, {}).frame;
    CheckPixels(frame.Get(kVelocity), 100, 48, {0, 0});
    CheckPixels(frame.Get(kVelocity), 20, 48, {0.01f / 2 * kFocalPixels, 0});
  }
}

TEST_CASE("a point that was behind the camera is clipped to the near plane") {
  Studio studio;
  studio.Animate(studio.AddWall(2, Glowing({1, 1, 1})), Property::kTranslation,
                 {0, 0, 6, 0, 0, -10});
  const Frame frame = studio.Render({}, {"camera.near_plane=0.5"});
  CheckPixels(frame.Get(kVelocity), 73, 48, Float2{9.5f, 0.5f} * (2 / 0.5f - 1));
}

TEST_CASE("jitter moves the samples and stays out of the vectors") {
  Studio studio;
  studio.AddCard({32.3f, 48}, {64, 200}, 2, Glowing({1, 1, 1}));
  CHECK(studio.Middle() == 0);
  const Frame frame = studio.Render({}, {"image.jitter=true,image.jitter_pattern=[-0.25,0.25]"});
  CHECK(frame.Get(kColour).At(0, 64, 48) == 1);
  CHECK(MaxDifference(frame.Get(kVelocity), Image({kWidth, kHeight, 2}, 0)) == 0);
}

TEST_CASE("layers peel surfaces in order, and add up to the colour") {
  Studio studio;
  Material pane = Glowing({1, 0, 0});
  pane.alpha_mode = AlphaMode::kBlend;
  pane.base_colour.w = 0.5f;
  studio.AddWall(1, pane);
  studio.AddWall(2, pane);
  studio.Slide(studio.AddCard(kCentre, {20, 20}, 4, Glowing({0, 8, 0})), {4, 0});
  const Frame frame = studio.Render({}, {"image.layers=5"});
  const float depths[] = {1, 2, 4};
  const float alphas[] = {0.5f, 0.5f, 1, 1, 0};
  for (int i = 0; i < 5; ++i) {
    const float depth = frame.Get(kLayerDepth).At(i, 64, 48);
    CHECK((i < 3 ? depth == Near(depths[i], 1e-5) : depth == kSky));
    CHECK(frame.Get(kLayerColour).At(4 * i + 3, 64, 48) == alphas[i]);
  }
  CHECK(frame.Get(kLayerVelocity).At(4, 64, 48) * kWidth == Near(-4, 1e-3));
  CHECK(frame.Get(kDepth).At(0, 64, 48) == Near(1, 1e-5));
  CHECK(frame.Get(kColour).At(0, 64, 48) == 0.75f);
  CHECK(frame.Get(kColour).At(1, 64, 48) == 2);
  for (const std::string_view fewer : {"image.layers=1", "image.layers=2"}) {
    CHECK(Identical(studio.Render({}, {fewer}).Get(kColour), frame.Get(kColour)));
  }
}

TEST_CASE("overscan adds pixels round the picture; only pinhole supersamples") {
  Studio studio;
  studio.AddCard({-2, 10}, {2, 2}, 2, Glowing({1, 1, 1}));
  for (const auto& [method, scale] :
       {std::pair(Method::kPinhole, 2), std::pair(Method::kRaytrace, 1)}) {
    const Frame frame = studio.Render(With(method), {"image.overscan=5,image.supersample=2"});
    CHECK(frame.info.supersample == scale);
    CHECK(frame.info.picture == Rect{5 * scale, 5 * scale, kWidth * scale, kHeight * scale});
    CHECK(frame.Get(kColour).width() == (kWidth + 10) * scale);
    const Spot spot = MeasureSpot(frame.Get(kColour), 0);
    CHECK(spot.x == Near(3 * scale, 0.01));
    CHECK(spot.y == Near(15 * scale, 0.01));
  }
}

}  // namespace
}  // namespace lensref::test
