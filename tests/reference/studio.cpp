#include "tests/reference/studio.h"

#include <algorithm>

namespace lensref::test {

Float3 PointAt(Float2 pixel, float depth) {
  return Float3{pixel.x - kWidth / 2.0f, kHeight / 2.0f - pixel.y, -kFocalPixels} *
         (depth / kFocalPixels);
}

Material Glowing(Float3 emission) {
  return {.base_colour = {0, 0, 0, 1},
          .metallic = 0,
          .emission = emission,
          .specular = 0,
          .double_sided = true};
}

Material Matte(Float3 colour) {
  return {.base_colour = {colour.x, colour.y, colour.z, 1},
          .metallic = 0,
          .specular = 0,
          .double_sided = true};
}

RenderOptions With(Method method, int samples) { return {.method = method, .samples = samples}; }

int Studio::AddNode(Float3 position) {
  model.nodes.push_back({.trs = {.translation = position}});
  return static_cast<int>(model.nodes.size()) - 1;
}

int Studio::AddCard(Float2 centre, Float2 size, float depth, const Material& material) {
  const auto [x, y] = size * (depth / kFocalPixels / 2);
  Primitive card = {.positions = {{-x, y, 0}, {-x, -y, 0}, {x, -y, 0}, {x, y, 0}},
                    .triangles = {{0, 1, 2}, {0, 2, 3}},
                    .uvs = {{{0, 0}, {0, 1}, {1, 1}, {1, 0}}},
                    .material = static_cast<int>(model.materials.size())};
  const int node = AddNode(PointAt(centre, depth));
  model.instances.push_back({.mesh = static_cast<int>(model.meshes.size()), .node = node});
  model.materials.push_back(material);
  model.meshes.push_back({{card}});
  return node;
}

int Studio::AddWall(float depth, const Material& material) {
  return AddCard({kWidth / 2.0f, kHeight / 2.0f}, {1000, 1000}, depth, material);
}

int Studio::AddSpeck(Float2 centre, float depth, float energy) {
  return AddCard(centre, {0.5f, 0.5f}, depth, Glowing(Float3{4, 4, 4} * energy));
}

int Studio::AddLight(Light light, Float3 position) {
  light.node = AddNode(position);
  model.lights.push_back(light);
  return light.node;
}

Texture Studio::AddTexture(int width, int height, std::vector<uint8_t> rgba) {
  model.images.push_back({width, height, std::move(rgba)});
  return {.image = static_cast<int>(model.images.size()) - 1};
}

Instance& Studio::InstanceOf(int node) {
  return *std::ranges::find(model.instances, node, &Instance::node);
}

Primitive& Studio::PrimitiveOf(int node) {
  return model.meshes[InstanceOf(node).mesh].primitives[0];
}

void Studio::Animate(int node, Property property, std::vector<float> values) {
  model.channels.push_back(
      {.node = node, .property = property, .times = {0, 4}, .values = std::move(values)});
}

void Studio::Slide(int node, Float2 speed) {
  const Float3 place = model.nodes[node].trs.translation;
  const Float3 step = Float3{speed.x, -speed.y, 0} * (-2 * place.z / kFocalPixels);
  const Float3 from = place - step;
  const Float3 to = place + step;
  Animate(node, Property::kTranslation, {from.x, from.y, from.z, to.x, to.y, to.z});
}

Scene Studio::Build(const std::vector<std::string_view>& settings) const {
  constexpr std::string_view kFile = R"(
    scene = {gltf = "studio.glb"}
    image = {width = 128, height = 96}
    camera = {position = [0, 0, 0], target = [0, 0, -1], focal_length = 50, sensor_width = 2.4}
    time = {fps = 1, frame = 2})";
  std::vector<Setting> overrides;
  for (const std::string_view list : settings) {
    for (const Setting& setting : ParseSettings(list, {})) overrides.push_back(setting);
  }
  Model copy = model;
  for (Mesh& mesh : copy.meshes) {
    for (Primitive& primitive : mesh.primitives) {
      primitive.positions.reserve(primitive.positions.size() + 1);
    }
  }
  return {ParseSceneFile(kFile, "studio.toml", overrides), std::move(copy)};
}

Frame Studio::Render(const RenderOptions& options,
                     const std::vector<std::string_view>& settings) const {
  const Scene scene = Build(settings);
  return Renderer(scene).Render(scene.file().time.frame, options).frame;
}

float Studio::Middle(const std::vector<std::string_view>& settings) const {
  return Render({}, settings).Get(kColour).At(0, kWidth / 2, kHeight / 2);
}

double RmsDifference(const Image& a, const Image& b) {
  const Image squares = Paint(a.shape().WithChannels(3), [&](int c, int x, int y) {
    return std::pow(a.At(c, x, y) - b.At(c, x, y), 2.0f);
  });
  return std::sqrt((Sum(squares, 0) + Sum(squares, 1) + Sum(squares, 2)) /
                   (3.0 * a.width() * a.height()));
}

double MeanIn(const Image& image, Rect area) {
  const Image crop = Paint({area.width, area.height},
                           [&](int, int x, int y) { return image.At(0, area.x + x, area.y + y); });
  return Sum(crop, 0) / (area.width * area.height);
}

}  // namespace lensref::test
