// Where a batch's pixels and constants lie in the buffers that host and device share.
#pragma once

#include <cstddef>
#include <vector>

#include "gpu/device.h"

namespace lensref {

// The slices of one texture, aligned as Direct3D 12 asks, which suits Vulkan too.
struct StagedTexture {
  size_t offset = 0;
  size_t row_bytes = 0;
  size_t slice_bytes = 0;
};

class StagingLayout {
 public:
  explicit StagingLayout(const Batch& batch);

  size_t upload_bytes() const { return upload_bytes_; }
  size_t download_bytes() const { return download_bytes_; }
  const StagedTexture& upload(size_t index) const { return uploads_[index]; }
  const StagedTexture& download(size_t index) const { return downloads_[index]; }
  // The offset in the upload buffer of a launch's constants.
  size_t constants(size_t launch, size_t argument) const { return constants_[launch][argument]; }

  // The size of the view of a constant buffer.
  static size_t ConstantBytes(const ShaderResource& buffer);

  void Pack(void* upload_memory) const;
  void Unpack(const void* download_memory) const;

 private:
  const Batch& batch_;
  std::vector<StagedTexture> uploads_;
  std::vector<StagedTexture> downloads_;
  std::vector<std::vector<size_t>> constants_;
  // No buffer may be empty, so each starts with one unused block.
  size_t upload_bytes_ = 512;
  size_t download_bytes_ = 512;
};

}  // namespace lensref
