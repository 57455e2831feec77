#include "runtime/vulkan/adapter.h"

#include <fmt/format.h>

#include <algorithm>

namespace ombre::vulkan {
namespace {

constexpr const char* kVersion13 = "Vulkan 1.3";
constexpr const char* kMaximalReconvergence = "VK_KHR_shader_maximal_reconvergence";
constexpr const char* kExtensions[] = {
    VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
    VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME,
    VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
    VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME,
    VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
    VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME,
    VK_KHR_MAINTENANCE_4_EXTENSION_NAME,
    VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
    VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
    VK_KHR_RAY_QUERY_EXTENSION_NAME,
    kMaximalReconvergence,
    "VK_KHR_portability_subset",  // A device that has it must be opened with it.
};

/// That extension is newer than the Vulkan headers that we build with.
struct MaximalReconvergenceFeatures {
  uint32_t sType = 1000434000;
  void* pNext = nullptr;
  vk::Bool32 shaderMaximalReconvergence = VK_FALSE;
};

/// The feature structures that a device knows, linked together.
struct FeatureChain {
  explicit FeatureChain(const Adapter& adapter) {
    const auto link = [&](auto& part) { part.pNext = std::exchange(head.pNext, &part); };
    link(v11);
    link(v12);
    if (adapter.has(kVersion13)) link(v13);
    if (!adapter.has(kVersion13) && adapter.has(VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) link(maintenance);
    if (adapter.has(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) link(atomics);
    if (adapter.has(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME)) link(atomics2);
    if (adapter.has(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) link(robustness);
    if (adapter.has(VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME)) link(structures);
    if (adapter.has(VK_KHR_RAY_QUERY_EXTENSION_NAME)) link(rays);
    if (adapter.has(kMaximalReconvergence)) link(reconvergence);
  }
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  /// Each feature that matters to a compute shader, by name.
  std::vector<std::pair<const char*, vk::Bool32*>> flags();

  vk::PhysicalDeviceFeatures2 head;
  vk::PhysicalDeviceVulkan11Features v11;
  vk::PhysicalDeviceVulkan12Features v12;
  vk::PhysicalDeviceVulkan13Features v13;
  vk::PhysicalDeviceMaintenance4Features maintenance;
  vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT atomics;
  vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT atomics2;
  vk::PhysicalDeviceRobustness2FeaturesEXT robustness;
  vk::PhysicalDeviceAccelerationStructureFeaturesKHR structures;
  vk::PhysicalDeviceRayQueryFeaturesKHR rays;
  MaximalReconvergenceFeatures reconvergence;
};

std::vector<std::pair<const char*, vk::Bool32*>> FeatureChain::flags() {
  vk::PhysicalDeviceFeatures& v10 = head.features;
  // clang-format off
#define F(part, name) {#name, &(part).name}
  return {
      F(v10, shaderFloat64), F(v10, shaderInt16), F(v10, shaderInt64), F(v12, shaderFloat16), F(v12, shaderInt8),
      F(v11, storageBuffer16BitAccess), F(v11, uniformAndStorageBuffer16BitAccess), F(v11, storagePushConstant16),
      F(v12, storageBuffer8BitAccess), F(v12, uniformAndStorageBuffer8BitAccess), F(v12, storagePushConstant8),
      F(v12, scalarBlockLayout), F(v12, uniformBufferStandardLayout), F(v12, bufferDeviceAddress),
      F(v11, variablePointers), F(v11, variablePointersStorageBuffer),
      F(v12, vulkanMemoryModel), F(v12, vulkanMemoryModelDeviceScope),
      F(v12, shaderSubgroupExtendedTypes), F(v12, subgroupBroadcastDynamicId),
      F(reconvergence, shaderMaximalReconvergence),
      F(v13, maintenance4), F(maintenance, maintenance4), F(v13, shaderIntegerDotProduct),
      F(v10, robustBufferAccess), F(robustness, robustBufferAccess2),
      F(v13, robustImageAccess), F(robustness, robustImageAccess2),
      F(v10, imageCubeArray), F(v10, shaderImageGatherExtended), F(v10, shaderResourceMinLod),
      F(v10, shaderStorageImageExtendedFormats),
      F(v10, shaderStorageImageReadWithoutFormat), F(v10, shaderStorageImageWriteWithoutFormat),
      F(v10, shaderUniformBufferArrayDynamicIndexing), F(v12, shaderUniformBufferArrayNonUniformIndexing),
      F(v10, shaderStorageBufferArrayDynamicIndexing), F(v12, shaderStorageBufferArrayNonUniformIndexing),
      F(v10, shaderSampledImageArrayDynamicIndexing), F(v12, shaderSampledImageArrayNonUniformIndexing),
      F(v10, shaderStorageImageArrayDynamicIndexing), F(v12, shaderStorageImageArrayNonUniformIndexing),
      F(v12, shaderUniformTexelBufferArrayDynamicIndexing), F(v12, shaderUniformTexelBufferArrayNonUniformIndexing),
      F(v12, shaderStorageTexelBufferArrayDynamicIndexing), F(v12, shaderStorageTexelBufferArrayNonUniformIndexing),
      F(v12, shaderBufferInt64Atomics), F(v12, shaderSharedInt64Atomics),
      F(atomics2, shaderBufferFloat16Atomics), F(atomics2, shaderSharedFloat16Atomics),
      F(atomics, shaderBufferFloat32Atomics), F(atomics, shaderSharedFloat32Atomics),
      F(atomics, shaderBufferFloat64Atomics), F(atomics, shaderSharedFloat64Atomics),
      F(atomics2, shaderBufferFloat16AtomicAdd), F(atomics2, shaderSharedFloat16AtomicAdd),
      F(atomics, shaderBufferFloat32AtomicAdd), F(atomics, shaderSharedFloat32AtomicAdd),
      F(atomics, shaderBufferFloat64AtomicAdd), F(atomics, shaderSharedFloat64AtomicAdd),
      F(atomics2, shaderBufferFloat16AtomicMinMax), F(atomics2, shaderSharedFloat16AtomicMinMax),
      F(atomics2, shaderBufferFloat32AtomicMinMax), F(atomics2, shaderSharedFloat32AtomicMinMax),
      F(atomics2, shaderBufferFloat64AtomicMinMax), F(atomics2, shaderSharedFloat64AtomicMinMax),
      F(atomics, shaderImageFloat32Atomics), F(atomics, shaderImageFloat32AtomicAdd),
      F(atomics2, shaderImageFloat32AtomicMinMax),
      F(structures, accelerationStructure), F(rays, rayQuery), F(v12, timelineSemaphore),
  };
#undef F
  // clang-format on
}

DeviceInfo::Kind deviceKind(vk::PhysicalDeviceType type) {
  switch (type) {
    case vk::PhysicalDeviceType::eDiscreteGpu: return DeviceInfo::Kind::DiscreteGpu;
    case vk::PhysicalDeviceType::eIntegratedGpu: return DeviceInfo::Kind::IntegratedGpu;
    case vk::PhysicalDeviceType::eVirtualGpu: return DeviceInfo::Kind::VirtualGpu;
    case vk::PhysicalDeviceType::eCpu: return DeviceInfo::Kind::Cpu;
    default: return DeviceInfo::Kind::Other;
  }
}

}  // namespace

std::optional<Adapter> Adapter::describe(vk::PhysicalDevice device, uint32_t index) {
  const auto families = device.getQueueFamilyProperties();
  const auto computing = std::ranges::find_if(families, [](const vk::QueueFamilyProperties& family) {
    return static_cast<bool>(family.queueFlags & vk::QueueFlagBits::eCompute);
  });
  Adapter adapter;
  adapter.properties_ = device.getProperties();
  if (adapter.properties_.apiVersion < VK_API_VERSION_1_2 || computing == families.end()) return std::nullopt;

  vk::PhysicalDeviceVulkan12Properties v12;
  vk::PhysicalDeviceVulkan11Properties v11{.pNext = &v12};
  vk::PhysicalDeviceProperties2 chain{.pNext = &v11};
  device.getProperties2(&chain);
  adapter.handle = device;
  adapter.queueFamily = static_cast<uint32_t>(computing - families.begin());
  adapter.largestAllocation = v11.maxMemoryAllocationSize;
  adapter.uuid = v11.deviceUUID;
  adapter.findFeatures(v11);
  adapter.info = {
      .index = index,
      .name = adapter.properties_.deviceName.data(),
      .driver = fmt::format("{} {}", v12.driverName.data(), v12.driverInfo.data()),
      .kind = deviceKind(adapter.properties_.deviceType),
      .subgroupSize = v11.subgroupSize,
      .features = {.subgroupOperations = adapter.has("VK_SUBGROUP_FEATURE_VOTE_BIT") &&
                                         adapter.has("VK_SUBGROUP_FEATURE_ARITHMETIC_BIT") &&
                                         adapter.has("VK_SUBGROUP_FEATURE_BALLOT_BIT") &&
                                         adapter.has("VK_SUBGROUP_FEATURE_SHUFFLE_BIT"),
                   .floatAtomics = adapter.has("shaderBufferFloat32AtomicAdd"),
                   .doubleAtomics = adapter.has("shaderBufferFloat64AtomicAdd"),
                   .reportsFailures = true,
                   .int64 = adapter.has("shaderInt64"),
                   .mayBeCpu = deviceKind(adapter.properties_.deviceType) == DeviceInfo::Kind::Cpu},
      .float16 = adapter.has("shaderFloat16"),
      .float64 = adapter.has("shaderFloat64"),
      .int64 = adapter.has("shaderInt64"),
      .pointers = adapter.has("bufferDeviceAddress"),
      .rayQueries = adapter.has("rayQuery"),
      .maxGroups = adapter.limits().maxComputeWorkGroupCount,
      .maxBoundBytes = adapter.limits().maxStorageBufferRange,
  };
  DeviceFeatures& features = adapter.info.features;
  features.sharedFloatAtomics = adapter.has("shaderSharedFloat32AtomicAdd");
  features.nanPreservingWidths = v12.shaderSignedZeroInfNanPreserveFloat16 * 16 |
                                 v12.shaderSignedZeroInfNanPreserveFloat32 * 32 |
                                 v12.shaderSignedZeroInfNanPreserveFloat64 * 64;
  return adapter;
}

void Adapter::findFeatures(const vk::PhysicalDeviceVulkan11Properties& properties) {
  if (properties_.apiVersion >= VK_API_VERSION_1_3) features_.emplace(kVersion13);
  for (const vk::ExtensionProperties& extension : handle.enumerateDeviceExtensionProperties()) {
    features_.emplace(extension.extensionName.data());
  }
  FeatureChain chain(*this);
  handle.getFeatures2(&chain.head);
  for (const auto& [name, flag] : chain.flags()) {
    if (*flag == VK_TRUE) features_.emplace(name);
  }
  // The bits above the basic one, in order.
  VkFlags bit = VK_SUBGROUP_FEATURE_VOTE_BIT;
  for (const char* name : {"VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE", "SHUFFLE_RELATIVE", "CLUSTERED", "QUAD"}) {
    if ((static_cast<VkFlags>(properties.subgroupSupportedOperations) & bit) != 0) {
      features_.insert(fmt::format("VK_SUBGROUP_FEATURE_{}_BIT", name));
    }
    bit <<= 1;
  }
}

void Adapter::requireWithin(uint64_t amount, std::string_view what, uint64_t limit, std::string_view limitName) const {
  if (amount <= limit) return;
  throw Error(Error::Kind::Unsupported,
              fmt::format("{} {} are too many for {}, whose {} is {}", amount, what, info.name, limitName, limit));
}

vk::UniqueDevice Adapter::open(bool robust) const {
  FeatureChain chain(*this);
  for (const auto& [name, flag] : chain.flags()) {
    *flag = static_cast<vk::Bool32>(has(name) && (robust || !std::string_view(name).starts_with("robust")));
  }
  std::vector<const char*> extensions;
  std::ranges::copy_if(kExtensions, std::back_inserter(extensions), [&](const char* name) { return has(name); });
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue{
      .queueFamilyIndex = queueFamily, .queueCount = 1, .pQueuePriorities = &priority};
  return handle.createDeviceUnique({.pNext = &chain.head,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = countOf(extensions),
                                    .ppEnabledExtensionNames = extensions.data()});
}

}  // namespace ombre::vulkan
