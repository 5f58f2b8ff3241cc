// The little that we need of a graphics API. Vulkan and Direct3D 12 each implement it; the stage
// executor and users' pipelines are written on top of it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpu/format.h"
#include "gpu/hlsl/shader.h"
#include "image/image.h"

namespace lensref {

struct DeviceFacts {
  std::string name;
  int max_side = 0;
  int max_slices = 0;
  int max_groups = 0;  // Along one axis of a dispatch.
  int max_group_threads = 0;
  int max_resources = 0;  // Of one shader.
  uint64_t max_texture_bytes = 0;
  uint64_t memory_bytes = 0;
};

// Every texture can be read by shaders and copied. Besides, one kind of shader may write it.
enum class TextureUse { kStorage, kTarget };

struct TextureSpec {
  int width = 0;
  int height = 0;
  int slices = 1;
  bool array = false;
  TextureFormat format = TextureFormat::kRgba32Float;
  TextureUse use = TextureUse::kStorage;

  uint64_t Bytes() const { return uint64_t{1} * width * height * slices * FactsOf(format).bytes; }
  bool operator==(const TextureSpec&) const = default;
};

class GpuTexture {
 public:
  explicit GpuTexture(const TextureSpec& spec) : spec_(spec) {}
  virtual ~GpuTexture() = default;
  const TextureSpec& spec() const { return spec_; }

 private:
  TextureSpec spec_;
};

enum class SamplerFilter { kPoint, kLinear };
enum class SamplerAddress { kClamp, kWrap, kMirror, kBorder };  // The border is transparent black.

struct SamplerSpec {
  SamplerFilter filter = SamplerFilter::kLinear;
  SamplerAddress address = SamplerAddress::kClamp;
  auto operator<=>(const SamplerSpec&) const = default;
};

// A compute shader; or, with `vertex`, a pixel shader that draws one triangle into `targets`.
struct PipelineSpec {
  const CompiledShader& shader;
  const CompiledShader* vertex = nullptr;
  std::vector<TextureFormat> targets;
};

class GpuPipeline {
 public:
  explicit GpuPipeline(CompiledShader shader) : shader_(std::move(shader)) {}
  virtual ~GpuPipeline() = default;
  const CompiledShader& shader() const { return shader_; }

 private:
  CompiledShader shader_;
};

// What is bound to one resource of a shader: whichever member suits its kind.
struct Argument {
  GpuTexture* texture = nullptr;
  SamplerSpec sampler;
  std::vector<uint32_t> constants;
};

// Sets every channel of a storage texture to `bits`.
struct TextureFill {
  GpuTexture* texture = nullptr;
  uint32_t bits = 0;
};

// One timed piece of work: the fills, then a dispatch or a draw.
struct Launch {
  const GpuPipeline* pipeline = nullptr;
  std::vector<Argument> arguments;  // In the order of the shader's resources.
  std::vector<TextureFill> fills;
  std::array<int, 3> groups = {1, 1, 1};
  std::vector<GpuTexture*> targets;  // Cleared to zero, then drawn to.
  // This dispatch and those before it, back to one that does not overlap, share nothing that any
  // writes, so that they may run at once.
  bool overlaps = false;

  bool OnlyComputes() const { return targets.empty() && fills.empty(); }
};

// Pixels of a texture with 32-bit channels. Channels that the image lacks are uploaded as zero.
struct Upload {
  GpuTexture* texture = nullptr;
  const Image* image = nullptr;
};
struct Download {
  GpuTexture* texture = nullptr;
  Image* image = nullptr;
};

// One submission. Each step sees what the steps before it wrote.
struct Batch {
  std::vector<Upload> uploads;
  std::vector<Launch> launches;
  std::vector<Download> downloads;
};

// Every method throws with the cause if the device is lost or out of memory. Textures and
// pipelines must not outlive their device.
class GpuDevice {
 public:
  virtual ~GpuDevice() = default;
  virtual const DeviceFacts& facts() const = 0;
  virtual std::unique_ptr<GpuTexture> CreateTexture(const TextureSpec& spec) = 0;
  virtual std::unique_ptr<GpuPipeline> CreatePipeline(const PipelineSpec& spec) = 0;
  // Waits for the work, and returns the seconds that each launch took on the device. Launches
  // that ran at once share their time evenly.
  virtual std::vector<double> Submit(Batch batch) = 0;
};

// Uploads are step 0, each run of overlapping launches is one more, and downloads come last.
struct TextureReference {
  GpuTexture** place;
  size_t step;
};

// Every place where the batch names a texture, in order.
std::vector<TextureReference> TexturesOf(Batch& batch);

// The time from each timestamp to the next.
std::vector<double> SecondsBetween(const std::vector<uint64_t>& ticks, double seconds_per_tick);
// The position in `names` of the device that a user asked for by number or by part of its name.
size_t ChooseDevice(const std::vector<std::string>& names, const std::string& wanted);

// Each list has the default device first. They throw, with the cause, rather than return none.
std::vector<std::string> ListVulkanDevices();
std::vector<std::string> ListD3d12Devices();
std::unique_ptr<GpuDevice> OpenVulkanDevice(const std::string& wanted, bool validate);
std::unique_ptr<GpuDevice> OpenD3d12Device(const std::string& wanted, bool validate);

}  // namespace lensref
