#include <fmt/format.h>

#include <algorithm>

#include "runtime/vulkan/commands.h"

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

/// Runs some of the first steps, and says how many. Where the host shares the device's memory, it does the transfers
/// at either end of a submission itself.
size_t runSome(const std::shared_ptr<const Commands>& batch, std::span<const Commands::Step> steps, bool waits,
               Printed& printed) {
  const auto isForHost = [&](size_t index) { return !batch->handover.timeline && hostView(steps[index]) != nullptr; };
  if (isForHost(0)) {
    batch->context->queue.settle();
    runOnHost(steps[0]);
    return 1;
  }
  size_t count = countFitting(steps);
  while (isForHost(count - 1)) --count;
  const Printed more = runOnDevice(batch, steps.first(count), waits);
  printed.text += more.text;
  printed.dropped += more.dropped;
  return count;
}

/// Of a size that one submission can transfer.
void forEachPiece(const Region& whole, auto visit) {
  for (size_t skipped = 0; skipped < whole.size; skipped += Queue::kMostScratchBytes) {
    visit({whole.allocation, whole.offset + skipped, std::min(whole.size - skipped, Queue::kMostScratchBytes)},
          skipped);
  }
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
  const vulkan::Adapter& adapter = commands_->context->adapter;
  vulkan::requireSameDevice(*commands_, bound.program->context);
  bound.requireComplete();
  bound.requireDistinctBuffers();
  bound.requireFilterable();
  const std::array<uint32_t, 3>& most = adapter.info.maxGroups;
  adapter.requireWithin(groups.x, "groups along x", most[0], "maxComputeWorkGroupCount");
  adapter.requireWithin(groups.y, "groups along y", most[1], "maxComputeWorkGroupCount");
  adapter.requireWithin(groups.z, "groups along z", most[2], "maxComputeWorkGroupCount");
  if (groups.x == 0 || groups.y == 0 || groups.z == 0) return *this;
  commands_->steps.emplace_back(
      vulkan::Commands::Dispatch{arguments.bound_, &bound.program->pipelineFor(bound), groups});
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
  vulkan::forEachPiece(regionOf(buffer, offset, from.size()), [&](vulkan::Region piece, size_t skipped) {
    commands_->steps.emplace_back(vulkan::Commands::Write{&from[skipped], std::move(piece)});
  });
  return *this;
}

Batch& Batch::read(const Buffer& buffer, std::span<std::byte> into, size_t offset) {
  vulkan::forEachPiece(regionOf(buffer, offset, into.size()), [&](vulkan::Region piece, size_t skipped) {
    commands_->steps.emplace_back(vulkan::Commands::Read{std::move(piece), &into[skipped]});
  });
  return *this;
}

Batch& Batch::keep(const Buffer& buffer) {
  commands_->kept.push_back(buffer.allocation_);
  return *this;
}

Batch& Batch::append(Batch& other) {
  vulkan::requireSameDevice(*commands_, other.commands_->context);
  std::ranges::move(std::exchange(other.commands_->steps, {}), std::back_inserter(commands_->steps));
  std::ranges::move(std::exchange(other.commands_->kept, {}), std::back_inserter(commands_->kept));
  return *this;
}

Printed Batch::submit() { return run(true); }

Printed Batch::start() { return run(false); }

Printed Batch::run(bool waits) {
  const auto batch = std::make_shared<const vulkan::Commands>(std::exchange(*commands_, {commands_->context}));
  if (batch->steps.empty() && batch->handover.timeline)
    return vulkan::translatingErrors([&] { return vulkan::runOnDevice(batch, batch->steps, waits); });
  Printed printed;
  for (std::span rest(batch->steps); !rest.empty();) {
    rest = rest.subspan(vulkan::translatingErrors([&] { return vulkan::runSome(batch, rest, waits, printed); }));
  }
  return printed;
}

}  // namespace ombre
