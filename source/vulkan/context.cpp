#include "vulkan/context.h"

#include <fmt/format.h>

namespace ombre {

vulkan::Context::Context(const DeviceOptions& options)
    : instance(options.onValidationMessage),
      adapter(instance.choose(options.device)),
      guardsHost(options.guards && adapter.info.kind == DeviceInfo::Kind::Cpu),
      printWords(std::min(options.printBytes, adapter.limits().maxStorageBufferRange / 2) / sizeof(uint32_t)),
      device(adapter.open(options.guards)),
      pipelineCache(device->createPipelineCacheUnique({})),
      memory(adapter, *device, guardsHost),
      queue(adapter, *device, memory, printWords) {}

void vulkan::Context::requireWithin(uint64_t amount, std::string_view what, uint64_t limit,
                                    std::string_view limitName) const {
  if (amount <= limit) return;
  throw Error(Error::Kind::Unsupported, fmt::format("{} {} are too many for {}, whose {} is {}", amount, what,
                                                    adapter.info.name, limitName, limit));
}

std::vector<DeviceInfo> listDevices() {
  return vulkan::translatingErrors([] {
    const vulkan::Instance instance;
    std::vector<DeviceInfo> devices;
    for (const vulkan::Adapter& adapter : instance.adapters()) devices.push_back(adapter.info);
    return devices;
  });
}

Device::Device(const DeviceOptions& options)
    : context_(vulkan::translatingErrors([&] { return std::make_shared<vulkan::Context>(options); })) {}

const DeviceInfo& Device::info() const { return context_->adapter.info; }

}  // namespace ombre
