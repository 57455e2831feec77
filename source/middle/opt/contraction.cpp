// Contraction. A GPU's driver fuses a product with the sum that takes it, but a CPU's does so only when told.
//
//   %s + %a * select (%a != 0), %f, 0   ->   select (%a != 0), (fma %a, %f, %s), %s
//
// The test of a zero-safe product moves behind it, fused or not, so that the two overlap.
//
// Only the arithmetic of derivatives is fused. The source's own may feed a hash or a threshold, where the last bit
// shows.

#include <algorithm>

#include "ir/dependence.h"
#include "ir/effects.h"
#include "ir/rewriter.h"
#include "ir/spread.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

bool wasScale(const ir::Body& body, Value value) {
  return body.op(value) == Op::Mul && body[value].imm == ir::kWasScale;
}

/// Marks the floats that are computed from those.
ir::Marks findDerivatives(const ir::Body& body) {
  ir::Marks marks(body.insts.size());
  const auto ofInst = [&](Value value) -> std::optional<uint8_t> {
    if (ir::isScalar(body.type(value)) && !ir::isFloat(body.type(value))) return 0;
    return wasScale(body, value) || std::ranges::any_of(body.operands(value), [&](Value it) { return marks[it] != 0; });
  };
  for (const Value value : body[body.entry].insts) {
    if (body[value].blocks[0])
      ir::spreadMarks(body, value, marks, ofInst);
    else
      marks[value] = *ofInst(value);
  }
  return marks;
}

class Contractor : public ir::Rewriter {
 public:
  explicit Contractor(Mapping& mapping)
      : Rewriter(mapping), nesting_(old), uses_(ir::countUses(old)), derivatives_(findDerivatives(old)) {}

 private:
  /// It is zero unless the test holds.
  struct Product {
    Value amount, factor, test;
  };

  Product productOf(Value value) {
    for (const uint32_t side : {0, 1}) {
      const Value amount = old.operand(value, side), factor = old.operand(value, 1 - side);
      if (old.op(factor) != Op::Select || !old.isZero(old.operand(factor, 2))) continue;
      const Value test = old.operand(factor, 0);
      if (old.op(test) == Op::Ne && old.operand(test, 0) == amount && old.isZero(old.operand(test, 1)))
        return {map(amount), map(old.operand(factor, 1)), map(test)};
    }
    return {map(old.operand(value, 0)), map(old.operand(value, 1)), b.boolean(true)};
  }

  bool fuses(Value product, Value sum) const {
    return old.op(product) == Op::Mul && !old[product].precise && uses_[product] == 1 &&
           nesting_.blockOf(product) == nesting_.blockOf(sum);
  }

  /// Of two products it takes the later, which the sum would wait for.
  Value fused(Value sum) {
    const uint32_t later = nesting_.position(old.operand(sum, 0)) < nesting_.position(old.operand(sum, 1)) ? 1 : 0;
    const uint32_t side = fuses(old.operand(sum, later), sum) ? later : 1 - later;
    if (!fuses(old.operand(sum, side), sum)) return {};
    auto [amount, factor, test] = productOf(old.operand(sum, side));
    Value other = map(old.operand(sum, 1 - side));
    if (old.op(sum) == Op::Sub) {
      Value& subtracted = side == 0 ? other : amount;
      subtracted = b.unary(Op::Neg, subtracted);
    }
    return b.select(test, b.emit(Op::Fma, ir::kF32, {amount, factor, other}), other);
  }

  void rewrite(Value value) override {
    const Op op = old.op(value);
    if (derivatives_[value] == 0 || old[value].precise) return copy(value);
    if (wasScale(old, value)) {
      const auto [amount, factor, test] = productOf(value);
      return bind(value, b.select(test, b.mul(amount, factor), b.like(amount, 0)));
    }
    const Value sum = (op == Op::Add || op == Op::Sub) && old.type(value) == ir::kF32 ? fused(value) : Value();
    sum ? bind(value, sum) : copy(value);
  }

  ir::Nesting nesting_;
  Table<Value, uint32_t> uses_;
  ir::Marks derivatives_;
};

}  // namespace

std::optional<ir::Body> contractProducts(ir::Module& module, const ir::Body& body) {
  if (!ir::anyInst(body, body.entry, [&](Value value) { return wasScale(body, value); })) return std::nullopt;
  return ir::rewriteWith<Contractor>(module, body);
}

}  // namespace ombre::opt
