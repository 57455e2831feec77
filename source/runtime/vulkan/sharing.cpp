#include "runtime/vulkan/sharing.h"

#include "runtime/vulkan/commands.h"

namespace ombre::vulkan {
namespace {

constexpr auto kOpaqueSemaphore = vk::ExternalSemaphoreHandleTypeFlagBits::eOpaqueFd;
constexpr vk::SemaphoreTypeCreateInfo kTimeline{.semaphoreType = vk::SemaphoreType::eTimeline};

bool canExportTimeline(const Adapter& adapter) {
  if (!adapter.has(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME)) return false;
  const vk::ExternalSemaphoreProperties offered =
      adapter.handle.getExternalSemaphoreProperties({.pNext = &kTimeline, .handleType = kOpaqueSemaphore});
  return static_cast<bool>(offered.externalSemaphoreFeatures & vk::ExternalSemaphoreFeatureFlagBits::eExportable);
}

}  // namespace

struct Sharing::State {
  std::shared_ptr<Context> context;
  vk::DispatchLoaderDynamic extensions;
  vk::UniqueSemaphore timeline;
};

Sharing::Sharing(const Device& device) {
  const Context& context = *device.context_;
  if (!context.exportable.canExport())
    throw Error(Error::Kind::Unsupported, context.adapter.info.name + " cannot export the memory of buffers");
  const auto state = std::make_shared<State>();
  state->context = device.context_;
  state->extensions.init(context.instance.handle(), vkGetInstanceProcAddr, *context.device, vkGetDeviceProcAddr);
  const vk::ExportSemaphoreCreateInfo exported{.pNext = &kTimeline, .handleTypes = kOpaqueSemaphore};
  vk::SemaphoreCreateInfo info{.pNext = &kTimeline};
  if (canExportTimeline(context.adapter)) info.pNext = &exported;
  state->timeline = translatingErrors([&] { return context.device->createSemaphoreUnique(info); });
  state_ = state;
}

Sharing::~Sharing() = default;

std::array<uint8_t, 16> Sharing::uuid() const { return state_->context->adapter.uuid; }

Buffer Sharing::allocate(size_t bytes) const {
  const std::shared_ptr<Context>& context = state_->context;
  return {translatingErrors([&] { return std::make_shared<Allocation>(context, context->exportable, bytes); }), bytes};
}

Sharing::Placement Sharing::placementOf(const Buffer& buffer) {
  const Block& block = buffer.allocation_->block;
  return {block.slab, block.slab->size, block.place};
}

int Sharing::exportMemory(const Buffer& buffer) const {
  const Context& context = *state_->context;
  if (buffer.allocation_->pool != &context.exportable)
    throw Error(Error::Kind::Usage, "this buffer was not made to be exported");
  const vk::MemoryGetFdInfoKHR info{.memory = *buffer.allocation_->block.slab->memory.handle,
                                    .handleType = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd};
  return translatingErrors([&] { return context.device->getMemoryFdKHR(info, state_->extensions); });
}

Buffer Sharing::importMemory(int descriptor, const Placement& placement, size_t bytes) const {
  Block block = translatingErrors(
      [&] { return state_->context->exportable.import(descriptor, placement.memorySize, placement.offset); });
  return {std::make_shared<Allocation>(state_->context, std::move(block)), bytes};
}

int Sharing::exportTimeline() const {
  const Context& context = *state_->context;
  if (!canExportTimeline(context.adapter))
    throw Error(Error::Kind::Unsupported, context.adapter.info.name + " cannot export a timeline semaphore");
  const vk::SemaphoreGetFdInfoKHR info{.semaphore = *state_->timeline, .handleType = kOpaqueSemaphore};
  return translatingErrors([&] { return context.device->getSemaphoreFdKHR(info, state_->extensions); });
}

void Sharing::takeTurn(Batch& batch, uint64_t after) const {
  batch.commands_->handover = {{state_, &state_->timeline}, after, after + 1};
}

}  // namespace ombre::vulkan
