#include "middle/flatten/buffer_pairs.h"

#include <algorithm>

#include "base/diagnostics.h"
#include "ir/dependence.h"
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
  return Partner{at, !written_.contains(*path)};
}

bool BufferPairs::isGradients(const ir::FlowBuilder& b, Value buffer) const {
  const std::optional<Path> path = pathOf(b, buffer);
  return std::ranges::any_of(ofValues_, [&](const auto& pair) { return pair.second.gradients == buffer; }) ||
         std::ranges::any_of(ofParameters_, [&](const auto& pair) { return pair.second == path; });
}

void BufferPairs::wrote(const ir::FlowBuilder& b, Value values) {
  if (std::optional<Path> path = pathOf(b, values)) written_.insert(std::move(*path));
}

void BufferPairs::readAsConstant(const ir::FlowBuilder& b, Value values) {
  if (std::optional<Path> path = pathOf(b, values); path && !written_.contains(*path))
    readAsConstants_.insert(std::move(*path));
}

void BufferPairs::wroteUnpaired(const ir::FlowBuilder& b, Value values) {
  const ir::Body& body = b.body();
  std::vector<Value> choices{values};
  const auto add = [&](Value choice) {
    if (std::ranges::count(choices, ir::rootOf(body, choice)) == 0) choices.push_back(ir::rootOf(body, choice));
  };
  for (size_t i = 0; i < choices.size(); ++i) {
    const Value choice = choices[i];
    const std::optional<Path> path = pathOf(b, choice);
    if (i > 0 && (ofValues_.contains(choice) || (path && ofParameters_.contains(*path)))) {
      throw Refusal(b.origin.loc,
                    "this may overwrite the values of a DiffBuffer without clearing their gradients; choose among the "
                    "RWDiffBuffers themselves, and write to that");
    }
    if (path) writtenUnpaired_.insert(*path);
    if (body.op(choice) == Op::Select) std::ranges::for_each(body.operands(choice).subspan(1), add);
    if (body.op(choice) == Op::Result) ir::forEachSource(body, body.owner(choice), body[choice].imm, add);
  }
}

bool BufferPairs::startOver() {
  ofValues_.clear();
  const auto isPaired = [&](const Path& path) { return ofParameters_.contains(path); };
  const auto isWritten = [&](const Path& path) { return written_.contains(path); };
  const bool missedWrite = std::ranges::any_of(std::exchange(writtenUnpaired_, {}), isPaired);
  return std::ranges::any_of(std::exchange(readAsConstants_, {}), isWritten) || missedWrite;
}

}  // namespace ombre::flatten
