#include "stages/renderer.h"

#include <doctest/doctest.h>

#include <cstring>

#include "runtime/vulkan/scene.h"
#include "support/device.h"

namespace ombre::test {
namespace {

using vulkan::countOf;

constexpr vk::Format kFormat = vk::Format::eR32G32B32A32Sfloat;
constexpr uint32_t kLevels = 5;
constexpr uint32_t kPatchPoints = 3;
constexpr const char* kDeclarations = R"(
  [[vk::binding(0)]] RWStructuredBuffer<float> values;
  [[vk::binding(1)]] RWStructuredBuffer<float> gradients;
  [[vk::binding(2)]] Sampler2D levels;
  [[vk::binding(3)]] RaytracingAccelerationStructure scene;
)";

/// With every feature that it has, of those that the stages need.
vk::UniqueDevice openForDrawing(const vulkan::Adapter& adapter) {
  vk::PhysicalDeviceFeatures2 head;
  vk::PhysicalDeviceVulkan11Features v11;
  vk::PhysicalDeviceVulkan12Features v12;
  vk::PhysicalDeviceVulkan13Features v13;
  vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT atomics;
  vk::PhysicalDeviceMeshShaderFeaturesEXT meshes;
  vk::PhysicalDeviceAccelerationStructureFeaturesKHR structures;
  vk::PhysicalDeviceRayTracingPipelineFeaturesKHR rays;
  vk::PhysicalDeviceRayQueryFeaturesKHR queries;
  std::vector<const char*> extensions;
  const auto link = [&](auto& part, const char* extension = nullptr) {
    if (extension != nullptr && !adapter.has(extension)) return;
    part.pNext = std::exchange(head.pNext, &part);
    if (extension != nullptr) extensions.push_back(extension);
  };
  link(v11);
  link(v12);
  link(v13);
  link(atomics, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
  link(meshes, VK_EXT_MESH_SHADER_EXTENSION_NAME);
  link(structures, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME);
  link(rays, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
  link(queries, VK_KHR_RAY_QUERY_EXTENSION_NAME);
  if (adapter.has(VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME))
    extensions.push_back(VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME);
  adapter.handle.getFeatures2(&head);
  meshes.primitiveFragmentShadingRateMeshShader = VK_FALSE;
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue{
      .queueFamilyIndex = adapter.queueFamily, .queueCount = 1, .pQueuePriorities = &priority};
  return adapter.handle.createDeviceUnique({.pNext = &head,
                                            .queueCreateInfoCount = 1,
                                            .pQueueCreateInfos = &queue,
                                            .enabledExtensionCount = countOf(extensions),
                                            .ppEnabledExtensionNames = extensions.data()});
}

const std::shared_ptr<vulkan::Context>& drawingContext() {
  // Never destroyed, as the layer's own statics may go first.
  static const auto* const shared = [] {
    DeviceOptions options = validated();
    options.guards = false;
    return new std::shared_ptr(std::make_shared<vulkan::Context>(options, openForDrawing));
  }();
  return *shared;
}

vk::ShaderStageFlagBits flagOf(Stage stage) {
  using enum vk::ShaderStageFlagBits;
  return std::array{eCompute, eVertex,     eTessellationControl, eTessellationEvaluation, eGeometry,  eFragment,
                    eTaskEXT, eMeshEXT,    eRaygenKHR,           eIntersectionKHR,        eAnyHitKHR, eClosestHitKHR,
                    eMissKHR, eCallableKHR}
      .at(static_cast<size_t>(stage));
}

class Renderer {
 public:
  explicit Renderer(const Drawing& drawing)
      : context_(*drawingContext()),
        device_(*context_.device),
        extensions_(context_.instance.handle(), vkGetInstanceProcAddr, device_, vkGetDeviceProcAddr),
        drawing_(drawing),
        values_(makeBuffer(drawing.values)),
        gradients_(makeBuffer(std::vector<float>(drawing.values.size()))),
        attributes_(makeBuffer(drawing.attributes)),
        pixels_(makeBuffer(std::vector<float>(4 * kSide * kSide))),
        target_(makeImage(kSide, 1, vk::ImageUsageFlagBits::eColorAttachment | vk::ImageUsageFlagBits::eTransferSrc)),
        levels_(makeImage(1U << (kLevels - 1), kLevels,
                          vk::ImageUsageFlagBits::eSampled | vk::ImageUsageFlagBits::eTransferDst)),
        sampler_(device_.createSamplerUnique({.maxLod = VK_LOD_CLAMP_NONE})) {
    // The layer holds each stage to all that its module uses, so each gets a module of its own.
    const Source source{"drawing.slang", kDeclarations + drawing.source};
    CompileOptions options = drawing.options;
    const Compilation whole = compileOrThrow(source, options);
    for (const EntryPointLayout& each : whole.reflection.entryPoints) {
      options.entryPoints = {each.name};
      const std::vector<uint32_t> spirv = compileOrThrow(source, options).spirv;
      modules_.push_back(
          device_.createShaderModuleUnique({.codeSize = std::span(spirv).size_bytes(), .pCode = spirv.data()}));
      stages_.push_back({.stage = flagOf(each.stage), .module = *modules_.back(), .pName = "main"});
    }
    if (!drawing.triangles.empty()) scene_.emplace(drawingContext(), drawing.triangles, std::span<const uint32_t>());
  }

  Picture run() {
    const vulkan::Queue::Turn turn = context_.queue.begin({.sets = 1, .descriptors = 2});
    commands_ = context_.queue.commands();
    const vk::DescriptorSet set = describeResources();
    prepareImages();
    const bool traces = has(Stage::RayGeneration);
    commands_.bindDescriptorSets(traces ? vk::PipelineBindPoint::eRayTracingKHR : vk::PipelineBindPoint::eGraphics,
                                 *layout_, 0, set, {});
    traces ? trace() : rasterise();
    awaitAll();
    context_.queue.finish();
    return {pixels_.read(4 * kSide * kSide), values_.read(drawing_.values.size()),
            gradients_.read(drawing_.values.size())};
  }

 private:
  struct HostBuffer {
    vk::UniqueDeviceMemory memory;
    vk::UniqueBuffer handle;
    float* mapped = nullptr;

    std::vector<float> read(size_t count) const { return {mapped, mapped + count}; }
  };
  struct Image {
    vulkan::DeviceMemory memory;
    vk::UniqueImage handle;
    vk::UniqueImageView view;
  };

  bool has(Stage stage) const { return indexOf(stage) != VK_SHADER_UNUSED_KHR; }
  uint32_t indexOf(Stage stage) const {
    const auto found = std::ranges::find(stages_, flagOf(stage), &vk::PipelineShaderStageCreateInfo::stage);
    return found == stages_.end() ? VK_SHADER_UNUSED_KHR : static_cast<uint32_t>(found - stages_.begin());
  }

  HostBuffer makeBuffer(const std::vector<float>& contents, vk::BufferUsageFlags more = {}) const {
    using enum vk::BufferUsageFlagBits;
    HostBuffer buffer;
    buffer.handle = device_.createBufferUnique({.size = sizeof(float) * std::max<size_t>(contents.size(), 1),
                                                .usage = eStorageBuffer | eVertexBuffer | eTransferDst | more});
    const vk::MemoryRequirements needs = device_.getBufferMemoryRequirements(*buffer.handle);
    const vk::PhysicalDeviceMemoryProperties types = context_.adapter.handle.getMemoryProperties();
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           !(types.memoryTypes.at(type).propertyFlags & vk::MemoryPropertyFlagBits::eHostCoherent))
      ++type;
    const vk::MemoryAllocateFlagsInfo addressed{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    buffer.memory = device_.allocateMemoryUnique(
        {.pNext = more ? &addressed : nullptr, .allocationSize = needs.size, .memoryTypeIndex = type});
    device_.bindBufferMemory(*buffer.handle, *buffer.memory, 0);
    buffer.mapped = static_cast<float*>(device_.mapMemory(*buffer.memory, 0, VK_WHOLE_SIZE));
    std::ranges::copy(contents, buffer.mapped);
    return buffer;
  }

  Image makeImage(uint32_t side, uint32_t levels, vk::ImageUsageFlags usage) const {
    Image image;
    image.handle = device_.createImageUnique({.imageType = vk::ImageType::e2D,
                                              .format = kFormat,
                                              .extent = {side, side, 1},
                                              .mipLevels = levels,
                                              .arrayLayers = 1,
                                              .usage = usage});
    image.memory = context_.memory.forImage(*image.handle);
    image.view = device_.createImageViewUnique({.image = *image.handle,
                                                .viewType = vk::ImageViewType::e2D,
                                                .format = kFormat,
                                                .subresourceRange = levelsOf(0, levels)});
    return image;
  }

  static vk::ImageSubresourceRange levelsOf(uint32_t first, uint32_t count) {
    return {vk::ImageAspectFlagBits::eColor, first, count, 0, 1};
  }

  void awaitAll(const std::vector<vk::ImageMemoryBarrier>& images = {}) const {
    using enum vk::PipelineStageFlagBits;
    const vk::MemoryBarrier everything{
        .srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
        .dstAccessMask = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite};
    commands_.pipelineBarrier(eAllCommands, eAllCommands | eHost, {}, everything, {}, images);
  }

  void prepareImages() const {
    for (const Image* each : {&target_, &levels_})
      awaitAll({{.newLayout = vk::ImageLayout::eGeneral,
                 .image = *each->handle,
                 .subresourceRange = levelsOf(0, VK_REMAINING_MIP_LEVELS)}});
    for (uint32_t level = 0; level < kLevels; ++level) {
      vk::ClearColorValue color{};
      color.float32.fill(static_cast<float>(level));
      commands_.clearColorImage(*levels_.handle, vk::ImageLayout::eGeneral, color, levelsOf(level, 1));
    }
    awaitAll();
  }

  vk::DescriptorSet describeResources() {
    using enum vk::DescriptorType;
    const std::array buffers{vk::DescriptorBufferInfo{*values_.handle, 0, VK_WHOLE_SIZE},
                             vk::DescriptorBufferInfo{*gradients_.handle, 0, VK_WHOLE_SIZE}};
    const vk::DescriptorImageInfo image{*sampler_, *levels_.view, vk::ImageLayout::eGeneral};
    const vk::AccelerationStructureKHR structure = scene_ ? scene_->handle() : nullptr;
    const vk::WriteDescriptorSetAccelerationStructureKHR scene{.accelerationStructureCount = 1,
                                                               .pAccelerationStructures = &structure};
    std::vector<vk::WriteDescriptorSet> writes{{.descriptorType = eStorageBuffer, .pBufferInfo = &buffers.front()},
                                               {.descriptorType = eStorageBuffer, .pBufferInfo = &buffers.back()},
                                               {.descriptorType = eCombinedImageSampler, .pImageInfo = &image}};
    if (scene_) writes.push_back({.pNext = &scene, .descriptorType = eAccelerationStructureKHR});
    std::vector<vk::DescriptorSetLayoutBinding> bindings;
    for (vk::WriteDescriptorSet& each : writes) {
      each.dstBinding = countOf(bindings);
      each.descriptorCount = 1;
      bindings.push_back({each.dstBinding, each.descriptorType, 1, vk::ShaderStageFlagBits::eAll});
    }
    setLayout_ =
        device_.createDescriptorSetLayoutUnique({.bindingCount = countOf(bindings), .pBindings = bindings.data()});
    layout_ = device_.createPipelineLayoutUnique({.setLayoutCount = 1, .pSetLayouts = &*setLayout_});
    const vk::DescriptorSet set = device_.allocateDescriptorSets(
        {.descriptorPool = context_.queue.descriptors(), .descriptorSetCount = 1, .pSetLayouts = &*setLayout_})[0];
    for (vk::WriteDescriptorSet& each : writes) each.dstSet = set;
    device_.updateDescriptorSets(writes, {});
    return set;
  }

  void createGraphicsPipeline() {
    std::vector<vk::VertexInputAttributeDescription> attributes;
    for (uint32_t at = 0; 4 * at < drawing_.attributes.size(); ++at) attributes.push_back({at, 0, kFormat, 16 * at});
    const vk::VertexInputBindingDescription binding{};
    const vk::PipelineVertexInputStateCreateInfo input{.vertexBindingDescriptionCount = attributes.empty() ? 0U : 1U,
                                                       .pVertexBindingDescriptions = &binding,
                                                       .vertexAttributeDescriptionCount = countOf(attributes),
                                                       .pVertexAttributeDescriptions = attributes.data()};
    const vk::PipelineInputAssemblyStateCreateInfo assembly{
        .topology = has(Stage::Hull) ? vk::PrimitiveTopology::ePatchList : vk::PrimitiveTopology::eTriangleList};
    const vk::PipelineTessellationStateCreateInfo tessellation{.patchControlPoints = kPatchPoints};
    const vk::Viewport viewport{0, 0, kSide, kSide, 0, 1};
    const vk::PipelineViewportStateCreateInfo viewports{
        .viewportCount = 1, .pViewports = &viewport, .scissorCount = 1, .pScissors = &kWhole};
    const vk::PipelineRasterizationStateCreateInfo rasterisation{.lineWidth = 1};
    const vk::PipelineMultisampleStateCreateInfo samples;
    const vk::PipelineColorBlendAttachmentState unblended{.colorWriteMask = vk::ColorComponentFlags(0xF)};
    const vk::PipelineColorBlendStateCreateInfo blending{.attachmentCount = 1, .pAttachments = &unblended};
    const vk::PipelineRenderingCreateInfo formats{.colorAttachmentCount = 1, .pColorAttachmentFormats = &kFormat};
    pipeline_ = device_
                    .createGraphicsPipelineUnique({}, {.pNext = &formats,
                                                       .stageCount = countOf(stages_),
                                                       .pStages = stages_.data(),
                                                       .pVertexInputState = &input,
                                                       .pInputAssemblyState = &assembly,
                                                       .pTessellationState = &tessellation,
                                                       .pViewportState = &viewports,
                                                       .pRasterizationState = &rasterisation,
                                                       .pMultisampleState = &samples,
                                                       .pColorBlendState = &blending,
                                                       .layout = *layout_})
                    .value;
  }

  void rasterise() {
    createGraphicsPipeline();
    const vk::RenderingAttachmentInfo color{
        .imageView = *target_.view, .imageLayout = vk::ImageLayout::eGeneral, .loadOp = vk::AttachmentLoadOp::eClear};
    commands_.beginRendering(
        {.renderArea = kWhole, .layerCount = 1, .colorAttachmentCount = 1, .pColorAttachments = &color});
    commands_.bindPipeline(vk::PipelineBindPoint::eGraphics, *pipeline_);
    commands_.bindVertexBuffers(0, *attributes_.handle, vk::DeviceSize{0});
    has(Stage::Mesh) ? commands_.drawMeshTasksEXT(1, 1, 1, extensions_) : commands_.draw(drawing_.vertices, 1, 0, 0);
    commands_.endRendering();
    awaitAll();
    commands_.copyImageToBuffer(*target_.handle, vk::ImageLayout::eGeneral, *pixels_.handle,
                                vk::BufferImageCopy{.imageSubresource = {vk::ImageAspectFlagBits::eColor, 0, 0, 1},
                                                    .imageExtent = {kSide, kSide, 1}});
  }

  /// With one shader of each kind. The pipeline must have a miss shader and a callable one.
  void trace() {
    constexpr uint32_t kNone = VK_SHADER_UNUSED_KHR;
    constexpr uint64_t kHandleBytes = 32;
    constexpr uint64_t kRecordBytes = 256;  // No device needs more alignment.
    std::vector<vk::RayTracingShaderGroupCreateInfoKHR> groups;
    for (const Stage each : {Stage::RayGeneration, Stage::Miss, Stage::Callable})
      groups.push_back({.generalShader = indexOf(each),
                        .closestHitShader = kNone,
                        .anyHitShader = kNone,
                        .intersectionShader = kNone});
    groups.push_back({.type = vk::RayTracingShaderGroupTypeKHR::eTrianglesHitGroup,
                      .generalShader = kNone,
                      .closestHitShader = indexOf(Stage::ClosestHit),
                      .anyHitShader = indexOf(Stage::AnyHit),
                      .intersectionShader = kNone});
    const vk::RayTracingPipelineCreateInfoKHR info{.stageCount = countOf(stages_),
                                                   .pStages = stages_.data(),
                                                   .groupCount = countOf(groups),
                                                   .pGroups = groups.data(),
                                                   .maxPipelineRayRecursionDepth = 1,
                                                   .layout = *layout_};
    pipeline_ =
        vk::UniquePipeline(device_.createRayTracingPipelineKHR({}, {}, info, nullptr, extensions_).value, device_);
    records_ =
        makeBuffer(std::vector<float>((groups.size() + 1) * kRecordBytes / sizeof(float)),
                   vk::BufferUsageFlagBits::eShaderBindingTableKHR | vk::BufferUsageFlagBits::eShaderDeviceAddress);
    const uint64_t start = device_.getBufferAddress({.buffer = *records_.handle});
    const auto record = [&](uint32_t group) {
      const uint64_t offset = kRecordBytes - start % kRecordBytes + group * kRecordBytes;
      const auto handle =
          device_.getRayTracingShaderGroupHandlesKHR<std::byte>(*pipeline_, group, 1, kHandleBytes, extensions_);
      std::memcpy(reinterpret_cast<std::byte*>(records_.mapped) + offset, handle.data(), kHandleBytes);
      return vk::StridedDeviceAddressRegionKHR{start + offset, kHandleBytes, kHandleBytes};
    };
    commands_.bindPipeline(vk::PipelineBindPoint::eRayTracingKHR, *pipeline_);
    commands_.traceRaysKHR(record(0), record(1), record(3), record(2), kSide, kSide, 1, extensions_);
  }

  static constexpr vk::Rect2D kWhole{{0, 0}, {kSide, kSide}};

  vulkan::Context& context_;
  vk::Device device_;
  vk::DispatchLoaderDynamic extensions_;
  const Drawing& drawing_;
  std::vector<vk::UniqueShaderModule> modules_;
  HostBuffer values_, gradients_, attributes_, pixels_, records_;
  Image target_, levels_;
  vk::UniqueSampler sampler_;
  std::optional<vulkan::Scene> scene_;
  std::vector<vk::PipelineShaderStageCreateInfo> stages_;
  vk::CommandBuffer commands_;
  vk::UniqueDescriptorSetLayout setLayout_;
  vk::UniquePipelineLayout layout_;
  vk::UniquePipeline pipeline_;
};

}  // namespace

bool canDrawWith(std::string_view extension) {
  const vulkan::Adapter& adapter = drawingContext()->adapter;
  if (adapter.has(std::string(extension))) return true;
  MESSAGE("skipped: ", adapter.info.name, " lacks ", std::string(extension));
  return false;
}

Picture draw(Drawing drawing) {
  drawing.options.features.floatAtomics &= drawingContext()->adapter.info.features.floatAtomics;
  return Renderer(drawing).run();
}

}  // namespace ombre::test
