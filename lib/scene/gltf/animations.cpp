#include "scene/gltf/animations.h"

#include <algorithm>
#include <set>

#include "scene/gltf/accessor.h"
#include "scene/names.h"

namespace lensref::gltf {
namespace {

std::vector<float> ReadTimes(Document& document, const Json& input) {
  const Accessor accessor = OpenAccessor(document, input);
  document.Spend(input, accessor.count * sizeof(float));
  std::vector<float> times = accessor.Read<float>();
  if (times.empty() || !std::ranges::is_sorted(times)) input.Refuse("must be times in order");
  return times;
}

// `width` is the number of floats in one value of the channel.
std::vector<float> ReadValues(Document& document, const Json& output,
                              const AnimationChannel& channel, size_t width) {
  const Accessor accessor = OpenAccessor(document, output);
  const int components = channel.property == Property::kWeights ? 1 : static_cast<int>(width);
  accessor.RequireComponents(components, components);
  const size_t per_key = channel.interpolation == Interpolation::kCubicSpline ? 3 : 1;
  const size_t floats = channel.times.size() * per_key * width;
  if (accessor.count * components != floats) {
    output.Refuse("has {} elements, and its {} keys need {}", accessor.count, channel.times.size(),
                  floats / components);
  }
  document.Spend(output, floats * sizeof(float));
  std::vector<float> values(floats);
  accessor.ReadFloats(values.data(), components);
  return values;
}

std::optional<AnimationChannel> ReadChannel(Document& document, const Hierarchy& hierarchy,
                                            const Json& animation, const Json& json,
                                            const Model& model) {
  // A target with no node belongs to an extension.
  const Json target = json["target"];
  if (!target["node"]) return std::nullopt;
  AnimationChannel channel{
      .node = hierarchy.numbers[target["node"].IndexIn(document["nodes"])],
      .property = target["path"].Choice<Property>({"translation", "rotation", "scale", "weights"})};
  const Node& node = model.nodes[channel.node];
  const std::array<size_t, 4> widths = {3, 4, 3, node.weights.size()};
  const size_t width = widths.at(static_cast<size_t>(channel.property));
  if (width == 0) return std::nullopt;
  if (channel.property != Property::kWeights && node.matrix.value_or(kIdentity) != kIdentity) {
    target.Refuse("animates a node that has a matrix, which glTF forbids");
  }

  const Json sampler = json["sampler"].In(animation["samplers"]);
  if (const Json name = sampler["interpolation"]) {
    channel.interpolation = name.Choice<Interpolation>({"STEP", "LINEAR", "CUBICSPLINE"});
  }
  channel.times = ReadTimes(document, sampler["input"]);
  channel.values = ReadValues(document, sampler["output"], channel, width);
  return channel;
}

}  // namespace

void ReadAnimations(Document& document, const Hierarchy& hierarchy, const std::string& choice,
                    const Location& where_chosen, Model& model) {
  std::vector<Json> animations = document["animations"].Items();
  if (!choice.empty()) {
    std::vector<std::string> names;
    names.reserve(animations.size());
    for (const Json& animation : animations) names.emplace_back(animation["name"].Text(""));
    animations = {animations[FindNamed("animation", choice, names, where_chosen)]};
  }

  std::set<std::pair<int, Property>> taken;
  for (const Json& animation : animations) {
    std::vector<AnimationChannel> channels;
    for (const Json& json : animation["channels"].Items()) {
      if (auto channel = ReadChannel(document, hierarchy, animation, json, model)) {
        channels.push_back(std::move(*channel));
      }
    }
    const auto competes = [&](const AnimationChannel& c) {
      return taken.contains({c.node, c.property});
    };
    if (std::ranges::any_of(channels, competes)) continue;
    for (AnimationChannel& channel : channels) {
      taken.emplace(channel.node, channel.property);
      if (channel.property != Property::kWeights) model.nodes[channel.node].matrix.reset();
      model.channels.push_back(std::move(channel));
    }
  }
}

}  // namespace lensref::gltf
