#include <cmath>

#include "ir/rewriter.h"
#include "simplify/passes.h"

namespace ombre::simplify {
namespace {

using ir::Op;
using ir::Value;

class ScaleExpander : public ir::Rewriter {
 public:
  explicit ScaleExpander(Mapping& mapping) : Rewriter(mapping) {}

 private:
  bool isFinite(Value value, int depth = 4) const {
    if (depth == 0) return false;
    switch (old.op(value)) {
      case Op::Const: return std::isfinite(ir::Scalar{old.type(value), old[value].imm}.asFloat());
      case Op::Convert: return !ir::isFloat(old.type(old.operand(value, 0))) && old.type(value) != ir::kF16;
      case Op::Neg: return isFinite(old.operand(value, 0), depth - 1);
      case Op::Select: return isFinite(old.operand(value, 1), depth - 1) && isFinite(old.operand(value, 2), depth - 1);
      default: return false;
    }
  }

  void rewrite(Value value) override {
    if (old.op(value) != Op::Scale) {
      copy(value);
      if (old.op(value) == Op::Watch) bind(value, map(old.operand(value, 0)));
      return;
    }
    const Value amount = map(old.operand(value, 0));
    const Value factor = map(old.operand(value, 1));
    const Value zero = b.like(amount, 0);
    // Masking the factor, not the product, leaves the product free to fuse with the sum that takes it.
    const Value isWanted = isFinite(old.operand(value, 1)) ? b.boolean(true) : b.compare(Op::Ne, amount, zero);
    bind(value, b.mul(amount, b.select(isWanted, factor, zero)));
  }
};

}  // namespace

ir::Body expandScales(ir::Module& module, const ir::Body& body) { return ir::rewriteWith<ScaleExpander>(module, body); }

}  // namespace ombre::simplify
