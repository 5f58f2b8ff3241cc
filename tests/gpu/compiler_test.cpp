#include "gpu/hlsl/compiler.h"

#include "gpu/device.h"
#include "gpu/spirv/module.h"
#include "tests/gpu/backends.h"
#include "tests/support/paths.h"

namespace lensref {
namespace {

using test::Containing;
using test::ErrorOf;

constexpr char kMain[] = R"(#include "part.hlsli"
RWTexture2D<float> result : register(u2);
[numthreads(SIDE, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { result[id.xy] = 1; }
)";

std::vector<ShaderCompiler> Compilers() {
  std::vector<ShaderCompiler> compilers;
  compilers.emplace_back(ShaderCode::kSpirv, "glslang");
  if (test::VulkanWithDxc()) {
    compilers.emplace_back(ShaderCode::kSpirv, "dxc");
    compilers.emplace_back(ShaderCode::kDxil, "dxc");
  }
  return compilers;
}

TEST_CASE("the cache notices an edited include, and a changed define") {
  const test::TempFolder folder;
  ShaderSource source{.file = folder.Write("main.hlsl", kMain), .entry = "main"};
  for (const ShaderCompiler& compiler : Compilers()) {
    for (const int side : {4, 8, 4}) {
      folder.Write("part.hlsli", fmt::format("#ifndef SIDE\n#define SIDE {}\n#endif\n", side));
      source.defines = {};
      CHECK(compiler.Compile(source).group[0] == side);
    }
    source.defines = {"SIDE=2"};
    const CompiledShader shader = compiler.Compile(source);
    CHECK(shader.group[0] == 2);
    CHECK(shader.resources.at(0).name == "result");
    CHECK(shader.resources.at(0).slot == 2);
  }
}

TEST_CASE("an error names the user's file and line") {
  const test::TempFolder folder;
  ShaderSource source{
      .file = folder.Write("main.hlsl", kMain), .entry = "main", .defines = {"SIDE=1"}};
  for (const ShaderCompiler& compiler : Compilers()) {
    folder.Write("part.hlsli", "#pragma once\n\nfloat Broken() { return missing; }\n");
    CHECK(ErrorOf([&] { compiler.Compile(source); }) == Containing("part.hlsli:3"));
    std::filesystem::remove(folder / "part.hlsli");
    CHECK(ErrorOf([&] { compiler.Compile(source); }) == Containing("main.hlsl:1"));
    folder.Write("part.hlsli", "");
    ShaderSource misnamed = source;
    misnamed.entry = "mian";
    CHECK(ErrorOf([&] { compiler.Compile(misnamed); }) == Containing("entry point"));
  }
}

TEST_CASE("what is precise stays so in every turn of an unrolled loop") {
  const test::TempFolder folder;
  const Path file = folder.Write("main.hlsl", R"(RWTexture2D<float> result;
float Step(float x, float y) { precise float z = x * y + 3; return z; }
[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  float x = result[id.xy];
  [unroll] for (int i = 0; i < 3; ++i) x = Step(x, x);
  result[id.xy] = x;
})");
  spirv::Module module(Compilers().front().Compile({.file = file, .entry = "main"}).code);
  int products = 0, sums = 0, precise = 0;
  for (const spirv::Instruction& instruction : module) {
    CHECK(instruction.op != spv::OpExtInst);  // A fused multiply and add.
    if (instruction.op == spv::OpLoopMerge)
      CHECK(instruction.operands[2] == spv::LoopControlUnrollMask);
    products += instruction.op == spv::OpFMul ? 1 : 0;
    sums += instruction.op == spv::OpFAdd ? 1 : 0;
    precise +=
        instruction.op == spv::OpDecorate && instruction.operands[1] == spv::DecorationNoContraction
            ? 1
            : 0;
  }
  CHECK(products > 0);
  CHECK(precise == products + sums);
}

TEST_CASE("a device is chosen by number or by part of its name") {
  const std::vector<std::string> names = {"NVIDIA H100", "NVIDIA GeForce RTX 4090",
                                          "lavapipe: llvmpipe"};
  CHECK(ChooseDevice(names, "") == 0);
  CHECK(ChooseDevice(names, "1") == 1);
  CHECK(ChooseDevice(names, "4090") == 1);
  CHECK(ChooseDevice(names, "LAVA") == 2);
  CHECK(ErrorOf([&] { ChooseDevice(names, "9"); }) == Containing("2: lavapipe"));
}

}  // namespace
}  // namespace lensref
