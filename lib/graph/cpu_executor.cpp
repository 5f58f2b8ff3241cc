#include "graph/cpu_executor.h"

#include <limits>

#include "base/clock.h"

namespace lensref {

Execution CpuExecutor::Run(const Program& program) {
  Execution execution;
  for (const BufferInfo& buffer : program.buffers) execution.images.push_back(buffer.content);
  const auto releases = program.Releases();

  for (const Stage& stage : program.stages) {
    const Stopwatch stopwatch;
    std::vector<const Image*> reads;
    for (const Buffer& buffer : stage.reads) reads.push_back(execution.images[buffer.id].get());
    std::vector<Image*> writes;
    for (const Buffer& buffer : stage.writes) {
      auto image = std::make_shared<Image>(pool_.Take(buffer.shape));
      if (const auto clear = program.buffers[buffer.id].storage.clear) {
        image->FillBits(*clear);
      } else if (poison_) {
        image->Fill(std::numeric_limits<float>::quiet_NaN());
      }
      writes.push_back(image.get());
      execution.images[buffer.id] = std::move(image);
    }

    const StageIo io{reads, writes};
    ParallelFor(stage.items, stage.grain, [&](Range range) { stage.cpu(io, range); });

    for (const int id : releases[execution.seconds.size()]) execution.images[id].reset();
    execution.seconds.push_back(stopwatch.Seconds());
  }
  pool_.Trim();
  return execution;
}

}  // namespace lensref
