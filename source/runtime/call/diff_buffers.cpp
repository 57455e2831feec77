#include "runtime/call/diff_buffers.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/effects.h"
#include "ir/marker.h"
#include "ir/rewriter.h"
#include "ir/trace.h"

namespace ombre::call {
namespace {

using ir::Op;
using ir::Value;

class ConstantHolder : public ir::Rewriter {
 public:
  ConstantHolder(Mapping& mapping, const std::vector<std::string>& gradients)
      : Rewriter(mapping), tracer_(b.module(), old), gradients_(gradients) {
    ir::forEachInst(old, old.entry, [&](Value value) {
      if (old.op(value) != Op::Load || ir::spaceOf(types, old, old.operand(value, 0)) != ir::Space::Storage) return;
      const Paths paths = tracer_.pathsOf(old.operand(value, 0));
      std::erase_if(gradients_, [&](const std::string& name) { return paths.contains(withoutIndices(name)); });
    });
  }

 private:
  void rewrite(Value value) override {
    const bool isHeld =
        old.op(value) == Op::DiffIn && std::ranges::count(gradients_, tracer_.bufferAt(old.operand(value, 1))) > 0;
    isHeld ? bind(value, map(old.operand(value, 0))) : copy(value);
  }

  Tracer tracer_;
  std::vector<std::string> gradients_;
};

class TangentAdder : public ir::Rewriter {
 public:
  TangentAdder(Mapping& mapping, const BufferTangents& tangents, uint32_t level)
      : Rewriter(mapping), tracer_(b.module(), old), tangents_(tangents), level_(level) {}

 private:
  void rewrite(Value value) override {
    copy(value);
    if (old.op(value) != Op::DiffIn) return;
    const Value address = old.operand(value, 1);
    const Paths paths = tracer_.pathsOf(address);
    const std::string exact = tracer_.bufferAt(address);
    for (const std::string& buffer : tangents_.buffers) {
      const std::string gradients = buffer + ".gradients";
      if (exact.empty() && paths.contains(withoutIndices(gradients)))
        refuse(value, buffer, "the buffer is chosen at run time");
      if (exact != gradients) continue;
      if (isInRule(value)) refuse(value, buffer, "a custom rule reads it");
      standAt(value);
      const std::string twin = tangents_.prefix + buffer;
      const Value stored = b.load(samePlace(address, twin + ".values"));
      const Value tangent =
          b.emit(Op::DiffIn, old.type(value), {stored, samePlace(address, twin + ".gradients")}, old[value].imm);
      bind(value, b.emit(Op::WithTangent, old.type(value), {map(value), tangent}, ir::Marker{level_}.pack()));
    }
  }

  Value samePlace(Value address, const std::string& buffer) {
    const Op op = old.op(address);
    if (op == Op::Contents) return contentsOfAdded(b, buffer, old.type(old.operand(address, 0)));
    std::vector<Value> operands{samePlace(old.operand(address, 0), buffer)};
    if (op != Op::View) operands.push_back(map(old.operand(address, 1)));
    return b.emit(op, old.type(address), operands, old[address].imm);
  }

  bool isInRule(Value inst) const {
    const ir::Module& module = b.module();
    for (ir::FrameId frame = old[inst].origin.frame; frame; frame = module.frames[frame].call.frame)
      if (module.frames[frame].role == ir::Frame::Role::Rule) return true;
    return false;
  }

  [[noreturn]] void refuse(Value inst, const std::string& buffer, const char* why) const {
    throw ir::refusalAt(b.module(), old[inst].origin,
                        fmt::format("the gradient of the buffer '{}' has no derivative here, since {}; pass its "
                                    "values as an argument",
                                    buffer, why));
  }

  Tracer tracer_;
  const BufferTangents& tangents_;
  uint32_t level_;
};

}  // namespace

ir::Body holdConstant(ir::Module& module, const ir::Body& body, const std::vector<std::string>& gradients) {
  return ir::rewriteWith<ConstantHolder>(module, body, gradients);
}

ir::Body addTangents(ir::Module& module, const ir::Body& body, const BufferTangents& tangents, uint32_t level) {
  return ir::rewriteWith<TangentAdder>(module, body, tangents, level);
}

Value contentsOfAdded(ir::Folder& builder, const std::string& name, ir::TypeId buffer) {
  auto& globals = builder.module().globals;
  const ir::GlobalId id(std::ranges::find(globals, name, &ir::Global::name) - globals.begin());
  if (id.index == globals.size()) globals.add({name, buffer});
  const Value handle = builder.load(builder.global(id));
  return builder.emit(Op::Contents, builder.contentsType(handle), {handle});
}

}  // namespace ombre::call
