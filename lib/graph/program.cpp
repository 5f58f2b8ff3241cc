#include "graph/program.h"

#include <algorithm>

namespace lensref {
namespace {

// Stages [begin, end), wanting back whatever the whole program or a later stage needs.
Program PartOf(const Program& program, const Execution& so_far, size_t begin, size_t end) {
  Program part{program.buffers,
               {program.stages.begin() + begin, program.stages.begin() + end},
               program.results,
               program.dumping};
  for (size_t id = 0; id < part.buffers.size(); ++id) part.buffers[id].content = so_far.images[id];
  for (size_t later = end; later < program.stages.size(); ++later) {
    for (const Buffer& buffer : program.stages[later].reads) part.results.push_back(buffer.id);
  }
  return part;
}

}  // namespace

Execution RunInParts(const Program& program, Executor& executor) {
  const std::vector<Stage>& stages = program.stages;
  if (std::ranges::none_of(stages, [](const Stage& stage) { return bool{stage.executor}; }))
    return executor.Run(program);
  Execution whole;
  for (const BufferInfo& buffer : program.buffers) whole.images.push_back(buffer.content);
  for (size_t begin = 0, end = 0; begin < stages.size(); begin = end) {
    const std::shared_ptr<Executor>& own = stages[begin].executor;
    while (end < stages.size() && stages[end].executor == own) ++end;
    Execution part = (own ? *own : executor).Run(PartOf(program, whole, begin, end));
    whole.images = std::move(part.images);
    whole.seconds.insert(whole.seconds.end(), part.seconds.begin(), part.seconds.end());
  }
  return whole;
}

std::vector<std::vector<int>> Program::Releases() const {
  constexpr int kNever = -1;
  std::vector<int> last_use(buffers.size(), kNever);
  for (size_t i = 0; i < stages.size(); ++i) {
    for (const Buffer& buffer : stages[i].reads) last_use[buffer.id] = static_cast<int>(i);
    for (const Buffer& buffer : stages[i].writes) last_use[buffer.id] = static_cast<int>(i);
  }
  for (const int id : results) last_use[id] = kNever;
  std::vector<std::vector<int>> releases(stages.size());
  for (size_t id = 0; id < buffers.size(); ++id) {
    if (last_use[id] != kNever) releases[last_use[id]].push_back(static_cast<int>(id));
  }
  return releases;
}

int64_t Program::BytesMoved(const Stage& stage) {
  int64_t floats = 0;
  for (const auto* list : {&stage.reads, &stage.writes}) {
    for (const Buffer& buffer : *list) {
      floats += int64_t{buffer.shape.width} * buffer.shape.height * buffer.shape.planes();
    }
  }
  return floats * static_cast<int64_t>(sizeof(float));
}

}  // namespace lensref
