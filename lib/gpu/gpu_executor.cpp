#include "gpu/gpu_executor.h"

#include <algorithm>

namespace lensref {
namespace {

// The buffer in a texture's register. Throws unless the shader declares it as what it is.
int BufferIn(const ShaderResource& resource, const Program& program, const Stage& stage) {
  const bool written = resource.kind == ResourceKind::kStorage;
  const std::vector<Buffer>& buffers = written ? stage.writes : stage.reads;
  if (resource.slot < 0 || resource.slot >= std::ssize(buffers)) {
    Fail("stage '{}' binds nothing to '{}' in {}{}", stage.name, resource.name,
         RegisterLetter(resource.kind), resource.slot);
  }
  const BufferInfo& buffer = program.buffers[buffers[resource.slot].id];
  const TextureSpec spec = TextureFor(buffer);
  if (resource.array != spec.array ||
      (resource.scalar != ScalarType::kFloat) != buffer.storage.uint ||
      (written && resource.storage_format != spec.format)) {
    Fail("stage '{}' declares '{}' with the wrong type: '{}' is a Texture2D{} of {}", stage.name,
         resource.name, buffer.name, spec.array ? "Array" : "", FactsOf(spec.format).short_name);
  }
  return buffers[resource.slot].id;
}

bool Suits(const Constant& constant, const ConstantField& field) {
  constexpr std::pair<ScalarType, int> kTypes[] = {{ScalarType::kFloat, 4},
                                                   {ScalarType::kFloat, 2},
                                                   {ScalarType::kFloat, 1},
                                                   {ScalarType::kInt, 1},
                                                   {ScalarType::kUint, 1}};
  return kTypes[static_cast<int>(constant.type)] == std::pair(field.scalar, field.columns) &&
         field.columns == field.numbers();
}

std::vector<uint32_t> ConstantsIn(const ShaderResource& buffer, const Stage& stage) {
  std::vector<uint32_t> words(buffer.bytes / 4);
  const std::vector<Constant>& constants = stage.constants.fields();
  for (const ConstantField& field : buffer.fields) {
    if (!field.used) continue;
    const auto constant = std::ranges::find(constants, field.name, &Constant::name);
    if (constant == constants.end() || !Suits(*constant, field)) {
      Fail("stage '{}' has no constant '{}' of the type that the shader declares", stage.name,
           field.name);
    }
    std::copy_n(constant->bits.begin(), field.columns, words.begin() + field.offset / 4);
  }
  return words;
}

BoundStage Bind(const CompiledShader& shader, const Program& program, const Stage& stage) {
  BoundStage bound{&shader};
  for (const ShaderResource& resource : shader.resources) {
    BoundResource& given = bound.resources.emplace_back();
    if (resource.kind == ResourceKind::kConstants) {
      given.constants = ConstantsIn(resource, stage);
    } else if (resource.kind != ResourceKind::kSampler) {
      given.buffer = BufferIn(resource, program, stage);
    }
  }
  return bound;
}

}  // namespace

ShaderSource SourceOf(const Stage& stage, std::span<const EmbeddedFile> shaders) {
  return {.file = stage.shader,
          .entry = stage.entry,
          .defines = {"STAGE_" + stage.entry, fmt::format("GROUP_X={}", stage.group.x),
                      fmt::format("GROUP_Y={}", stage.group.y)},
          .include_folders = {Path()},
          .embedded = shaders,
          .generated = {{"constants.hlsli", stage.constants.Hlsl()}}};
}

GpuExecutor::GpuExecutor(const BackendChoice& choice, std::span<const EmbeddedFile> shaders,
                         bool poison)
    : GpuExecutor(choice,
                  StageLibrary{[shaders](const Stage& stage) { return SourceOf(stage, shaders); }},
                  poison) {}

Execution GpuExecutor::Run(const Program& program) {
  std::vector<ShaderSource> sources;
  for (const Stage& stage : program.stages) sources.push_back(library_.source(stage));
  const std::vector<const CompiledShader*> shaders = runner_.Compile(sources);
  std::vector<BoundStage> stages;
  for (size_t i = 0; i < sources.size(); ++i) {
    stages.push_back(Locate({sources[i].file.string()},
                            [&] { return Bind(*shaders[i], program, program.stages[i]); }));
  }
  BufferFormats formats;
  for (int id = 0; library_.format && id < std::ssize(program.buffers); ++id) {
    // Buffers that another pass made stay as they are.
    if (stages.empty() || program.buffers[id].pass != program.stages.front().pass) continue;
    if (const auto format = library_.format(program.buffers[id])) formats[id] = *format;
  }
  return runner_.Run(program, stages, formats);
}

}  // namespace lensref
