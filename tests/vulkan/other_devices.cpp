#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include "vulkan/shaders.h"

// What lavapipe never does is staged here, by standing between the runtime and the loader.

using namespace ombre;
using namespace ombre::test;

namespace {

struct Pretence {
  bool discrete = false;  // The host cannot reach the device's memory at full speed.
  uint32_t mostAllocations = 0;
  uint32_t mostSharedBytes = 0;
  VkDeviceSize heapBytes = 0;
  bool plain = false;  // It has Vulkan 1.2, without scalarBlockLayout or buffers of texels.
  VkResult pipeline = VK_SUCCESS;
  VkResult allocation = VK_SUCCESS;
  VkResult submission = VK_SUCCESS;
} pretence;

struct Pretending {
  ~Pretending() { pretence = {}; }
};

template <class Function>
Function* loaders(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::optional<Error::Kind> failureOf(auto work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error.kind();
  }
}

Kernel kernelOn(const Device& on, const std::string& declarations, const std::string& body,
                const std::string& threads = "1") {
  return {on, compileOrThrow({"test.slang", declarations + " [numthreads(" + threads +
                                                ", 1, 1)] void main(uint i : SV_DispatchThreadID) {" + body + "}"})};
}

/// Doubles 1 and 2, by way of every kind of step.
Floats doubledOn(const Device& on) {
  const Kernel kernel(on, compileOrThrow({"test.slang", R"(RWStructuredBuffer<float> x;
      [shader("compute")] [numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) { x[i] *= 2; })"}));
  const Buffer given(on, Floats{1, 2});
  const Buffer copy(on, given.size());
  Batch(on).copy(given, copy).clear(given).dispatch(Arguments(kernel).set("x", copy), {}).submit();
  CHECK(given.read<float>() == Floats{0, 0});
  return copy.read<float>();
}

}  // namespace

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice physicalDevice,
                                         VkPhysicalDeviceMemoryProperties* pMemoryProperties) {
  loaders(vkGetPhysicalDeviceMemoryProperties, __func__)(physicalDevice, pMemoryProperties);
  for (VkMemoryType& type : pMemoryProperties->memoryTypes) {
    if (pretence.discrete) type.propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  }
  for (VkMemoryHeap& heap : pMemoryProperties->memoryHeaps) {
    if (pretence.heapBytes > 0) heap.size = pretence.heapBytes;
  }
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice physicalDevice, VkPhysicalDeviceProperties* pProperties) {
  loaders(vkGetPhysicalDeviceProperties, __func__)(physicalDevice, pProperties);
  if (pretence.mostAllocations > 0) pProperties->limits.maxMemoryAllocationCount = pretence.mostAllocations;
  if (pretence.mostSharedBytes > 0) pProperties->limits.maxComputeSharedMemorySize = pretence.mostSharedBytes;
  if (pretence.plain) pProperties->apiVersion = VK_API_VERSION_1_2;
}

void vkGetPhysicalDeviceFeatures2(VkPhysicalDevice physicalDevice, VkPhysicalDeviceFeatures2* pFeatures) {
  loaders(vkGetPhysicalDeviceFeatures2, __func__)(physicalDevice, pFeatures);
  for (auto* part = static_cast<VkBaseOutStructure*>(pFeatures->pNext); part != nullptr; part = part->pNext) {
    if (pretence.plain && part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)
      reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(part)->scalarBlockLayout = VK_FALSE;
  }
}

void vkGetPhysicalDeviceFormatProperties(VkPhysicalDevice physicalDevice, VkFormat format,
                                         VkFormatProperties* pFormatProperties) {
  loaders(vkGetPhysicalDeviceFormatProperties, __func__)(physicalDevice, format, pFormatProperties);
  if (pretence.plain) pFormatProperties->bufferFeatures = 0;
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache pipelineCache, uint32_t createInfoCount,
                                  const VkComputePipelineCreateInfo* pCreateInfos,
                                  const VkAllocationCallbacks* pAllocator, VkPipeline* pPipelines) {
  if (pretence.pipeline != VK_SUCCESS) return pretence.pipeline;
  return loaders(vkCreateComputePipelines, __func__)(device, pipelineCache, createInfoCount, pCreateInfos, pAllocator,
                                                     pPipelines);
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo* pAllocateInfo,
                          const VkAllocationCallbacks* pAllocator, VkDeviceMemory* pMemory) {
  if (pretence.allocation != VK_SUCCESS) return pretence.allocation;
  return loaders(vkAllocateMemory, __func__)(device, pAllocateInfo, pAllocator, pMemory);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t submitCount, const VkSubmitInfo* pSubmits, VkFence fence) {
  if (pretence.submission != VK_SUCCESS) return pretence.submission;
  return loaders(vkQueueSubmit, __func__)(queue, submitCount, pSubmits, fence);
}

TEST_CASE_FIXTURE(Pretending, "memory that the host cannot reach is staged") {
  pretence.discrete = true;
  CHECK(doubledOn(Device(validated())) == Floats{2, 4});
}

TEST_CASE_FIXTURE(Pretending, "a failed allocation is an error, after which the device still works") {
  const Device own(validated());
  pretence.allocation = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  CHECK(failureOf([&] { return Buffer(own, 4); }) == Error::Kind::OutOfMemory);
  CHECK(failureOf([&] { return Texture(own, {}); }) == Error::Kind::OutOfMemory);
  pretence = {};
  CHECK(doubledOn(own) == Floats{2, 4});
}

TEST_CASE_FIXTURE(Pretending, "a buffer that is larger than its heap is refused") {
  pretence.heapBytes = 8 << 20;
  CHECK_THROWS_WITH(Buffer(Device(validated()), 9 << 20), Contains("whose heap has 8388608"));
}

TEST_CASE_FIXTURE(Pretending, "a plain device is asked only for what it has") {
  pretence.plain = true;
  const Device own(validated());
  const auto withFields = [&](const std::string& fields, const std::string& layout) {
    return kernelOn(own,
                    "struct Padded { float2 a; float b; }; struct S { " + fields + " }; RWStructuredBuffer<S, " +
                        layout + "DataLayout> all;",
                    "all[0] = all[1];");
  };
  for (const char* fields : {"float a; float3 b;", "float2x2 a; float2 b[3];", "float a[3];"}) {
    INFO(fields);
    CHECK_NOTHROW(withFields(fields, "Scalar"));
  }
  for (const char* fields : {"float3 a;", "float3 a; float2 b; float3 c;", "float3 a[4];", "Padded a; float b;",
                             "float3x3 a; float3 b; float4 c;", "float a; float2x2 b; float c;"}) {
    INFO(fields);
    CHECK_THROWS_WITH(withFields(fields, "Scalar"), Contains("needs scalarBlockLayout"));
    CHECK_NOTHROW(withFields(fields, "Std430"));
  }
  CHECK_NOTHROW(kernelOn(own, "[vk::constant_id(0)] const int n = 1;", "", "n"));
  CHECK_THROWS_WITH(Arguments(kernelOn(own, "Buffer<float> texels;", "")).set("texels", Buffer(own, 4)),
                    Contains("no such buffers"));
}

TEST_CASE_FIXTURE(Pretending, "a driver's refusal is put down to the padding of groupshared memory") {
  pretence.mostSharedBytes = 1000;
  pretence.pipeline = VK_ERROR_UNKNOWN;
  const Kernel kernel = kernelOn(Device(validated()), "groupshared float3 all[80]; RWStructuredBuffer<float3> x;",
                                 "all[i] = x[0]; GroupMemoryBarrierWithGroupSync(); x[i] = all[79 - i];", "80");
  CHECK_THROWS_WITH(Arguments(kernel).groupSize(), Contains("may take 1280 bytes"));
}

TEST_CASE_FIXTURE(Pretending, "allocations are counted, and those that were given back make room") {
  pretence.mostAllocations = 8;
  const Device own(validated());
  std::vector<Buffer> buffers;
  const auto fill = [&](size_t bytes) {
    while (buffers.size() < 1000) buffers.push_back(Buffer::uninitialized(own, bytes));
  };
  for (const auto& [bytes, sharing] : {std::pair<size_t, size_t>(4, 64), {1 << 20, 1}}) {
    CHECK_THROWS_WITH(fill(bytes), Contains("maxMemoryAllocationCount"));
    CHECK(buffers.size() == 7 * sharing);  // One holds what kernels print.
    buffers.clear();
  }
}

TEST_CASE("small buffers that share an allocation keep their own contents") {
  std::vector<Buffer> buffers;
  for (uint32_t i = 0; i < 100; ++i) buffers.emplace_back(device(), std::vector(1024, i));
  for (uint32_t i = 0; i < 100; ++i) CHECK(buffers[i].read<uint32_t>() == std::vector(1024, i));
}

TEST_CASE_FIXTURE(Pretending, "a lost device is an error, and can be opened again") {
  pretence.submission = VK_ERROR_DEVICE_LOST;
  CHECK(failureOf([] { return doubledOn(Device(validated())); }) == Error::Kind::DeviceLost);
  pretence = {};
  CHECK(doubledOn(Device(validated())) == Floats{2, 4});
}
