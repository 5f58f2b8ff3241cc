#pragma once

#include <memory>

#include "image/image.h"

namespace lensref {

// Reuses the memory of images that are no longer held, since fresh memory costs more than most
// stages do. Images may outlive the pool, and may be dropped on any thread.
class BufferPool {
 public:
  BufferPool();
  Image Take(const Shape& shape);
  // Frees the idle memory that no Take has used since the last call.
  void Trim();

 private:
  struct Shelf;
  std::shared_ptr<Shelf> shelf_;
};

}  // namespace lensref
