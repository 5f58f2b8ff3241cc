#include "gpu/d3d12/objects.h"

#include "base/error.h"

namespace lensref::d3d12 {
namespace {

void CreateResource(ID3D12Device* device, D3D12_HEAP_TYPE heap,
                    const D3D12_RESOURCE_DESC& description, D3D12_RESOURCE_STATES state,
                    Com<ID3D12Resource>& resource) {
  const D3D12_HEAP_PROPERTIES properties{heap};
  Check(device->CreateCommittedResource(&properties, D3D12_HEAP_FLAG_NONE, &description, state,
                                        nullptr, resource.Id(), resource.Out()),
        "allocate memory");
}

void CreateSignature(ID3D12Device* device, const CompiledShader& shader,
                     Com<ID3D12RootSignature>& signature) {
  constexpr D3D12_DESCRIPTOR_RANGE_TYPE kTypes[] = {
      D3D12_DESCRIPTOR_RANGE_TYPE_CBV, D3D12_DESCRIPTOR_RANGE_TYPE_SRV,
      D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, D3D12_DESCRIPTOR_RANGE_TYPE_UAV};
  const size_t count = shader.resources.size();
  std::vector<D3D12_DESCRIPTOR_RANGE> ranges(count);
  std::vector<D3D12_ROOT_PARAMETER> parameters(count);
  for (size_t i = 0; i < count; ++i) {
    const ShaderResource& resource = shader.resources[i];
    ranges[i] = {kTypes[static_cast<int>(resource.kind)], 1, static_cast<UINT>(resource.slot),
                 static_cast<UINT>(resource.space)};
    parameters[i].ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE;
    parameters[i].DescriptorTable = {1, &ranges[i]};
  }
  const D3D12_ROOT_SIGNATURE_DESC description{static_cast<UINT>(count), parameters.data()};
  Com<ID3DBlob> blob;
  Check(D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1_0, blob.TypedOut(),
                                    nullptr),
        "make a root signature");
  Check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                    signature.Id(), signature.Out()),
        "make a root signature");
}

D3D12_SHADER_BYTECODE BytecodeOf(const CompiledShader& shader) {
  return {shader.code.data(), shader.code.size()};
}

D3D12_GRAPHICS_PIPELINE_STATE_DESC DescribeGraphics(const PipelineSpec& spec,
                                                    ID3D12RootSignature* signature) {
  D3D12_GRAPHICS_PIPELINE_STATE_DESC description{
      .pRootSignature = signature,
      .VS = BytecodeOf(*spec.vertex),
      .PS = BytecodeOf(spec.shader),
      .SampleMask = ~0U,
      .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE},
      .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
      .NumRenderTargets = static_cast<UINT>(spec.targets.size()),
      .SampleDesc = {1, 0}};
  description.RasterizerState.DepthClipEnable = TRUE;
  description.BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL;
  for (size_t i = 0; i < spec.targets.size(); ++i)
    description.RTVFormats[i] = DxgiFormat(spec.targets[i]);
  return description;
}

}  // namespace

void Check(HRESULT result, const char* action) {
  if (SUCCEEDED(result)) return;
  if (result == E_OUTOFMEMORY) Fail("Direct3D 12 cannot {}: out of memory", action);
  // DXGI_ERROR_DEVICE_REMOVED, _HUNG and _RESET.
  const auto code = static_cast<uint32_t>(result);
  if (code >= 0x887A0005 && code <= 0x887A0007)
    Fail("Direct3D 12 cannot {}: the device was lost, as when a shader runs too long", action);
  Fail("Direct3D 12 cannot {}: error {:#x}", action, code);
}

D3d12Texture::D3d12Texture(ID3D12Device* device, const TextureSpec& spec) : GpuTexture(spec) {
  const bool storage = spec.use == TextureUse::kStorage;
  CreateResource(device, D3D12_HEAP_TYPE_DEFAULT,
                 {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                  .Width = static_cast<UINT64>(spec.width),
                  .Height = static_cast<UINT>(spec.height),
                  .DepthOrArraySize = static_cast<UINT16>(spec.slices),
                  .MipLevels = 1,
                  .Format = DxgiFormat(spec.format),
                  .SampleDesc = {1, 0},
                  .Flags = storage ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS
                                   : D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET},
                 state, resource);
}

D3D12_SHADER_RESOURCE_VIEW_DESC D3d12Texture::ReadView() const {
  D3D12_SHADER_RESOURCE_VIEW_DESC view{
      DxgiFormat(spec().format),
      spec().array ? D3D12_SRV_DIMENSION_TEXTURE2DARRAY : D3D12_SRV_DIMENSION_TEXTURE2D,
      D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  if (spec().array) {
    view.Texture2DArray = {.MipLevels = 1, .ArraySize = static_cast<UINT>(spec().slices)};
  } else {
    view.Texture2D = {.MipLevels = 1};
  }
  return view;
}

D3D12_UNORDERED_ACCESS_VIEW_DESC D3d12Texture::WriteView() const {
  D3D12_UNORDERED_ACCESS_VIEW_DESC view{
      DxgiFormat(spec().format),
      spec().array ? D3D12_UAV_DIMENSION_TEXTURE2DARRAY : D3D12_UAV_DIMENSION_TEXTURE2D};
  if (spec().array) view.Texture2DArray = {.ArraySize = static_cast<UINT>(spec().slices)};
  return view;
}

HostBuffer::HostBuffer(ID3D12Device* device, size_t size, D3D12_HEAP_TYPE heap)
    : bytes(size), readback(heap == D3D12_HEAP_TYPE_READBACK) {
  CreateResource(device, heap,
                 {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                  .Width = size,
                  .Height = 1,
                  .DepthOrArraySize = 1,
                  .MipLevels = 1,
                  .SampleDesc = {1, 0},
                  .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR},
                 readback ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_GENERIC_READ,
                 resource);
}

void* HostBuffer::Map() const {
  const D3D12_RANGE read{0, readback ? bytes : 0};
  void* memory = nullptr;
  Check(resource->Map(0, &read, &memory), "map a buffer");
  return memory;
}

void HostBuffer::Unmap() const {
  const D3D12_RANGE written{0, readback ? 0 : bytes};
  resource->Unmap(0, &written);
}

DescriptorHeap::DescriptorHeap(ID3D12Device* device, D3D12_DESCRIPTOR_HEAP_TYPE type, size_t count,
                               bool for_shaders)
    : step_(device->GetDescriptorHandleIncrementSize(type)) {
  // A heap may not be empty.
  const D3D12_DESCRIPTOR_HEAP_DESC description{
      type, static_cast<UINT>(count + 1),
      for_shaders ? D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE : D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
  Check(device->CreateDescriptorHeap(&description, heap_.Id(), heap_.Out()),
        "make a descriptor heap");
}

D3D12_CPU_DESCRIPTOR_HANDLE DescriptorHeap::Cpu(UINT index) const {
  return {heap_->GetCPUDescriptorHandleForHeapStart().ptr + index * step_};
}

D3D12_GPU_DESCRIPTOR_HANDLE DescriptorHeap::Gpu(UINT index) const {
  return {heap_->GetGPUDescriptorHandleForHeapStart().ptr + index * step_};
}

D3D12_SAMPLER_DESC Describe(const SamplerSpec& spec) {
  constexpr D3D12_TEXTURE_ADDRESS_MODE kModes[] = {
      D3D12_TEXTURE_ADDRESS_MODE_CLAMP, D3D12_TEXTURE_ADDRESS_MODE_WRAP,
      D3D12_TEXTURE_ADDRESS_MODE_MIRROR, D3D12_TEXTURE_ADDRESS_MODE_BORDER};
  const D3D12_TEXTURE_ADDRESS_MODE mode = kModes[static_cast<int>(spec.address)];
  return {.Filter = spec.filter == SamplerFilter::kLinear ? D3D12_FILTER_MIN_MAG_MIP_LINEAR
                                                          : D3D12_FILTER_MIN_MAG_MIP_POINT,
          .AddressU = mode,
          .AddressV = mode,
          .AddressW = mode,
          .MaxAnisotropy = 1,
          .ComparisonFunc = D3D12_COMPARISON_FUNC_NEVER};
}

D3d12Pipeline::D3d12Pipeline(ID3D12Device* device, const PipelineSpec& spec)
    : GpuPipeline(spec.shader) {
  CreateSignature(device, spec.shader, signature);
  const std::string action = fmt::format("make a pipeline for '{}'", spec.shader.entry);
  if (spec.vertex != nullptr) {
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC description = DescribeGraphics(spec, signature.get());
    Check(device->CreateGraphicsPipelineState(&description, state.Id(), state.Out()),
          action.c_str());
  } else {
    const D3D12_COMPUTE_PIPELINE_STATE_DESC description{signature.get(), BytecodeOf(spec.shader)};
    Check(device->CreateComputePipelineState(&description, state.Id(), state.Out()),
          action.c_str());
  }
}

}  // namespace lensref::d3d12
