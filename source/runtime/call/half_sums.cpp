#include "runtime/call/half_sums.h"

#include "back/layout/layouts.h"
#include "ir/effects.h"
#include "runtime/call/bounds.h"
#include "runtime/call/diff_buffers.h"

namespace ombre::call {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kHalfBytes = 2;

class HalfWidener : public ir::Rewriter {
 public:
  HalfWidener(Mapping& mapping, const Tracer& tracer, const LayoutOptions& options,
              const std::set<std::string>& widened)
      : Rewriter(mapping), tracer_(tracer), layouts_(types, options), widened_(widened) {}

 private:
  void rewrite(Value value) override {
    const Op op = old.op(value);
    if (op != Op::Load && op != Op::Store && op != Op::AtomicAdd) return copy(value);
    const Value address = old.operand(value, 0);
    if (types[old.type(address)].element != ir::kF16) return copy(value);
    const std::string name = tracer_.bufferAt(address);
    if (!widened_.contains(name)) return copy(value);

    standAt(value);
    const ir::TypeId floats = types.resource({ir::ResourceKind::StructuredBuffer, true, ir::Packing::Scalar}, ir::kF32);
    const Value wide = b.access(contentsOfAdded(b, wideNameOf(name), floats), indexOf(address));
    if (op == Op::AtomicAdd) {
      b.emit(op, ir::kF32, {wide, b.convert(ir::kF32, map(old.operand(value, 1)))}, old[value].imm);
      return;
    }
    copy(value);
    if (op == Op::Store) return b.store(wide, b.zero(ir::kF32));
    bind(value, b.convert(ir::kF16, b.add(b.convert(ir::kF32, map(value)), b.load(wide))));
  }

  /// Among the halves that would fill the buffer. One that is out of range stays so.
  Value indexOf(Value address) {
    std::vector<Value> steps;
    for (; old.op(address) == Op::Access; address = old.operand(address, 0))
      steps.push_back(b.convert(ir::kU32, map(old.operand(address, 1))));
    if (old.op(address) == Op::View) return steps.back();
    const TypeLayoutPtr buffer = layouts_.parameter(old.type(old.operand(address, 0)), {}, {});
    const Value element = b.binary(Op::Min, steps.back(), lengthOf(*this, address));
    Value index = b.mul(element, b.u32(buffer->stride / kHalfBytes));
    const auto advance = [&](uint32_t bytes) {
      steps.pop_back();
      index = b.add(index, b.mul(steps.back(), b.u32(bytes / kHalfBytes)));
    };
    for (const TypeLayout* type = buffer->element.get(); steps.size() > 1;) {
      if (type->kind == TypeKind::Struct) {
        steps.pop_back();
        const FieldLayout& field = type->fields[b.constantOf(steps.back()).value().bits];
        index = b.add(index, b.u32(field.offset.bytes / kHalfBytes));
        type = field.type.get();
      } else if (type->kind == TypeKind::Matrix) {
        advance(type->columnMajor ? kHalfBytes : type->stride);
        advance(type->columnMajor ? type->stride : kHalfBytes);
      } else {
        advance(type->stride);
        type = type->element.get();
      }
    }
    return index;
  }

  const Tracer& tracer_;
  layout::Layouts layouts_;
  const std::set<std::string>& widened_;
};

}  // namespace

std::string wideNameOf(std::string_view gradients) { return "wide/" + std::string(gradients); }

void widenHalfSums(ir::Module& module, ir::Body& body, const LayoutOptions& options, std::set<std::string>& widened) {
  const auto addsHalf = [&](Value value) { return body.op(value) == Op::AtomicAdd && body.type(value) == ir::kF16; };
  if (!ir::anyInst(body, body.entry, addsHalf)) return;
  const Tracer tracer(module, body);
  Paths otherwiseUsed;
  ir::forEachInst(body, body.entry, [&](Value value) {
    const Op op = body.op(value);
    if (op == Op::Length || (ir::effectsOf(module, body, value) & (ir::kReads | ir::kWrites)) == 0) return;
    const bool isPlain = op == Op::Load || op == Op::Store || (op == Op::AtomicAdd && !tracer.isUsed(value));
    const std::string name = isPlain ? tracer.bufferAt(body.operand(value, 0)) : "";
    if (name.empty()) otherwiseUsed.merge(tracer.touchedBy(value));
    if (addsHalf(value) && name.ends_with(".gradients")) widened.insert(name);
  });
  std::erase_if(widened, [&](const std::string& name) { return otherwiseUsed.contains(withoutIndices(name)); });
  body = ir::rewriteWith<HalfWidener>(module, body, tracer, options, widened);
}

}  // namespace ombre::call
