#include "gpu/lowering.h"

#include <algorithm>

namespace lensref {
namespace {

constexpr uint32_t kNanBits = 0x7FC00000;

bool ReachesHost(const ResourceSpec& spec) {
  return spec.IsBuffer() || FactsOf(spec.format).Has32BitChannels();
}

}  // namespace

Lowering::Lowering(GpuRunner& runner, const Program& program, std::map<int, Image*> results,
                   Options options)
    : runner_(runner), program_(program), results_(std::move(results)), options_(options) {}

GpuView Lowering::ViewOf(int id) {
  const BufferInfo& buffer = program_.buffers[id];
  GpuResource*& memory = memory_[buffer.resource];
  if (memory == nullptr) memory = draft_.NewResource(SpecOf(program_.buffers[buffer.resource]));
  return {.resource = memory, .level = buffer.level, .slices = memory->spec.slices};
}

GpuView Lowering::ViewOf(const BufferView& view) {
  GpuView part = ViewOf(view.levels.front());
  part.levels = static_cast<int>(view.levels.size());
  if (view.slice) {
    part.slice = *view.slice;
    part.slices = 1;
  }
  return part;
}

GpuView Lowering::NewWide(const GpuView& view) {
  const FormatFacts& facts = FactsOf(view.spec().format);
  const TextureFormat wide = WideFormat(facts.channels, facts.scalar);
  return {.resource = draft_.NewResource({view.width(), view.height(), view.slices, 1, wide}),
          .slices = view.slices};
}

void Lowering::Hold(int id) {
  const BufferInfo& buffer = program_.buffers[id];
  const auto [held, untouched] = held_.try_emplace({buffer.resource, buffer.level}, id);
  if (!untouched && held->second == id) return;
  if (!buffer.content) Fail("'{}' is read, and no stage has written it", buffer.name);
  if (!untouched) Save(std::exchange(held->second, id), draft_.batch());

  const GpuView view = ViewOf(id);
  const bool direct = ReachesHost(view.spec());
  const GpuView staged = direct ? view : NewWide(view);
  const Upload upload{staged, buffer.content.get()};
  // With the others at the start, where it delays no stage.
  if (untouched || !direct) {
    uploads_.push_back({upload, !uploads_.empty()});
  } else {
    Push({upload});
  }
  if (!direct) AddCopy(staged, view);
}

void Lowering::Begin(int id) {
  const BufferInfo& buffer = program_.buffers[id];
  if (buffer.earlier) {
    Hold(*buffer.earlier);
    Save(*buffer.earlier, draft_.batch());
  }
  held_[{buffer.resource, buffer.level}] = id;
}

void Lowering::Save(int id, Batch& batch) {
  const auto wanted = results_.extract(id);
  if (!wanted) return;
  GpuView view = ViewOf(id);
  if (!ReachesHost(view.spec())) {
    const GpuView wide = NewWide(view);
    AddCopy(view, wide);
    view = wide;
  }
  batch.push_back({Download{view, wanted.mapped()}});
  open_wave_ = kNoWave;
}

void Lowering::Push(Step step) {
  draft_.batch().push_back(std::move(step));
  open_wave_ = kNoWave;
}

void Lowering::AddFill(const GpuView& view, uint32_t bits, int64_t words) {
  // Direct3D clears through a view, and keeps the bits only through a storage view.
  ResourceSpec& spec = view.resource->spec;
  const FormatFacts& facts = FactsOf(spec.format);
  if (!spec.IsBuffer()) (facts.Rounds() || facts.IsDepth() ? spec.target : spec.storage) = true;
  Push({Fill{view, bits, words}});
}

void Lowering::AddCopy(const GpuView& from, const GpuView& to) {
  const bool filtered = from.width() != to.width() || from.height() != to.height();
  const TextureFormat format = to.spec().format;
  const CompiledShader* const copier = runner_.CopierFor(format, filtered);
  for (int slice = 0; slice < to.slices; ++slice) {
    Launch launch{.stage = "copy"};
    for (const ShaderResource& resource : copier->resources) {
      launch.arguments.push_back(
          resource.kind == ResourceKind::kSampler
              ? Argument{.samplers = {SamplerSpec()}}
              : Argument{.views = {{from.resource, from.level, 1, from.slice + slice, 1}}});
    }
    const GpuView target{to.resource, to.level, 1, to.slice + slice, 1};
    const bool depth = FactsOf(format).IsDepth();
    if (depth) {
      AddFill(target, 0, 0);  // For the stencil, which a copy lacks.
      launch.depth = target;
    } else {
      launch.targets = {target};
    }
    AddLaunch(
        std::move(launch),
        {.shader = copier, .vertex = runner_.CoverFor(*copier), .state = {.depth_write = depth}},
        kNoWave);
  }
}

// Completes `spec` from what the launch binds.
void Lowering::AddLaunch(Launch launch, PipelineSpec spec, int wave) {
  const std::vector<const ShaderResource*> resources = ResourcesOf(*spec.shader, spec.vertex);
  for (size_t i = 0; i < resources.size(); ++i) {
    const Argument& argument = launch.arguments[i];
    PipelineSpec::Slot& slot = spec.slots.emplace_back();
    slot.count =
        static_cast<int>(std::max({argument.views.size(), argument.samplers.size(), size_t{1}}));
    if (resources[i]->kind != ResourceKind::kStorage) continue;
    slot.format = argument.views.front().spec().format;
    for (const GpuView& view : argument.views) view.resource->spec.storage = true;
  }
  for (const GpuView& target : launch.targets) {
    spec.targets.push_back(target.spec().format);
    target.resource->spec.target = true;
  }
  if (launch.depth) {
    spec.depth = launch.depth->spec().format;
    launch.depth->resource->spec.target = true;
  }
  launch.pipeline = runner_.PipelineFor(spec);
  Step step{std::move(launch)};
  const int joinable = step.OnlyComputes() ? wave : kNoWave;
  step.overlaps = joinable != kNoWave && open_wave_ == joinable;
  Push(std::move(step));
  open_wave_ = joinable;
}

void Lowering::AddShader(const Stage& stage, const ShaderCall& call, int wave) {
  Launch launch{.stage = stage.name,
                .where = call.where,
                .counts = call.counts,
                .attributes = call.attributes,
                .indirect_word = call.indirect_word};
  // No shader can store to sRGB, so it is given a stand-in.
  std::vector<std::pair<GpuView, GpuView>> stand_ins;
  const std::vector<const ShaderResource*> resources = ResourcesOf(*call.shader, call.vertex);
  for (size_t i = 0; i < resources.size(); ++i) {
    const BoundResource& bound = call.resources[i];
    Argument& argument =
        launch.arguments.emplace_back(Argument{{}, bound.samplers, bound.constants});
    for (const BufferView& named : bound.views) {
      GpuView& view = argument.views.emplace_back(ViewOf(named));
      if (resources[i]->kind != ResourceKind::kStorage || FactsOf(view.spec().format).spirv != 0)
        continue;
      stand_ins.emplace_back(NewWide(view), view);
      AddCopy(view, stand_ins.back().first);
      view = stand_ins.back().first;
    }
  }
  for (const BufferView& target : call.targets) launch.targets.push_back(ViewOf(target));
  if (call.depth) launch.depth = ViewOf(*call.depth);
  if (call.indirect) launch.indirect = ViewOf(*call.indirect);
  if (call.vertex == nullptr && !call.indirect)
    launch.groups = runner_.gpu().GroupsFor(*call.shader, stage.threads);

  PipelineSpec spec{.shader = call.shader, .vertex = call.vertex, .state = call.state};
  if (options_.guarded) spec.guards = {call.indices, runner_.gpu().facts().software};
  AddLaunch(std::move(launch), std::move(spec), wave);
  for (const auto& [stand_in, view] : stand_ins) AddCopy(stand_in, view);
}

Range Lowering::Add(const Stage& stage, int wave) {
  for (const Buffer& read : stage.reads) Hold(read.id);
  for (const Buffer& written : stage.writes) Begin(written.id);
  auto first = static_cast<int>(draft_.batch().size());
  for (const Buffer& written : stage.writes) {
    const BufferInfo& buffer = program_.buffers[written.id];
    if (!buffer.earlier && (buffer.storage.clear || options_.poison))
      AddFill(ViewOf(written.id), buffer.storage.clear.value_or(kNanBits), buffer.storage.words);
  }
  // Every target of a user's is cleared, so that results repeat. Their engine would not do that,
  // and on a card it can take longer than their shader.
  if (stage.shader.empty()) first = static_cast<int>(draft_.batch().size());
  const auto& work = stage.call->work;
  if (const auto* const shader = std::get_if<ShaderCall>(&work)) {
    AddShader(stage, *shader, wave);
  } else if (const auto* const clear = std::get_if<ClearCall>(&work)) {
    AddFill(ViewOf(clear->view), clear->bits, clear->words);
  } else if (const auto& copy = std::get<CopyCall>(work); copy.words > 0) {
    Push({BufferCopy{ViewOf(copy.from), ViewOf(copy.to), copy.words, copy.to_word}});
  } else {
    AddCopy(ViewOf(copy.from), ViewOf(copy.to));
  }
  return {first, static_cast<int>(draft_.batch().size())};
}

Batch Lowering::Finish(Gpu& gpu) {
  Batch downloads;
  while (!results_.empty()) Save(results_.begin()->first, downloads);
  for (size_t i = 1; i < downloads.size(); ++i) downloads[i].overlaps = true;
  Batch& batch = draft_.batch();
  batch.insert(batch.begin(), uploads_.begin(), uploads_.end());
  batch.insert(batch.end(), downloads.begin(), downloads.end());
  return draft_.Realise(gpu);
}

}  // namespace lensref
