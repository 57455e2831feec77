#pragma once

#include <memory>
#include <mutex>

#include "runtime/vulkan/instance.h"
#include "runtime/vulkan/queue.h"

namespace ombre::vulkan {

/// An open device: what a Device is a handle to.
class Context {
 public:
  using Opener = std::function<vk::UniqueDevice(const Adapter&)>;

  /// `open` stands in for Adapter::open, where more than kernels will use the device.
  explicit Context(const DeviceOptions& options, const Opener& open = {});

  const Instance instance;
  const Adapter adapter;
  const bool guards;
  const bool guardsHost;  // Whether kernels share the host's memory, and must be kept off it.
  const uint32_t printWords;
  const vk::UniqueDevice device;
  const vk::UniquePipelineCache pipelineCache;
  Memory memory;
  Memory exportable;
  Queue queue;

  std::mutex printSitesMutex;
  uint32_t printSiteCount = 0;  // Each printf of each kernel has its own number.

  std::mutex samplersMutex;
  /// Shared, as a device allows only some thousands.
  std::map<std::tuple<bool, SamplerDescription::Edge, vk::BorderColor>, vk::UniqueSampler> samplers;
};

/// What a Buffer is a handle to.
struct Allocation {
  Allocation(const std::shared_ptr<Context>& owner, size_t size) : Allocation(owner, owner->memory, size) {}
  Allocation(std::shared_ptr<Context> owner, Memory& from, size_t size)
      : context(std::move(owner)), pool(&from), block(from.take(size)) {}
  /// Of memory that belongs to someone else.
  Allocation(std::shared_ptr<Context> owner, Block imported) : context(std::move(owner)), block(std::move(imported)) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() {
    if (pool != nullptr) pool->giveBack(std::move(block));
  }

  std::shared_ptr<Context> context;
  Memory* pool = nullptr;
  Block block;
};

}  // namespace ombre::vulkan
