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

BodyFacts::BodyFacts(const ir::Module& module, const ir::Body& body, uint32_t groupThreads)
    : module(module),
      body(body),
      groupThreads(groupThreads),
      dependence(module, body),
      variations(ir::guessVariations(body)),
      isLoaded(body.insts.size()),
      inputs(body.insts.size()),
      outflows(body.insts.size(), kNotUseful) {
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::Load) isLoaded[ir::rootOf(body, body.operand(value, 0))] = true;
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
  return !var || facts_.isLoaded[var];
}

void Activity::forEachInflow(Value value, Callback<void(Value)> visit) const {
  const ir::Nesting& nesting = this->nesting();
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
  if (op == Op::Var) return visitStored(dependence().writesTo(value));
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
  const bool isOpaque = ir::isOpaque(op) || op == Op::Construct || op == Op::Extract;
  for (size_t i = 0; i < operands.size(); ++i)
    if (isOpaque || hasPartial(op, i)) visit(operands[i]);
}

/// Also notes the writes to groupshared memory.
std::vector<Value> Activity::findOutputs() {
  std::vector<Value> outputs;
  ir::forEachInst(body_, derivative_.block, [&](Value value) {
    const Op op = body_.op(value);
    if ((op == Op::DiffOut || (op == Op::TangentOf && !derivative_.isReverse)) && isOwn(value))
      outputs.push_back(body_.operand(value, 0));
    if (isWatchedValue(body_, value) && !nesting().isDeferred(value, derivative_.block) &&
        (!derivative_.isReverse || isSource(value)))
      outputs.push_back(value);
    const bool writes = op == Op::Store || (ir::isAtomic(op) && op != Op::AtomicLoad);
    if (writes && ir::spaceOf(module_.types, body_, body_.operand(value, 0)) == ir::Space::Shared &&
        !nesting().isDeferred(value, derivative_.block))
      sharedWrites_[ir::rootOf(body_, body_.operand(value, 0))].push_back(value);
  });
  return outputs;
}

Activity::Activity(BodyFacts& facts, Value inst)
    : facts_(facts),
      module_(facts.module),
      body_(facts.body),
      derivative_{inst, body_[inst].blocks[0], ir::DerivativeOf::unpack(body_[inst].imm).level,
                  body_.op(inst) == Op::Reverse} {
  std::vector<Value> useful;
  const auto use = [&](Value value) {
    if (facts.outflows[value] != kNotUseful) return;
    facts.outflows[value] = kNoFlow;
    useful.push_back(value);
  };
  for (const Value output : findOutputs()) use(output);

  // Back from the outputs, then forward from the inputs along the flows that were found.
  std::vector<Flow> flows;
  std::vector<Value> pending;
  for (size_t i = 0; i < useful.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    const Value value = useful[i];
    if (nesting().contains(derivative_.block, value) && isSource(value)) pending.push_back(value);
    forEachInflow(value, [&](Value from) {
      use(from);
      flows.push_back({value, std::exchange(facts.outflows[from], static_cast<uint32_t>(flows.size()))});
    });
  }
  numberInputs(pending);
  while (!pending.empty()) {
    const Value from = pending.back();
    pending.pop_back();
    for (uint32_t at = facts.outflows[from]; at != kNoFlow; at = flows[at].next) {
      Inputs& reached = facts.inputs[flows[at].to];
      if ((facts.inputs[from] & ~reached) != 0) pending.push_back(flows[at].to);
      reached |= facts.inputs[from];
    }
  }

  for (const Value value : useful) {
    facts.outflows[value] = kNotUseful;
    if (body_.op(value) != Op::Global || facts.inputs[value] == 0) continue;
    shared_.push_back(value);
    sharedInputs_[value] = std::exchange(facts.inputs[value], 0);
  }
  refuseOpaqueFlows(useful);
}

void Activity::numberInputs(ir::Values sources) {
  const bool separate =
      derivative_.isReverse && sources.size() <= 8 * sizeof(Inputs) && std::ranges::all_of(sources, [&](Value source) {
        return body_.op(source) == Op::DiffIn && nesting().blockOf(source) == derivative_.block &&
               ir::varOf(body_, body_.operand(source, 1));
      });
  for (size_t i = 0; i < sources.size(); ++i) facts_.inputs[sources[i]] = separate ? 1U << i : kAnyInput;
  for (const Value source : sources)
    if (body_.op(source) == Op::Watch) facts_.inputs[source] = kAnyWatch;
  if (separate) derivative_.inputs.assign(sources.begin(), sources.end());
}

bool Activity::dependsOnInput(Value value) const {
  return derivative_.inputs.empty() ? (inputsOf(value) & kAnyInput) != 0 : isActive(value);
}

void Activity::refuseOpaqueFlows(ir::Values useful) const {
  for (const Value value : useful) {
    if (isActive(value) && ir::isOpaque(body_.op(value)))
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
