#include "runtime/vulkan/context.h"

namespace ombre {

Buffer::Buffer(std::shared_ptr<vulkan::Allocation> allocation, size_t size)
    : allocation_(std::move(allocation)), size_(size) {}

Buffer::Buffer(const Device& device, size_t bytes) : Buffer(uninitialized(device, bytes)) {
  Batch(device).clear(*this).submit();
}

Buffer Buffer::uninitialized(const Device& device, size_t bytes) {
  auto allocation =
      vulkan::translatingErrors([&] { return std::make_shared<vulkan::Allocation>(device.context_, bytes); });
  // A descriptor cannot be empty, so some devices let a shader read one word, which an older buffer may have left.
  if (bytes == 0) Batch(device).clear(Buffer(allocation, sizeof(uint32_t))).submit();
  return {std::move(allocation), bytes};
}

std::optional<Buffer> Buffer::borrow(const Device& device, std::span<std::byte> memory,
                                     std::shared_ptr<const void> owner) {
  std::optional<vulkan::Block> block =
      vulkan::translatingErrors([&] { return device.context_->memory.borrow(memory, std::move(owner)); });
  if (!block) return std::nullopt;
  return Buffer(std::make_shared<vulkan::Allocation>(device.context_, std::move(*block)), memory.size());
}

uint64_t Buffer::address() const {
  const DeviceInfo& device = allocation_->context->adapter.info;
  if (!device.pointers)
    throw Error(Error::Kind::Unsupported, device.name + " lacks bufferDeviceAddress, which pointers need");
  return allocation_->block.address;
}

std::byte* Buffer::mapped() const { return allocation_->block.mapped; }

void Buffer::writeBytes(std::span<const std::byte> from, size_t offset) const {
  Batch(allocation_->context).write(*this, from, offset).submit();
}

void Buffer::readBytes(std::span<std::byte> into, size_t offset) const {
  Batch(allocation_->context).read(*this, into, offset).submit();
}

}  // namespace ombre
