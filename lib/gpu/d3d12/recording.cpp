#include "gpu/d3d12/recording.h"

namespace lensref::d3d12 {
namespace {

constexpr size_t kSamplerKinds = 8;  // Two filters by four address modes.

// Enough for any one of the heaps of views.
size_t CountDescriptors(const Batch& batch) {
  size_t count = 0;
  for (const Launch& launch : batch.launches)
    count += launch.arguments.size() + launch.fills.size() + launch.targets.size();
  return count;
}

}  // namespace

Recording::Recording(ID3D12Device* device, const Batch& batch, const StagingLayout& staging,
                     const HostBuffer& upload, const HostBuffer& download)
    : device_(device),
      staging_(staging),
      upload_(upload),
      views_(device, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, CountDescriptors(batch), true),
      clear_views_(device, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, CountDescriptors(batch), false),
      target_views_(device, D3D12_DESCRIPTOR_HEAP_TYPE_RTV, CountDescriptors(batch), false),
      samplers_(device, D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, kSamplerKinds, true) {
  const auto launches = static_cast<UINT>(batch.launches.size());
  const D3D12_QUERY_HEAP_DESC timers{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, launches + 1};
  Check(device->CreateQueryHeap(&timers, timers_.Id(), timers_.Out()), "make timers");
  Check(device->CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE_DIRECT, allocator_.Id(),
                                       allocator_.Out()),
        "record the frame");
  Check(device->CreateCommandList(0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator_.get(), nullptr,
                                  list_.Id(), list_.Out()),
        "record the frame");
  ID3D12DescriptorHeap* const heaps[] = {views_.get(), samplers_.get()};
  list_->SetDescriptorHeaps(2, heaps);

  for (size_t i = 0; i < batch.uploads.size(); ++i)
    Copy(batch.uploads[i].texture, upload, staging.upload(i));
  for (UINT i = 0; i <= launches; ++i) {
    AwaitWrites();
    list_->EndQuery(timers_.get(), D3D12_QUERY_TYPE_TIMESTAMP, i);
    if (i < launches) Run(batch.launches[i], i);
  }
  for (size_t i = 0; i < batch.downloads.size(); ++i)
    Copy(batch.downloads[i].texture, download, staging.download(i));
  list_->ResolveQueryData(timers_.get(), D3D12_QUERY_TYPE_TIMESTAMP, 0, launches + 1,
                          download.resource.get(), staging.download_bytes());
  Check(list_->Close(), "record the frame");
}

D3d12Texture& Recording::Use(GpuTexture* texture, D3D12_RESOURCE_STATES state) {
  auto& native = static_cast<D3d12Texture&>(*texture);
  if (native.state != state) {
    D3D12_RESOURCE_BARRIER barrier{D3D12_RESOURCE_BARRIER_TYPE_TRANSITION};
    barrier.Transition = {native.resource.get(), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
                          native.state, state};
    list_->ResourceBarrier(1, &barrier);
    native.state = state;
  }
  return native;
}

void Recording::AwaitWrites() {
  const D3D12_RESOURCE_BARRIER barrier{D3D12_RESOURCE_BARRIER_TYPE_UAV};
  list_->ResourceBarrier(1, &barrier);
}

void Recording::Copy(GpuTexture* texture, const HostBuffer& buffer,
                     const StagedTexture& footprint) {
  const TextureSpec& spec = texture->spec();
  const D3d12Texture& native = Use(
      texture, buffer.readback ? D3D12_RESOURCE_STATE_COPY_SOURCE : D3D12_RESOURCE_STATE_COPY_DEST);
  for (int slice = 0; slice < spec.slices; ++slice) {
    D3D12_TEXTURE_COPY_LOCATION on_device{native.resource.get(),
                                          D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
    on_device.SubresourceIndex = slice;
    D3D12_TEXTURE_COPY_LOCATION on_host{buffer.resource.get(),
                                        D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    on_host.PlacedFootprint = {
        footprint.offset + slice * footprint.slice_bytes,
        {DxgiFormat(spec.format), static_cast<UINT>(spec.width), static_cast<UINT>(spec.height), 1,
         static_cast<UINT>(footprint.row_bytes)}};
    list_->CopyTextureRegion(buffer.readback ? &on_host : &on_device, 0, 0, 0,
                             buffer.readback ? &on_device : &on_host, nullptr);
  }
}

void Recording::Clear(const TextureFill& fill) {
  const D3d12Texture& texture = Use(fill.texture, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  // A clear wants the same view twice: once where shaders see it, and once where they do not.
  const D3D12_UNORDERED_ACCESS_VIEW_DESC view = texture.WriteView();
  const UINT seen = views_.Take();
  const D3D12_CPU_DESCRIPTOR_HANDLE unseen = clear_views_.Cpu(clear_views_.Take());
  device_->CreateUnorderedAccessView(texture.resource.get(), nullptr, &view, views_.Cpu(seen));
  device_->CreateUnorderedAccessView(texture.resource.get(), nullptr, &view, unseen);
  const UINT bits[] = {fill.bits, fill.bits, fill.bits, fill.bits};
  list_->ClearUnorderedAccessViewUint(views_.Gpu(seen), unseen, texture.resource.get(), bits, 0,
                                      nullptr);
}

void Recording::Run(const Launch& launch, size_t index) {
  for (const TextureFill& fill : launch.fills) Clear(fill);
  if (!launch.fills.empty()) AwaitWrites();
  const auto& pipeline = static_cast<const D3d12Pipeline&>(*launch.pipeline);
  const bool compute = launch.targets.empty();
  list_->SetPipelineState(pipeline.state.get());
  if (compute) {
    list_->SetComputeRootSignature(pipeline.signature.get());
  } else {
    list_->SetGraphicsRootSignature(pipeline.signature.get());
  }
  for (UINT i = 0; i < launch.arguments.size(); ++i) {
    const D3D12_GPU_DESCRIPTOR_HANDLE table = Descriptor(
        pipeline.shader().resources[i], launch.arguments[i], staging_.constants(index, i));
    if (compute) {
      list_->SetComputeRootDescriptorTable(i, table);
    } else {
      list_->SetGraphicsRootDescriptorTable(i, table);
    }
  }
  if (compute) {
    list_->Dispatch(launch.groups[0], launch.groups[1], launch.groups[2]);
  } else {
    Draw(launch.targets);
  }
}

D3D12_GPU_DESCRIPTOR_HANDLE Recording::Descriptor(const ShaderResource& resource,
                                                  const Argument& argument,
                                                  size_t constants_offset) {
  if (resource.kind == ResourceKind::kSampler) {
    const auto [entry, added] = sampler_indices_.emplace(argument.sampler, samplers_.taken());
    const D3D12_SAMPLER_DESC sampler = Describe(argument.sampler);
    if (added) device_->CreateSampler(&sampler, samplers_.Cpu(samplers_.Take()));
    return samplers_.Gpu(entry->second);
  }
  const UINT index = views_.Take();
  if (resource.kind == ResourceKind::kConstants) {
    const D3D12_CONSTANT_BUFFER_VIEW_DESC view{
        upload_.resource->GetGPUVirtualAddress() + constants_offset,
        static_cast<UINT>(StagingLayout::ConstantBytes(resource))};
    device_->CreateConstantBufferView(&view, views_.Cpu(index));
  } else if (resource.kind == ResourceKind::kTexture) {
    const D3d12Texture& texture =
        Use(argument.texture, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE |
                                  D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    const D3D12_SHADER_RESOURCE_VIEW_DESC view = texture.ReadView();
    device_->CreateShaderResourceView(texture.resource.get(), &view, views_.Cpu(index));
  } else {
    const D3d12Texture& texture = Use(argument.texture, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    const D3D12_UNORDERED_ACCESS_VIEW_DESC view = texture.WriteView();
    device_->CreateUnorderedAccessView(texture.resource.get(), nullptr, &view, views_.Cpu(index));
  }
  return views_.Gpu(index);
}

void Recording::Draw(const std::vector<GpuTexture*>& targets) {
  constexpr float kZero[4] = {};
  std::vector<D3D12_CPU_DESCRIPTOR_HANDLE> views;
  for (GpuTexture* const target : targets) {
    views.push_back(target_views_.Cpu(target_views_.Take()));
    device_->CreateRenderTargetView(Use(target, D3D12_RESOURCE_STATE_RENDER_TARGET).resource.get(),
                                    nullptr, views.back());
    list_->ClearRenderTargetView(views.back(), kZero, 0, nullptr);
  }
  const TextureSpec& spec = targets.front()->spec();
  const D3D12_VIEWPORT viewport{
      0, 0, static_cast<float>(spec.width), static_cast<float>(spec.height), 0, 1};
  const D3D12_RECT scissor{0, 0, spec.width, spec.height};
  list_->OMSetRenderTargets(static_cast<UINT>(views.size()), views.data(), FALSE, nullptr);
  list_->RSSetViewports(1, &viewport);
  list_->RSSetScissorRects(1, &scissor);
  list_->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
  list_->DrawInstanced(3, 1, 0, 0);
}

}  // namespace lensref::d3d12
