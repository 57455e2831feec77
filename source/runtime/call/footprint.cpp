#include "runtime/call/footprint.h"

#include <algorithm>

#include "analysis/wrapper/wrapper.h"
#include "ir/effects.h"

namespace ombre::call {

using ir::Op;
using ir::Value;

std::string withoutIndices(std::string_view path) {
  std::string bare;
  bool inIndex = false;
  for (const char letter : path) {
    inIndex = inIndex || letter == '[';
    if (!inIndex) bare += letter;
    inIndex = inIndex && letter != ']';
  }
  return bare;
}

Tracer::Tracer(const ir::Module& module, const ir::Body& body)
    : module_(module), body_(body), dependence_(module, body), used_(body.insts.size()) {
  ir::forEachInst(body, body.entry, [&](Value value) {
    for (const Value operand : body.operands(value)) used_[operand] = true;
    for (const ir::BlockId block : body[value].blocks)
      if (block)
        for (const Value yield : body[block].yields) used_[yield] = true;
  });
  for (const ir::Function& function : module.functions)
    if (function.backwardRule) backwardRules_.insert(function.backwardRule);
}

bool Tracer::leadsToMemory(Value value) const {
  const ir::Kind kind = module_.types[body_.type(value)].kind;
  return kind == ir::Kind::Ref || kind == ir::Kind::Resource;
}

/// The path of the parameter, or part of one, at an address, with `[]` for an index that is no constant. The wrapper's
/// record of arguments has an empty one.
std::optional<std::string> Tracer::parameterAt(Value address) const {
  const Op op = body_.op(address);
  if (op == Op::Global) {
    const std::string& name = module_.globals[ir::GlobalId(body_[address].imm)].name;
    return name == wrapper::kArgumentsName ? "" : name;
  }
  if (op != Op::Access && op != Op::Contents && op != Op::Load) return std::nullopt;
  const ir::Type& whole = module_.types[body_.type(body_.operand(address, 0))];
  std::optional<std::string> path = parameterAt(body_.operand(address, 0));
  if (!path || whole.space == ir::Space::Device) return std::nullopt;
  if (op == Op::Contents && !whole.resource.isBlock() && !path->empty()) return std::nullopt;
  if (op != Op::Access) return path;
  const Value index = body_.operand(address, 1);
  if (module_.types[whole.element].kind != ir::Kind::Struct) {
    if (path->empty()) return path;
    return *path + "[" + (body_.op(index) == Op::Const ? std::to_string(body_[index].imm) : "") + "]";
  }
  const ir::Field& field = module_.types.structOf(whole.element).fields[body_[index].imm];
  return path->empty() ? field.name : *path + "." + field.name;
}

void Tracer::follow(Value value, std::set<Value>& seen, Paths& paths) const {
  if (!seen.insert(value).second) return;
  const Op op = body_.op(value);
  if (op == Op::Var || op == Op::Table || op == Op::Global || op == Op::Const) return;
  if (op == Op::RayQuery) return;  // It is the thread's own.
  if (op == Op::Load) {
    const Value var = ir::varOf(body_, body_.operand(value, 0));
    if (!var) paths.insert(withoutIndices(parameterAt(body_.operand(value, 0)).value_or(kStrayPointer)));
    for (const Value write : dependence_.writesTo(var)) follow(write, seen, paths);
    return;
  }
  bool derived = false;
  dependence_.forEachNeed(value, [&](Value source) {
    if (!leadsToMemory(source)) return;
    derived = true;
    follow(source, seen, paths);
  });
  if (!derived) paths.insert(kStrayPointer);
}

Paths Tracer::pathsOf(Value value) const {
  Paths paths;
  std::set<Value> seen;
  if (leadsToMemory(value)) follow(value, seen, paths);
  std::erase_if(paths, [](const std::string& path) { return path.empty() || path.starts_with("__"); });
  return paths;
}

std::string Tracer::bufferAt(Value address) const {
  const Value root = ir::rootOf(body_, address);
  if (body_.op(root) != Op::Contents) return {};
  const std::string path = parameterAt(body_.operand(root, 0)).value_or("");
  return path.find("[]") == std::string::npos ? path : "";
}

Paths Tracer::touchedBy(Value inst) const {
  if (body_.op(inst) == Op::Store) return pathsOf(body_.operand(inst, 0));
  Paths paths;
  for (const Value operand : body_.operands(inst)) paths.merge(pathsOf(operand));
  return paths;
}

bool Tracer::isInBackwardRule(Value inst) const {
  for (ir::FrameId frame = body_[inst].origin.frame; frame; frame = module_.frames[frame].call.frame) {
    const ir::Frame& it = module_.frames[frame];
    if (it.role == ir::Frame::Role::Rule && backwardRules_.contains(it.function)) return true;
  }
  return false;
}

Footprint footprintOf(const ir::Module& module, const ir::Body& body) {
  const Tracer tracer(module, body);
  const auto isShared = [&](Value value) { return module.types[body.type(value)].space == ir::Space::Shared; };
  Footprint footprint;
  ir::forEachInst(body, body.entry, [&](Value value) {
    const Op op = body.op(value);
    const bool waits = op == Op::Barrier && (body[body.operand(value, 0)].imm & ir::kWaitForGroup) != 0;
    footprint.cooperates |= waits || std::ranges::any_of(body.operands(value), isShared);
    footprint.asksGroupSize |= op == Op::GroupSize;
    if (op == Op::GroupId || op == Op::GroupSize || op == Op::GroupThreadId)
      footprint.askedOfGroups.at(body[body.operand(value, 0)].imm).insert(op);
    const uint8_t effects = ir::effectsOf(module, body, value);
    if ((effects & (ir::kReads | ir::kWrites)) == 0) return;
    for (const std::string& path : tracer.touchedBy(value)) {
      if ((effects & ir::kReads) != 0 && (!ir::isAtomic(op) || tracer.isUsed(value))) footprint.read.insert(path);
      if ((effects & ir::kWrites) == 0) continue;
      footprint.written.insert(path);
      if (tracer.isInBackwardRule(value)) footprint.writtenByRules.insert(path);
    }
  });
  return footprint;
}

}  // namespace ombre::call
