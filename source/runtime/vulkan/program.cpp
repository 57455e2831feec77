#include "runtime/vulkan/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "back/spirv/grammar.h"

namespace ombre {
namespace vulkan {
namespace {

/// A CPU driver keeps the variables of a whole subgroup on the stack of one of its threads, which has 8 MB.
constexpr uint64_t kCpuStackBytes = 6 << 20;
/// Lavapipe ignores conditions past 80 levels, silently, and adds a few levels of its own.
constexpr uint64_t kCpuNesting = 76;
/// In a kernel with a barrier, lavapipe crashes while it compiles a longer local array.
constexpr uint64_t kCpuElementsWithBarrier = 65'535;
/// Vulkan has no name for a GPU's limit on these.
constexpr uint64_t kSuspectLocalBytes = 8 << 10;

const Compilation& requireCompiled(const Compilation& compilation) {
  if (compilation.ok()) return compilation;
  const auto first = std::ranges::find(compilation.diagnostics, Severity::Error, &Diagnostic::severity);
  const std::string why = first == compilation.diagnostics.end()
                              ? ""
                              : fmt::format(": {}:{}: {}", first->file, first->line, first->message);
  throw Error(Error::Kind::Compilation, "the shader did not compile" + why);
}

const EntryPointLayout& chooseEntryPoint(const Reflection& reflection, std::string_view name) {
  std::vector<std::string_view> names;
  for (const EntryPointLayout& entry : reflection.entryPoints) {
    if (entry.name == name || (name.empty() && reflection.entryPoints.size() == 1)) return entry;
    names.emplace_back(entry.name);
  }
  const std::string fault = name.empty() ? "name an entry point" : fmt::format("there is no entry point '{}'", name);
  throw Error(Error::Kind::Usage, fmt::format("{}; the module has {}", fault, fmt::join(names, ", ")));
}

std::string nameOfCapability(uint32_t capability) {
  constexpr std::string_view kKind = "Capability";
  const std::span<const spirv::Term> all = spirv::termsStartingWith(kKind);
  const auto found = std::ranges::find(all, capability, &spirv::Term::value);
  return found == all.end() ? std::to_string(capability) : std::string(found->name.substr(kKind.size()));
}

void requireDescriptorLimits(const Adapter& adapter, std::map<vk::DescriptorType, uint32_t> counts) {
  using enum vk::DescriptorType;
  const vk::PhysicalDeviceLimits& limits = adapter.limits();
  const uint32_t textures = counts[eSampledImage] + counts[eCombinedImageSampler] + counts[eUniformTexelBuffer];
  const uint32_t writableTextures = counts[eStorageImage] + counts[eStorageTexelBuffer];
  adapter.requireWithin(counts[eStorageBuffer], "storage buffers", limits.maxPerStageDescriptorStorageBuffers,
                        "maxPerStageDescriptorStorageBuffers");
  adapter.requireWithin(counts[eUniformBuffer], "uniform buffers", limits.maxPerStageDescriptorUniformBuffers,
                        "maxPerStageDescriptorUniformBuffers");
  adapter.requireWithin(textures, "textures", limits.maxPerStageDescriptorSampledImages,
                        "maxPerStageDescriptorSampledImages");
  adapter.requireWithin(writableTextures, "writable textures", limits.maxPerStageDescriptorStorageImages,
                        "maxPerStageDescriptorStorageImages");
  adapter.requireWithin(counts[eSampler] + counts[eCombinedImageSampler], "samplers",
                        limits.maxPerStageDescriptorSamplers, "maxPerStageDescriptorSamplers");
  adapter.requireWithin(counts[eStorageBuffer] + counts[eUniformBuffer] + textures + writableTextures,
                        "buffers and textures", limits.maxPerStageResources, "maxPerStageResources");
}

}  // namespace

vk::DescriptorType descriptorType(DescriptorKind kind) {
  using enum vk::DescriptorType;
  return std::array{eUniformBuffer,   eStorageBuffer,           eSampledImage,       eStorageImage,
                    eSampler,         eCombinedImageSampler,    eUniformTexelBuffer, eStorageTexelBuffer,
                    eInputAttachment, eAccelerationStructureKHR}[static_cast<size_t>(kind)];
}

Program::Program(std::shared_ptr<Context> owner, const Compilation& compilation, std::string_view entryPoint,
                 Kernel::Pointers pointers)
    : context(std::move(owner)),
      reflection(requireCompiled(compilation).reflection),
      entry(chooseEntryPoint(reflection, entryPoint)),
      guardsPointers(pointers == Kernel::Pointers::Guarded && context->memory.arenaRange()),
      instrumented(instrumentModule(compilation.spirv)),
      parameters(reflection, entry, instrumented.usage) {
  requireSupport();
  createLayout({});  // What is past a limit is refused now.
}

guards::Instrumented Program::instrumentModule(std::span<const uint32_t> spirv) {
  const std::lock_guard lock(context->printSitesMutex);
  firstPrintSite = context->printSiteCount;
  guards::Instrumented result = guards::prepare(
      spirv, entry.spirvName,
      {.guardIndices = context->guards,
       .guardLoops = context->guardsHost,
       .guardLanes = context->guardsHost ? std::optional(context->adapter.info.subgroupSize) : std::nullopt,
       .guardPointers = guardsPointers ? context->memory.arenaRange() : std::nullopt,
       .printWords = context->printWords,
       .firstPrintSite = firstPrintSite});
  context->printSiteCount += countOf(result.printSites);
  return result;
}

void Program::requireSupport() const {
  const Adapter& adapter = context->adapter;
  const guards::Usage& usage = instrumented.usage;
  if (!usage.unknownCapabilities.empty()) {
    throw Error(Error::Kind::Unsupported,
                fmt::format("'{}' needs the SPIR-V capability {}, which Ombre's runtime does not enable", entry.name,
                            nameOfCapability(*usage.unknownCapabilities.begin())));
  }
  if (usage.comparesDepths) {
    throw Error(Error::Kind::Unsupported,
                fmt::format("'{}' uses a comparison sampler, and Ombre's runtime has no depth textures; sample a "
                            "plain texture, and compare in the shader",
                            entry.name));
  }
  for (const auto& [at, access] : usage.descriptors) {
    const auto inSet = [set = at.first](const Descriptor& each) { return each.set == set; };
    if (at.first != reflection.bindlessSet || std::ranges::any_of(entry.descriptors, inSet)) continue;
    throw Error(Error::Kind::Unsupported,
                fmt::format("'{}' uses a DescriptorHandle, and Ombre's runtime binds only parameters; pass an array of "
                            "resources, and index it",
                            entry.name));
  }
  std::vector<std::string> missing;
  std::ranges::remove_copy_if(usage.features, std::back_inserter(missing),
                              [&](auto& name) { return adapter.has(name); });
  if (!missing.empty()) {
    throw Error(Error::Kind::Unsupported, fmt::format("'{}' needs {}, which {} lacks", entry.name,
                                                      fmt::join(missing, " and "), adapter.info.name));
  }
  adapter.requireWithin(usage.sharedBytes, "bytes of groupshared memory", adapter.limits().maxComputeSharedMemorySize,
                        "maxComputeSharedMemorySize");
  if (!context->guardsHost) return;
  adapter.requireWithin(usage.localBytes, "bytes of arrays and tapes in a thread",
                        kCpuStackBytes / adapter.info.subgroupSize, "room for them");
  adapter.requireWithin(usage.nesting, "levels of nested branches and loops", kCpuNesting, "room for them");
  if (usage.hasBarrier) {
    adapter.requireWithin(usage.longestLocalArray, "elements of one array or tape", kCpuElementsWithBarrier,
                          "room for them in a kernel with a barrier");
  }
}

uint32_t Program::elementCount(const Descriptor& descriptor, const Constants& constants) const {
  const auto id = instrumented.arraySizeIds.find({descriptor.set, descriptor.binding});
  if (id == instrumented.arraySizeIds.end()) return descriptor.count;
  return constants.contains(id->second) ? static_cast<uint32_t>(constants.at(id->second).bits) : 1;
}

Program::Layout Program::createLayout(const Constants& constants) const {
  constexpr auto kCompute = vk::ShaderStageFlagBits::eCompute;
  const vk::PhysicalDeviceLimits& limits = context->adapter.limits();
  std::vector<std::vector<vk::DescriptorSetLayoutBinding>> sets;
  std::map<vk::DescriptorType, uint32_t> counts;
  Layout layout;
  const auto add = [&](uint32_t set, uint32_t binding, vk::DescriptorType type, uint32_t count) {
    context->adapter.requireWithin(uint64_t{set} + 1, "descriptor sets", limits.maxBoundDescriptorSets,
                                   "maxBoundDescriptorSets");
    if (set >= sets.size()) sets.resize(set + 1);
    if (std::ranges::find(sets[set], binding, &vk::DescriptorSetLayoutBinding::binding) != sets[set].end()) {
      throw Error(Error::Kind::Unsupported,
                  fmt::format("two parameters share binding {} of set {}; move one", binding, set));
    }
    sets[set].push_back({binding, type, count, kCompute});
    counts[type] += count;
    layout.descriptors += count;
  };
  for (const Parameters::Resource& resource : parameters.resources) {
    const Descriptor& descriptor = *resource.descriptor;
    if (!resource.used() || resource.element > 0) continue;
    add(descriptor.set, descriptor.binding, descriptorType(descriptor.kind), elementCount(descriptor, constants));
    context->adapter.requireWithin(resource.bytes.size(), "bytes of uniforms", limits.maxUniformBufferRange,
                                   "maxUniformBufferRange");
  }
  if (instrumented.reportBinding) add(0, *instrumented.reportBinding, vk::DescriptorType::eStorageBuffer, 1);
  requireDescriptorLimits(context->adapter, std::move(counts));

  for (const auto& bindings : sets) {
    layout.ownedSets.push_back(context->device->createDescriptorSetLayoutUnique(
        {.bindingCount = countOf(bindings), .pBindings = bindings.data()}));
    layout.sets.push_back(*layout.ownedSets.back());
  }
  const vk::PushConstantRange push{kCompute, 0, parameters.pushConstants.size()};
  context->adapter.requireWithin(push.size, "bytes of push constants", limits.maxPushConstantsSize,
                                 "maxPushConstantsSize");
  layout.handle = context->device->createPipelineLayoutUnique({.setLayoutCount = countOf(layout.sets),
                                                               .pSetLayouts = layout.sets.data(),
                                                               .pushConstantRangeCount = push.size > 0 ? 1U : 0U,
                                                               .pPushConstantRanges = &push});
  return layout;
}

const Program::Pipeline& Program::pipelineFor(const Bound& bound) {
  Constants constants;
  for (const Parameters::Constant& constant : parameters.constants) {
    if (!bound.anyGiven(constant.bytes)) continue;
    Constant& value = constants[constant.id] = {.size = constant.bytes.size()};
    std::memcpy(&value.bits, &bound.bytes[constant.bytes.begin], value.size);
  }
  for (const auto& [resource, elements] : bound.unsized) {
    const Descriptor& descriptor = *parameters.resources[resource].descriptor;
    const auto [first, last] = instrumented.arraySizeIds.equal_range({descriptor.set, descriptor.binding});
    for (auto id = first; id != last; ++id) constants[id->second] = {elements.size(), sizeof(uint32_t)};
  }
  const std::lock_guard lock(mutex_);
  const auto found = pipelines_.find(constants);
  if (found != pipelines_.end()) return found->second;
  return pipelines_.emplace(constants, translatingErrors([&] { return createPipeline(constants); })).first->second;
}

std::array<uint32_t, 3> Program::groupSizeWith(const Constants& constants) const {
  const vk::PhysicalDeviceLimits& limits = context->adapter.limits();
  if (const DeviceInfo& device = context->adapter.info; entry.waveSize != 0 && entry.waveSize != device.subgroupSize) {
    throw Error(Error::Kind::Unsupported, fmt::format("`{}` has [WaveSize({})], and the waves of {} have {} lanes",
                                                      entry.name, entry.waveSize, device.name, device.subgroupSize));
  }
  std::array<uint32_t, 3> groupSize = entry.groupSize;
  uint64_t threads = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    uint32_t& size = groupSize[axis];
    const std::optional<uint32_t> id = instrumented.usage.groupSizeIds[axis];
    if (id && constants.contains(*id)) size = static_cast<uint32_t>(constants.at(*id).bits);
    if (size == 0) throw Error(Error::Kind::Usage, "a group needs at least one thread along each axis");
    context->adapter.requireWithin(size, "threads along an axis of a group", limits.maxComputeWorkGroupSize[axis],
                                   "maxComputeWorkGroupSize");
    threads *= size;
  }
  context->adapter.requireWithin(threads, "threads in a group", limits.maxComputeWorkGroupInvocations,
                                 "maxComputeWorkGroupInvocations");
  return groupSize;
}

Program::Pipeline Program::createPipeline(const Constants& constants) const {
  Pipeline pipeline{.layout = createLayout(constants), .groupSize = groupSizeWith(constants)};
  std::vector<vk::SpecializationMapEntry> entries;
  std::vector<uint64_t> values;
  for (const auto& [id, constant] : constants) {
    entries.push_back({id, countOf(values) * uint32_t{sizeof(uint64_t)}, constant.size});
    values.push_back(constant.bits);
  }
  const vk::SpecializationInfo specialization{countOf(entries), entries.data(), std::span(values).size_bytes(),
                                              values.data()};
  const vk::UniqueShaderModule module = context->device->createShaderModuleUnique(
      {.codeSize = std::span(instrumented.spirv).size_bytes(), .pCode = instrumented.spirv.data()});
  const vk::PipelineShaderStageCreateInfo stage{.stage = vk::ShaderStageFlagBits::eCompute,
                                                .module = *module,
                                                .pName = entry.spirvName.c_str(),
                                                .pSpecializationInfo = entries.empty() ? nullptr : &specialization};
  const vk::ComputePipelineCreateInfo info{.stage = stage, .layout = *pipeline.layout.handle};
  try {
    pipeline.handle = context->device->createComputePipelineUnique(*context->pipelineCache, info).value;
  } catch (const vk::UnknownError&) {
    explainRefusal();
  }
  return pipeline;
}

void Program::explainRefusal() const {
  std::string text = fmt::format("the driver of {} would not compile '{}', and gave no reason",
                                 context->adapter.info.name, entry.name);
  const uint64_t shared = instrumented.usage.paddedSharedBytes;
  if (const uint32_t most = context->adapter.limits().maxComputeSharedMemorySize; shared > most) {
    throw Error(Error::Kind::Unsupported, fmt::format("{}. With padding, its groupshared memory may take {} bytes, and "
                                                      "maxComputeSharedMemorySize is {}",
                                                      text, shared, most));
  }
  const uint64_t bytes = instrumented.usage.localBytes;
  if (bytes < kSuspectLocalBytes) throw Error(Error::Kind::Driver, text);
  throw Error(Error::Kind::Unsupported,
              fmt::format("{}. Each thread has {} bytes of arrays and tapes, which drivers limit (NVIDIA's to about 15 "
                          "KB); keep large arrays in a buffer, or lower [MaxIters]",
                          text, bytes));
}

}  // namespace vulkan

Kernel::Kernel(const Device& device, const Compilation& compilation, std::string_view entryPoint, Pointers pointers)
    : program_(vulkan::translatingErrors(
          [&] { return std::make_shared<vulkan::Program>(device.context_, compilation, entryPoint, pointers); })) {}

const EntryPointLayout& Kernel::layout() const { return program_->entry; }

bool Kernel::reports() const { return program_->instrumented.reportBinding.has_value(); }

bool Kernel::has(std::string_view name) const {
  try {
    typeOf(name);
    return true;
  } catch (const Error&) {
    return false;
  }
}

const TypeLayout& Kernel::typeOf(std::string_view name) const { return *program_->parameters.find(name).type; }

}  // namespace ombre
