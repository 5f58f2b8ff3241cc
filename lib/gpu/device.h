// The little that we need of a graphics API. Vulkan and Direct3D 12 each implement it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "gpu/format.h"
#include "gpu/hlsl/shader.h"
#include "gpu/state.h"
#include "image/image.h"

namespace lensref {

struct DeviceFacts {
  std::string name;
  int max_side = 0;
  int max_slices = 0;
  int max_groups = 0;  // Along one axis of a dispatch.
  int max_group_threads = 0;
  int max_resources = 0;  // Of one stage.
  uint64_t max_texture_bytes = 0;
  uint64_t max_buffer_bytes = 0;
  uint64_t memory_bytes = 0;
  bool has_guards = false;
  bool software = false;
};

// A 2D texture; or, with `words`, a buffer, whose format is that of a typed view of it.
struct ResourceSpec {
  int width = 0;
  int height = 0;
  int slices = 1;
  int levels = 1;
  TextureFormat format = TextureFormat::kRgba32Float;
  int64_t words = 0;
  // Every texture can be read by shaders and copied. These say what else may write it.
  bool storage = false;
  bool target = false;

  bool IsBuffer() const { return words > 0; }
  int WidthOf(int level) const { return std::max(width >> level, 1); }
  int HeightOf(int level) const { return std::max(height >> level, 1); }
  uint64_t Bytes() const;
  bool operator==(const ResourceSpec&) const = default;
};

struct GpuResource {
  explicit GpuResource(const ResourceSpec& given) : spec(given) {}
  virtual ~GpuResource() = default;

  ResourceSpec spec;
};

// Some levels and slices of a texture, or the whole of a buffer.
struct GpuView {
  GpuResource* resource = nullptr;
  int level = 0, levels = 1;
  int slice = 0, slices = 1;

  const ResourceSpec& spec() const { return resource->spec; }
  int width() const { return spec().WidthOf(level); }
  int height() const { return spec().HeightOf(level); }
};

// A compute shader; or, with `vertex`, a pixel shader. The shaders must outlive the pipeline.
struct PipelineSpec {
  // What is bound to one resource: so many descriptors, of this format if a shader stores to them.
  struct Slot {
    int count = 1;
    TextureFormat format = TextureFormat::kRgba32Float;
    auto operator<=>(const Slot&) const = default;
  };

  const CompiledShader* shader = nullptr;
  const CompiledShader* vertex = nullptr;
  std::vector<Slot> slots;  // In the order of ResourcesOf.
  std::vector<TextureFormat> targets;
  std::optional<TextureFormat> depth;
  DrawState state;
  Guards guards;

  auto operator<=>(const PipelineSpec&) const = default;
};

// The shader's resources, and then those of the vertex shader, if there is one.
std::vector<const ShaderResource*> ResourcesOf(const CompiledShader& shader,
                                               const CompiledShader* vertex);

struct GpuPipeline {
  explicit GpuPipeline(const PipelineSpec& given)
      : spec(given), resources(ResourcesOf(*given.shader, given.vertex)) {}
  virtual ~GpuPipeline() = default;

  PipelineSpec spec;
  std::vector<const ShaderResource*> resources;
};

// What is bound to one resource of a shader: whichever members suit its kind, with one element for
// each descriptor.
struct Argument {
  std::vector<GpuView> views;
  std::vector<SamplerSpec> samplers;
  std::vector<uint32_t> constants;
};

// A dispatch or a draw.
struct Launch {
  // For messages.
  std::string stage;
  Location where;

  const GpuPipeline* pipeline = nullptr;
  std::vector<Argument> arguments;  // In the order of the pipeline's resources.
  std::array<int, 3> groups = {1, 1, 1};

  DrawCounts counts;
  std::vector<std::vector<uint32_t>> attributes;  // For each input of the vertex shader.
  std::vector<GpuView> targets;
  std::optional<GpuView> depth;

  // A buffer that holds the groups or the counts, from this word on.
  std::optional<GpuView> indirect;
  int64_t indirect_word = 0;

  bool Draws() const { return pipeline->spec.vertex != nullptr; }
  const GpuView& Canvas() const { return targets.empty() ? *depth : targets.front(); }
};

// Sets every channel of one level, or the first `words` of a buffer, to `bits`: a float, unless the
// format has integers. A stencil becomes 0.
struct Fill {
  GpuView view;
  uint32_t bits = 0;
  int64_t words = 0;
};

// The first `words` of one buffer into another.
struct BufferCopy {
  GpuView from, to;
  int64_t words = 0;
  int64_t to_word = 0;
};

// A buffer, or one level of a texture with 32-bit channels. Channels that the image lacks are
// uploaded as zero, and those that the texture lacks are dropped.
struct Upload {
  GpuView view;
  const Image* image = nullptr;
};
struct Download {
  GpuView view;
  Image* image = nullptr;
};

struct Step {
  std::variant<Launch, Fill, BufferCopy, Upload, Download> work;
  // This step and those before it, back to one that does not overlap, share nothing that any
  // writes, so that they may run at once.
  bool overlaps = false;

  // Whether it is a dispatch that only compute shaders need wait for.
  bool OnlyComputes() const;
  std::vector<GpuView*> Views();
};

// One submission. Each step sees what the steps before it wrote.
using Batch = std::vector<Step>;

// Every method throws with the cause if the device is lost or out of memory. Resources and
// pipelines must not outlive their device.
class GpuDevice {
 public:
  virtual ~GpuDevice() = default;
  virtual const DeviceFacts& facts() const = 0;
  virtual std::unique_ptr<GpuResource> CreateResource(const ResourceSpec& spec) = 0;
  virtual std::unique_ptr<GpuPipeline> CreatePipeline(const PipelineSpec& spec) = 0;
  // Waits for the work, and returns the seconds that each step took on the device. Steps that ran
  // at once share their time evenly. Throws what a guard reports.
  virtual std::vector<double> Submit(Batch batch) = 0;
};

// The steps before which a device reads its clock, and then their count.
std::vector<size_t> TimedSteps(const Batch& batch);
// The time of each step, from the clock's readings at those.
std::vector<double> SecondsOfSteps(const Batch& batch, const std::vector<uint64_t>& ticks,
                                   double seconds_per_tick);
// The position in `names` of the device that a user asked for by number or by part of its name.
size_t ChooseDevice(const std::vector<std::string>& names, const std::string& wanted);

// Each list has the default device first. They throw, with the cause, rather than return none.
std::vector<std::string> ListVulkanDevices();
std::vector<std::string> ListD3d12Devices();
std::unique_ptr<GpuDevice> OpenVulkanDevice(const std::string& wanted, bool validate);
std::unique_ptr<GpuDevice> OpenD3d12Device(const std::string& wanted, bool validate);

}  // namespace lensref
