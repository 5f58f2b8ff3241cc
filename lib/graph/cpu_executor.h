#pragma once

#include "graph/buffer_pool.h"
#include "graph/executor.h"

namespace lensref {

class CpuExecutor : public Executor {
 public:
  // With `poison`, every buffer starts as NaN, which exposes a kernel that leaves a pixel unwritten
  // or lets row padding into a result.
  explicit CpuExecutor(bool poison = false) : poison_(poison) {}

  Execution Run(const Program& program) override;

 private:
  // As its stage finds it. `images` holds the earlier version, if it has one. Takes `spent` if that
  // fits.
  std::shared_ptr<Image> Allocate(const BufferInfo& buffer, const std::vector<ImageRef>& images,
                                  ImageRef& spent);

  BufferPool pool_;
  bool poison_;
};

}  // namespace lensref
