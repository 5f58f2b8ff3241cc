#include "scene/gltf/accessor.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace lensref::gltf {
namespace {

// Calls `work` with a zero of the C++ type that `type` stands for.
template <class Work>
auto WithType(ComponentType type, const Work& work) {
  switch (type) {
    case ComponentType::kInt8:
      return work(int8_t{});
    case ComponentType::kUint8:
      return work(uint8_t{});
    case ComponentType::kInt16:
      return work(int16_t{});
    case ComponentType::kUint16:
      return work(uint16_t{});
    case ComponentType::kUint32:
      return work(uint32_t{});
    case ComponentType::kFloat:
      break;
  }
  return work(float{});
}

template <class Stored>
Stored ComponentAt(const Accessor& accessor, size_t element, int component) {
  Stored value;
  std::memcpy(&value,
              accessor.bytes.data() + element * accessor.stride + component * sizeof(Stored),
              sizeof(Stored));
  return value;
}

template <class Stored>
void ConvertToFloats(const Accessor& accessor, float* to, int floats_apart) {
  const bool normalised = accessor.normalised && std::is_integral_v<Stored>;
  constexpr auto kLargest = static_cast<float>(std::numeric_limits<Stored>::max());
  for (size_t i = 0; i < accessor.count; ++i, to += floats_apart) {
    for (int c = 0; c < accessor.components; ++c) {
      const auto value = static_cast<float>(ComponentAt<Stored>(accessor, i, c));
      if (!std::isfinite(value)) accessor.source.Refuse("holds a value that is not finite");
      to[c] = normalised ? std::max(value / kLargest, -1.0f) : value;
    }
  }
}

ComponentType TypeOf(const Json& code) {
  const size_t number = code.Size();
  if (number < 5120 || number > 5126 || number == 5124) code.Refuse("is not a component type");
  return static_cast<ComponentType>(number);
}

int ComponentsOf(const Json& type) {
  constexpr std::array kComponents = {1, 2, 3, 4, 16};
  return kComponents.at(type.Choice<size_t>({"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"}));
}

// Gives `layout` the bytes that its source's bufferView and byteOffset name.
Accessor Bind(Document& document, Accessor layout) {
  const Json index = layout.source["bufferView"];
  const Bytes view = document.View(index);
  const Json stride = index.In(document["bufferViews"])["byteStride"];
  const size_t size = layout.ElementSize();
  layout.stride = stride.Size(0) == 0 ? size : stride.Size();
  if (layout.stride < size || layout.stride > 256) stride.Refuse("must be {} to 256", size);

  const size_t offset = layout.source["byteOffset"].Size(0);
  const size_t length = layout.count == 0 ? 0 : (layout.count - 1) * layout.stride + size;
  if (offset + length > view.size()) {
    layout.source.Refuse("ends at byte {} of a buffer view of {}", offset + length, view.size());
  }
  layout.bytes = view.Part(offset, length);
  return layout;
}

// Writes a sparse accessor's values over its `packed` elements.
void Substitute(Document& document, const Accessor& accessor, std::string& packed) {
  const Json sparse = accessor.source["sparse"];
  const size_t count = sparse["count"].Size();
  const std::vector<uint32_t> places =
      Bind(document, {.source = sparse["indices"],
                      .count = count,
                      .type = TypeOf(sparse["indices"]["componentType"])})
          .ReadIntegers(1);
  const Accessor values = Bind(document, {.source = sparse["values"],
                                          .count = count,
                                          .components = accessor.components,
                                          .type = accessor.type});
  const size_t size = accessor.ElementSize();
  for (size_t i = 0; i < count; ++i) {
    if (places[i] >= accessor.count) {
      sparse.Refuse("names element {} of {}", places[i], accessor.count);
    }
    std::memcpy(&packed[places[i] * size], values.bytes.data() + i * values.stride, size);
  }
}

}  // namespace

size_t Accessor::ElementSize() const {
  return components * WithType(type, [](auto zero) { return sizeof(zero); });
}

Accessor Accessor::Slice(size_t first, size_t slice_count) const {
  Accessor slice = *this;
  slice.bytes = bytes.Part(first * stride, std::string_view::npos);
  slice.count = slice_count;
  return slice;
}

void Accessor::RequireComponents(int least, int most) const {
  if (components < least || components > most) {
    source.Refuse("has {} component(s) where {} are needed", components, most);
  }
}

void Accessor::ReadFloats(float* to, int floats_apart) const {
  WithType(type, [&](auto zero) { ConvertToFloats<decltype(zero)>(*this, to, floats_apart); });
}

std::vector<uint32_t> Accessor::ReadIntegers(int wanted_components) const {
  RequireComponents(wanted_components, wanted_components);
  std::vector<uint32_t> result(count * components);
  WithType(type, [&]<class Stored>(Stored) {
    if constexpr (std::is_unsigned_v<Stored>) {
      uint32_t* to = result.data();
      for (size_t i = 0; i < count; ++i) {
        for (int c = 0; c < components; ++c) *to++ = ComponentAt<Stored>(*this, i, c);
      }
    } else {
      source.Refuse("must hold unsigned integers");
    }
  });
  return result;
}

Accessor OpenAccessor(Document& document, const Json& index) {
  const Json json = index.In(document["accessors"]);
  Accessor accessor{.source = json,
                    .count = json["count"].Size(),
                    .components = ComponentsOf(json["type"]),
                    .type = TypeOf(json["componentType"]),
                    .normalised = json["normalized"].Flag(false)};
  const bool stored = static_cast<bool>(json["bufferView"]);
  if (stored) accessor = Bind(document, accessor);
  if (stored && !json["sparse"]) return accessor;

  // Elements that are not stored are zero. They go with others that are, each of a byte or more.
  constexpr size_t kFreeElements = 1 << 20;
  if (accessor.count > kFreeElements + document.bytes_read()) {
    json.Refuse("claims {} elements, more than the file can hold", accessor.count);
  }
  const size_t size = accessor.ElementSize();
  document.Spend(json, accessor.count * size);
  std::string packed(accessor.count * size, '\0');
  for (size_t i = 0; stored && i < accessor.count; ++i) {
    std::memcpy(&packed[i * size], accessor.bytes.data() + i * accessor.stride, size);
  }
  if (json["sparse"]) Substitute(document, accessor, packed);
  accessor.bytes = Bytes(std::move(packed));
  accessor.stride = size;
  return accessor;
}

}  // namespace lensref::gltf
