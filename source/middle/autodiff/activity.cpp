#include "middle/autodiff/activity.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/effects.h"
#include "middle/autodiff/rules.h"

namespace ombre::autodiff {

using ir::Op;
using ir::Value;

namespace {

constexpr uint32_t kNotUseful = UINT32_MAX;
constexpr uint32_t kNoFlow = UINT32_MAX - 1;

// The bits of Inputs, where the inputs are not told apart.
constexpr Inputs kAnyInput = 1;
constexpr Inputs kAnyWatch = 2;

struct Flow {
  Value to;
  uint32_t next;
};

}  // namespace

Activity::Activity(const ir::Module& module, const ir::Body& body)
    : module_(module),
      body_(body),
      dependence_(module, body),
      variations_(ir::guessVariations(body)),
      inputs_(body.insts.size()),
      read_(body.insts.size()),
      outflows_(body.insts.size(), kNotUseful) {
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::Load) read_[ir::rootOf(body, body.operand(value, 0))] = true;
  });
}

bool Activity::touchesActive(Value access) const { return isActive(ir::rootOf(body_, body_.operand(access, 0))); }

bool Activity::isSource(Value value) const {
  const Op op = body_.op(value);
  if (op == Op::Watch)
    return derivative_.isReverse && module_.sites[ir::Watched::unpack(body_[value].imm).site].alwaysActive;
  if ((op != Op::DiffIn && op != Op::WithTangent) || !isOwn(value)) return false;
  const Value second = body_.operand(value, 1);
  if (op == Op::WithTangent) return !derivative_.isReverse && !body_.isZero(second);
  const Value var = ir::varOf(body_, second);
  return !var || read_[var];
}

void Activity::forEachInflow(Value value, Callback<void(Value)> visit) const {
  const ir::Nesting& nesting = dependence_.nesting();
  const Op op = body_.op(value);
  const auto visitStored = [&](ir::Values writes) {
    for (const Value write : writes)
      if (body_.op(write) == Op::Store || ir::isAtomic(body_.op(write))) visit(body_.operands(write).back());
  };
  if (op == Op::Global) {
    if (const auto writes = sharedWrites_.find(value); writes != sharedWrites_.end()) visitStored(writes->second);
    return;
  }
  if (!nesting.contains(derivative_.block, value)) return;
  if (op == Op::Var) return visitStored(dependence_.writesTo(value));
  if (!ir::isFloat(module_.types.scalarOf(body_.type(value)))) return;
  const ir::Values operands = body_.operands(value);
  switch (op) {
    case Op::Param: return ir::forEachSource(body_, nesting.ownerOf(nesting.blockOf(value)), body_[value].imm, visit);
    case Op::Result: return ir::forEachSource(body_, body_.owner(value), body_[value].imm, visit);
    case Op::Watch: return visit(operands[0]);
    case Op::DiffIn:
      if (!isOwn(value)) visit(operands[0]);
      return;
    case Op::TangentOf:
      if (isOwn(value) && derivative_.isReverse) visit(operands[0]);
      return;
    case Op::WithTangent:
      if (!isOwn(value) || derivative_.isReverse) visit(operands[isOwn(value) ? 1 : 0]);
      return;
    default: break;
  }
  if (op == Op::Load || ir::isAtomic(op)) {
    if (const Value root = ir::rootOf(body_, operands[0]); body_.op(root) == Op::Var || body_.op(root) == Op::Global)
      visit(root);
    return;
  }
  const bool isOpaque = op == Op::Asm || op == Op::Construct || op == Op::Extract;
  for (size_t i = 0; i < operands.size(); ++i)
    if (isOpaque || hasPartial(op, i)) visit(operands[i]);
}

void Activity::analyse(Value inst) {
  for (const Value value : useful_) {
    inputs_[value] = 0;
    outflows_[value] = kNotUseful;
  }
  useful_.clear();
  sharedWrites_.clear();
  derivative_ = {inst, body_[inst].blocks[0], ir::DerivativeOf::unpack(body_[inst].imm).level,
                 body_.op(inst) == Op::Reverse};

  const auto use = [&](Value value) {
    if (outflows_[value] != kNotUseful) return;
    outflows_[value] = kNoFlow;
    useful_.push_back(value);
  };
  ir::forEachInst(body_, derivative_.block, [&](Value value) {
    const Op op = body_.op(value);
    if ((op == Op::DiffOut || (op == Op::TangentOf && !derivative_.isReverse)) && isOwn(value))
      use(body_.operand(value, 0));
    if (isWatchedValue(body_, value) && !dependence_.nesting().isDeferred(value, derivative_.block) &&
        (!derivative_.isReverse || isSource(value)))
      use(value);
    const bool writes = op == Op::Store || (ir::isAtomic(op) && op != Op::AtomicLoad);
    if (writes && ir::spaceOf(module_.types, body_, body_.operand(value, 0)) == ir::Space::Shared &&
        !dependence_.nesting().isDeferred(value, derivative_.block))
      sharedWrites_[ir::rootOf(body_, body_.operand(value, 0))].push_back(value);
  });

  // Back from the outputs, then forward from the inputs along the flows that were found.
  std::vector<Flow> flows;
  std::vector<Value> pending;
  for (size_t i = 0; i < useful_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    const Value value = useful_[i];
    if (dependence_.nesting().contains(derivative_.block, value) && isSource(value)) pending.push_back(value);
    forEachInflow(value, [&](Value from) {
      use(from);
      flows.push_back({value, std::exchange(outflows_[from], static_cast<uint32_t>(flows.size()))});
    });
  }
  numberInputs(pending);
  while (!pending.empty()) {
    const Value from = pending.back();
    pending.pop_back();
    for (uint32_t at = outflows_[from]; at != kNoFlow; at = flows[at].next) {
      Inputs& reached = inputs_[flows[at].to];
      if ((inputs_[from] & ~reached) != 0) pending.push_back(flows[at].to);
      reached |= inputs_[from];
    }
  }
  shared_.clear();
  for (const Value value : useful_)
    if (body_.op(value) == Op::Global && isActive(value)) shared_.push_back(value);
  refuseLostDerivatives();
}

void Activity::numberInputs(ir::Values sources) {
  const bool separate =
      derivative_.isReverse && sources.size() <= 8 * sizeof(Inputs) && std::ranges::all_of(sources, [&](Value source) {
        return body_.op(source) == Op::DiffIn && dependence_.nesting().blockOf(source) == derivative_.block &&
               ir::varOf(body_, body_.operand(source, 1));
      });
  for (size_t i = 0; i < sources.size(); ++i) inputs_[sources[i]] = separate ? 1U << i : kAnyInput;
  for (const Value source : sources)
    if (body_.op(source) == Op::Watch) inputs_[source] = kAnyWatch;
  if (separate) derivative_.inputs.assign(sources.begin(), sources.end());
}

bool Activity::dependsOnInput(Value value) const {
  return derivative_.inputs.empty() ? (inputs_[value] & kAnyInput) != 0 : isActive(value);
}

void Activity::refuseLostDerivatives() const {
  for (const Value value : useful_) {
    if (isActive(value) && body_.op(value) == Op::Asm)
      throw ir::refusalAt(
          module_, body_[value].origin,
          "a derivative cannot pass through spirv_asm; give the function a custom rule, or use no_diff");
    if (isActive(value) && ir::isAtomic(body_.op(value)))
      throw ir::refusalAt(
          module_, body_[value].origin,
          "the result of this atomic depends on the order of threads, so it has no derivative; use no_diff");
  }
  for (const Value global : shared_) {
    for (const Value write : sharedWrites_.at(global))
      if (body_.op(write) != Op::Store && body_.op(write) != Op::AtomicAdd)
        throw ir::refusalAt(
            module_, body_[write].origin,
            "a derivative flows through this groupshared variable, where only plain stores and atomic adds "
            "can carry it");
  }
}

}  // namespace ombre::autodiff
