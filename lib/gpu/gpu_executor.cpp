#include "gpu/gpu_executor.h"

#include <algorithm>

#include "base/text.h"

namespace lensref {
namespace {

constexpr uint32_t kNanBits = 0x7FC00000;
constexpr int kUnused = -1;

// Which texture holds each buffer. Buffers whose lives do not overlap share one.
struct Assignment {
  std::vector<TextureSpec> specs;
  std::vector<int> texture_of;
};

Assignment AssignTextures(const Program& program) {
  Assignment assignment{.texture_of = std::vector<int>(program.buffers.size(), kUnused)};
  std::vector<int> idle;
  const auto assign = [&](int id) {
    const TextureSpec spec = TextureFor(program.buffers[id]);
    const auto same =
        std::ranges::find_if(idle, [&](int texture) { return assignment.specs[texture] == spec; });
    if (same == idle.end()) {
      assignment.texture_of[id] = static_cast<int>(assignment.specs.size());
      assignment.specs.push_back(spec);
    } else {
      assignment.texture_of[id] = *same;
      idle.erase(same);
    }
  };
  // Inputs are all uploaded before the first stage runs.
  for (const Stage& stage : program.stages) {
    for (const Buffer& read : stage.reads) {
      if (program.buffers[read.id].content && assignment.texture_of[read.id] == kUnused)
        assign(read.id);
    }
  }
  const auto releases = program.Releases();
  for (size_t i = 0; i < program.stages.size(); ++i) {
    for (const Buffer& written : program.stages[i].writes) assign(written.id);
    for (const int id : releases[i]) idle.push_back(assignment.texture_of[id]);
  }
  return assignment;
}

// The buffer in a texture's register. Throws unless the shader declares it as what it is.
int BufferIn(const ShaderResource& resource, const Program& program, const Stage& stage) {
  const bool written = resource.kind == ResourceKind::kStorage;
  const std::vector<Buffer>& buffers = written ? stage.writes : stage.reads;
  if (resource.slot < 0 || resource.slot >= std::ssize(buffers)) {
    FailAt({stage.shader}, "stage '{}' binds nothing to '{}' in {}{}", stage.name, resource.name,
           RegisterLetter(resource.kind), resource.slot);
  }
  const BufferInfo& buffer = program.buffers[buffers[resource.slot].id];
  const TextureSpec spec = TextureFor(buffer);
  if (resource.array != spec.array ||
      (resource.scalar != ScalarType::kFloat) != buffer.storage.uint ||
      (written && resource.storage_format != spec.format)) {
    FailAt({stage.shader},
           "stage '{}' declares '{}' with the wrong type: '{}' is a Texture2D{} of {}", stage.name,
           resource.name, buffer.name, spec.array ? "Array" : "", FactsOf(spec.format).short_name);
  }
  return buffers[resource.slot].id;
}

std::string KeyOf(const ShaderSource& source) {
  return Join({source.file.string(), Join(source.defines, " "), source.generated.begin()->second},
              "\n");
}

}  // namespace

TextureSpec TextureFor(const BufferInfo& buffer) {
  const Shape& shape = buffer.shape;
  return {shape.width, shape.height, shape.slices, buffer.IsArray(),
          buffer.storage.uint ? Format::kR32Uint : Float32Format(shape.channels)};
}

ShaderSource SourceOf(const Stage& stage, std::span<const EmbeddedFile> shaders) {
  return {.file = stage.shader,
          .entry = stage.entry,
          .defines = {"STAGE_" + stage.entry, fmt::format("GROUP_X={}", stage.group.x),
                      fmt::format("GROUP_Y={}", stage.group.y)},
          .include_folders = {Path()},
          .embedded = shaders,
          .generated = {{"constants.hlsli", stage.constants.Hlsl()}}};
}

std::vector<const Pipeline*> GpuExecutor::PipelinesFor(const Program& program) {
  std::vector<std::string> keys;
  std::vector<ShaderSource> missing;
  for (const Stage& stage : program.stages) {
    ShaderSource source = SourceOf(stage, shaders_);
    const std::string key = KeyOf(source);
    if (!pipelines_.contains(key) && std::ranges::count(keys, key) == 0)
      missing.push_back(std::move(source));
    keys.push_back(key);
  }
  const std::vector<Shader> compiled = gpu_.Compile(missing);
  for (size_t i = 0; i < missing.size(); ++i) {
    pipelines_.emplace(KeyOf(missing[i]), gpu_.device().CreatePipeline({compiled[i]}));
  }
  std::vector<const Pipeline*> pipelines;
  for (const std::string& key : keys) pipelines.push_back(pipelines_.at(key).get());
  return pipelines;
}

Launch GpuExecutor::LaunchOf(const Program& program, const Stage& stage, const Pipeline& pipeline,
                             const std::vector<Texture*>& textures) const {
  Launch launch{.pipeline = &pipeline, .groups = gpu_.GroupsFor(pipeline.shader(), stage.threads)};
  for (const Buffer& written : stage.writes) {
    const std::optional<uint32_t> clear = program.buffers[written.id].storage.clear;
    if (clear || poison_) launch.fills.push_back({textures[written.id], clear.value_or(kNanBits)});
  }
  for (const ShaderResource& resource : pipeline.shader().resources) {
    Argument& argument = launch.arguments.emplace_back();
    if (resource.kind == ResourceKind::kConstants) {
      argument.constants = stage.constants.Words();
    } else if (resource.kind != ResourceKind::kSampler) {
      argument.texture = textures[BufferIn(resource, program, stage)];
    }
  }
  return launch;
}

Execution GpuExecutor::Run(const Program& program) {
  Execution execution;
  for (const BufferInfo& buffer : program.buffers) execution.images.push_back(buffer.content);
  if (program.stages.empty()) return execution;

  const Assignment assignment = AssignTextures(program);
  const std::vector<Texture*> provided = gpu_.Provide(assignment.specs);
  std::vector<Texture*> textures;
  Batch batch;
  for (size_t id = 0; id < program.buffers.size(); ++id) {
    const int texture = assignment.texture_of[id];
    textures.push_back(texture == kUnused ? nullptr : provided[texture]);
    if (texture != kUnused && execution.images[id])
      batch.uploads.push_back({textures[id], execution.images[id].get()});
  }
  const std::vector<const Pipeline*> pipelines = PipelinesFor(program);
  for (size_t i = 0; i < program.stages.size(); ++i) {
    batch.launches.push_back(LaunchOf(program, program.stages[i], *pipelines[i], textures));
  }
  for (const int id : program.results) {
    if (execution.images[id] || textures[id] == nullptr) continue;
    auto image = std::make_shared<Image>(pool_.Take(program.buffers[id].shape));
    batch.downloads.push_back({textures[id], image.get()});
    execution.images[id] = std::move(image);
  }
  execution.seconds = gpu_.device().Submit(batch);
  pool_.Trim();
  return execution;
}

}  // namespace lensref
