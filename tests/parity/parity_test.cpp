// Every pass's HLSL against its C++. For one pass: parity_test -tc='*glslang*' -sc=dof.disc
#include "gpu/parity/parity.h"

#include <complex>

#include "gpu/gpu_executor.h"
#include "optics/real/options.h"
#include "passes/catalogue.h"
#include "tests/gpu/backends.h"
#include "tests/passes/multiview/hard_frames.h"
#include "tests/support/images.h"
#include "tests/support/paths.h"

namespace lensref {
namespace {

void CheckEveryPass(const BackendChoice& choice) {
  for (const PassType& type : BuiltInPasses()) {
    SUBCASE(type.name.c_str()) {
      GpuExecutor gpu(choice, PassShaders(), /*poison=*/true);
      const test::TempFolder folder;
      const PassParity parity = CheckParity(ExercisesOf(type, folder.path()), gpu);
      const Agreement* const fault = parity.FirstFault();
      CHECK_MESSAGE(parity.Passed(), (fault ? fault->name + ": " + fault->Describe() : ""));
    }
  }
}

TEST_CASE("every pass agrees on Vulkan with glslang") { CheckEveryPass(test::Vulkan()); }

// Lone pixels and a patch, each of the largest half, on a dim ground.
Clip BesideBrightLights() {
  Clip clip = BuiltInSequence(300, 40);
  for (Frame& frame : clip.frames) {
    const Image& colour = frame.Get(kColour);
    frame.Set(kColour, test::Paint(colour.shape(), [&](int c, int x, int y) {
                const bool lit = (x % 37 == 11 && y % 13 == 5) || (x / 6 == 41 && y / 6 == 4);
                return lit && c < 3 ? 65504 : colour.At(c, x, y);
              }));
  }
  return clip;
}

TEST_CASE("every pass agrees beside bright lights") {
  const Clip clip = BesideBrightLights();
  GpuExecutor gpu(test::Vulkan(), PassShaders(), /*poison=*/true);
  for (const PassType& type : BuiltInPasses()) {
    const test::TempFolder folder;
    PassParity parity;
    CheckParity(ExercisesOf(type, folder.path()).front(), clip, gpu, parity);
    const Agreement* const fault = parity.FirstFault();
    CHECK_MESSAGE(parity.Passed(), (fault ? fault->name + ": " + fault->Describe() : ""));
  }
}

void CheckAgreesOn(const char* spec, const Clip& clip) {
  INFO(spec);
  GpuExecutor gpu(test::Vulkan(), PassShaders(), /*poison=*/true);
  PassParity parity;
  CheckParity(MakePass(ParsePassSpec(spec, {})), clip, gpu, parity);
  const Agreement* const fault = parity.FirstFault();
  CHECK_MESSAGE(parity.Passed(), (fault ? fault->name + ": " + fault->Describe() : ""));
}

void CheckAgreesOn(const char* spec, const Frame& frame) {
  CheckAgreesOn(spec, Clip{"painted", {frame}});
}

TEST_CASE("motion.realtime agrees where bodies spin") {
  Clip clip = BuiltInSequence(120, 60);
  for (Frame& frame : clip.frames) {
    // Each half of the picture turns about its own middle.
    frame.Set(kVelocity, test::Paint(frame.Get(kVelocity).shape(), [](int c, int x, int y) {
                const std::complex<double> arm(x % 60 - 29.5, y - 29.5);
                const std::complex<double> back = arm * std::polar(1.0, x < 60 ? 0.7 : -2.3) - arm;
                return c == 0 ? back.real() / 120 : back.imag() / 60;
              }));
  }
  CheckAgreesOn("motion.realtime", clip);
}

TEST_CASE("dof.sat agrees where it reads a box in pieces") {
  Clip clip = BuiltInSequence(300, 40);
  for (Frame& frame : clip.frames) {
    const Shape shape = frame.Get(kColour).shape();
    frame.Set(kColour,
              test::Paint(shape, [](int c, int x, int) { return x < 150 && c < 3 ? 1e9f : 1; }));
    frame.Set(kCoc, Image(shape.WithChannels(1), 30));
  }
  CheckAgreesOn("dof.sat", clip);
}

TEST_CASE("dof_motion agrees on bright rain, whose views the CPU takes out of order") {
  CheckAgreesOn("dof_motion:samples=24", test::FrameWith(test::Content::kBrightRain, 96, 64));
}

TEST_CASE("motion agrees where more blocks land in a group than its list holds") {
  CheckAgreesOn("motion:samples=3", test::FrameWith(test::Content::kWildVectors, 224, 224));
}

TEST_CASE("dof and dof.realtime agree where more sprites light a group than it holds") {
  const Frame frame = test::PaintFrame(160, 160, [](int x, int y) {
    const float light = x % 5 == 1 && y % 5 == 1 ? 1000 : 0.01f;
    return test::Surface{{light, light / 2, light / 4, 1}, 0.55f};
  });
  CheckAgreesOn("dof:samples=2,max_radius=0.3", frame);
  CheckAgreesOn("dof.realtime:max_radius=0.3,highlight_contrast=1", frame);
}

TEST_CASE("motion.realtime agrees on pans, which it walks pixel by pixel") {
  for (const Float2 move : {Float2{90, 3}, Float2{-70, 66}, Float2{1, -110}}) {
    const Image noise = test::Noise({150, 120, 3});
    CheckAgreesOn("motion.realtime", test::PaintFrame(150, 120, [&](int x, int y) {
                    const float gain = -(x % 7 == 3 ? 1.09f : 1);
                    return test::Surface{
                        {noise.At(0, x, y), noise.At(1, x, y), noise.At(2, x, y), 1},
                        2,
                        {gain * move.x / 150, gain * move.y / 120}};
                  }));
  }
}

TEST_CASE("dof and flare agree through a real lens") {
  Clip clip = BuiltInSequence(140, 70);
  clip.frames.resize(1);
  Lens& lens = clip.frames.front().info.camera.lens;
  lens.f_number.reset();
  lens.aperture.blades = 6;
  RealLensOptions{"petzval"}.Mount(lens);
  for (const char* const spec :
       {"dof:samples=8", "dof_motion:samples=4", "glare.flare:intensity=40"})
    CheckAgreesOn(spec, clip);
}

TEST_CASE("every pass agrees on Vulkan with DXC") {
  if (test::Found(SurveyCompilers(), "dxc")) CheckEveryPass(*test::VulkanWithDxc());
}

TEST_CASE("every pass agrees on Direct3D 12") {
  if (test::Found(SurveyBackends(), "d3d12") && test::Found(SurveyCompilers(), "dxc"))
    CheckEveryPass(*test::D3d12());
}

}  // namespace
}  // namespace lensref
