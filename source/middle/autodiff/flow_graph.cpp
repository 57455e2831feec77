#include "middle/autodiff/flow_graph.h"

#include <map>
#include <unordered_set>

#include "ir/dependence.h"
#include "ir/effects.h"
#include "middle/autodiff/rules.h"

namespace ombre::autodiff {

using ir::Op;
using ir::Value;

namespace {

bool holdsFloat(const ir::Types& types, ir::TypeId type) {
  if (types[type].kind == ir::Kind::Array) return holdsFloat(types, types[type].element);
  if (types[type].kind != ir::Kind::Struct) return ir::isFloat(types.scalarOf(type));
  return std::ranges::any_of(types.structOf(type).fields,
                             [&](const ir::Field& field) { return holdsFloat(types, field.type); });
}

}  // namespace

FlowGraph::FlowGraph(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting, Value derivative)
    : module_(module),
      body_(body),
      nesting_(nesting),
      block_(body[derivative].blocks[0]),
      level_(ir::DerivativeOf::unpack(body[derivative].imm).level) {
  followsBytes_ = ir::anyInst(body, block_, [&](Value value) {
    const bool addsFloat = ir::isAtomic(body.op(value)) && isFloat(value);
    const Value address = addsFloat ? body.operand(value, 0) : Value();
    return isBytes(value) ||
           (address && body.op(address) == Op::Access && body.op(body.operand(address, 0)) == Op::View);
  });
  addBlock(block_);
  addRules();
  addUnseenRules();
  addMemory();
  for (const auto& [from, to] : forward_) backward_.emplace_back(to, from);
  std::ranges::sort(forward_);
  std::ranges::sort(backward_);
}

void FlowGraph::forEach(const Edges& edges, Value first, Callback<void(Value)> visit) {
  for (auto at = std::ranges::lower_bound(edges, first, {}, &Edges::value_type::first);
       at != edges.end() && at->first == first; ++at)
    visit(at->second);
}

bool FlowGraph::isFloat(Value value) const { return holdsFloat(module_.types, body_.type(value)); }

bool FlowGraph::isBytes(Value value) const {
  return isOwn(value, Op::WithTangent) && ir::Marker::unpack(body_[value].imm).cut == ir::Cut::Bytes;
}

bool FlowGraph::mayCarry(Value value) const {
  return isFloat(value) || (followsBytes_ && ir::isInteger(body_.type(value)));
}

/// Of an access to the address or the texture that is its first operand.
uint8_t FlowGraph::memoryEffects(Value value) const {
  // An RWDiffBuffer serves the outermost derivative, and is plain memory to the others.
  if (body_.op(value) == Op::DiffStore) return isOwn(value, Op::DiffStore) ? 0 : ir::kWrites;
  if (body_[value].operandCount == 0 || ir::isArithmetic(body_.op(value)) || ir::isMarker(body_.op(value))) return 0;
  const ir::Kind kind = module_.types[body_.type(body_.operand(value, 0))].kind;
  if (kind != ir::Kind::Ref && kind != ir::Kind::Resource) return 0;
  return ir::effectsOf(module_, body_, value) & (ir::kReads | ir::kWrites);
}

bool FlowGraph::writesPlainMemory(Value value) const {
  if ((memoryEffects(value) & ir::kWrites) == 0) return false;
  const ir::Type& target = module_.types[body_.type(body_.operand(value, 0))];
  return target.kind == ir::Kind::Resource || target.space == ir::Space::Storage || target.space == ir::Space::Device;
}

void FlowGraph::addBlock(ir::BlockId block) {
  for (const Value value : body_[block].insts) {
    instructions_.push_back(value);
    const Op op = body_.op(value);
    if (op != Op::If && op != Op::Loop) {
      addOperands(value);
      continue;
    }
    for (const ir::BlockId inner : body_[value].blocks)
      if (inner) addBlock(inner);
    for (size_t i = 0; i < body_.resultCount(value); ++i) {
      const Value result = ir::Body::result(value, i);
      if (!isFloat(result)) continue;
      ir::forEachSource(body_, value, i, [&](Value from) {
        connect(from, result);
        if (op == Op::Loop) connect(from, body_.block(value).params[i]);
      });
    }
  }
}

void FlowGraph::addOperands(Value value) {
  const Op op = body_.op(value);
  const ir::Values operands = body_.operands(value);
  if (isOwn(value, Op::WithTangent))
    return connect(operands[ir::Marker::unpack(body_[value].imm).cut == ir::Cut::Stated ? 1 : 0], value);
  if (isOwn(value, Op::DiffOut) || isOwn(value, Op::TangentOf)) return connect(operands[0], value);
  if (op == Op::DiffStore) return connect(operands[1], value);
  if (op == Op::WithTangent || op == Op::Watch || (op == Op::DiffIn && !isOwn(value, op)))
    return connect(operands[0], value);
  if (followsBytes_ && (op == Op::Bitcast || op == Op::Convert || op == Op::Select || ir::isBitwise(op))) {
    for (const Value operand : operands) {
      const bool isWord = ir::isInteger(body_.type(operand)) && (op != Op::Convert || !isFloat(value));
      if (mayCarry(value) && (isWord || isBytes(operand))) connect(operand, value);
    }
  }
  if (followsBytes_ && op == Op::Store && !isFloat(operands[1])) return connect(operands[1], value);
  if (ir::isMarker(op) || (!isFloat(value) && (memoryEffects(value) & ir::kWrites) == 0)) return;
  const bool hasRule = ir::isArithmetic(op) || ir::isWave(op);
  for (size_t i = 0; i < operands.size(); ++i)
    if (isFloat(operands[i]) && (!hasRule || hasPartial(op, i))) connect(operands[i], value);
}

void FlowGraph::addRules() {
  std::unordered_map<Value, std::vector<Value>> markers;  // By the Var through which their adjoints pass.
  for (const Value value : instructions_) {
    if (!isOwn(value, Op::DiffIn) && !isOwn(value, Op::DiffOut)) continue;
    if (const Value var = ir::varOf(body_, body_.operand(value, 1))) markers[var].push_back(value);
  }
  for (const Value rule : instructions_) {
    if (!isOwn(rule, Op::BackwardRule)) continue;
    ir::forEachInst(body_, body_[rule].blocks[0], [&](Value access) {
      if (body_.op(access) != Op::Load && body_.op(access) != Op::Store) return;
      const auto found = markers.find(ir::varOf(body_, body_.operand(access, 0)));
      if (found == markers.end()) return;
      for (const Value marker : std::exchange(found->second, {}))
        body_.op(marker) == Op::DiffOut ? connect(marker, rule) : connect(rule, marker);
    });
  }
}

/// Where the flow through a rule cannot be followed, all that goes into the call affects all that comes out.
void FlowGraph::addUnseenRules() {
  std::unordered_map<uint32_t, Value> lastOfHidden;
  std::multimap<std::pair<ir::FrameId, SourceLoc>, Value> tangents;
  for (const Value value : instructions_) {
    const std::pair call{body_[value].origin.frame, body_[value].origin.loc};
    if (isOwn(value, Op::TangentOf)) tangents.emplace(call, value);
    if (!isOwn(value, Op::WithTangent)) continue;
    const ir::Marker marker = ir::Marker::unpack(body_[value].imm);
    if (marker.cut == ir::Cut::HiddenSlope) {
      if (const Value last = std::exchange(lastOfHidden[marker.subject], value)) connect(last, value);
    } else if (marker.cut == ir::Cut::Stated && marker.subject == ir::Marker::kFromTangents) {
      for (auto [at, end] = tangents.equal_range(call); at != end; ++at) connect(at->second, value);
    }
  }
}

/// Tells apart the fields of a memory, and its elements too if all indices are constants.
uint64_t FlowGraph::partOf(Value address, bool withIndices) const {
  uint64_t path = 0;
  for (Value at = address; body_.op(at) == Op::Access; at = body_.operand(at, 0)) {
    const ir::Kind whole = module_.types[module_.types[body_.type(body_.operand(at, 0))].element].kind;
    if (whole == ir::Kind::Struct || (withIndices && whole == ir::Kind::Array))
      path = path * 1000003 + body_[body_.operand(at, 1)].imm + 1;
  }
  return path;
}

void FlowGraph::addMemory() {
  const auto memoryOf = [&](Value access) {
    Value root = ir::rootOf(body_, body_.operand(access, 0));
    while (body_.op(root) == Op::Bitcast) root = ir::rootOf(body_, body_.operand(root, 0));
    return ir::memoryOf(module_.types, body_, root);
  };
  std::unordered_set<uint64_t> indexed;  // At run time, or in other units.
  std::unordered_set<uint64_t> cast;     // To another type, whose fields are not this one's.
  std::vector<Value> accesses;
  for (const Value value : instructions_) {
    if (memoryEffects(value) == 0) continue;
    accesses.push_back(value);
    const Value root = ir::rootOf(body_, body_.operand(value, 0));
    if (body_.op(root) == Op::Bitcast && body_.op(body_.operand(root, 0)) == Op::Bitcast) cast.insert(memoryOf(value));
    for (Value at = body_.operand(value, 0); at != root; at = body_.operand(at, 0))
      if (body_.op(at) != Op::Access || body_.op(body_.operand(at, 1)) != Op::Const) indexed.insert(memoryOf(value));
  }
  std::map<std::pair<uint64_t, uint64_t>, std::vector<Value>> writes;
  const auto writesTo = [&](Value access) -> std::vector<Value>& {
    const uint64_t memory = memoryOf(access);
    return writes[{memory, cast.contains(memory) ? 0 : partOf(body_.operand(access, 0), !indexed.contains(memory))}];
  };
  // Each write passes on what the ones before it wrote, so a read needs only the last.
  for (const Value write : accesses) {
    if ((memoryEffects(write) & ir::kWrites) == 0) continue;
    std::vector<Value>& earlier = writesTo(write);
    if (!earlier.empty()) connect(earlier.back(), write);
    earlier.push_back(write);
  }
  for (const Value read : accesses) {
    if ((memoryEffects(read) & ir::kReads) == 0 || !mayCarry(read)) continue;
    uint32_t horizon = nesting_.position(read);
    nesting_.forEachLoop(read, block_, [&](Value loop) { horizon = nesting_.end(body_[loop].blocks[0]); });
    const std::vector<Value>& all = writesTo(read);
    const auto after = std::ranges::lower_bound(all, horizon, {}, [&](Value each) { return nesting_.position(each); });
    if (after != all.begin()) connect(after[-1], read);
  }
}

}  // namespace ombre::autodiff
