#pragma once

#include "graph/chain.h"
#include "graph/cpu_executor.h"
#include "pipeline/custom_pass.h"
#include "tests/gpu/backends.h"
#include "tests/support/images.h"
#include "tests/support/paths.h"

namespace lensref::test {

// A pipeline file with its shader, "effect.hlsl".
struct Effect {
  std::string toml;
  std::string hlsl;

  std::shared_ptr<LoadedPipeline> Load(const BackendChoice& choice = Vulkan()) const {
    const TempFolder folder;
    folder.Write("effect.hlsl", hlsl);
    return std::make_shared<LoadedPipeline>(ReadPipelineFile(folder.Write("effect.toml", toml)),
                                            choice);
  }

  Image Run(const Frame& frame, const BackendChoice& choice = Vulkan()) const {
    CpuExecutor cpu;
    return Chain({PassOf(Load(choice))}).Run(frame, cpu).frame.Get(kColour).Clone();
  }
};

// One pixel shader, `main`, that draws to "result". `more` follows its [[stage]].
inline Effect PixelEffect(const std::string& hlsl, const std::string& more = "",
                          const std::string& format = "RGBA32F") {
  return {"[[target]]\nname = 'result'\nformat = '" + format +
              "'\n[[stage]]\nfile = 'effect.hlsl'\ntargets = ['result']\n" + more,
          hlsl};
}

inline constexpr char kCopy[] = R"(Texture2D<float4> colour;
float4 main(float4 p : SV_Position) : SV_Target { return colour[uint2(p.xy)]; })";

}  // namespace lensref::test
