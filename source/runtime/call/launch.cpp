#include "runtime/call/launch.h"

#include <algorithm>

#include "runtime/call/half_sums.h"

namespace ombre::call {

Launch::Launch(const Compiled& compiled, Grid threads)
    : arguments(compiled.kernel), compiled_(compiled), threads_(threads) {}

Launch::Launch(const Compiled& compiled, const Device& device, Operands operands)
    : arguments(compiled.kernel),
      results(std::move(operands.made)),
      compiled_(compiled),
      groups_(inRows(device, piecesIn(operands.callCount(), operands.groupSize()))),
      sums_(std::move(operands.sums)) {
  std::vector<uint64_t> table = operands.table();
  table.resize(compiled.kernel.typeOf(kTableName).contents().size.bytes / sizeof(uint64_t));  // It may be padded.
  arguments.setBytes(kTableName, std::as_bytes(std::span(table)));
}

bool Launch::ignores(const std::string& name) const {
  return !compiled_.widened.contains(name) &&
         std::ranges::any_of(compiled_.kernel.layout().descriptors,
                             [&](const Descriptor& it) { return it.name == name && !it.used; });
}

void Launch::setDerivatives(Work& work, std::string name, const Buffer& buffer) {
  arguments.set(name, buffer);
  if (compiled_.widened.contains(name)) {
    halfSums_.push_back({work.allocate(2 * buffer.size(), true), buffer});
    setDerivatives(work, wideNameOf(name), halfSums_.back().partial);
  }
  derivatives_.emplace_back(std::move(name), buffer);
}

void Launch::bindSums(Work& work) {
  const std::array<uint32_t, 3> size = arguments.groupSize();
  const size_t groupSize = size_t{size[0]} * size[1] * size[2];
  const size_t threads = groupSize * groups_.x * groups_.y * groups_.z;
  const uint32_t lanes = lanesSumming(work.stream().device(), groupSize);
  std::vector<uint32_t> counts;
  for (const SpreadSum& sum : compiled_.spreadSums) {
    // The buffers of one array have equally many copies.
    auto members = derivatives_;
    std::erase_if(members,
                  [&](const auto& it) { return withoutIndices(it.first) != sum.path || it.second.size() == 0; });
    size_t floats = 0;
    for (const auto& [name, total] : members) floats += total.size() / sizeof(float);
    const uint32_t copies = counts.emplace_back(
        floats == 0 ? 1 : copiesFor(threads, lanes, floats, threads * sum.addsPerThread, sum.isCrowded));
    if (copies == 1) continue;
    for (const auto& [name, total] : members) {
      sums_.push_back({work.allocate(copies * total.size(), true), total});
      arguments.set(name, sums_.back().partial);
    }
  }
  arguments.set(kCopiesName, counts);
}

void Launch::dispatch(Work& work) {
  if (threads_) groups_ = arguments.groupsCovering(*threads_);
  if (!compiled_.spreadSums.empty()) bindSums(work);
  work.dispatch(compiled_.kernel, arguments, groups_);
  for (const PartialSum& sum : sums_) addCopies(work, sum.partial, sum.total);
  for (const PartialSum& sum : halfSums_) addToHalves(work, sum.partial, sum.total);
}

}  // namespace ombre::call
