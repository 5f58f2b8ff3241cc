#include "gpu/device.h"

#include "base/error.h"
#include "base/text.h"

namespace lensref {

std::vector<TextureReference> TexturesOf(Batch& batch) {
  std::vector<TextureReference> references;
  size_t step = 0;
  for (Upload& upload : batch.uploads) references.push_back({&upload.texture, step});
  for (Launch& launch : batch.launches) {
    if (!launch.overlaps) ++step;
    for (Argument& argument : launch.arguments) {
      if (argument.texture != nullptr) references.push_back({&argument.texture, step});
    }
    for (TextureFill& fill : launch.fills) references.push_back({&fill.texture, step});
    for (GpuTexture*& target : launch.targets) references.push_back({&target, step});
  }
  for (Download& download : batch.downloads) references.push_back({&download.texture, step + 1});
  return references;
}

std::vector<double> SecondsBetween(const std::vector<uint64_t>& ticks, double seconds_per_tick) {
  std::vector<double> seconds;
  for (size_t i = 1; i < ticks.size(); ++i) {
    // A counter with few bits may wrap around.
    const uint64_t elapsed = ticks[i] > ticks[i - 1] ? ticks[i] - ticks[i - 1] : 0;
    seconds.push_back(static_cast<double>(elapsed) * seconds_per_tick);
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
