#include "gpu/staging.h"

#include <algorithm>
#include <cstring>

#include "base/parallel.h"

namespace lensref {
namespace {

constexpr size_t kRowAlignment = 256;  // Also that of a constant buffer.
constexpr size_t kSliceAlignment = 512;

size_t Aligned(size_t bytes, size_t alignment) {
  return (bytes + alignment - 1) / alignment * alignment;
}

StagedTexture Place(const TextureSpec& spec, size_t& end) {
  // Rows of twice the alignment that they need keep every slice aligned, with no gap between.
  const size_t row = Aligned(size_t{1} * spec.width * FactsOf(spec.format).bytes, kSliceAlignment);
  const StagedTexture footprint{end, row, row * spec.height};
  end += footprint.slice_bytes * spec.slices;
  return footprint;
}

// Calls `copy(plane, y, offset)` for each row of each slice, with the slice's first plane.
template <class Copy>
void ForEachRow(const Image& image, const StagedTexture& footprint, const Copy& copy) {
  ParallelFor(image.height() * image.slices(), 64, [&](Range rows) {
    for (int row = rows.begin; row < rows.end; ++row) {
      copy(row / image.height() * image.channels(), row % image.height(),
           footprint.offset + row * footprint.row_bytes);
    }
  });
}

void Interleave(const Upload& upload, const StagedTexture& footprint, std::byte* memory) {
  const Image& image = *upload.image;
  const int stride = FactsOf(upload.texture->spec().format).channels;
  ForEachRow(image, footprint, [&](int plane, int y, size_t offset) {
    std::array<const uint32_t*, 4> rows = {};
    for (int c = 0; c < image.channels(); ++c) rows[c] = image.UintRow(plane + c, y);
    // In order, since the memory may be write-combined.
    auto* texel = reinterpret_cast<uint32_t*>(memory + offset);
    for (int x = 0; x < image.width(); ++x) {
      for (int c = 0; c < stride; ++c) *texel++ = rows[c] != nullptr ? rows[c][x] : 0;
    }
  });
}

void Deinterleave(const Download& download, const StagedTexture& footprint,
                  const std::byte* memory) {
  Image& image = *download.image;
  const int stride = FactsOf(download.texture->spec().format).channels;
  ForEachRow(image, footprint, [&](int plane, int y, size_t offset) {
    const auto* texels = reinterpret_cast<const uint32_t*>(memory + offset);
    for (int c = 0; c < image.channels(); ++c) {
      uint32_t* const row = image.UintRow(plane + c, y);
      for (int x = 0; x < image.width(); ++x) row[x] = texels[x * stride + c];
    }
  });
}

}  // namespace

StagingLayout::StagingLayout(const Batch& batch) : batch_(batch) {
  for (const Upload& upload : batch.uploads)
    uploads_.push_back(Place(upload.texture->spec(), upload_bytes_));
  for (const Download& download : batch.downloads)
    downloads_.push_back(Place(download.texture->spec(), download_bytes_));
  for (const Launch& launch : batch.launches) {
    std::vector<size_t>& offsets = constants_.emplace_back();
    for (const ShaderResource& resource : launch.pipeline->shader().resources) {
      offsets.push_back(upload_bytes_);
      upload_bytes_ += ConstantBytes(resource);
    }
  }
}

size_t StagingLayout::ConstantBytes(const ShaderResource& buffer) {
  return Aligned(buffer.bytes, kRowAlignment);
}

void StagingLayout::Pack(void* upload_memory) const {
  auto* const memory = static_cast<std::byte*>(upload_memory);
  for (size_t i = 0; i < uploads_.size(); ++i) Interleave(batch_.uploads[i], uploads_[i], memory);
  for (size_t i = 0; i < constants_.size(); ++i) {
    const Launch& launch = batch_.launches[i];
    for (size_t j = 0; j < launch.arguments.size(); ++j) {
      std::vector<uint32_t> words = launch.arguments[j].constants;
      words.resize(ConstantBytes(launch.pipeline->shader().resources[j]) / 4);
      std::ranges::copy(words, reinterpret_cast<uint32_t*>(memory + constants_[i][j]));
    }
  }
}

void StagingLayout::Unpack(const void* download_memory) const {
  for (size_t i = 0; i < downloads_.size(); ++i) {
    Deinterleave(batch_.downloads[i], downloads_[i],
                 static_cast<const std::byte*>(download_memory));
  }
}

}  // namespace lensref
