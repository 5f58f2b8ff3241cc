#include "scene/gltf/materials.h"

#include <stb_image.h>

#include <algorithm>
#include <climits>
#include <map>

#include "base/parallel.h"
#include "image/image.h"
#include "scene/geometry.h"

namespace lensref::gltf {
namespace {

// The sampler codes that glTF takes from OpenGL.
constexpr size_t kNearest = 9728;
constexpr size_t kLinear = 9729;
constexpr size_t kRepeat = 10497;
constexpr size_t kClampToEdge = 33071;
constexpr size_t kMirroredRepeat = 33648;

constexpr size_t kMaxUvSets = 8;

Wrap WrapOf(const Json& code) {
  if (code.Size(kRepeat) == kRepeat) return Wrap::kRepeat;
  if (code.Size() == kClampToEdge) return Wrap::kClamp;
  if (code.Size() == kMirroredRepeat) return Wrap::kMirror;
  code.Refuse("is not a wrapping mode");
}

// KHR_texture_transform: scale, then rotation (anticlockwise with v down), then offset.
void SetTransform(const Json& transform, Texture& texture) {
  const Float2 offset = transform["offset"].Numbers(Float2{0, 0});
  const Float2 scale = transform["scale"].Numbers(Float2{1, 1});
  const float rotation = transform["rotation"].Number(0);
  const float c = std::cos(rotation);
  const float s = std::sin(rotation);
  texture.u_row = {c * scale.x, s * scale.y, offset.x};
  texture.v_row = {-s * scale.x, c * scale.y, offset.y};
}

// A PNG or JPEG file whose header has been checked.
class EncodedImage {
 public:
  EncodedImage(Document& document, const Json& image)
      : source_(image),
        bytes_(image["uri"] ? document.Resource(image["uri"])
                            : document.View(image["bufferView"])) {
    // Deflate packs at best 1032 to 1, and a pixel may be one bit.
    constexpr size_t kMostPixelsPerByte = 1032 * 8;
    int width = 0;
    int height = 0;
    const bool known = bytes_.view.starts_with("\x89PNG") || bytes_.view.starts_with("\xff\xd8");
    if (!known || bytes_.size() > INT_MAX ||
        stbi_info_from_memory(bytes_.data(), Size(), &width, &height, nullptr) == 0) {
      image.Refuse("is not a readable PNG or JPEG image");
    }
    CheckImageSize(width, height);
    const size_t pixels = static_cast<size_t>(width) * height;
    if (pixels > kMostPixelsPerByte * bytes_.size()) {
      image.Refuse("claims {}x{} pixels, more than {} bytes can hold", width, height, Size());
    }
    document.Spend(image, pixels * 4);
  }

  TextureImage Decode() const {
    TextureImage image;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_memory(bytes_.data(), Size(), &image.width, &image.height, nullptr, 4),
        stbi_image_free);
    if (!pixels) source_.Refuse("is a damaged image");
    image.rgba.assign(pixels.get(), pixels.get() + size_t{4} * image.width * image.height);
    return image;
  }

 private:
  int Size() const { return static_cast<int>(bytes_.size()); }

  Json source_;
  Bytes bytes_;
};

class MaterialReader {
 public:
  explicit MaterialReader(Document& document) : document_(document) {}

  Material Read(const Json& json) {
    Material material;
    const Json pbr = json["pbrMetallicRoughness"];
    material.base_colour = pbr["baseColorFactor"].Numbers(material.base_colour);
    material.metallic = std::clamp(pbr["metallicFactor"].Number(1), 0.0f, 1.0f);
    material.roughness = std::clamp(pbr["roughnessFactor"].Number(1), 0.0f, 1.0f);
    material.emission =
        json["emissiveFactor"].Numbers(Float3()) *
        json.Extension("KHR_materials_emissive_strength")["emissiveStrength"].Number(1);
    if (!std::isfinite(material.emission.x + material.emission.y + material.emission.z)) {
      json.Refuse("has an emission that is not finite");
    }
    material.normal_scale = json["normalTexture"]["scale"].Number(1);
    material.occlusion_strength = json["occlusionTexture"]["strength"].Number(1);
    material.ior = json.Extension("KHR_materials_ior")["ior"].Number(material.ior);
    const Json specular = json.Extension("KHR_materials_specular");
    material.specular = specular["specularFactor"].Number(1);
    material.specular_colour = specular["specularColorFactor"].Numbers(material.specular_colour);

    material.base_colour_texture = ReadTexture(pbr["baseColorTexture"]);
    material.metallic_roughness_texture = ReadTexture(pbr["metallicRoughnessTexture"]);
    material.emission_texture = ReadTexture(json["emissiveTexture"]);
    material.normal_texture = ReadTexture(json["normalTexture"]);
    material.occlusion_texture = ReadTexture(json["occlusionTexture"]);

    if (json["alphaMode"]) {
      material.alpha_mode = json["alphaMode"].Choice<AlphaMode>({"OPAQUE", "MASK", "BLEND"});
    }
    material.alpha_cutoff = json["alphaCutoff"].Number(material.alpha_cutoff);
    material.double_sided = json["doubleSided"].Flag(false);
    material.unlit = static_cast<bool>(json.Extension("KHR_materials_unlit"));
    return material;
  }

  // Those that the materials read so far have used.
  std::vector<TextureImage> DecodeImages() const {
    std::vector<TextureImage> images(encoded_.size());
    ParallelFor(static_cast<int>(images.size()), 1,
                [&](Range range) { images[range.begin] = encoded_[range.begin].Decode(); });
    return images;
  }

 private:
  Texture ReadTexture(const Json& reference) {
    Texture texture;
    if (!reference) return texture;
    const Json json = reference["index"].In(document_["textures"]);
    if (!json["source"]) return texture;
    texture.image = ImageNumber(json["source"]);

    const Json transform = reference.Extension("KHR_texture_transform");
    SetTransform(transform, texture);
    const Json uv_set = transform["texCoord"] ? transform["texCoord"] : reference["texCoord"];
    if (uv_set.Size(0) >= kMaxUvSets) uv_set.Refuse("must be below {}", kMaxUvSets);
    texture.uv_set = static_cast<int>(uv_set.Size(0));

    if (!json["sampler"]) return texture;
    const Json sampler = json["sampler"].In(document_["samplers"]);
    texture.wrap_u = WrapOf(sampler["wrapS"]);
    texture.wrap_v = WrapOf(sampler["wrapT"]);
    texture.nearest = sampler["magFilter"].Size(kLinear) == kNearest;
    const size_t minified = sampler["minFilter"].Size(0);
    texture.mipmaps = minified != kNearest && minified != kLinear;
    return texture;
  }

  int ImageNumber(const Json& index) {
    const auto [entry, is_new] = image_numbers_.try_emplace(index.IndexIn(document_["images"]),
                                                            static_cast<int>(encoded_.size()));
    if (is_new) encoded_.emplace_back(document_, index.In(document_["images"]));
    return entry->second;
  }

  Document& document_;
  std::map<int, int> image_numbers_;  // From the file's to the model's.
  std::vector<EncodedImage> encoded_;
};

}  // namespace

void ReadMaterials(Document& document, Model& model) {
  MaterialReader reader(document);
  for (const Json& json : document["materials"].Items()) {
    model.materials.push_back(reader.Read(json));
  }
  model.materials.emplace_back();
  model.images = reader.DecodeImages();
}

}  // namespace lensref::gltf
