#include "runtime/vulkan/scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/layout_rules.h"

namespace ombre {
namespace vulkan {
namespace {

constexpr size_t kFloatsInTriangle = 9;
/// Vulkan allows no larger minAccelerationStructureScratchOffsetAlignment, and instances need less.
constexpr uint64_t kBuildAlignment = 256;

/// The corners of each triangle in turn.
std::vector<float> cornersOf(std::span<const float> vertices, std::span<const uint32_t> indices) {
  const auto refuse = [](const std::string& why) { throw Error(Error::Kind::Usage, why); };
  if (vertices.size() % (indices.empty() ? kFloatsInTriangle : 3) != 0 || indices.size() % 3 != 0)
    refuse("a triangle has three corners, and a corner has three coordinates");
  if (!std::ranges::all_of(vertices, [](float each) { return std::isfinite(each); }))
    refuse("the corners of triangles must be finite");
  if (indices.empty()) return {vertices.begin(), vertices.end()};
  std::vector<float> corners;
  for (const size_t each : indices) {
    if (3 * each >= vertices.size())
      refuse(fmt::format("index {} is past the last of {} vertices", each, vertices.size() / 3));
    std::ranges::copy(vertices.subspan(3 * each, 3), std::back_inserter(corners));
  }
  return corners;
}

}  // namespace

Scene::Scene(std::shared_ptr<Context> owner, std::span<const float> vertices, std::span<const uint32_t> indices)
    : context(std::move(owner)) {
  if (!context->adapter.info.rayQueries)
    throw Error(Error::Kind::Unsupported,
                fmt::format("an acceleration structure needs rayQuery, which {} lacks", context->adapter.info.name));
  extensions_.init(context->instance.handle(), vkGetInstanceProcAddr, *context->device, vkGetDeviceProcAddr);
  const std::vector<float> corners = cornersOf(vertices, indices);
  const size_t count = corners.size() / kFloatsInTriangle;
  context->adapter.requireWithin(count, "triangles", (1U << 29) - 1, "least maxPrimitiveCount");
  const auto describeTriangles = [&](uint64_t address) {
    vk::AccelerationStructureGeometryKHR geometry{.geometryType = vk::GeometryTypeKHR::eTriangles,
                                                  .flags = vk::GeometryFlagBitsKHR::eOpaque};
    geometry.geometry.triangles = {.vertexFormat = vk::Format::eR32G32B32Sfloat,
                                   .vertexData = {.deviceAddress = address},
                                   .vertexStride = 3 * sizeof(float),
                                   .maxVertex = std::max(countOf(corners) / 3, 1U) - 1,
                                   .indexType = vk::IndexType::eNoneKHR};
    return geometry;
  };
  bottom_ = build(vk::AccelerationStructureTypeKHR::eBottomLevel,
                  {std::as_bytes(std::span(corners)), static_cast<uint32_t>(count), describeTriangles});

  vk::AccelerationStructureInstanceKHR instance{};
  for (size_t axis = 0; axis < 3; ++axis) instance.transform.matrix[axis][axis] = 1;
  instance.mask = 0xFF;
  instance.accelerationStructureReference =
      context->device->getAccelerationStructureAddressKHR({.accelerationStructure = *bottom_.handle}, extensions_);
  const auto describeInstance = [](uint64_t address) {
    vk::AccelerationStructureGeometryKHR geometry{.geometryType = vk::GeometryTypeKHR::eInstances};
    geometry.geometry.instances = vk::AccelerationStructureGeometryInstancesDataKHR{.data = {.deviceAddress = address}};
    return geometry;
  };
  top_ =
      build(vk::AccelerationStructureTypeKHR::eTopLevel, {std::as_bytes(std::span(&instance, 1)), 1, describeInstance});
}

Scene::Level Scene::build(vk::AccelerationStructureTypeKHR type, const Input& input) {
  const vk::Device device = *context->device;
  const Allocation source(context, input.bytes.size() + kBuildAlignment);
  const uint64_t sourceAt = layout::roundUp(source.block.address, kBuildAlignment);
  const vk::AccelerationStructureGeometryKHR geometry = input.describe(sourceAt);
  vk::AccelerationStructureBuildGeometryInfoKHR info{
      .type = type,
      .flags = vk::BuildAccelerationStructureFlagBitsKHR::ePreferFastTrace,
      .geometryCount = 1,
      .pGeometries = &geometry};
  const vk::AccelerationStructureBuildSizesInfoKHR sizes = device.getAccelerationStructureBuildSizesKHR(
      vk::AccelerationStructureBuildTypeKHR::eDevice, info, input.count, extensions_);
  Level level{std::make_unique<Allocation>(context, sizes.accelerationStructureSize)};
  level.handle = device.createAccelerationStructureKHRUnique(
      {.buffer = *level.storage->block.buffer, .size = sizes.accelerationStructureSize, .type = type}, nullptr,
      extensions_);
  const Allocation scratch(context, sizes.buildScratchSize + kBuildAlignment);
  info.dstAccelerationStructure = *level.handle;
  info.scratchData.deviceAddress = layout::roundUp(scratch.block.address, kBuildAlignment);

  Queue& queue = context->queue;
  const Queue::Turn turn = queue.begin({.scratchBytes = input.bytes.size()});
  const vk::CommandBuffer commands = queue.commands();
  const auto awaitAll = [&] {
    constexpr auto kAll = vk::PipelineStageFlagBits::eAllCommands;
    const vk::MemoryBarrier everything{
        .srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
        .dstAccessMask = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite};
    commands.pipelineBarrier(kAll, kAll, {}, everything, {}, {});
  };
  if (!input.bytes.empty()) {
    std::ranges::copy(input.bytes, queue.scratch().mapped);
    commands.copyBuffer(*queue.scratch().buffer, *source.block.buffer,
                        vk::BufferCopy{0, sourceAt - source.block.address, input.bytes.size()});
  }
  awaitAll();
  const vk::AccelerationStructureBuildRangeInfoKHR range{.primitiveCount = input.count};
  commands.buildAccelerationStructuresKHR(info, &range, extensions_);
  awaitAll();
  queue.finish();
  return level;
}

}  // namespace vulkan

AccelerationStructure::AccelerationStructure(const Device& device, std::span<const float> vertices,
                                             std::span<const uint32_t> indices)
    : scene_(vulkan::translatingErrors(
          [&] { return std::make_shared<vulkan::Scene>(device.context_, vertices, indices); })) {}

}  // namespace ombre
