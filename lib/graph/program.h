// What executors run: buffers, and the stages that fill them. Each buffer is written by one stage.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "graph/constants.h"
#include "image/image.h"

namespace lensref {

// A buffer of a program, while it is planned.
struct Buffer {
  int id = -1;
  Shape shape;
};

// How a buffer is stored. On a GPU it is a texture of float, float2, float4 (for three channels or
// four) or uint.
struct Storage {
  // Holds uint32 and has one channel. Parity compares `value * unit`, so a fixed-point sum gives
  // its step here; with a unit of 0, the values are keys or indices and must be equal.
  bool uint = false;
  double unit = 0;
  // A Texture2DArray even with one slice. With more it always is.
  bool array = false;
  // The bits that every element holds before the stage runs, for a stage that scatters.
  std::optional<uint32_t> clear;
};

struct BufferInfo {
  std::string name;
  Shape shape;
  Storage storage;
  ImageRef content;  // Set for inputs, tables and history; null for what a stage writes.
  int pass = 0;      // The index in the chain of the pass that made it.

  bool IsArray() const { return storage.array || shape.slices > 1; }
};

// The images of one stage, in the order in which it lists them.
struct StageIo {
  std::span<const Image* const> reads;
  std::span<Image* const> writes;

  const Image& In(int index) const { return *reads[index]; }
  Image& Out(int index) const { return *writes[index]; }
};

struct Size3 {
  int x = 0, y = 1, z = 1;
};

class Executor;

struct Stage {
  // In dumps, timings and parity. The plan numbers a name that a pass uses again.
  std::string name;
  // The HLSL body: a file below lib/passes, and its entry point, which is `name` unless given. It
  // is compiled with STAGE_<entry>, GROUP_X and GROUP_Y defined.
  std::string shader;
  std::string entry;
  std::vector<Buffer> reads;   // t0, t1, ...
  std::vector<Buffer> writes;  // u0, u1, ...

  // The C++ body is called in parallel on [0, items), `grain` at a time. By default the items are
  // the rows of the first buffer written; they may as well be tiles or columns.
  int items = 0;
  int grain = 16;

  // HLSL threads: by default one for each pixel and slice of the first buffer written. The count is
  // rounded up to whole groups, and writes outside a texture are dropped.
  Size3 threads;
  Size3 group = {16, 8, 1};

  // A test that rounding can flip, such as a depth test: parity lets 0.01% of pixels differ.
  bool hard_choice = false;
  // The HLSL body reads through the linear, clamping sampler s0, whose weights have 8 bits.
  bool hardware_filtering = false;

  // Runs this stage in place of the chain's executor, as a user's pipeline needs.
  std::shared_ptr<Executor> executor;

  // Filled in by the plan.
  ConstantList constants;
  std::function<void(const StageIo&, Range)> cpu;
  // Where set, does this stage and the next in one pass over memory: see Plan::FuseLastTwo.
  std::function<void(const StageIo&, Range)> cpu_with_next;
  int pass = 0;
};

struct Program {
  std::vector<BufferInfo> buffers;
  std::vector<Stage> stages;
  std::vector<int> results;  // The buffers that are wanted back. Others may share memory.
  bool dumping = false;      // Stages run one at a time, so that each has a time of its own.

  // For each stage, the buffers that are not needed after it.
  std::vector<std::vector<int>> Releases() const;
  // What the stage reads and writes, counting each buffer once.
  static int64_t BytesMoved(const Stage& stage);
};

struct Execution {
  std::vector<ImageRef> images;  // By buffer id; set for the program's results.
  std::vector<double> seconds;   // By stage.
};

// A backend. It keeps caches and pools, and no state that a result depends on.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual Execution Run(const Program& program) = 0;
  virtual bool IsGpu() const { return false; }
};

// Gives each run of stages to the executor that they name, and the rest to `executor`.
Execution RunInParts(const Program& program, Executor& executor);

}  // namespace lensref
