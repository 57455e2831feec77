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
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice physicalDevice, VkPhysicalDeviceProperties* pProperties) {
  loaders(vkGetPhysicalDeviceProperties, __func__)(physicalDevice, pProperties);
  if (pretence.mostAllocations > 0) pProperties->limits.maxMemoryAllocationCount = pretence.mostAllocations;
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

TEST_CASE_FIXTURE(Pretending, "allocations are counted, and those that were given back make room") {
  pretence.mostAllocations = 8;
  const Device own(validated());
  std::vector<Buffer> buffers;
  const auto fill = [&](size_t bytes) {
    while (buffers.size() < 8) buffers.push_back(Buffer::uninitialized(own, bytes));
  };
  for (const size_t bytes : {4, 1 << 20}) {
    CHECK_THROWS_WITH(fill(bytes), Contains("maxMemoryAllocationCount"));
    CHECK(buffers.size() == 7);  // One holds what kernels print.
    buffers.clear();
  }
}

TEST_CASE_FIXTURE(Pretending, "a lost device is an error, and can be opened again") {
  pretence.submission = VK_ERROR_DEVICE_LOST;
  CHECK(failureOf([] { return doubledOn(Device(validated())); }) == Error::Kind::DeviceLost);
  pretence = {};
  CHECK(doubledOn(Device(validated())) == Floats{2, 4});
}
