#include "runtime/vulkan/context.h"

namespace ombre {

vulkan::Context::Context(const DeviceOptions& options, const Opener& open)
    : instance(options.onValidationMessage),
      adapter(instance.choose(options.device)),
      guards(options.guards),
      guardsHost(guards && adapter.info.kind == DeviceInfo::Kind::Cpu),
      printWords(std::min(options.printBytes, adapter.limits().maxStorageBufferRange / 2) / sizeof(uint32_t)),
      device(open ? open(adapter) : adapter.open(options.guards)),
      pipelineCache(device->createPipelineCacheUnique({})),
      memory(adapter, *device, guardsHost ? Memory::Kind::Guarded : Memory::Kind::Plain),
      exportable(adapter, *device, Memory::Kind::Exportable),
      queue(adapter, *device, memory, printWords, options.whileWaiting) {}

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

void Device::settle(size_t leaving) const {
  vulkan::translatingErrors([&] { context_->queue.settle(leaving); });
}

}  // namespace ombre
