// `samples` and `average`.
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "frame/frame_file.h"
#include "tests/cli/run_cli.h"

namespace lensref::test {
namespace {

using Point = std::array<double, 4>;

// It stands at z = 3 and looks down -z. Its CoC is -17.09 px at 1 m.
constexpr std::string_view kShot = R"(
camera = {position = [0, 0, 3], focal_length = 50, f_number = 2, focus_distance = 2}
time = {frame = 6, shutter_angle = 180}
)";

nlohmann::json SamplesOf(std::vector<std::string> options) {
  const TempFolder folder;
  options.insert(options.begin(), {"samples", folder.Write("shot.toml", kShot).string()});
  const Outcome outcome = Lensref(options);
  REQUIRE(outcome.status == 0);
  return outcome.Json()["samples"];
}

Point Times(const nlohmann::json& matrix, const Point& point) {
  Point result{};
  for (size_t i = 0; i < 16; ++i)
    result[i / 4] += matrix[i / 4][i % 4].get<double>() * point[i % 4];
  return result;
}

Point DeviceCoordinates(const nlohmann::json& sample, const Point& world) {
  const Point clip = Times(sample["projection"], Times(sample["view"], world));
  return {clip[0] / clip[3], clip[1] / clip[3], clip[2] / clip[3], 1};
}

// From the picture's centre, with the jitter taken out.
Float2 PixelOf(const nlohmann::json& sample, const Point& world) {
  const Point device = DeviceCoordinates(sample, world);
  return {static_cast<float>(960 * device[0] + sample["jitter"][0].get<double>()),
          static_cast<float>(-540 * device[1] + sample["jitter"][1].get<double>())};
}

TEST_CASE("sample cameras keep the focal plane still, and spread a near point over its disc") {
  double mean_square = 0;
  double mean_frame = 0;
  for (const nlohmann::json& sample : SamplesOf({})) {
    const Float2 sharp = PixelOf(sample, {0.36, 0.09, 1, 1});
    REQUIRE(Length(sharp - Float2{480, -120}) < 1e-3);
    const Float2 blurred = PixelOf(sample, {0, 0, 2, 1});
    REQUIRE(Length(blurred) < 17.1);
    REQUIRE(sample["time"].get<double>() == Near(5.75 / 24, 0.25 / 24));
    mean_square += sample["weight"].get<double>() * Dot(blurred, blurred);
    mean_frame += sample["weight"].get<double>() * sample["frame"].get<double>();
  }
  CHECK(std::sqrt(mean_square) == Near(12.09, 0.05));
  CHECK(mean_frame == Near(5.75, 1e-3));
}

TEST_CASE("sample cameras follow the conventions that are asked for") {
  const auto device = [](std::vector<std::string> options, double z) {
    options.insert(options.end(), {"--samples", "1", "--near", "1", "--far", "101"});
    return DeviceCoordinates(SamplesOf(options)[0], {0.1, 0.2, z, 1});
  };
  const Point standard = device({}, 3 - 1.980392);
  CHECK(standard[2] == Near(0.5, 1e-5));
  CHECK(device({"--depth", "reversed"}, 2)[2] == Near(1, 1e-6));
  CHECK(device({"--depth", "opengl"}, 2)[2] == Near(-1, 1e-6));
  CHECK(device({"--set", "camera.orthographic_width=4"}, 3 - 51)[2] == Near(0.5, 1e-6));
  CHECK(device({"--clip-y", "down"}, 3 - 1.980392)[1] == Near(-standard[1], 1e-6));
  const Point mirrored = device({"--handedness", "left"}, 1.980392 - 3);
  for (size_t i = 0; i < 3; ++i) CHECK(mirrored[i] == Near(standard[i], 1e-6));
}

TEST_CASE("samples refuses a camera that whole views cannot make") {
  const TempFolder folder;
  folder.Write("a.toml", "[time]\nrolling_shutter = 0.5");
  const Outcome outcome = Lensref({"samples", "a.toml"}, folder.path());
  CHECK(outcome.status == 2);
  CHECK(outcome.err == Containing("a.toml:2:1: rolling_shutter"));
}

// Frames f.0.exr to f.3.exr, whose first red pixels are 1, 2, 3 and 6, and the samples for them.
class FourFrames {
 public:
  FourFrames() {
    const std::array values = {1.0f, 2.0f, 3.0f, 6.0f};
    for (size_t i = 0; i < values.size(); ++i) Write(fmt::format("f.{}.exr", i), values[i]);
    folder_.Write("shot.toml", std::string(kShot) + "image = {width = 5, height = 3}");
    Lensref({"samples", "shot.toml", "--samples", "4", "-o", "s.json"}, folder_.path());
  }

  void Write(const std::string& name, float value, int width = 5) const {
    Image colour({.width = width, .height = 3, .channels = 4}, 1.0f);
    colour.At(0, 0, 0) = value;
    WriteFrame(FrameOf(std::move(colour)), folder_ / name);
  }
  Outcome Average(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"average", "-o", "mean.exr"});
    return Lensref(arguments, folder_.path());
  }
  std::string Refusal(const std::vector<std::string>& arguments) const {
    const Outcome outcome = Average(arguments);
    CHECK(outcome.status == 2);
    CHECK_FALSE(std::filesystem::exists(Output()));
    return outcome.err;
  }
  Path Output() const { return folder_ / "mean.exr"; }

 private:
  TempFolder folder_;
};

TEST_CASE("average gives the mean, the variance of the mean, and the lens") {
  const FourFrames frames;
  REQUIRE(frames.Average({"f.#.exr", "--samples", "s.json"}).status == 0);
  const Frame mean = ReadFrame(frames.Output()).frame;
  CHECK(mean.Get(kColour).At(0, 0, 0) == Near(3, 1e-6));
  CHECK(mean.Get(kVariance).At(0, 0, 0) == Near(14.0 / 3 / 4, 1e-6));
  CHECK(mean.Get(kVariance).At(1, 0, 0) == 0);
  CHECK(mean.info.camera.lens.f_number == 2);
  CHECK(mean.info.camera.shutter.angle == 180);
}

TEST_CASE("average refuses a frame that is missing, doubled or unlike the others") {
  const FourFrames frames;
  CHECK(frames.Refusal({"f.0.exr", "gone.exr"}) ==
        Containing("gone.exr: this sample frame is missing"));
  CHECK(frames.Refusal({"f.0.exr", "f.1.exr", "f.3.exr"}) == Containing("sample frame 2"));
  CHECK(frames.Refusal({"f.0.exr", "f.1.exr", "./f.0.exr"}) == Containing("given twice"));
  CHECK(frames.Refusal({"f.0.exr", "f.1.exr", "--samples", "s.json"}) ==
        Containing("4 samples but 2"));
  frames.Write("f.3.exr", 2);
  CHECK(frames.Refusal({"f.#.exr", "--samples", "s.json"}) ==
        Containing("same picture as 'f.1.exr'"));
  frames.Write("f.3.exr", 6, 7);
  CHECK(frames.Refusal({"f.#.exr"}) == Containing("f.3.exr: the picture is 7x3"));
  frames.Write("f.3.exr", NAN);
  CHECK(frames.Refusal({"f.#.exr"}) == Containing("f.3.exr: 1 pixel(s) are NaN"));
}

}  // namespace
}  // namespace lensref::test
