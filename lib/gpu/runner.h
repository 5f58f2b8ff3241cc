#pragma once

#include <map>
#include <memory>
#include <vector>

#include "gpu/gpu.h"
#include "graph/buffer_pool.h"

namespace lensref {

// What is bound to one resource of a shader, with a program's buffer in place of a texture.
struct BoundResource {
  int buffer = -1;
  SamplerSpec sampler;
  std::vector<uint32_t> constants;
};

// How a stage of a program runs. With a vertex shader, it draws to the buffers that it writes.
struct BoundStage {
  const CompiledShader* shader = nullptr;
  const CompiledShader* vertex = nullptr;
  std::vector<BoundResource> resources;  // In the shader's order.
};

// By buffer id. A buffer that is not listed has 32-bit channels.
using BufferFormats = std::map<int, TextureFormat>;

// How a buffer is stored, unless it is given another format.
TextureSpec TextureFor(const BufferInfo& buffer);

// Runs a program in one submission. Only its inputs go to the device, and only its results come
// back; buffers whose lives do not overlap share a texture.
class GpuRunner {
 public:
  // With `poison`, every buffer starts as NaN, which exposes a shader that leaves a pixel
  // unwritten.
  GpuRunner(const BackendChoice& choice, bool poison) : gpu_(choice), poison_(poison) {}

  const Gpu& gpu() const { return gpu_; }

  // The shaders are kept for as long as the runner.
  std::vector<const CompiledShader*> Compile(const std::vector<ShaderSource>& sources);
  // The vertex shader of a full-screen triangle, which gives `pixel` its UV.
  const CompiledShader* CoverFor(const CompiledShader& pixel);

  Execution Run(const Program& program, const std::vector<BoundStage>& stages,
                const BufferFormats& formats);

 private:
  class Lowering;

  const GpuPipeline* PipelineFor(const BoundStage& stage,
                                 const std::vector<TextureFormat>& targets);

  Gpu gpu_;
  bool poison_;
  std::map<std::string, CompiledShader> shaders_;
  std::map<std::pair<std::pair<const void*, const void*>, std::vector<TextureFormat>>,
           std::unique_ptr<GpuPipeline>>
      pipelines_;
  BufferPool pool_;
};

}  // namespace lensref
