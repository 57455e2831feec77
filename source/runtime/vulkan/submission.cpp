#include <fmt/format.h>

#include <algorithm>

#include "base/failure.h"
#include "runtime/vulkan/commands.h"
#include "runtime/vulkan/scene.h"

namespace ombre::vulkan {
namespace {

/// Vulkan allows no larger minUniformBufferOffsetAlignment.
constexpr size_t kScratchAlignment = 256;

size_t scratchFor(size_t size) { return (size + kScratchAlignment - 1) / kScratchAlignment * kScratchAlignment; }

void addDemand(const Commands::Step& step, Queue::Demand& demand) {
  if (const auto* write = std::get_if<Commands::Write>(&step)) demand.scratchBytes += scratchFor(write->to.size);
  if (const auto* read = std::get_if<Commands::Read>(&step)) demand.scratchBytes += scratchFor(read->from.size);
  if (const auto* dispatch = std::get_if<Commands::Dispatch>(&step)) {
    const Program& program = *dispatch->bound->program;
    demand.sets += countOf(dispatch->pipeline->layout.sets);
    demand.descriptors += dispatch->pipeline->layout.descriptors;
    for (const auto& resource : program.parameters.resources) demand.scratchBytes += scratchFor(resource.bytes.size());
  }
}

std::set<vk::Buffer> externalBuffersOf(const Commands& batch) {
  std::set<vk::Buffer> buffers;
  const auto note = [&](const std::shared_ptr<Allocation>& it) {
    if (it && it->block.slab->external) buffers.insert(*it->block.buffer);
  };
  std::ranges::for_each(batch.kept, note);
  for (const Commands::Step& step : batch.steps) {
    std::visit(
        [&](const auto& it) {
          if constexpr (requires { it.from.allocation; }) note(it.from.allocation);
          if constexpr (requires { it.to.allocation; }) note(it.to.allocation);
        },
        step);
    const auto* dispatch = std::get_if<Commands::Dispatch>(&step);
    if (dispatch == nullptr) continue;
    for (const auto& [byte, pointee] : dispatch->bound->pointees) note(pointee);
    for (uint32_t i = 0; i < dispatch->bound->resources.size(); ++i)
      for (const Bound::Resource& resource : dispatch->bound->elementsOf(i)) note(resource.buffer);
  }
  return buffers;
}

/// Records steps while it has its turn on the queue, and collects their results.
class Submission {
 public:
  Submission(Context& context, const Queue::Demand& demand)
      : context_(context), queue_(context.queue), turn_(queue_.begin(demand)), commands_(queue_.commands()) {}

  void operator()(const Commands::Clear& clear) {
    startTransfer({clear.to.buffer()});
    // Whole words, which the block has room for.
    commands_.fillBuffer(clear.to.buffer(), clear.to.start(), (clear.to.size + 3) / 4 * 4, 0);
  }
  void operator()(const Commands::Copy& copy) {
    startTransfer({copy.from.buffer(), copy.to.buffer()});
    commands_.copyBuffer(copy.from.buffer(), copy.to.buffer(),
                         vk::BufferCopy{copy.from.start(), copy.to.start(), copy.from.size});
  }
  void operator()(const Commands::Write& write) {
    startTransfer({write.to.buffer()});
    const vk::BufferCopy copy{stage({write.from, write.to.size}), write.to.start(), write.to.size};
    commands_.copyBuffer(*queue_.scratch().buffer, write.to.buffer(), copy);
  }
  void operator()(const Commands::Read& read) {
    startTransfer({read.from.buffer()});
    const vk::BufferCopy copy{read.from.start(), reserve(read.from.size), read.from.size};
    commands_.copyBuffer(read.from.buffer(), *queue_.scratch().buffer, copy);
    downloads_.emplace_back(copy.dstOffset, std::span(read.to, read.from.size));
  }
  void operator()(const Commands::Dispatch& dispatch) {
    awaitAll();
    dispatching_ = true;
    const Program& program = *dispatch.bound->program;
    const Program::Layout& layout = dispatch.pipeline->layout;
    commands_.bindPipeline(vk::PipelineBindPoint::eCompute, *dispatch.pipeline->handle);
    if (!layout.sets.empty()) bindDescriptors(*dispatch.bound, layout);
    if (const guards::ByteRange push = program.parameters.pushConstants; push.size() > 0) {
      commands_.pushConstants(*layout.handle, vk::ShaderStageFlagBits::eCompute, 0, push.size(),
                              &dispatch.bound->bytes[push.begin]);
    }
    commands_.dispatch(dispatch.groups.x, dispatch.groups.y, dispatch.groups.z);
    reports_ = reports_ || program.instrumented.reportBinding;
    if (!program.instrumented.printSites.empty()) printers_[program.firstPrintSite] = &program;
  }

  /// Moves buffers that another device or API uses too from one queue family to another.
  void transfer(const std::set<vk::Buffer>& buffers, uint32_t from, uint32_t to) const {
    constexpr auto kAccess = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite;
    constexpr auto kStage = vk::PipelineStageFlagBits::eAllCommands;
    std::vector<vk::BufferMemoryBarrier> barriers;
    barriers.reserve(buffers.size());
    for (const vk::Buffer buffer : buffers) {
      barriers.push_back({.srcAccessMask = kAccess,
                          .dstAccessMask = kAccess,
                          .srcQueueFamilyIndex = from,
                          .dstQueueFamilyIndex = to,
                          .buffer = buffer,
                          .size = VK_WHOLE_SIZE});
    }
    if (!barriers.empty()) commands_.pipelineBarrier(kStage, kStage, {}, {}, barriers, {});
  }

  Printed finish(const std::shared_ptr<const Commands>& batch, const Handover& handover, bool waits) {
    awaitAll();
    if (!waits && !reports_ && downloads_.empty()) {
      queue_.start(batch, handover);
      return {};
    }
    queue_.finish(batch, handover);
    const auto& report = *reinterpret_cast<const guards::ReportHeader*>(queue_.report().mapped);
    if (report.loopsCutShort != 0) {
      throw Error(
          Error::Kind::LoopsCutShort,
          fmt::format("the driver ({}) cut loops short, so the results are wrong: it allows a thread about 65,535 "
                      "iterations in all; use a newer Mesa or a GPU, or give each thread less to do",
                      context_.adapter.info.driver));
    }
    if (const guards::PrintSite* failed = printSite(report.failedSite)) {
      throw Error(Error::Kind::KernelFailed, failed->format.substr(kFailureMark.size()));
    }
    for (const auto& [offset, into] : downloads_)
      std::copy_n(queue_.scratch().mapped + offset, into.size(), into.begin());
    return readRecords(report);
  }

 private:
  void awaitAll() {
    if (dispatching_ || !transferring_.empty()) queue_.barrier();
    dispatching_ = false;
    transferring_.clear();
  }
  /// A barrier drains a GPU, so transfers of different buffers go without one.
  void startTransfer(std::initializer_list<vk::Buffer> buffers) {
    const auto busy = [&](vk::Buffer buffer) { return transferring_.contains(buffer); };
    if (dispatching_ || std::ranges::any_of(buffers, busy)) awaitAll();
    transferring_.insert(buffers);
  }

  size_t reserve(size_t size) { return std::exchange(scratchUsed_, scratchUsed_ + scratchFor(size)); }
  size_t stage(std::span<const std::byte> bytes) {
    const size_t offset = reserve(bytes.size());
    std::ranges::copy(bytes, queue_.scratch().mapped + offset);
    return offset;
  }

  /// Vulkan reads only the one of these that fits the descriptor's type.
  struct Source {
    vk::DescriptorBufferInfo buffer;
    vk::DescriptorImageInfo image;
    vk::BufferView texels;
    vk::WriteDescriptorSetAccelerationStructureKHR scene;
  };

  Source sourceOf(const Parameters::Resource& parameter, const Bound::Resource& given,
                  std::span<const std::byte> uniforms) {
    Source source{.image = {.imageLayout = vk::ImageLayout::eGeneral}};
    if (given.buffer) {
      // A range cannot be empty, and one byte holds no element of a wider type.
      source.buffer = vk::DescriptorBufferInfo{*given.buffer->block.buffer, given.buffer->block.offset,
                                               std::max<size_t>(given.size, 1)};
    } else if (!uniforms.empty()) {
      source.buffer = vk::DescriptorBufferInfo{*queue_.scratch().buffer, stage(uniforms), uniforms.size()};
    }
    if (given.scene) {
      source.scene.accelerationStructureCount = 1;
      source.scene.pAccelerationStructures = &given.scene->handle();
    }
    if (given.texels) source.texels = **given.texels;
    if (given.image) source.image.imageView = *given.image->view;
    if (given.sampler) {
      source.image.sampler = parameter.access->samplesIntegers ? given.sampler->forIntegers : given.sampler->handle;
    }
    return source;
  }

  void bindDescriptors(const Bound& bound, const Program::Layout& layout) {
    const Program& program = *bound.program;
    const std::vector<vk::DescriptorSet> sets =
        context_.device->allocateDescriptorSets({.descriptorPool = queue_.descriptors(),
                                                 .descriptorSetCount = countOf(layout.sets),
                                                 .pSetLayouts = layout.sets.data()});
    std::vector<Source> sources;
    sources.reserve(layout.descriptors);
    std::vector<vk::WriteDescriptorSet> writes;
    const auto write = [&](const Descriptor& descriptor, uint32_t element, const Source& from) {
      const Source& source = sources.emplace_back(from);
      writes.push_back({.pNext = source.scene.accelerationStructureCount != 0 ? &source.scene : nullptr,
                        .dstSet = sets[descriptor.set],
                        .dstBinding = descriptor.binding,
                        .dstArrayElement = element,
                        .descriptorCount = 1,
                        .descriptorType = descriptorType(descriptor.kind),
                        .pImageInfo = &source.image,
                        .pBufferInfo = &source.buffer,
                        .pTexelBufferView = &source.texels});
    };
    for (uint32_t i = 0; i < bound.resources.size(); ++i) {
      const Parameters::Resource& parameter = program.parameters.resources[i];
      if (!parameter.used()) continue;
      const auto uniforms = std::span(bound.bytes).subspan(parameter.bytes.begin, parameter.bytes.size());
      uint32_t element = parameter.element;
      for (const Bound::Resource& given : bound.elementsOf(i))
        write(*parameter.descriptor, element++, sourceOf(parameter, given, uniforms));
    }
    if (const auto binding = program.instrumented.reportBinding) {
      write({.binding = *binding}, 0, {.buffer = {*queue_.report().buffer, 0, VK_WHOLE_SIZE}});
    }
    context_.device->updateDescriptorSets(writes, {});
    commands_.bindDescriptorSets(vk::PipelineBindPoint::eCompute, *layout.handle, 0, sets, {});
  }

  const guards::PrintSite* printSite(uint32_t number) const {
    const auto after = printers_.upper_bound(number);
    if (after == printers_.begin()) return nullptr;
    const auto& [first, program] = *std::prev(after);
    const std::vector<guards::PrintSite>& sites = program->instrumented.printSites;
    return number - first < sites.size() ? &sites[number - first] : nullptr;
  }

  Printed readRecords(const guards::ReportHeader& report) const {
    Printed printed{.dropped = report.callsPrinted};
    std::span words(reinterpret_cast<const uint32_t*>(&report + 1), std::min(report.wordsPrinted, context_.printWords));
    while (!words.empty()) {
      const guards::PrintSite* site = printSite(words[0]);
      if (site == nullptr || site->words() >= words.size()) break;
      printed.text += site->render(words.subspan(1));
      words = words.subspan(1 + site->words());
      --printed.dropped;
    }
    return printed;
  }

  const Context& context_;
  Queue& queue_;
  Queue::Turn turn_;
  vk::CommandBuffer commands_;
  // What was recorded since the last barrier.
  bool dispatching_ = false;
  std::set<vk::Buffer> transferring_;
  bool reports_ = false;
  size_t scratchUsed_ = 0;
  std::vector<std::pair<size_t, std::span<std::byte>>> downloads_;
  std::map<uint32_t, const Program*> printers_;  // By the number of the first printf.
};

}  // namespace

size_t countFitting(std::span<const Commands::Step> steps) {
  Queue::Demand demand;
  for (size_t count = 0; count < steps.size(); ++count) {
    addDemand(steps[count], demand);
    if (count > 0 && demand.scratchBytes > Queue::kMostScratchBytes) return count;
  }
  return steps.size();
}

Printed runOnDevice(const std::shared_ptr<const Commands>& batch, std::span<const Commands::Step> steps, bool waits) {
  Queue::Demand demand;
  for (const Commands::Step& step : steps) addDemand(step, demand);
  Submission submission(*batch->context, demand);
  const std::set<vk::Buffer> external = externalBuffersOf(*batch);
  const uint32_t family = batch->context->adapter.queueFamily;
  submission.transfer(external, VK_QUEUE_FAMILY_EXTERNAL, family);
  for (const Commands::Step& step : steps) std::visit(submission, step);
  submission.transfer(external, family, VK_QUEUE_FAMILY_EXTERNAL);
  Handover handover = batch->handover;
  if (steps.data() + steps.size() != batch->steps.data() + batch->steps.size()) handover.signalled = 0;
  return submission.finish(batch, handover, waits);
}

}  // namespace ombre::vulkan
