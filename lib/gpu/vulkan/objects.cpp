#include "gpu/vulkan/objects.h"

#include "base/error.h"

namespace lensref::vulkan {
namespace {

VkFormat VulkanFormat(TextureFormat format) {
  return static_cast<VkFormat>(FactsOf(format).vulkan);
}

class ShaderModule {
 public:
  ShaderModule(const Context& context, const CompiledShader& shader)
      : module_(context), entry_(shader.entry.c_str()) {
    const VkShaderModuleCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = shader.code.size(),
        .pCode = reinterpret_cast<const uint32_t*>(shader.code.data())};
    Check(vkCreateShaderModule(context.device, &info, nullptr, module_.Out()), "load a shader");
  }

  VkPipelineShaderStageCreateInfo As(VkShaderStageFlagBits stage) const {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = *module_,
            .pName = entry_};
  }

 private:
  Owned<VkShaderModule, vkDestroyShaderModule> module_;
  const char* entry_;
};

VkResult CreateCompute(const Context& context, const PipelineSpec& spec, VkPipelineLayout layout,
                       VkPipeline* pipeline) {
  const ShaderModule module(context, spec.shader);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = module.As(VK_SHADER_STAGE_COMPUTE_BIT),
                                         .layout = layout};
  return vkCreateComputePipelines(context.device, VK_NULL_HANDLE, 1, &info, nullptr, pipeline);
}

VkResult CreateGraphics(const Context& context, const PipelineSpec& spec, VkPipelineLayout layout,
                        VkPipeline* pipeline) {
  const ShaderModule vertex(context, *spec.vertex);
  const ShaderModule pixel(context, spec.shader);
  const std::array stages = {vertex.As(VK_SHADER_STAGE_VERTEX_BIT),
                             pixel.As(VK_SHADER_STAGE_FRAGMENT_BIT)};
  std::vector<VkFormat> formats;
  for (const TextureFormat format : spec.targets) formats.push_back(VulkanFormat(format));
  const std::vector<VkPipelineColorBlendAttachmentState> replace(formats.size(),
                                                                 {.colorWriteMask = 0xF});
  const std::array changing = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};

  const VkPipelineRenderingCreateInfo rendering{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = Count(formats),
      .pColorAttachmentFormats = formats.data()};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkPipelineViewportStateCreateInfo viewport{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .scissorCount = 1};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = Count(replace),
      .pAttachments = replace.data()};
  const VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = Count(changing),
      .pDynamicStates = changing.data()};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &rendering,
                                          .stageCount = Count(stages),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewport,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = layout};
  return vkCreateGraphicsPipelines(context.device, VK_NULL_HANDLE, 1, &info, nullptr, pipeline);
}

}  // namespace

VulkanTexture::VulkanTexture(const Context& context, const TextureSpec& spec)
    : GpuTexture(spec), memory(context), image(context), view(context) {
  const VkFormat format = VulkanFormat(spec.format);
  const VkImageUsageFlags usage =
      VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
      VK_IMAGE_USAGE_TRANSFER_DST_BIT |
      (spec.use == TextureUse::kStorage ? VK_IMAGE_USAGE_STORAGE_BIT
                                        : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
  VkImageFormatProperties support;
  if (vkGetPhysicalDeviceImageFormatProperties(context.physical, format, VK_IMAGE_TYPE_2D,
                                               VK_IMAGE_TILING_OPTIMAL, usage, 0,
                                               &support) != VK_SUCCESS) {
    Fail("{} cannot write the format {}", context.facts.name, FactsOf(spec.format).name);
  }
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = {static_cast<uint32_t>(spec.width), static_cast<uint32_t>(spec.height), 1},
      .mipLevels = 1,
      .arrayLayers = static_cast<uint32_t>(spec.slices),
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage};
  Check(vkCreateImage(context.device, &info, nullptr, image.Out()), "make a texture");
  VkMemoryRequirements requirements;
  vkGetImageMemoryRequirements(context.device, *image, &requirements);
  *memory.Out() = context.Allocate(requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  Check(vkBindImageMemory(context.device, *image, *memory, 0), "make a texture");
  const VkImageViewCreateInfo view_info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = *image,
      .viewType = spec.array ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
      .format = format,
      .subresourceRange = kWholeImage};
  Check(vkCreateImageView(context.device, &view_info, nullptr, view.Out()), "make a texture");
}

HostBuffer::HostBuffer(const Context& context, size_t size, VkMemoryPropertyFlags preferred)
    : bytes(size), memory(context), buffer(context) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                         VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
  Check(vkCreateBuffer(context.device, &info, nullptr, buffer.Out()), "make a buffer");
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(context.device, *buffer, &requirements);
  *memory.Out() = context.Allocate(
      requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
      preferred);
  Check(vkBindBufferMemory(context.device, *buffer, *memory, 0), "make a buffer");
  Check(vkMapMemory(context.device, *memory, 0, VK_WHOLE_SIZE, 0, &mapped), "map a buffer");
}

Sampler::Sampler(const Context& context, const SamplerSpec& spec) : sampler(context) {
  constexpr VkSamplerAddressMode kModes[] = {
      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
      VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
  const VkSamplerAddressMode mode = kModes[static_cast<int>(spec.address)];
  const VkFilter filter =
      spec.filter == SamplerFilter::kLinear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter,
                                 .minFilter = filter,
                                 .addressModeU = mode,
                                 .addressModeV = mode,
                                 .addressModeW = mode};
  Check(vkCreateSampler(context.device, &info, nullptr, sampler.Out()), "make a sampler");
}

VkDescriptorType DescriptorTypeOf(ResourceKind kind) {
  constexpr VkDescriptorType kTypes[] = {
      VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
      VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
  return kTypes[static_cast<int>(kind)];
}

VulkanPipeline::VulkanPipeline(const Context& context, const PipelineSpec& spec)
    : GpuPipeline(spec.shader),
      bind_point(spec.vertex != nullptr ? VK_PIPELINE_BIND_POINT_GRAPHICS
                                        : VK_PIPELINE_BIND_POINT_COMPUTE),
      set_layout(context),
      layout(context),
      pipeline(context) {
  const VkShaderStageFlags stage =
      spec.vertex != nullptr ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const ShaderResource& resource : spec.shader.resources)
    bindings.push_back({Count(bindings), DescriptorTypeOf(resource.kind), 1, stage});
  const VkDescriptorSetLayoutCreateInfo set_info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR,
      .bindingCount = Count(bindings),
      .pBindings = bindings.data()};
  Check(vkCreateDescriptorSetLayout(context.device, &set_info, nullptr, set_layout.Out()),
        "make a pipeline");
  const VkPipelineLayoutCreateInfo layout_info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &*set_layout};
  Check(vkCreatePipelineLayout(context.device, &layout_info, nullptr, layout.Out()),
        "make a pipeline");
  const auto create = spec.vertex != nullptr ? CreateGraphics : CreateCompute;
  Check(create(context, spec, *layout, pipeline.Out()), "make a pipeline");
}

}  // namespace lensref::vulkan
