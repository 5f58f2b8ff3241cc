#pragma once

#include <map>
#include <memory>

#include "gpu/gpu.h"
#include "graph/buffer_pool.h"

namespace lensref {

// How a buffer of a program is stored on a GPU.
TextureSpec TextureFor(const BufferInfo& buffer);

// What is compiled for a stage. `shaders` are the files that it may name.
ShaderSource SourceOf(const Stage& stage, std::span<const EmbeddedFile> shaders);

// Runs the HLSL bodies of a program's stages in one submission. Only the program's inputs go to the
// device, and only its results come back.
class GpuExecutor : public Executor {
 public:
  // With `poison`, every buffer starts as NaN, which exposes a shader that leaves a pixel
  // unwritten.
  GpuExecutor(const BackendChoice& choice, std::span<const EmbeddedFile> shaders,
              bool poison = false)
      : gpu_(choice), shaders_(shaders), poison_(poison) {}

  Execution Run(const Program& program) override;

  const Gpu& gpu() const { return gpu_; }

 private:
  std::vector<const Pipeline*> PipelinesFor(const Program& program);
  Launch LaunchOf(const Program& program, const Stage& stage, const Pipeline& pipeline,
                  const std::vector<Texture*>& textures) const;

  Gpu gpu_;
  std::span<const EmbeddedFile> shaders_;
  bool poison_;
  std::map<std::string, std::unique_ptr<Pipeline>> pipelines_;
  BufferPool pool_;
};

}  // namespace lensref
