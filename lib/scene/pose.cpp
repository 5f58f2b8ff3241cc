// Plays animation channels, and places nodes.
#include "scene/pose.h"

#include <algorithm>
#include <span>

#include "scene/geometry.h"

namespace lensref {
namespace {

// The keys of a channel, as runs of floats.
class Keys {
 public:
  explicit Keys(const AnimationChannel& channel)
      : values_(channel.values),
        spline_(channel.interpolation == Interpolation::kCubicSpline),
        width_(channel.values.size() / channel.times.size() / (spline_ ? 3 : 1)) {}

  size_t width() const { return width_; }
  std::span<const float> Value(size_t key) const { return Run(spline_ ? 3 * key + 1 : key); }
  std::span<const float> InTangent(size_t key) const { return Run(3 * key); }
  std::span<const float> OutTangent(size_t key) const { return Run(3 * key + 2); }

 private:
  std::span<const float> Run(size_t index) const { return values_.subspan(index * width_, width_); }

  std::span<const float> values_;
  bool spline_;
  size_t width_;
};

// Along the shorter of the two arcs.
void Slerp(std::span<const float> from, std::span<const float> to, double share,
           std::span<float> result) {
  double cosine = 0;
  for (size_t i = 0; i < 4; ++i) cosine += static_cast<double>(from[i]) * to[i];
  const double angle = std::acos(std::min(std::abs(cosine), 1.0));
  const auto weight = [&](double part) {
    return angle < 1e-4 ? part : std::sin(part * angle) / std::sin(angle);
  };
  const double a = weight(1 - share);
  const double b = std::copysign(weight(share), cosine);
  for (size_t i = 0; i < 4; ++i) result[i] = static_cast<float>(a * from[i] + b * to[i]);
}

void Hermite(const Keys& keys, size_t key, double s, double duration, std::span<float> result) {
  for (size_t i = 0; i < result.size(); ++i) {
    const double from = keys.Value(key)[i];
    const double slopes = (1 - s) * keys.OutTangent(key)[i] - s * keys.InTangent(key + 1)[i];
    result[i] = static_cast<float>(from + s * s * (3 - 2 * s) * (keys.Value(key + 1)[i] - from) +
                                   s * (1 - s) * duration * slopes);
  }
}

void Sample(const AnimationChannel& channel, double seconds, std::span<float> result) {
  const Keys keys(channel);
  const std::vector<float>& times = channel.times;
  // Compared in float, as the keys are stored, so that a key on a frame is reached on that frame.
  const size_t next = std::ranges::upper_bound(times, static_cast<float>(seconds)) - times.begin();
  const size_t key = std::max<size_t>(next, 1) - 1;
  const auto from = keys.Value(key);
  const bool spline = channel.interpolation == Interpolation::kCubicSpline;
  if (next == 0 || next == times.size() || channel.interpolation == Interpolation::kStep ||
      (!spline && std::ranges::equal(from, keys.Value(next)))) {
    std::ranges::copy(from, result.begin());
    return;
  }
  const auto to = keys.Value(next);
  const double duration = static_cast<double>(times[next]) - times[key];
  const double share = std::clamp((seconds - times[key]) / duration, 0.0, 1.0);
  if (spline) {
    Hermite(keys, key, share, duration, result);
  } else if (channel.property == Property::kRotation) {
    Slerp(from, to, share, result);
  } else {
    for (size_t i = 0; i < result.size(); ++i) {
      result[i] = static_cast<float>(std::lerp(double{from[i]}, double{to[i]}, share));
    }
  }
}

// For a channel of translation, rotation or scale.
void Animate(const AnimationChannel& channel, double seconds, Trs& trs) {
  std::array<float, 4> v{};
  Sample(channel, seconds, std::span(v).first(Keys(channel).width()));
  if (channel.property == Property::kTranslation) trs.translation = {v[0], v[1], v[2]};
  if (channel.property == Property::kRotation) trs.rotation = {v[0], v[1], v[2], v[3]};
  if (channel.property == Property::kScale) trs.scale = {v[0], v[1], v[2]};
}

Transform ParentFromNode(const Node& node, const Trs& trs) {
  return node.matrix ? *node.matrix : ToTransform(trs);
}

bool Varies(const AnimationChannel& channel) {
  const Keys keys(channel);
  const auto sloped = [](std::span<const float> tangent) {
    return std::ranges::any_of(tangent, [](float slope) { return slope != 0; });
  };
  for (size_t key = 1; key < channel.times.size(); ++key) {
    if (!std::ranges::equal(keys.Value(key), keys.Value(0))) return true;
    if (channel.interpolation == Interpolation::kCubicSpline &&
        (sloped(keys.OutTangent(key - 1)) || sloped(keys.InTangent(key)))) {
      return true;
    }
  }
  return false;
}

// From the root down to `node`, and so in rising order.
std::vector<int> Lineage(const Model& model, int node) {
  std::vector<int> lineage;
  for (; node >= 0; node = model.nodes[node].parent) lineage.push_back(node);
  std::ranges::reverse(lineage);
  return lineage;
}

bool Places(const AnimationChannel& channel, const std::vector<int>& lineage) {
  return channel.property != Property::kWeights &&
         std::ranges::binary_search(lineage, channel.node);
}

}  // namespace

Transform ToTransform(const Trs& trs) {
  // Dividing by the squared length lets the quaternion be of any length, as a spline's is.
  const auto [x, y, z, w] = trs.rotation;
  const float squared_length = Dot(trs.rotation, trs.rotation);
  const float s = squared_length > 0 ? 2 / squared_length : 0;
  return FromColumns(
      Float3{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)} * trs.scale.x,
      Float3{s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)} * trs.scale.y,
      Float3{s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)} * trs.scale.z,
      trs.translation);
}

void MarkMotion(Model& model) {
  std::vector<bool> morphs(model.nodes.size());
  for (const AnimationChannel& channel : model.channels) {
    if (!Varies(channel)) continue;
    if (channel.property == Property::kWeights) {
      morphs[channel.node] = true;
    } else {
      model.nodes[channel.node].moves = true;
    }
  }
  for (Node& node : model.nodes) {
    if (node.parent >= 0 && model.nodes[node.parent].moves) node.moves = true;
  }
  for (Instance& instance : model.instances) {
    const bool skinned = instance.skin >= 0;
    const auto moves = [&](int node) { return model.nodes[node].moves; };
    instance.posed = skinned || !model.nodes[instance.node].weights.empty();
    instance.moves = !skinned && moves(instance.node);
    instance.deforms = morphs[instance.node] ||
                       (skinned && std::ranges::any_of(model.skins[instance.skin].joints, moves));
  }
}

std::vector<float> JumpTimes(const Model& model, int node) {
  const std::vector<int> lineage = Lineage(model, node);
  std::vector<float> times;
  for (const AnimationChannel& channel : model.channels) {
    if (channel.interpolation != Interpolation::kStep || !Places(channel, lineage)) continue;
    const Keys keys(channel);
    for (size_t key = 1; key < channel.times.size(); ++key) {
      if (!std::ranges::equal(keys.Value(key), keys.Value(key - 1))) {
        times.push_back(channel.times[key]);
      }
    }
  }
  return times;
}

Pose PoseAt(const Model& model, double seconds) {
  Pose pose;
  std::vector<Trs> parts;
  for (const Node& node : model.nodes) {
    parts.push_back(node.trs);
    pose.weights.push_back(node.weights);
  }
  for (const AnimationChannel& channel : model.channels) {
    if (channel.property == Property::kWeights) {
      Sample(channel, seconds, pose.weights[channel.node]);
    } else {
      Animate(channel, seconds, parts[channel.node]);
    }
  }
  for (size_t i = 0; i < model.nodes.size(); ++i) {
    const Node& node = model.nodes[i];
    const Transform local = ParentFromNode(node, parts[i]);
    pose.world_from_node.push_back(
        node.parent < 0 ? local : Compose(pose.world_from_node[node.parent], local));
  }
  return pose;
}

Transform WorldFromNode(const Model& model, int node, double seconds) {
  const std::vector<int> lineage = Lineage(model, node);
  std::vector<Trs> parts(lineage.size());
  std::ranges::transform(lineage, parts.begin(), [&](int i) { return model.nodes[i].trs; });
  for (const AnimationChannel& channel : model.channels) {
    if (!Places(channel, lineage)) continue;
    const auto level = std::ranges::lower_bound(lineage, channel.node) - lineage.begin();
    Animate(channel, seconds, parts[level]);
  }
  Transform world = kIdentity;
  for (size_t i = 0; i < lineage.size(); ++i) {
    world = Compose(world, ParentFromNode(model.nodes[lineage[i]], parts[i]));
  }
  return world;
}

Transform WorldFromMesh(const Pose& pose, const Instance& instance) {
  if (instance.skin >= 0) return kIdentity;
  return Compose(pose.world_from_node[instance.node], instance.node_from_mesh);
}

}  // namespace lensref
