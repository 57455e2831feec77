#include "middle/flatten/buffer_pairs.h"

#include <algorithm>

#include "ir/effects.h"

namespace ombre::flatten {

using ir::Op;
using ir::Value;

std::optional<BufferPairs::Path> BufferPairs::pathOf(const ir::FlowBuilder& b, Value value) {
  const ir::Body& body = b.body();
  if (!ir::isParameter(b.types(), body, value)) return std::nullopt;
  Path path;
  for (;; value = body.operand(value, 0)) {
    const Op op = body.op(value);
    path.insert(path.begin(), {op, body.type(value), body[op == Op::Access ? body.operand(value, 1) : value].imm});
    if (op == Op::Global) return path;
  }
}

void BufferPairs::add(const ir::FlowBuilder& b, Value values, Partner partner) {
  ofValues_[values] = partner;
  const std::optional<Path> from = pathOf(b, values), to = pathOf(b, partner.gradients);
  if (from && to) ofParameters_[*from] = *to;
}

std::optional<BufferPairs::Partner> BufferPairs::find(ir::FlowBuilder& b, Value values) const {
  if (const auto found = ofValues_.find(values); found != ofValues_.end() && b.isVisible(found->second.gradients))
    return found->second;
  const std::optional<Path> path = pathOf(b, values);
  const auto found = path ? ofParameters_.find(*path) : ofParameters_.end();
  if (found == ofParameters_.end()) return std::nullopt;
  Value at;
  for (const Step& step : found->second) {
    if (step.op == Op::Global)
      at = b.global(ir::GlobalId(step.imm));
    else if (step.op == Op::Access)
      at = b.access(at, b.u32(static_cast<uint32_t>(step.imm)));
    else
      at = b.emit(step.op, step.type, {at}, step.imm);
  }
  return Partner{at, true};
}

void BufferPairs::wroteUnpaired(const ir::FlowBuilder& b, Value values) {
  if (std::optional<Path> path = pathOf(b, values)) writtenUnpaired_.insert(std::move(*path));
}

bool BufferPairs::startOver() {
  ofValues_.clear();
  return std::ranges::any_of(std::exchange(writtenUnpaired_, {}),
                             [&](const Path& path) { return ofParameters_.contains(path); });
}

}  // namespace ombre::flatten
