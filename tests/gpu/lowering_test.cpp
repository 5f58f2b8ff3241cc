#include "gpu/lowering.h"

#include "tests/gpu/backends.h"

namespace lensref {
namespace {

TEST_CASE("a user's stage is not timed for the clear that its target starts with") {
  GpuRunner runner(test::Vulkan(), /*poison=*/false);
  const Shape shape = {4, 4, 4};
  const Program program = {
      .buffers = {{.name = "target", .shape = shape, .storage = {.clear = 0}}}};
  const auto timed_steps = [&](const std::string& shader) {
    const Stage stage = {
        .shader = shader,
        .writes = {{0, shape}},
        .call = std::make_shared<GpuCall>(GpuCall{ClearCall{.view = {.levels = {0}}}})};
    const Range steps = Lowering(runner, program, {}, {}).Add(stage, 0);
    return std::pair(steps.begin, steps.end);
  };
  CHECK(timed_steps("") == std::pair(1, 2));
  // One of our own stages asks for a clear only where it needs one.
  CHECK(timed_steps("ours.hlsl") == std::pair(0, 2));
}

}  // namespace
}  // namespace lensref
