#pragma once

#include <deque>

#include "gpu/gpu.h"

namespace lensref {

// A batch whose textures are placeholders until it is whole, when the limits can be checked and
// textures shared.
class DraftBatch {
 public:
  GpuTexture* NewTexture(const TextureSpec& spec) { return &placeholders_.emplace_back(spec); }
  Batch& batch() { return batch_; }

  // The batch with real textures. Placeholders whose lives do not overlap get the same one.
  Batch Realise(Gpu& gpu) const;

 private:
  std::deque<GpuTexture> placeholders_;
  Batch batch_;
};

}  // namespace lensref
