// Contraction. A GPU's driver fuses a product with the sum that takes it, but a CPU's does so only when told.
//
//   %s + %a * %f   ->   fma %a, %f, %s
//
// A product with a test for zero is not fused, as the sum would then wait for the test. It is masked in place of its
// factor, so that the two overlap.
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
  /// The Select, in a product that zero-safe multiplication has spelled out.
  Value maskedFactorOf(Value product) const {
    for (const uint32_t side : {0, 1}) {
      const Value factor = old.operand(product, side);
      if (old.op(factor) != Op::Select || !old.isZero(old.operand(factor, 2))) continue;
      const Value test = old.operand(factor, 0);
      if (old.op(test) == Op::Ne && old.operand(test, 0) == old.operand(product, 1 - side) &&
          old.isZero(old.operand(test, 1)))
        return factor;
    }
    return {};
  }

  Value masked(Value product) {
    const Value factor = maskedFactorOf(product);
    if (!factor) return {};
    const Value test = old.operand(factor, 0);
    const Value plain = b.mul(map(old.operand(test, 0)), map(old.operand(factor, 1)));
    return b.select(map(test), plain, b.like(plain, 0));
  }

  bool fuses(Value product, Value sum) const {
    return old.op(product) == Op::Mul && !old[product].precise && uses_[product] == 1 &&
           nesting_.blockOf(product) == nesting_.blockOf(sum) && !maskedFactorOf(product);
  }

  /// Of two products it takes the later, which the sum would wait for.
  Value fused(Value sum) {
    const uint32_t later = nesting_.position(old.operand(sum, 0)) < nesting_.position(old.operand(sum, 1)) ? 1 : 0;
    const uint32_t side = fuses(old.operand(sum, later), sum) ? later : 1 - later;
    const Value product = old.operand(sum, side);
    if (!fuses(product, sum)) return {};
    std::array operands{map(old.operand(product, 0)), map(old.operand(product, 1)), map(old.operand(sum, 1 - side))};
    if (old.op(sum) == Op::Sub) {
      Value& subtracted = operands[side == 0 ? 2 : 1];
      subtracted = b.unary(Op::Neg, subtracted);
    }
    return b.emit(Op::Fma, ir::kF32, operands);
  }

  /// None if it stays as it is.
  Value respelled(Value value) {
    if (derivatives_[value] == 0 || old[value].precise) return {};
    if (wasScale(old, value)) return masked(value);
    const bool isSum = old.op(value) == Op::Add || old.op(value) == Op::Sub;
    return isSum && old.type(value) == ir::kF32 ? fused(value) : Value();
  }

  void rewrite(Value value) override {
    const Value other = respelled(value);
    other ? bind(value, other) : copy(value);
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
