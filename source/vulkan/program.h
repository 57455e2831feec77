#pragma once

#include <map>
#include <mutex>

#include "vulkan/image.h"
#include "vulkan/parameters.h"

namespace ombre::vulkan {

/// What a Kernel is a handle to.
class Program {
 public:
  struct Pipeline {
    vk::UniquePipeline handle;
    std::array<uint32_t, 3> groupSize;
  };

  Program(std::shared_ptr<Context> owner, const Compilation& compilation, std::string_view entryPoint);

  /// For the specialisation constants that these arguments give.
  const Pipeline& pipelineFor(const Bound& bound);
  vk::PipelineLayout layout() const { return *layout_; }
  const std::vector<vk::DescriptorSetLayout>& setLayouts() const { return setLayouts_; }

  const std::shared_ptr<Context> context;
  const Reflection reflection;
  const EntryPointLayout& entry;
  uint32_t firstPrintSite = 0;
  const instrument::Instrumented instrumented;
  const Parameters parameters;

 private:
  using Constants = std::map<uint32_t, uint64_t>;

  instrument::Instrumented instrumentModule(std::span<const uint32_t> spirv);
  void requireSupport() const;
  void createLayouts();
  Pipeline createPipeline(const Constants& constants) const;

  std::vector<vk::UniqueDescriptorSetLayout> ownedSetLayouts_;
  std::vector<vk::DescriptorSetLayout> setLayouts_;
  vk::UniquePipelineLayout layout_;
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
  };

  bool anyGiven(instrument::ByteRange range) const;
  /// Refuses a dispatch, by naming what has no value.
  void requireComplete() const;

  std::shared_ptr<Program> program;
  std::vector<Resource> resources;
  std::vector<std::byte> bytes;
  std::vector<bool> given;                                   // Of each byte.
  std::map<uint32_t, std::shared_ptr<Allocation>> pointees;  // By the first byte of the pointer.
};

vk::DescriptorType descriptorType(DescriptorKind kind);

}  // namespace ombre::vulkan
