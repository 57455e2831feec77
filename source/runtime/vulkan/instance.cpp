#include "runtime/vulkan/instance.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace ombre::vulkan {
namespace {

VkBool32 forwardMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/, VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                        const VkDebugUtilsMessengerCallbackDataEXT* message, void* listener) {
  const std::string_view text = message->pMessage;
  // These say only that the layer is too old to know VK_KHR_shader_maximal_reconvergence.
  for (const char* excused : {"unknown VkStructureType (1000434000)", "reconvergence is not supported by this layer"})
    if (text.find(excused) != std::string_view::npos) return VK_FALSE;
  (*static_cast<Instance::Listener*>(listener))(text);
  return VK_FALSE;
}

Error noDevice() {
  return {Error::Kind::Unsupported,
          "there is no device with Vulkan 1.2; install your GPU's driver, or Mesa's lavapipe to run on the CPU "
          "(Debian: mesa-vulkan-drivers)"};
}

bool loaderHas(std::string_view extension) {
  return std::ranges::any_of(vk::enumerateInstanceExtensionProperties(), [&](const vk::ExtensionProperties& each) {
    return extension == each.extensionName.data();
  });
}

bool matchesChoice(const DeviceInfo& info, std::string_view wanted) {
  if (wanted.size() <= 2 && std::ranges::all_of(wanted, [](unsigned char c) { return std::isdigit(c); })) {
    return wanted == std::to_string(info.index);
  }
  const auto alike = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  return std::search(info.name.begin(), info.name.end(), wanted.begin(), wanted.end(), alike) != info.name.end();
}

}  // namespace

Instance::Instance(Listener listener) : listener_(std::move(listener)) {
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  std::vector<const char*> extensions;
  if (listener_) extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  // The loader hides drivers that are layered on other APIs, such as MoltenVK, unless it is asked for them.
  vk::InstanceCreateFlags flags;
  if (loaderHas(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    flags = vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;
  }
  const vk::ApplicationInfo application{.pEngineName = "Ombre", .apiVersion = VK_API_VERSION_1_3};
  try {
    handle_ = vk::createInstanceUnique({.flags = flags,
                                        .pApplicationInfo = &application,
                                        .enabledLayerCount = listener_ ? 1U : 0U,
                                        .ppEnabledLayerNames = &layer,
                                        .enabledExtensionCount = countOf(extensions),
                                        .ppEnabledExtensionNames = extensions.data()});
  } catch (const vk::IncompatibleDriverError&) {
    throw noDevice();
  } catch (const vk::LayerNotPresentError&) {
    throw Error(Error::Kind::Unsupported, "the validation layer is not installed (Debian: vulkan-validationlayers)");
  }
  if (!listener_) return;

  using Severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
  extensions_.init(*handle_, vkGetInstanceProcAddr);
  messenger_ =
      handle_->createDebugUtilsMessengerEXTUnique({.messageSeverity = Severity::eWarning | Severity::eError,
                                                   .messageType = vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation,
                                                   .pfnUserCallback = forwardMessage,
                                                   .pUserData = &listener_},
                                                  nullptr, extensions_);
}

std::vector<Adapter> Instance::adapters() const {
  std::vector<Adapter> usable;
  try {
    for (const vk::PhysicalDevice device : handle_->enumeratePhysicalDevices()) {
      if (auto adapter = Adapter::describe(device, countOf(usable))) usable.push_back(std::move(*adapter));
    }
  } catch (const vk::InitializationFailedError&) {
    throw noDevice();  // The loader's answer when it has drivers, but none of them finds its hardware.
  }
  if (usable.empty()) throw noDevice();
  return usable;
}

Adapter Instance::choose(std::string wanted) const {
  if (const char* variable = std::getenv("OMBRE_DEVICE"); variable != nullptr && wanted.empty()) wanted = variable;
  std::vector<Adapter> candidates = adapters();
  std::string names;
  for (const Adapter& each : candidates) names += fmt::format("\n  {}: {}", each.info.index, each.info.name);
  std::erase_if(candidates, [&](const Adapter& each) { return !wanted.empty() && !matchesChoice(each.info, wanted); });
  if (candidates.empty())
    throw Error(Error::Kind::Usage, fmt::format("no device matches '{}'; there are:{}", wanted, names));
  return *std::ranges::min_element(candidates, {}, [](const Adapter& each) { return each.info.kind; });
}

}  // namespace ombre::vulkan
