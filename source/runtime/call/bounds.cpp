#include "runtime/call/bounds.h"

#include <fmt/format.h>

#include "base/failure.h"
#include "ir/effects.h"

namespace ombre::call {
namespace {

using ir::Op;
using ir::Value;

class BoundsChecker : public ir::Rewriter {
 public:
  BoundsChecker(Mapping& mapping, const SourceMap& sources)
      : Rewriter(mapping), tracer_(b.module(), old), sources_(sources), failed_(b.declare(b.boolean(false))) {}

 private:
  void rewrite(Value value) override {
    // Lowering has checked the arrays whose sizes it knows.
    if (old.op(value) == Op::Print && b.module().strings[old[value].imm].starts_with(kFailureMark))
      return failIf(b.boolean(true), value, b.module().strings[old[value].imm].substr(kFailureMark.size()));
    if (old.op(value) == Op::Load || old.op(value) == Op::Store || ir::isAtomic(old.op(value))) check(value);
    copy(value);
  }

  void check(Value access) {
    Value element = old.operand(access, 0);
    while (old.op(element) == Op::Access && old.op(old.operand(element, 0)) == Op::Access)
      element = old.operand(element, 0);
    if (old.op(element) != Op::Access) return;
    const Value array = old.operand(element, 0);
    const Value root = ir::rootOf(old, array);
    const Paths paths = tracer_.pathsOf(array);
    if (old.op(root) != Op::Contents || types[old.type(old.operand(root, 0))].resource.isBlock() || paths.empty())
      return;

    standAt(access);
    const Value index = b.convert(ir::kU32, map(old.operand(element, 1)));
    failIf(b.compare(Op::Le, lengthOf(*this, array), index), access,
           fmt::format("an index is outside '{}'", *paths.begin()));
  }

  /// A thread reports only its first.
  void failIf(Value outside, Value access, const std::string& text) {
    std::vector<std::string>& strings = b.module().strings;
    strings.push_back(fmt::format("{}{}: {}", kFailureMark, placeOf(access), text));
    b.when(b.binary(Op::And, outside, b.unary(Op::Not, b.get(failed_))), [&] {
      b.emit(Op::Print, ir::kVoid, {}, strings.size() - 1);
      b.set(failed_, b.boolean(true));
    });
  }

  std::string placeOf(Value inst) const {
    ir::Origin origin = old[inst].origin;
    while (!sources_.isUsers(origin.loc) && origin.frame) origin = b.module().frames[origin.frame].call;
    const auto [path, line] = sources_.presumed(origin.loc);
    return fmt::format("{}:{}", path, line);
  }

  Tracer tracer_;
  const SourceMap& sources_;
  ir::Cell failed_;
};

}  // namespace

Value lengthOf(ir::Rewriter& rewriter, Value array) {
  ir::FlowBuilder& b = rewriter.b;
  const Value whole = rewriter.map(ir::rootOf(rewriter.old, array));
  const Value length = b.emit(Op::Length, ir::kU32, {whole});
  if (rewriter.old.op(array) != Op::View) return length;
  const ir::TypeId scalar = rewriter.types[rewriter.types[rewriter.old.type(array)].element].element;
  const Value bytes = b.mul(length, b.emit(Op::Stride, ir::kU32, {whole}));
  return b.div(bytes, b.u32(ir::bitWidth(scalar) / 8));
}

ir::Body checkBounds(ir::Module& module, const ir::Body& body, const SourceMap& sources) {
  return ir::rewriteWith<BoundsChecker>(module, body, sources);
}

}  // namespace ombre::call
