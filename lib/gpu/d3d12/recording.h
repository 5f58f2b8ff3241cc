#pragma once

#include <map>

#include "gpu/d3d12/objects.h"
#include "gpu/staging.h"

namespace lensref::d3d12 {

// One batch as a closed command list, with the descriptors and timers that it refers to.
class Recording {
 public:
  // Timestamps i and i + 1 enclose launch i. They are written to `download` after the pixels.
  Recording(ID3D12Device* device, const Batch& batch, const StagingLayout& staging,
            const HostBuffer& upload, const HostBuffer& download);

  ID3D12CommandList* list() const { return list_.get(); }

 private:
  D3d12Texture& Use(GpuTexture* texture, D3D12_RESOURCE_STATES state);
  void AwaitWrites();
  void Copy(GpuTexture* texture, const HostBuffer& buffer, const StagedTexture& footprint);
  void Clear(const TextureFill& fill);
  void Run(const Launch& launch, size_t index);
  D3D12_GPU_DESCRIPTOR_HANDLE Descriptor(const ShaderResource& resource, const Argument& argument,
                                         size_t constants_offset);
  void Draw(const std::vector<GpuTexture*>& targets);

  ID3D12Device* device_;
  const StagingLayout& staging_;
  const HostBuffer& upload_;
  DescriptorHeap views_, clear_views_, target_views_, samplers_;
  std::map<SamplerSpec, UINT> sampler_indices_;
  Com<ID3D12QueryHeap> timers_;
  Com<ID3D12CommandAllocator> allocator_;
  Com<ID3D12GraphicsCommandList> list_;
};

}  // namespace lensref::d3d12
