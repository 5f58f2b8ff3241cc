// Stands in until the reference and gpu modules are linked.
#include "gpu/backend.h"
#include "graph/cpu_executor.h"
#include "reference/renderer.h"
namespace lensref {
#ifndef LENSREF_HAS_REFERENCE
void RenderOptions::Declare(ParamTable&) {}
#endif
#ifndef LENSREF_HAS_GPU
std::unique_ptr<Executor> MakeExecutor(const BackendChoice&, std::span<const EmbeddedFile>) {
  return std::make_unique<CpuExecutor>();
}
#endif
}  // namespace lensref
