// Vulkan's textures, buffers, samplers and pipelines.
#pragma once

#include "gpu/vulkan/context.h"

namespace lensref::vulkan {

inline constexpr VkImageSubresourceRange kWholeImage = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                                        VK_REMAINING_ARRAY_LAYERS};

// Once it has been used, it stays in the general layout.
struct VulkanTexture final : GpuTexture {
  VulkanTexture(const Context& context, const TextureSpec& spec);

  Owned<VkDeviceMemory, vkFreeMemory> memory;
  Owned<VkImage, vkDestroyImage> image;
  Owned<VkImageView, vkDestroyImageView> view;
  bool has_layout = false;
};

// A buffer that stays mapped.
struct HostBuffer {
  HostBuffer(const Context& context, size_t size, VkMemoryPropertyFlags preferred);

  size_t bytes;
  Owned<VkDeviceMemory, vkFreeMemory> memory;
  Owned<VkBuffer, vkDestroyBuffer> buffer;
  void* mapped = nullptr;
};

struct Sampler {
  Sampler(const Context& context, const SamplerSpec& spec);

  Owned<VkSampler, vkDestroySampler> sampler;
};

struct VulkanPipeline final : GpuPipeline {
  VulkanPipeline(const Context& context, const PipelineSpec& spec);

  VkPipelineBindPoint bind_point;
  Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout, vkDestroyPipelineLayout> layout;
  Owned<VkPipeline, vkDestroyPipeline> pipeline;
};

VkDescriptorType DescriptorTypeOf(ResourceKind kind);

}  // namespace lensref::vulkan
