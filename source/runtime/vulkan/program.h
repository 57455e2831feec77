#pragma once

#include <map>
#include <mutex>

#include "runtime/vulkan/image.h"
#include "runtime/vulkan/parameters.h"

namespace ombre::vulkan {

/// What a Kernel is a handle to.
class Program {
 public:
  struct Layout {
    std::vector<vk::UniqueDescriptorSetLayout> ownedSets;
    std::vector<vk::DescriptorSetLayout> sets;
    vk::UniquePipelineLayout handle;
    uint32_t descriptors = 0;
  };
  struct Pipeline {
    Layout layout;
    vk::UniquePipeline handle;
    std::array<uint32_t, 3> groupSize;
  };

  Program(std::shared_ptr<Context> owner, const Compilation& compilation, std::string_view entryPoint,
          Kernel::Pointers pointers);

  /// For the specialisation constants that these arguments give, and the sizes of their arrays of resources.
  const Pipeline& pipelineFor(const Bound& bound);

  const std::shared_ptr<Context> context;
  const Reflection reflection;
  const EntryPointLayout& entry;
  const bool guardsPointers;
  uint32_t firstPrintSite = 0;
  const guards::Instrumented instrumented;
  const Parameters parameters;

 private:
  struct Constant {
    uint64_t bits = 0;
    size_t size = 0;
    auto operator<=>(const Constant&) const = default;
  };
  using Constants = std::map<uint32_t, Constant>;

  guards::Instrumented instrumentModule(std::span<const uint32_t> spirv);
  void requireSupport() const;
  uint32_t elementCount(const Descriptor& descriptor, const Constants& constants) const;
  Layout createLayout(const Constants& constants) const;
  std::array<uint32_t, 3> groupSizeWith(const Constants& constants) const;
  Pipeline createPipeline(const Constants& constants) const;
  [[noreturn]] void explainRefusal() const;

  std::mutex mutex_;
  std::map<Constants, Pipeline> pipelines_;
};

/// What an Arguments holds, in the order of Parameters.
struct Bound {
  struct Resource {
    std::shared_ptr<Allocation> buffer;
    size_t size = 0;
    std::shared_ptr<vk::UniqueBufferView> texels;
    std::shared_ptr<Image> image;
    std::shared_ptr<SamplerState> sampler;
    std::shared_ptr<Scene> scene;
  };

  Resource& at(const Parameters::Place& place);
  /// Just one, but for an array without a size.
  std::span<const Resource> elementsOf(uint32_t resource) const;
  bool anyGiven(guards::ByteRange range) const;
  /// Refuses a dispatch, by naming what has no value.
  void requireComplete() const;
  /// These refuse values that Vulkan does not allow together.
  void requireDistinctBuffers() const;
  void requireFilterable() const;

  std::shared_ptr<Program> program;
  std::vector<Resource> resources;
  std::map<uint32_t, std::vector<Resource>> unsized;  // In the place of those of `resources`.
  std::vector<std::byte> bytes;
  std::vector<bool> given;                                   // Of each byte.
  std::map<uint32_t, std::shared_ptr<Allocation>> pointees;  // By the first byte of the pointer.
};

vk::DescriptorType descriptorType(DescriptorKind kind);

}  // namespace ombre::vulkan
