#include "runtime/cuda/link.h"

#include <numeric>
#include <vector>

#include "base/system.h"

namespace ombre::cuda {

void* Driver::find(const char* name) const {
  if (void* const address = system::findFunction(library, name)) return address;
  throw Error(Error::Kind::Unsupported, std::string("there is no ") + library + " with " + name);
}

/// Makes the context this thread's for a while.
class Link::Current {
 public:
  explicit Current(const Link& link) : driver_(link.driver_) { driver_.pushContext.attempt(link.context_); }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    Handle popped = nullptr;
    driver_.popContext.attempt(&popped);
  }

 private:
  const Driver& driver_;
};

Link::Link(const Device& device) : sharing_(device) {
  driver_.initialise(0);
  int count = 0;
  driver_.countDevices(&count);
  for (; ordinal_ < count; ++ordinal_) {
    int handle = 0;
    std::array<uint8_t, 16> uuid{};
    driver_.getDevice(&handle, ordinal_);
    driver_.getUuid(&uuid, handle);
    if (uuid != sharing_.uuid()) continue;
    driver_.retainContext(&context_, handle);
    break;
  }
  if (context_ == nullptr) throw Error(Error::Kind::Unsupported, device.info().name + " is none of CUDA's devices");
  const Current current(*this);
  const SemaphoreImport import{.descriptor = sharing_.exportTimeline()};
  driver_.importSemaphore(&timeline_, &import);
  try {
    prove(device);
  } catch (const Error&) {
    close();
    throw;
  }
}

Link::~Link() { close(); }

void Link::close() {
  const Current current(*this);
  driver_.synchronise.attempt();
  for (const auto& [memory, mapping] : mappings_) unmap(mapping);
  driver_.destroySemaphore.attempt(timeline_);
}

/// CUDA writes one buffer, Vulkan copies it to another, and CUDA reads that. Only the timeline puts these in order.
void Link::prove(const Device& device) {
  std::vector<uint32_t> sent(1024), received(sent.size());
  std::iota(sent.begin(), sent.end(), 1);
  const size_t bytes = std::span(sent).size_bytes();
  const Buffer first = allocate(bytes), second = allocate(bytes);
  driver_.write(addressOf(first), sent.data(), bytes);
  run(Batch(device).copy(first, second), nullptr);
  driver_.read(received.data(), addressOf(second), bytes);
  device.settle();
  if (received != sent) throw Error(Error::Kind::Driver, "what went from CUDA to Vulkan and back came back changed");
}

void Link::unmap(const Mapping& mapping) const {
  driver_.synchronise.attempt();
  if (mapping.address != 0) driver_.unmapMemory.attempt(mapping.address);
  if (mapping.memory != nullptr) driver_.destroyMemory.attempt(mapping.memory);
}

Address Link::addressOf(const Buffer& buffer) {
  const vulkan::Sharing::Placement placement = vulkan::Sharing::placementOf(buffer);
  const std::lock_guard lock(mutex_);
  Mapping& mapping = mappings_[placement.memory];
  if (mapping.address != 0) return mapping.address + placement.offset;

  const Current current(*this);
  // CUDA holds on to what it has imported, even once Vulkan has freed it.
  std::erase_if(mappings_, [&](const auto& it) { return it.first.expired() && (unmap(it.second), true); });
  if (mapping.memory == nullptr) {
    const MemoryImport import{.descriptor = sharing_.exportMemory(buffer), .size = placement.memorySize};
    driver_.importMemory(&mapping.memory, &import);
  }
  const MemoryRange whole{.size = placement.memorySize};
  driver_.mapMemory(&mapping.address, mapping.memory, &whole);
  return mapping.address + placement.offset;
}

void Link::enter(Handle stream) {
  const std::lock_guard lock(mutex_);
  severalStreams_ = severalStreams_ || onlyStream_.value_or(stream) != stream;
  onlyStream_ = stream;
  if (!severalStreams_) return;
  const Current current(*this);
  driver_.synchronise();
}

Printed Link::run(Batch& batch, Handle stream) {
  const std::lock_guard lock(turnMutex_);
  const Current current(*this);
  // A timeline must only rise, which another stream would not see to.
  if (severalStreams_) driver_.synchronise();
  const SemaphoreValue before{time_ + 1}, after{time_ + 2};
  time_ = after.value;
  driver_.signal(&timeline_, &before, 1, stream);
  sharing_.takeTurn(batch, before.value);
  Printed printed = batch.start();
  driver_.wait(&timeline_, &after, 1, stream);
  return printed;
}

}  // namespace ombre::cuda
