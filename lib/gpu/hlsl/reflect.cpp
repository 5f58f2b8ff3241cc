#include "gpu/hlsl/reflect.h"

#include <algorithm>
#include <cstring>
#include <spirv_cross.hpp>

#include "base/error.h"
#include "base/text.h"
#include "gpu/hlsl/remainder.h"

namespace lensref {
namespace {

using spirv_cross::SPIRType;

ScalarType ScalarOf(const SPIRType& type, const std::string& name) {
  if (type.basetype == SPIRType::Float) return ScalarType::kFloat;
  if (type.basetype == SPIRType::Int) return ScalarType::kInt;
  if (type.basetype == SPIRType::UInt) return ScalarType::kUint;
  Fail("'{}' is not made of 32-bit numbers", name);
}

TextureFormat StorageFormatOf(spv::ImageFormat format, const std::string& name) {
  switch (format) {
    case spv::ImageFormatRgba32f:
      return TextureFormat::kRgba32Float;
    case spv::ImageFormatRg32f:
      return TextureFormat::kRg32Float;
    case spv::ImageFormatR32f:
      return TextureFormat::kR32Float;
    case spv::ImageFormatR32ui:
      return TextureFormat::kR32Uint;
    case spv::ImageFormatRgba16f:
      return TextureFormat::kRgba16Float;
    case spv::ImageFormatRgba8:
      return TextureFormat::kRgba8Unorm;
    default:
      Fail("the elements of '{}' must be float, float2, float3, float4 or uint", name);
  }
}

// The compilers name the buffer of loose globals, and the type of a cbuffer, each in its own way.
std::string BufferName(const spirv_cross::Compiler& module, const spirv_cross::Resource& buffer) {
  const std::string& variable = module.get_name(buffer.id);
  const std::string name = variable.empty() ? buffer.name : variable;
  return name.starts_with("$Global") ? "$Globals" : name;
}

class Reflection {
 public:
  explicit Reflection(std::vector<uint32_t> words) : words_(std::move(words)), module_(words_) {}

  CompiledShader Read() {
    const auto used = module_.get_shader_resources(module_.get_active_interface_variables());
    for (const auto* list : {&used.storage_buffers, &used.sampled_images,
                             &used.push_constant_buffers, &used.acceleration_structures}) {
      for (const auto& resource : *list) Unsupported(BufferName(module_, resource));
    }
    for (const auto& buffer : used.uniform_buffers) AddConstants(buffer);
    for (const auto& image : used.separate_images) AddTexture(image, ResourceKind::kTexture);
    for (const auto& sampler : used.separate_samplers) Add(sampler, ResourceKind::kSampler);
    for (const auto& image : used.storage_images) AddTexture(image, ResourceKind::kStorage);

    for (const auto& input : module_.get_shader_resources().stage_inputs) {
      // By location, since a compiler may drop an input that is not used.
      const size_t location = Decoration(input.id, spv::DecorationLocation);
      shader_.varyings.resize(std::max(shader_.varyings.size(), location + 1));
      shader_.varyings[location].components =
          static_cast<int>(module_.get_type(input.type_id).vecsize);
    }
    for (const auto& output : used.stage_outputs) {
      shader_.targets.push_back(Decoration(output.id, spv::DecorationLocation));
    }
    for (uint32_t axis = 0; axis < 3; ++axis) {
      shader_.group[axis] =
          static_cast<int>(module_.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis));
    }
    shader_.entry = module_.get_entry_points_and_stages().front().name;
    shader_.code.assign(reinterpret_cast<const char*>(words_.data()), words_.size() * 4);
    return std::move(shader_);
  }

 private:
  [[noreturn]] static void Unsupported(const std::string& name) {
    Fail(
        "cannot bind '{}': only constant buffers, samplers, and single 2D textures or texture "
        "arrays can be bound",
        name);
  }

  int Decoration(spirv_cross::ID id, spv::Decoration decoration) const {
    return static_cast<int>(module_.get_decoration(id, decoration));
  }

  void Redecorate(spirv_cross::VariableID id, spv::Decoration decoration, size_t value) {
    uint32_t offset = 0;
    if (!module_.get_binary_offset_for_decoration(id, decoration, offset)) {
      Fail("the compiler gave '{}' no binding", module_.get_name(id));
    }
    words_[offset] = static_cast<uint32_t>(value);
  }

  ShaderResource& Add(const spirv_cross::Resource& resource, ResourceKind kind) {
    if (!module_.get_type(resource.type_id).array.empty()) Unsupported(resource.name);
    Redecorate(resource.id, spv::DecorationBinding, shader_.resources.size());
    Redecorate(resource.id, spv::DecorationDescriptorSet, 0);
    return shader_.resources.emplace_back(
        ShaderResource{.name = resource.name,
                       .kind = kind,
                       .slot = Decoration(resource.id, spv::DecorationBinding) - BindingShift(kind),
                       .space = Decoration(resource.id, spv::DecorationDescriptorSet)});
  }

  void AddTexture(const spirv_cross::Resource& resource, ResourceKind kind) {
    const auto& image = module_.get_type(resource.type_id).image;
    if (image.dim != spv::Dim2D || image.ms) Unsupported(resource.name);
    ShaderResource& texture = Add(resource, kind);
    texture.array = image.arrayed;
    texture.scalar = ScalarOf(module_.get_type(image.type), resource.name);
    if (kind == ResourceKind::kStorage) {
      texture.storage_format = StorageFormatOf(image.format, resource.name);
    }
  }

  void AddConstants(const spirv_cross::Resource& resource) {
    const SPIRType& type = module_.get_type(resource.base_type_id);
    ShaderResource& buffer = Add(resource, ResourceKind::kConstants);
    buffer.name = BufferName(module_, resource);
    buffer.bytes = static_cast<int>(module_.get_declared_struct_size(type));
    const auto ranges = module_.get_active_buffer_ranges(resource.id);
    for (uint32_t member = 0; member < type.member_types.size(); ++member) {
      // A buffer that is loaded whole shows no ranges.
      const bool used = ranges.empty() || std::ranges::any_of(ranges, [&](const auto& range) {
                          return range.index == member;
                        });
      AddMember(type, member, {.used = used}, buffer.fields);
    }
  }

  // `field` arrives with the name and offset of the struct that holds the member.
  void AddMember(const SPIRType& parent, uint32_t member, ConstantField field,
                 std::vector<ConstantField>& fields) const {
    const SPIRType& type = module_.get_type(parent.member_types[member]);
    field.name += module_.get_member_name(parent.self, member);
    field.offset += static_cast<int>(module_.type_struct_member_offset(parent, member));
    const bool is_struct = type.basetype == SPIRType::Struct;
    if (type.array.size() > (is_struct ? 0U : 1U)) {
      if (field.used) Fail("cannot bind '{}': it is an array of structs or of arrays", field.name);
      return;
    }
    if (is_struct) {
      field.name += '.';
      for (uint32_t i = 0; i < type.member_types.size(); ++i) AddMember(type, i, field, fields);
      return;
    }
    field.scalar = ScalarOf(type, field.name);
    // Both compilers store the rows of an HLSL matrix in what SPIR-V calls its columns.
    field.columns = static_cast<int>(type.vecsize);
    field.rows = static_cast<int>(type.columns);
    if (field.rows > 1) {
      field.row_stride = static_cast<int>(module_.type_struct_member_matrix_stride(parent, member));
      if (module_.has_member_decoration(parent.self, member, spv::DecorationRowMajor)) {
        std::swap(field.row_stride, field.column_stride);
      }
    }
    if (!type.array.empty()) {
      field.elements = static_cast<int>(type.array.front());
      field.element_stride =
          static_cast<int>(module_.type_struct_member_array_stride(parent, member));
    }
    fields.push_back(std::move(field));
  }

  std::vector<uint32_t> words_;
  spirv_cross::Compiler module_;
  CompiledShader shader_;
};

// The rows, split into words, of the table under `title` in a listing's opening comment.
std::vector<std::vector<std::string>> TableRows(std::string_view listing, std::string_view title) {
  std::vector<std::vector<std::string>> rows;
  const size_t start = listing.find(title);
  if (start == std::string_view::npos) Fail("DXC's listing has no table \"{}\"", title);
  listing.remove_prefix(listing.find('\n', listing.find("; ---", start)) + 1);
  for (const std::string& line : Split(listing, '\n')) {
    std::vector<std::string> words = Split(Trim(line), ' ');
    std::erase_if(words, [](const std::string& word) { return word.empty() || word == ";"; });
    if (words.size() < 6) break;
    rows.push_back(std::move(words));
  }
  return rows;
}

// The number that ends a word such as "cb2" or "space1".
int TrailingNumber(std::string_view word) {
  return static_cast<int>(
      ParseNumber(word.substr(word.find_last_not_of("0123456789") + 1)).value_or(0));
}

}  // namespace

CompiledShader ReflectSpirv(std::string_view spirv) {
  std::vector<uint32_t> words(spirv.size() / 4);
  std::memcpy(words.data(), spirv.data(), words.size() * 4);
  try {
    return Reflection(WithDefinedRemainders(words)).Read();
  } catch (const spirv_cross::CompilerError& error) {
    Fail("cannot read the compiled shader: {}", error.what());
  }
}

void ReflectDxilListing(std::string_view listing, CompiledShader& shader) {
  // Name, type, format, dimension, ID, register and space, count.
  std::vector<ShaderResource> bound;
  for (const auto& row : TableRows(listing, "; Resource Bindings:")) {
    const auto resource = std::ranges::find(shader.resources, row[0], &ShaderResource::name);
    if (resource == shader.resources.end()) Fail("cannot bind '{}'", row[0]);
    const std::vector<std::string> place = Split(row[row.size() - 2], ',');
    bound.push_back(*resource);
    bound.back().slot = TrailingNumber(place[0]);
    bound.back().space = place.size() > 1 ? TrailingNumber(place[1]) : 0;
  }
  shader.resources = std::move(bound);

  // Name, index, mask, register, system value, format.
  shader.varyings.clear();
  for (const auto& row : TableRows(listing, "; Input signature:")) {
    if (row[4] != "NONE") continue;
    shader.varyings.push_back({static_cast<int>(row[2].size()), row[0] + row[1], row[3] == "0"});
  }
}

}  // namespace lensref
