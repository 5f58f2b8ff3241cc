// Uncompressed DDS, as GPU debuggers save render targets. OpenImageIO takes the other kinds.
#include <half.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/parallel.h"
#include "image/formats/formats.h"

namespace lensref {
namespace {

// Places in the file, from the DDS_HEADER and DDS_HEADER_DXT10 structures.
constexpr size_t kHeightAt = 12;
constexpr size_t kWidthAt = 16;
constexpr size_t kFourCcAt = 84;
constexpr size_t kHeaderSize = 128;
constexpr size_t kDx10HeaderSize = 20;

// One channel within a pixel. A kHalf of 10 or 11 bits has no sign and a shorter mantissa.
struct Field {
  const char* name;
  SampleType type;
  int bits;
};

struct Layout {
  const char* name;
  std::vector<uint32_t> dxgi;  // DXGI_FORMAT values, with the typeless and view forms.
  uint32_t d3d9;               // The D3DFORMAT value that older files have as their FourCC.
  int pixel_size;
  std::vector<Field> fields;
  bool srgb = false;
};

const std::vector<Layout>& Layouts() {
  using enum SampleType;
  const auto rgba = [](size_t count, SampleType type, int bits) {
    std::vector<Field> all = {
        {"R", type, bits}, {"G", type, bits}, {"B", type, bits}, {"A", type, bits}};
    all.resize(count);
    return all;
  };
  static const std::vector<Layout> layouts = {
      {"R32G32B32A32_FLOAT", {1, 2}, 116, 16, rgba(4, kFloat, 32)},
      {"R32G32B32_FLOAT", {5, 6}, 0, 12, rgba(3, kFloat, 32)},
      {"R16G16B16A16_FLOAT", {9, 10}, 113, 8, rgba(4, kHalf, 16)},
      {"R16G16B16A16_UNORM", {11}, 36, 8, rgba(4, kUnorm16, 16)},
      {"R32G32_FLOAT", {15, 16}, 115, 8, rgba(2, kFloat, 32)},
      {"D32_FLOAT_S8X24_UINT", {19, 20, 21}, 0, 8, rgba(1, kFloat, 32)},
      {"R11G11B10_FLOAT", {26}, 0, 4, {{"R", kHalf, 11}, {"G", kHalf, 11}, {"B", kHalf, 10}}},
      {"R8G8B8A8_UNORM", {27, 28, 29}, 0, 4, rgba(4, kUnorm8, 8), true},
      {"R16G16_FLOAT", {33, 34}, 112, 4, rgba(2, kHalf, 16)},
      {"R16G16_UNORM", {35}, 0, 4, rgba(2, kUnorm16, 16)},
      {"R32_FLOAT or D32_FLOAT", {39, 40, 41}, 114, 4, rgba(1, kFloat, 32)},
      {"D24_UNORM_S8_UINT", {44, 45, 46}, 0, 4, rgba(1, kUnorm24, 24)},
      {"R16_FLOAT", {54}, 111, 2, rgba(1, kHalf, 16)},
      {"R16_UNORM or D16_UNORM", {53, 55, 56}, 0, 2, rgba(1, kUnorm16, 16)}};
  return layouts;
}

float Decode(const Field& field, const char* pixel, int first_bit) {
  uint32_t word = 0;
  std::memcpy(&word, pixel + first_bit / 8, DivideUp(first_bit % 8 + field.bits, 8));
  const auto mask = static_cast<uint32_t>((uint64_t{1} << field.bits) - 1);
  const uint32_t bits = word >> first_bit % 8 & mask;
  if (field.type == SampleType::kFloat) return std::bit_cast<float>(bits);
  if (field.type != SampleType::kHalf) return static_cast<float>(bits) / static_cast<float>(mask);
  return imath_half_to_float(static_cast<uint16_t>(bits << std::max(15 - field.bits, 0)));
}

void ReadPixels(const FileReader& file, uint64_t start, const Layout& layout, Image& image) {
  const size_t row_size = static_cast<size_t>(image.width()) * layout.pixel_size;
  ParallelFor(image.height(), 16, [&](Range rows) {
    for (int y = rows.begin; y < rows.end; ++y) {
      const std::string bytes = file.Read(start + row_size * y, row_size);
      for (int plane = 0, first_bit = 0; const Field& field : layout.fields) {
        float* const row = image.Row(plane++, y);
        for (int x = 0; x < image.width(); ++x) {
          row[x] = Decode(field, &bytes[static_cast<size_t>(x) * layout.pixel_size], first_bit);
        }
        first_bit += field.bits;
      }
    }
  });
}

}  // namespace

std::optional<ImageFile> ReadDds(const FileReader& file) {
  const std::string header = file.Read(0, kHeaderSize);
  const bool dx10 = header.compare(kFourCcAt, 4, "DX10") == 0;
  const auto code =
      LoadNumber<uint32_t>(dx10 ? file.Read(kHeaderSize, 4).data() : &header[kFourCcAt]);
  const auto layout = std::ranges::find_if(Layouts(), [&](const Layout& known) {
    return dx10 ? std::ranges::count(known.dxgi, code) != 0 : code != 0 && known.d3d9 == code;
  });
  if (layout == Layouts().end()) return std::nullopt;

  const auto width = LoadNumber<uint32_t>(&header[kWidthAt]);
  const auto height = LoadNumber<uint32_t>(&header[kHeightAt]);
  CheckImageSize(width, height);
  CheckClaim(1.0 * width * height * layout->pixel_size, file.size(), 1);
  const auto image = NewImage(width, height, static_cast<int>(layout->fields.size()));
  ReadPixels(file, kHeaderSize + (dx10 ? kDx10HeaderSize : 0), *layout, *image);

  ImageFile result;
  result.data_window = result.display_window = {0, 0, image->width(), image->height()};
  for (int plane = 0; const Field& field : layout->fields) {
    result.channels.push_back({field.name, image, plane++, field.type});
  }
  result.transfer.srgb = layout->srgb;
  result.storage = fmt::format("DDS, {}", layout->name);
  return result;
}

}  // namespace lensref
