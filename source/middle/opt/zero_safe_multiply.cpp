// Zero-safe multiplication. A Scale is a product that is zero wherever its first operand is, so that a zero adjoint
// stays zero through an infinite slope. This spells each out, with a test for zero unless its factor is known to be
// finite.
//
//   scale %a, %f   ->   %a * select (%a != 0), %f, 0
//
// The test matters only where the product is NaN, and costs more than the product. So a loop that is full of them runs
// with products first, and again with the tests if a NaN came out.
//
// No derivative may follow, so the users of each Watch get its operand back.

#include <algorithm>
#include <cmath>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/spread.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kMostCostForEachTest = 12;

bool isFinite(const ir::Body& body, Value value, int depth = 4) {
  if (depth == 0) return false;
  switch (body.op(value)) {
    case Op::Const: return std::isfinite(ir::Scalar{body.type(value), body[value].imm}.asFloat());
    case Op::Convert: return !ir::isFloat(body.type(body.operand(value, 0))) && body.type(value) != ir::kF16;
    case Op::Neg: return isFinite(body, body.operand(value, 0), depth - 1);
    case Op::Select:
      return isFinite(body, body.operand(value, 1), depth - 1) && isFinite(body, body.operand(value, 2), depth - 1);
    default: return false;
  }
}

bool needsTest(const ir::Body& body, Value value) {
  return body.op(value) == Op::Scale && !isFinite(body, body.operand(value, 1));
}

class ScaleExpander : public ir::Rewriter {
 public:
  explicit ScaleExpander(Mapping& mapping) : Rewriter(mapping), scaled_(old.insts.size()) {}

 private:
  enum class Run : uint8_t { Only, First, Second };

  /// Whether the loop has no effects, and tests are a good part of its work.
  bool repaysTwoRuns(Value loop) const {
    uint32_t cost = 0, tests = 0;
    const bool cannot = ir::anyInst(old, old[loop].blocks[0], [&](Value value) {
      cost += ir::costOf(old.op(value));
      tests += needsTest(old, value) ? 1 : 0;
      return cost > cost::size::kCompiledTwice ||
             (ir::effectsOf(b.module(), old, value) & (ir::kWrites | ir::kMeets)) != 0;
    });
    return !cannot && tests != 0 && cost <= tests * kMostCostForEachTest;
  }

  /// Marks what the loop computes from its Scales. False if a NaN there could change a result without reaching it.
  bool passesNansOn(Value loop) {
    return ir::spreadMarks(old, loop, scaled_, [&](Value value) -> std::optional<uint8_t> {
      const Op op = old.op(value);
      const auto isScaled = [&](Value operand) { return scaled_[operand] != 0; };
      if (!needsTest(old, value) && std::ranges::none_of(old.operands(value), isScaled)) return 0;
      const bool isLinear = ir::has(op, ir::kRational) || op == Op::Select;
      return isLinear || (op == Op::Convert && ir::isFloat(old.type(value))) ? std::optional<uint8_t>(1) : std::nullopt;
    });
  }

  /// Vulkan lets a driver assume that no float is NaN, and so drop a plain test.
  Value hasBitsOfNan(Value value) {
    const Value bits = b.emit(Op::Bitcast, ir::kU32, {b.convert(ir::kF32, value)});
    return b.compare(Op::Lt, b.u32(0x7F80'0000), b.binary(Op::And, bits, b.u32(0x7FFF'FFFF)));
  }

  void runTwiceIfNeeded(Value loop) {
    const Cells results = declareResults(loop);
    const auto run = [&](Run which) {
      run_ = which;
      copy(loop);
      takeResults(loop, results);
    };
    run(Run::First);
    Value failed = b.boolean(false);
    for (size_t i = 0; i < results.size(); ++i)
      if (scaled_[ir::Body::result(loop, i)] != 0) failed = b.binary(Op::Or, failed, hasBitsOfNan(b.get(results[i])));
    b.when(failed, [&] { run(Run::Second); });
    run_ = Run::Only;
    bindResults(loop, results);
  }

  /// The second run is rare, so it is not worth a driver's time to unroll, unless that would free an array.
  bool staysRolled(Value loop) const {
    const std::optional<ir::LoopFacts::Trips> trips = ir::LoopFacts(old, loop).trips();
    uint64_t size = 0;
    ir::forEachWithin(old, loop, [&](Value value) { size += ir::costOf(old.op(value)); });
    return !trips || !trips->exact || trips->most * size > cost::size::kUnrolledForArrays;
  }

  void copyRolled(Value loop) {
    ir::LoopHints hints = ir::LoopHints::unpack(old[loop].imm);
    hints.unroll = ir::Unroll::Never;
    const ir::LoopFacts facts(old, loop);
    const Cells state = declareResults(loop);
    b.loop(hints, [&] {
      bindParams(loop, facts, state);
      Rewriter::rewrite(old[loop].blocks[0]);
      yield(old[loop].blocks[0], state);
      return map(old.block(loop).yields[0]);
    });
    bindResults(loop, state);
  }

  void rewrite(Value value) override {
    const Op op = old.op(value);
    if (op == Op::Loop && run_ == Run::Only && repaysTwoRuns(value) && passesNansOn(value))
      return runTwiceIfNeeded(value);
    if (op == Op::Loop && run_ == Run::Second && staysRolled(value)) return copyRolled(value);
    if (op != Op::Scale) {
      copy(value);
      if (op == Op::Watch) bind(value, map(old.operand(value, 0)));
      return;
    }
    const Value amount = map(old.operand(value, 0));
    const Value factor = map(old.operand(value, 1));
    const Value zero = b.like(amount, 0);
    // Masking the factor, not the product, leaves the product free to fuse with the sum that takes it.
    const bool tests = run_ != Run::First && needsTest(old, value);
    const Value masked = tests ? b.select(b.compare(Op::Ne, amount, zero), factor, zero) : factor;
    bind(value, b.emit(Op::Mul, b.type(amount), {amount, masked}, ir::kWasScale));
  }

  Run run_ = Run::Only;
  ir::Marks scaled_;
};

}  // namespace

ir::Body expandZeroSafeMultiplies(ir::Module& module, const ir::Body& body) {
  return ir::rewriteWith<ScaleExpander>(module, body);
}

}  // namespace ombre::opt
