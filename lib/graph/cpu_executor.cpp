#include "graph/cpu_executor.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/clock.h"
#include "base/memory.h"
#include "graph/row_sweep.h"
#include "image/survey.h"

namespace lensref {
namespace {

// Whether nothing but the next stage, which releases `released`, wants what `stage` writes.
bool CanFuse(const Stage& stage, const std::vector<int>& released) {
  return stage.cpu_with_next && std::ranges::all_of(stage.writes, [&](const Buffer& buffer) {
           return std::ranges::count(released, buffer.id) > 0;
         });
}

// Whether a fused stage, which releases `released`, may write over what it reads.
bool CanSweepInPlace(const Program& program, const Stage& stage, const std::vector<int>& released) {
  return stage.sweep && program.buffers[stage.reads[0].id].expendable &&
         std::ranges::count(released, stage.reads[0].id) > 0;
}

// The most that the program's buffers take at one time.
double PeakBytes(const Program& program, const std::vector<std::vector<int>>& releases) {
  const auto bytes = [&](int id) {
    return static_cast<double>(Image::FloatsFor(program.buffers[id].shape) * sizeof(float));
  };
  double live = 0;
  for (int id = 0; id < std::ssize(program.buffers); ++id) {
    if (program.buffers[id].content) live += bytes(id);
  }
  double peak = live;
  for (size_t i = 0; i < program.stages.size(); ++i) {
    for (const Buffer& buffer : program.stages[i].writes) live += bytes(buffer.id);
    peak = std::max(peak, live);
    for (const int id : releases[i]) live -= program.buffers[id].content ? 0 : bytes(id);
  }
  return peak;
}

}  // namespace

std::shared_ptr<Image> CpuExecutor::Allocate(const BufferInfo& buffer,
                                             const std::vector<ImageRef>& images, ImageRef& spent) {
  if (buffer.earlier) return std::make_shared<Image>(images[*buffer.earlier]->Clone());
  auto image = spent && spent->shape() == buffer.shape
                   ? std::const_pointer_cast<Image>(std::exchange(spent, nullptr))
                   : std::make_shared<Image>(pool_.Take(buffer.shape));
  if (buffer.storage.clear) {
    image->FillBits(*buffer.storage.clear);
  } else if (poison_) {
    image->Fill(std::numeric_limits<float>::quiet_NaN());
  }
  return image;
}

Execution CpuExecutor::Run(const Program& program) {
  Execution execution;
  for (const BufferInfo& buffer : program.buffers) execution.images.push_back(buffer.content);
  execution.seconds.resize(program.stages.size());
  const auto releases = program.Releases();
  RequireMemory(PeakBytes(program, releases), "running the passes");

  // An input that nothing needs any more. Its memory has been touched, which fresh memory has not.
  ImageRef spent;
  for (size_t first = 0; first < program.stages.size();) {
    const Stopwatch stopwatch;
    const Stage& stage = program.stages[first];
    const bool fused = first + 1 < releases.size() && CanFuse(stage, releases[first + 1]);
    const size_t last = fused ? first + 1 : first;

    const std::vector<Buffer>& written = program.stages[last].writes;
    const bool swept = fused && CanSweepInPlace(program, stage, releases[first]);
    if (swept) {
      // Touching fresh memory would cost as much as the filter.
      const ImageRef image = WithoutSurvey(execution.images[stage.reads[0].id]);
      SweepInPlace(*stage.sweep, const_cast<Image&>(*image));
      execution.images[written[0].id] = image;
    } else {
      std::vector<const Image*> reads;
      for (const Buffer& buffer : stage.reads) reads.push_back(execution.images[buffer.id].get());
      std::vector<Image*> writes;
      for (const Buffer& buffer : written) {
        auto image = Allocate(program.buffers[buffer.id], execution.images, spent);
        writes.push_back(image.get());
        execution.images[buffer.id] = std::move(image);
      }
      const StageImages images(reads, writes);
      const auto& body = fused ? stage.cpu_with_next : stage.cpu;
      ParallelFor(stage.items, stage.grain, [&](Range range) { body(images, range); });
    }

    for (; first <= last; ++first) {
      for (const int id : releases[first]) {
        const ImageRef image = std::exchange(execution.images[id], nullptr);
        if (program.buffers[id].expendable && !swept) spent = WithoutSurvey(image);
      }
    }
    execution.seconds[last] = stopwatch.Seconds();
  }
  pool_.Trim();
  return execution;
}

}  // namespace lensref
