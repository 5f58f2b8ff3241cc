#include "scene/gltf/draco.h"

#include <draco/compression/decode.h>

#include <cstring>

namespace lensref::gltf {
namespace {

ComponentType TypeOf(const draco::PointAttribute& attribute, const Json& id) {
  switch (attribute.data_type()) {
    case draco::DT_INT8:
      return ComponentType::kInt8;
    case draco::DT_UINT8:
      return ComponentType::kUint8;
    case draco::DT_INT16:
      return ComponentType::kInt16;
    case draco::DT_UINT16:
      return ComponentType::kUint16;
    case draco::DT_UINT32:
      return ComponentType::kUint32;
    case draco::DT_FLOAT32:
      return ComponentType::kFloat;
    default:
      id.Refuse("has a component type that glTF does not allow");
  }
}

}  // namespace

DracoMesh::DracoMesh(Document& document, const Json& extension) {
  const Bytes packed = document.View(extension["bufferView"]);
  draco::DecoderBuffer buffer;
  buffer.Init(packed.view.data(), packed.size());
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) extension.Refuse("cannot be decoded: {}", decoded.status().error_msg());
  mesh_ = std::move(decoded).value();
}

std::vector<uint32_t> DracoMesh::Indices() const {
  std::vector<uint32_t> indices;
  indices.reserve(size_t{3} * mesh_->num_faces());
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh_->face(face)) indices.push_back(corner.value());
  }
  return indices;
}

Accessor DracoMesh::Attribute(const Json& id, const Json& accessor) const {
  const draco::PointAttribute* const attribute =
      mesh_->GetAttributeByUniqueId(static_cast<uint32_t>(id.Size()));
  if (attribute == nullptr) id.Refuse("is not in the compressed data");
  Accessor result{.source = accessor,
                  .count = mesh_->num_points(),
                  .components = attribute->num_components(),
                  .type = TypeOf(*attribute, id),
                  .normalised = accessor["normalized"].Flag(false)};
  result.stride = result.ElementSize();
  std::string bytes(result.count * result.stride, '\0');
  for (uint32_t i = 0; i < result.count; ++i) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(i));
    if (value.value() >= attribute->size()) id.Refuse("has a vertex with no value");
    std::memcpy(&bytes[i * result.stride], attribute->GetAddress(value), result.stride);
  }
  result.bytes = Bytes(std::move(bytes));
  return result;
}

}  // namespace lensref::gltf
