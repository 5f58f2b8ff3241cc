#include "gpu/device.h"

#include "base/error.h"
#include "base/text.h"

namespace lensref {

uint64_t ResourceSpec::Bytes() const {
  if (IsBuffer()) return static_cast<uint64_t>(words) * 4;
  uint64_t texels = 0;
  for (int level = 0; level < levels; ++level)
    texels += uint64_t{1} * WidthOf(level) * HeightOf(level) * slices;
  return texels * FactsOf(format).bytes;
}

std::vector<const ShaderResource*> ResourcesOf(const CompiledShader& shader,
                                               const CompiledShader* vertex) {
  std::vector<const ShaderResource*> resources;
  for (const CompiledShader* const part : {&shader, vertex}) {
    if (part == nullptr) continue;
    for (const ShaderResource& resource : part->resources) resources.push_back(&resource);
  }
  return resources;
}

bool Step::OnlyComputes() const {
  const auto* const launch = std::get_if<Launch>(&work);
  return launch != nullptr && !launch->Draws() && !launch->indirect;
}

std::vector<GpuView*> Step::Views() {
  if (auto* const fill = std::get_if<Fill>(&work)) return {&fill->view};
  if (auto* const copy = std::get_if<BufferCopy>(&work)) return {&copy->from, &copy->to};
  if (auto* const upload = std::get_if<Upload>(&work)) return {&upload->view};
  if (auto* const download = std::get_if<Download>(&work)) return {&download->view};
  auto& launch = std::get<Launch>(work);
  std::vector<GpuView*> views;
  for (Argument& argument : launch.arguments) {
    for (GpuView& view : argument.views) views.push_back(&view);
  }
  for (GpuView& target : launch.targets) views.push_back(&target);
  if (launch.depth) views.push_back(&*launch.depth);
  if (launch.indirect) views.push_back(&*launch.indirect);
  return views;
}

std::vector<size_t> TimedSteps(const Batch& batch) {
  std::vector<size_t> timed = {0};
  for (size_t i = 1; i < batch.size(); ++i) {
    if (!batch[i].overlaps) timed.push_back(i);
  }
  timed.push_back(batch.size());
  return timed;
}

std::vector<double> SecondsOfSteps(const Batch& batch, const std::vector<uint64_t>& ticks,
                                   double seconds_per_tick) {
  const std::vector<size_t> timed = TimedSteps(batch);
  std::vector<double> seconds;
  for (size_t i = 1; i < timed.size(); ++i) {
    // A counter with few bits may wrap around.
    const uint64_t elapsed = ticks[i] > ticks[i - 1] ? ticks[i] - ticks[i - 1] : 0;
    seconds.resize(timed[i], static_cast<double>(elapsed) * seconds_per_tick /
                                 static_cast<double>(timed[i] - timed[i - 1]));
  }
  return seconds;
}

size_t ChooseDevice(const std::vector<std::string>& names, const std::string& wanted) {
  std::vector<std::string> listed;
  for (size_t i = 0; i < names.size(); ++i) {
    // A short number is never part of a name, or "1" would find an H100; "4090" is.
    const bool is_position = wanted.size() <= 2 && ParseNumber(wanted);
    if (is_position ? wanted == std::to_string(i)
                    : Lowercase(names[i]).find(Lowercase(wanted)) != std::string::npos)
      return i;
    listed.push_back(fmt::format("{}: {}", i, names[i]));
  }
  Fail("there is no device '{}'; the devices are {}", wanted, Join(listed, "; "));
}

}  // namespace lensref
