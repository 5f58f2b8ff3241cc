// What executors run: resources, and the stages that write them. Each write makes a new version of
// its resource, which we call a buffer. So a buffer has one writer, even where work is in place.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "graph/bindings.h"
#include "graph/constants.h"

namespace lensref {

// A program carries these for the GPU, and never looks into them.
enum class TextureFormat;
struct GpuCall;

struct RowSweep;

// How a resource is stored. On the host every resource is an image of 32-bit channels.
struct Storage {
  // Holds integers. Parity compares `value * unit`, so a fixed-point sum gives its step here; with
  // a unit of 0, the values are keys or indices and must be equal.
  bool uint = false;
  double unit = 0;
  // A Texture2DArray even with one slice. With more it always is.
  bool array = false;
  // The bits that every element holds before its first stage runs, for a stage that scatters.
  std::optional<uint32_t> clear;
  // On a GPU. Without one it is float, float2, float4 (for three channels or four) or uint.
  std::optional<TextureFormat> format;
  int levels = 1;  // Of its mip chain.
  // Above 0, it is no texture but so many 32-bit words in a row, which fill its image line by line.
  int64_t words = 0;
};

struct BufferInfo {
  std::string name;
  Shape shape;
  Storage storage;
  ImageRef content;  // Set for inputs, tables and history; null for what a stage writes.
  int pass = 0;      // The index in the chain of the pass that made it.
  // Nothing outside the program holds `content`, so its last reader may overwrite it, and so may a
  // later stage.
  bool expendable = false;

  // The id of its resource's first buffer. Each level of a mip chain has versions of its own.
  int resource = 0;
  int level = 0;
  std::optional<int> earlier;  // The version that its stage finds there and changes.

  bool IsArray() const { return storage.array || shape.slices > 1; }
};

struct Size3 {
  int x = 0, y = 1, z = 1;
};

struct Stage {
  // In dumps, timings and parity. The plan numbers a name that a pass uses again.
  std::string name;
  // The HLSL body: a file below lib/passes, and its entry point, which is `name` unless given. It
  // is compiled with STAGE_<entry>, GROUP_X and GROUP_Y defined. A stage that has neither this nor
  // a `call` runs on the host, whatever the backend.
  std::string shader;
  std::string entry;
  // The plan takes these from the stage's bindings. Only a stage with a `call` lists them itself.
  std::vector<Buffer> reads;
  std::vector<Buffer> writes;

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

  // In place of `shader`, for a stage that has no C++ body: a dispatch, draw, copy or clear, with
  // all that is bound to it.
  std::shared_ptr<const GpuCall> call;

  // Filled in by the plan.
  std::vector<std::string> read_names;
  std::vector<std::string> write_names;
  ConstantList constants;
  std::function<void(const StageImages&, Range)> cpu;
  // Where set, does this stage and the next in one pass over memory: see Plan::FuseLastTwo.
  std::function<void(const StageImages&, Range)> cpu_with_next;
  // Where set, does as `cpu_with_next` does, from the first read to the only write.
  std::shared_ptr<const RowSweep> sweep;
  int pass = 0;
};

struct Program {
  std::vector<BufferInfo> buffers;
  std::vector<Stage> stages;
  std::vector<int> results;  // The buffers that are wanted back. Others may share memory.
  bool dumping = false;      // Stages run one at a time, so that each has a time of its own.

  // What the stage reads, and the earlier versions of what it changes in place.
  std::vector<int> InputsOf(const Stage& stage) const;
  // For each stage, the buffers that are not needed after it.
  std::vector<std::vector<int>> Releases() const;
  // What the stage reads and writes, counting each buffer once.
  static int64_t BytesMoved(const Stage& stage);
};

}  // namespace lensref
