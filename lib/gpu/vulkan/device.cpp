// Records a batch into one command buffer, and waits for it.
#include <map>
#include <optional>

#include "gpu/staging.h"
#include "gpu/vulkan/objects.h"

namespace lensref {
namespace vulkan {
namespace {

VkBufferImageCopy RegionOf(const TextureSpec& spec, const StagedTexture& footprint) {
  return {
      .bufferOffset = footprint.offset,
      .bufferRowLength = static_cast<uint32_t>(footprint.row_bytes / FactsOf(spec.format).bytes),
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, static_cast<uint32_t>(spec.slices)},
      .imageExtent = {static_cast<uint32_t>(spec.width), static_cast<uint32_t>(spec.height), 1}};
}

// Where each run of overlapping launches starts, and then their count.
std::vector<size_t> RunStarts(const std::vector<Launch>& launches) {
  std::vector<size_t> starts;
  for (size_t i = 0; i <= launches.size(); ++i) {
    if (i == launches.size() || !launches[i].overlaps) starts.push_back(i);
  }
  return starts;
}

class VulkanDevice final : public GpuDevice {
 public:
  VulkanDevice(const std::string& wanted, bool validate)
      : context_(wanted, validate), pool_(context_) {
    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = context_.queue_family};
    Check(vkCreateCommandPool(context_.device, &pool, nullptr, pool_.Out()), "make a command pool");
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = *pool_,
                                           .commandBufferCount = 1};
    Check(vkAllocateCommandBuffers(context_.device, &info, &commands_), "make a command buffer");
  }

  const DeviceFacts& facts() const override { return context_.facts; }

  std::unique_ptr<GpuTexture> CreateTexture(const TextureSpec& spec) override {
    return std::make_unique<VulkanTexture>(context_, spec);
  }

  std::unique_ptr<GpuPipeline> CreatePipeline(const PipelineSpec& spec) override {
    auto pipeline = std::make_unique<VulkanPipeline>(context_, spec);
    context_.instance.CheckValidation();
    return pipeline;
  }

  std::vector<double> Submit(Batch batch) override {
    const StagingLayout staging(batch);
    Reserve(upload_, staging.upload_bytes(), 0);
    Reserve(download_, staging.download_bytes(), VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    staging.Pack(upload_->mapped);

    // A timestamp waits for all before it, so there is one for each run.
    const std::vector<size_t> starts = RunStarts(batch.launches);
    std::vector<uint64_t> ticks(starts.size());
    Owned<VkQueryPool, vkDestroyQueryPool> queries(context_);
    const VkQueryPoolCreateInfo query_info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = Count(ticks)};
    Check(vkCreateQueryPool(context_.device, &query_info, nullptr, queries.Out()), "make timers");

    Record(batch, starts, staging, *queries);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands_};
    Check(vkQueueSubmit(context_.queue, 1, &submit, VK_NULL_HANDLE), "run the frame");
    Check(vkQueueWaitIdle(context_.queue), "run the frame");
    Check(vkGetQueryPoolResults(context_.device, *queries, 0, Count(ticks),
                                ticks.size() * sizeof(uint64_t), ticks.data(), sizeof(uint64_t),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "read the timers");
    context_.instance.CheckValidation();
    staging.Unpack(download_->mapped);
    std::vector<double> seconds;
    const std::vector<double> runs = SecondsBetween(ticks, context_.seconds_per_tick);
    for (size_t run = 0; run < runs.size(); ++run)
      seconds.resize(starts[run + 1],
                     runs[run] / static_cast<double>(starts[run + 1] - starts[run]));
    return seconds;
  }

 private:
  void Reserve(std::optional<HostBuffer>& buffer, size_t bytes, VkMemoryPropertyFlags preferred) {
    if (!buffer || buffer->bytes < bytes) buffer.emplace(context_, bytes, preferred);
  }

  void Record(Batch& batch, const std::vector<size_t>& starts, const StagingLayout& staging,
              VkQueryPool queries) {
    Check(vkResetCommandPool(context_.device, *pool_, 0), "record the frame");
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    Check(vkBeginCommandBuffer(commands_, &begin), "record the frame");
    vkCmdResetQueryPool(commands_, queries, 0, Count(starts));
    for (const TextureReference& texture : TexturesOf(batch)) {
      GiveLayout(static_cast<VulkanTexture&>(**texture.place));
    }
    Barrier();
    for (size_t i = 0; i < batch.uploads.size(); ++i) {
      const VulkanTexture& texture = Native(batch.uploads[i].texture);
      const VkBufferImageCopy region = RegionOf(texture.spec(), staging.upload(i));
      vkCmdCopyBufferToImage(commands_, *upload_->buffer, *texture.image, VK_IMAGE_LAYOUT_GENERAL,
                             1, &region);
    }
    for (uint32_t run = 0; run < starts.size(); ++run) {
      const size_t i = starts[run];
      const bool between_dispatches = i > 0 && i < batch.launches.size() &&
                                      batch.launches[i - 1].OnlyComputes() &&
                                      batch.launches[i].OnlyComputes();
      if (between_dispatches) {
        ComputeBarrier();
      } else {
        Barrier();
      }
      vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, run);
      for (size_t j = i; run + 1 < starts.size() && j < starts[run + 1]; ++j)
        RecordLaunch(batch.launches[j], staging, j);
    }
    for (size_t i = 0; i < batch.downloads.size(); ++i) {
      const VulkanTexture& texture = Native(batch.downloads[i].texture);
      const VkBufferImageCopy region = RegionOf(texture.spec(), staging.download(i));
      vkCmdCopyImageToBuffer(commands_, *texture.image, VK_IMAGE_LAYOUT_GENERAL, *download_->buffer,
                             1, &region);
    }
    Barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    Check(vkEndCommandBuffer(commands_), "record the frame");
  }

  void RecordLaunch(const Launch& launch, const StagingLayout& staging, size_t index) {
    for (const TextureFill& fill : launch.fills) {
      const VkClearColorValue value{.uint32 = {fill.bits, fill.bits, fill.bits, fill.bits}};
      vkCmdClearColorImage(commands_, *Native(fill.texture).image, VK_IMAGE_LAYOUT_GENERAL, &value,
                           1, &kWholeImage);
    }
    if (!launch.fills.empty()) Barrier();
    const auto& pipeline = static_cast<const VulkanPipeline&>(*launch.pipeline);
    vkCmdBindPipeline(commands_, pipeline.bind_point, *pipeline.pipeline);
    BindArguments(pipeline, launch, staging, index);
    if (launch.targets.empty()) {
      vkCmdDispatch(commands_, launch.groups[0], launch.groups[1], launch.groups[2]);
    } else {
      Draw(launch.targets);
    }
  }

  void BindArguments(const VulkanPipeline& pipeline, const Launch& launch,
                     const StagingLayout& staging, size_t index) {
    const std::vector<ShaderResource>& resources = pipeline.shader().resources;
    if (resources.empty()) return;
    std::vector<VkDescriptorImageInfo> images(resources.size());
    std::vector<VkDescriptorBufferInfo> buffers(resources.size());
    std::vector<VkWriteDescriptorSet> writes;
    for (uint32_t i = 0; i < resources.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      if (resources[i].kind == ResourceKind::kConstants) {
        buffers[i] = {*upload_->buffer, staging.constants(index, i),
                      StagingLayout::ConstantBytes(resources[i])};
      } else if (resources[i].kind == ResourceKind::kSampler) {
        images[i].sampler = *samplers_.try_emplace(argument.sampler, context_, argument.sampler)
                                 .first->second.sampler;
      } else {
        images[i] = {VK_NULL_HANDLE, *Native(argument.texture).view, VK_IMAGE_LAYOUT_GENERAL};
      }
      writes.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                        .dstBinding = i,
                        .descriptorCount = 1,
                        .descriptorType = DescriptorTypeOf(resources[i].kind),
                        .pImageInfo = &images[i],
                        .pBufferInfo = &buffers[i]});
    }
    vkCmdPushDescriptorSetKHR(commands_, pipeline.bind_point, *pipeline.layout, 0, Count(writes),
                              writes.data());
  }

  void Draw(const std::vector<GpuTexture*>& targets) {
    std::vector<VkRenderingAttachmentInfo> attachments;
    for (GpuTexture* const target : targets) {
      attachments.push_back({.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                             .imageView = *Native(target).view,
                             .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR});
    }
    const TextureSpec& spec = targets.front()->spec();
    const VkRect2D area{{0, 0},
                        {static_cast<uint32_t>(spec.width), static_cast<uint32_t>(spec.height)}};
    // Upside down, so that clip space has y up as in Direct3D.
    const auto height = static_cast<float>(spec.height);
    const VkViewport viewport{0, height, static_cast<float>(spec.width), -height, 0, 1};
    const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                    .renderArea = area,
                                    .layerCount = 1,
                                    .colorAttachmentCount = Count(attachments),
                                    .pColorAttachments = attachments.data()};
    vkCmdBeginRendering(commands_, &rendering);
    vkCmdSetViewport(commands_, 0, 1, &viewport);
    vkCmdSetScissor(commands_, 0, 1, &area);
    vkCmdDraw(commands_, 3, 1, 0, 0);
    vkCmdEndRendering(commands_);
  }

  static const VulkanTexture& Native(const GpuTexture* texture) {
    return static_cast<const VulkanTexture&>(*texture);
  }

  void GiveLayout(VulkanTexture& texture) {
    if (std::exchange(texture.has_layout, true)) return;
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .dstAccessMask = kAnyAccess,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                       .image = *texture.image,
                                       .subresourceRange = kWholeImage};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                         &barrier);
  }

  // Cheaper than a full barrier, which would outweigh a small stage.
  void ComputeBarrier() {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_SHADER_WRITE_BIT,
                                  VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, nullptr, 0,
                         nullptr);
  }

  void Barrier(VkPipelineStageFlags before = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
               VkAccessFlags access = kAnyAccess) {
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_MEMORY_WRITE_BIT, access};
    vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, before, 0, 1, &barrier, 0,
                         nullptr, 0, nullptr);
  }

  static constexpr VkAccessFlags kAnyAccess =
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

  Context context_;
  Owned<VkCommandPool, vkDestroyCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::optional<HostBuffer> upload_;
  std::optional<HostBuffer> download_;
  std::map<SamplerSpec, Sampler> samplers_;
};

}  // namespace
}  // namespace vulkan

std::vector<std::string> ListVulkanDevices() {
  return vulkan::Instance::Shared(false).DeviceNames();
}

std::unique_ptr<GpuDevice> OpenVulkanDevice(const std::string& wanted, bool validate) {
  return std::make_unique<vulkan::VulkanDevice>(wanted, validate);
}

}  // namespace lensref
