// `lensref diff` beside idiff and the FLIP authors' tool, whole process against whole process. That
// tool is looked for as `flip` on PATH.
#include <cmath>

#include "image/image_file.h"
#include "tests/bench/bench.h"
#include "tests/support/images.h"
#include "tests/support/paths.h"

namespace lensref::bench {
namespace {

// Smooth waves with a little grain, from 0 to 1; raised to a power, they span about eight stops.
std::string WritePicture(const test::TempFolder& folder, const Size& size, const std::string& name,
                         uint32_t seed) {
  const bool hdr = name.ends_with(".exr");
  const Image grain = test::Noise({size.width, size.height, 3}, seed);
  Image image = test::Paint(grain.shape(), [&](int c, int x, int y) {
    const float wave = std::sin(0.011f * static_cast<float>(x + 90 * c)) *
                       std::sin(0.017f * static_cast<float>(y));
    const float value = 0.49f + 0.49f * wave + 0.02f * grain.At(c, x, y);
    return hdr ? 40 * std::pow(value, 8.0f) : value;
  });
  WriteImageFile(ImageFileOf(Share(std::move(image))), folder / name,
                 {.compression = hdr ? "zip" : "", .half = hdr});
  return (folder / name).string();
}

void Plain(Bench& bench, const Size& size, double target) {
  const std::string name = size.Name("plain");
  if (!bench.Wants(name)) return;
  const test::TempFolder folder;
  const std::string a = WritePicture(folder, size, "a.exr", 1),
                    b = WritePicture(folder, size, "b.exr", 1);
  const double seconds = CommandSeconds({"diff", a, b}, 1);
  if (!Succeeds({"idiff", "-q", a, b})) return bench.Report(name, seconds);
  bench.Compare(name, seconds, "idiff", BestSeconds([&] { Run({"idiff", a, b}); }, 1), target);
}

void Flip(Bench& bench, const std::string& range, const std::string& extension, double target) {
  const std::string name = k1080p.Name("flip " + range);
  if (!bench.Wants(name)) return;
  const test::TempFolder folder;
  const std::string a = WritePicture(folder, k1080p, "a" + extension, 1);
  const std::string b = WritePicture(folder, k1080p, "b" + extension, 2);
  const double seconds = CommandSeconds({"diff", a, b, "--max-flip", "1"}, 1);
  if (!Succeeds({"sh", "-c", "flip --help 2>&1 | grep -q no-error-map"}))
    return bench.Report(name, seconds);
  // Like ours, it writes no picture.
  const auto official = [&] {
    Run({"flip", "-r", a, "-t", b, "--no-error-map", "--no-exposure-map"});
  };
  bench.Compare(name, seconds, "flip", BestSeconds(official, 2), target);
}

void Diff(Bench& bench) {
  Plain(bench, kSmall, 10);
  Plain(bench, k1080p, 2);
  Plain(bench, k4k, 2);
  Flip(bench, "ldr", ".png", 5);
  Flip(bench, "hdr", ".exr", 10);
}

const Suite kSuite("diff", Diff);

}  // namespace
}  // namespace lensref::bench
