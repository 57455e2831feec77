// A host program of a user's own: plain Vulkan, with the Khronos layer's printf turned on.

#include <doctest/doctest.h>

#include "runtime/vulkan/api.h"
#include "support/device.h"

namespace {

using ombre::vulkan::countOf;

VkBool32 keepMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                     const VkDebugUtilsMessengerCallbackDataEXT* message, void* messages) {
  if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) FAIL_CHECK(std::string(message->pMessage));
  *static_cast<std::string*>(messages) += message->pMessage;
  return VK_FALSE;
}

vk::UniqueInstance instanceWithPrintf() {
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions{VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const vk::ValidationFeatureEnableEXT feature = vk::ValidationFeatureEnableEXT::eDebugPrintf;
  const vk::ValidationFeaturesEXT features{.enabledValidationFeatureCount = 1, .pEnabledValidationFeatures = &feature};
  const vk::ApplicationInfo application{.apiVersion = VK_API_VERSION_1_3};
  return vk::createInstanceUnique({.pNext = &features,
                                   .pApplicationInfo = &application,
                                   .enabledLayerCount = 1,
                                   .ppEnabledLayerNames = &layer,
                                   .enabledExtensionCount = countOf(extensions),
                                   .ppEnabledExtensionNames = extensions.data()});
}

void dispatchOnce(vk::PhysicalDevice physical, std::span<const uint32_t> spirv) {
  const float priority = 1;
  const vk::DeviceQueueCreateInfo queue{.queueCount = 1, .pQueuePriorities = &priority};
  const vk::UniqueDevice device = physical.createDeviceUnique({.queueCreateInfoCount = 1, .pQueueCreateInfos = &queue});
  const auto module = device->createShaderModuleUnique({.codeSize = spirv.size_bytes(), .pCode = spirv.data()});
  const auto layout = device->createPipelineLayoutUnique({});
  const auto pipeline = device->createComputePipelineUnique(
      {},
      {.stage = {.stage = vk::ShaderStageFlagBits::eCompute, .module = *module, .pName = "main"}, .layout = *layout});
  const auto pool = device->createCommandPoolUnique({});
  const vk::CommandBuffer commands = device->allocateCommandBuffers({.commandPool = *pool, .commandBufferCount = 1})[0];
  commands.begin(vk::CommandBufferBeginInfo());
  commands.bindPipeline(vk::PipelineBindPoint::eCompute, *pipeline.value);
  commands.dispatch(1, 1, 1);
  commands.end();
  device->getQueue(0, 0).submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &commands});
  device->waitIdle();
}

std::string messagesOfLayer(std::span<const uint32_t> spirv) {
  using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
  using Type = vk::DebugUtilsMessageTypeFlagBitsEXT;
  std::string messages;
  const uint32_t index = ombre::test::device().info().index;
  const vk::UniqueInstance instance = instanceWithPrintf();
  const vk::DispatchLoaderDynamic extensions(*instance, vkGetInstanceProcAddr);
  const auto messenger =
      instance->createDebugUtilsMessengerEXTUnique({.messageSeverity = Severity::eInfo | Severity::eError,
                                                    .messageType = Type::eGeneral | Type::eValidation,
                                                    .pfnUserCallback = keepMessage,
                                                    .pUserData = &messages},
                                                   nullptr, extensions);
  dispatchOnce(instance->enumeratePhysicalDevices().at(index), spirv);
  return messages;
}

}  // namespace

TEST_CASE("the Khronos validation layer shows printf and printAdjoint, once for each call") {
  const std::string messages = messagesOfLayer(ombre::test::compileOrThrow({"layer.slang", R"(import ombre;
    [BackwardDerivative(squareBack)] float square(float x) { return x * x; }
    void squareBack(inout DifferentialPair<float> x, float seed) {
      printf("rule at %.1v2f;", float2(x.p, seed));
      x = diffPair(x.p, 2 * x.p * seed);
    }
    [Differentiable] float f(float x) {
      printf("primal %d %u;", -7, 8u);
      return 5 * printAdjoint("50%", square(x));
    }
    [shader("compute")] [numthreads(1, 1, 1)] void main(uint id : SV_DispatchThreadID) {
      var x = diffPair(id + 3.0);
      bwd_diff(f)(x, 1);
      printf("slope %g;", x.d);
    })"})
                                                   .spirv);
  INFO(messages);
  for (const char* text : {"primal -7 8;", "layer.slang:9: adjoint of 50% = 5", "rule at 3.0, 5.0;", "slope 30;"}) {
    INFO(std::string(text));
    CHECK(messages.find(text) != std::string::npos);
    CHECK(messages.find(text) == messages.rfind(text));
  }
}
