#include <fmt/format.h>

#include <algorithm>

#include "vulkan/commands.h"

namespace ombre {
namespace vulkan {
namespace {

void requireSameDevice(const Commands& commands, const std::shared_ptr<Context>& context) {
  if (commands.context != context) throw Error(Error::Kind::Usage, "a batch takes only what belongs to its own device");
}

/// Where the host can reach the buffer of a transfer, if the step is one.
std::byte* hostView(const Commands::Step& step) {
  if (const auto* clear = std::get_if<Commands::Clear>(&step)) return clear->to.mapped();
  if (const auto* write = std::get_if<Commands::Write>(&step)) return write->to.mapped();
  if (const auto* read = std::get_if<Commands::Read>(&step)) return read->from.mapped();
  return nullptr;
}

void runOnHost(const Commands::Step& step) {
  std::byte* const view = hostView(step);
  if (const auto* clear = std::get_if<Commands::Clear>(&step)) std::fill_n(view, clear->to.size, std::byte());
  if (const auto* write = std::get_if<Commands::Write>(&step)) std::copy_n(write->from, write->to.size, view);
  if (const auto* read = std::get_if<Commands::Read>(&step)) std::copy_n(view, read->from.size, read->to);
}

}  // namespace
}  // namespace vulkan

Batch::Batch(std::shared_ptr<vulkan::Context> context)
    : commands_(std::make_unique<vulkan::Commands>(vulkan::Commands{std::move(context)})) {}
Batch::Batch(const Device& device) : Batch(device.context_) {}
Batch::Batch(Batch&& other) noexcept = default;
Batch& Batch::operator=(Batch&& other) noexcept = default;
Batch::~Batch() = default;

Batch& Batch::dispatch(const Arguments& arguments, Grid groups) {
  const vulkan::Bound& bound = *arguments.bound_;
  const vulkan::Context& context = *commands_->context;
  vulkan::requireSameDevice(*commands_, bound.program->context);
  bound.requireComplete();
  const std::array<uint32_t, 3>& most = context.adapter.info.maxGroups;
  context.requireWithin(groups.x, "groups along x", most[0], "maxComputeWorkGroupCount");
  context.requireWithin(groups.y, "groups along y", most[1], "maxComputeWorkGroupCount");
  context.requireWithin(groups.z, "groups along z", most[2], "maxComputeWorkGroupCount");
  if (groups.x == 0 || groups.y == 0 || groups.z == 0) return *this;
  commands_->steps.emplace_back(
      vulkan::Commands::Dispatch{arguments.bound_, *bound.program->pipelineFor(bound).handle, groups});
  return *this;
}

vulkan::Region Batch::regionOf(const Buffer& buffer, size_t offset, size_t size) const {
  vulkan::requireSameDevice(*commands_, buffer.allocation_->context);
  if (offset > buffer.size() || size > buffer.size() - offset) {
    throw Error(Error::Kind::Usage,
                fmt::format("{} bytes at offset {} do not fit in a buffer of {}", size, offset, buffer.size()));
  }
  return {buffer.allocation_, offset, size};
}

Batch& Batch::clear(const Buffer& buffer) {
  const vulkan::Commands::Clear step{regionOf(buffer, 0, buffer.size())};
  if (step.to.size > 0) commands_->steps.emplace_back(step);
  return *this;
}

Batch& Batch::copy(const Buffer& from, const Buffer& to) {
  const vulkan::Commands::Copy step{regionOf(from, 0, from.size()), regionOf(to, 0, from.size())};
  if (from.size() > 0 && from.allocation_ != to.allocation_) commands_->steps.emplace_back(step);
  return *this;
}

Batch& Batch::write(const Buffer& buffer, std::span<const std::byte> from, size_t offset) {
  const vulkan::Commands::Write step{from.data(), regionOf(buffer, offset, from.size())};
  if (!from.empty()) commands_->steps.emplace_back(step);
  return *this;
}

Batch& Batch::read(const Buffer& buffer, std::span<std::byte> into, size_t offset) {
  const vulkan::Commands::Read step{regionOf(buffer, offset, into.size()), into.data()};
  if (!into.empty()) commands_->steps.emplace_back(step);
  return *this;
}

Printed Batch::submit() {
  // Where the host shares the device's memory, it does the transfers at either end itself.
  const std::vector<vulkan::Commands::Step> steps = std::exchange(commands_->steps, {});
  auto first = steps.begin();
  auto last = steps.end();
  while (first != last && vulkan::hostView(*first) != nullptr) vulkan::runOnHost(*first++);
  while (first != last && vulkan::hostView(last[-1]) != nullptr) --last;
  if (first == last) return {};
  Printed printed = vulkan::translatingErrors([&] { return runOnDevice(*commands_->context, {first, last}); });
  std::for_each(last, steps.end(), vulkan::runOnHost);
  return printed;
}

}  // namespace ombre
