// Zero-safe multiplication. A Scale is a product that is zero wherever its first operand is, so that a zero adjoint
// stays zero through an infinite slope. This spells each out, with a test for zero unless its factor is known to be
// finite.
//
//   scale %a, %f   ->   %a * select (%a != 0), %f, 0
//
// The test matters only where the product is NaN, and costs more than the product. So a loop or a stretch of code that
// is full of them runs with products first, and again with the tests if a NaN came out.
//
// No derivative may follow, so the users of each Watch get its operand back.

#include <algorithm>
#include <cmath>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/spread.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/cpu_time.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kMostCostForEachTest = 12;
constexpr uint32_t kFewestTestsInStretch = 48;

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

/// The instructions, and the results of those that run blocks.
std::vector<Value> valuesOf(const ir::Body& body, ir::Values insts) {
  std::vector<Value> values(insts.begin(), insts.end());
  for (const Value inst : insts)
    for (size_t i = 0; i < body.resultCount(inst); ++i) values.push_back(ir::Body::result(inst, i));
  return values;
}

class ScaleExpander : public ir::Rewriter {
 public:
  explicit ScaleExpander(Mapping& mapping) : Rewriter(mapping), nesting_(old), scaled_(old.insts.size()) {}

 private:
  enum class Run : uint8_t { Only, First, Second };

  struct Size {
    uint32_t cost = 0, tests = 0;
  };

  /// Adds an instruction and those within it. False if they cannot run twice.
  bool measure(Value region, Size& size) const {
    const auto cannot = [&](Value value) {
      size.cost += ir::costOf(old.op(value));
      size.tests += needsTest(old, value) ? 1 : 0;
      return size.cost > cost::size::kCompiledTwice ||
             (ir::effectsOf(b.module(), old, value) & (ir::kWrites | ir::kMeets)) != 0;
    };
    return !cannot(region) && !ir::anyWithin(old, region, cannot);
  }

  /// Whether the loop has no effects, and tests are a good part of its work.
  bool repaysTwoRuns(Value loop) const {
    Size size;
    return measure(loop, size) && size.tests != 0 && size.cost <= size.tests * kMostCostForEachTest;
  }

  /// Marks what an instruction computes from Scales. False if a NaN there could change a result without reaching it.
  bool passesNansOn(Value region) {
    const auto ofInst = [&](Value value) -> std::optional<uint8_t> {
      const Op op = old.op(value);
      const auto isScaled = [&](Value operand) { return scaled_[operand] != 0; };
      if (!needsTest(old, value) && std::ranges::none_of(old.operands(value), isScaled)) return 0;
      const bool isLinear = ir::has(op, ir::kRational) || op == Op::Select;
      return isLinear || (op == Op::Convert && ir::isFloat(old.type(value))) ? std::optional<uint8_t>(1) : std::nullopt;
    };
    if (old[region].blocks[0]) return ir::spreadMarks(old, region, scaled_, ofInst);
    const std::optional<uint8_t> mark = ofInst(region);
    scaled_[region] = mark.value_or(0);
    return mark.has_value();
  }

  /// Takes the marks off the values that some instructions give, and lists those that had one.
  std::vector<Value> takeScaled(ir::Values insts) {
    std::vector<Value> scaled = valuesOf(old, insts);
    std::erase_if(scaled, [&](Value value) { return std::exchange(scaled_[value], 0) == 0; });
    return scaled;
  }

  /// The longest stretch from a Scale on that has no loop and could run twice.
  ir::Values stretchFrom(Value first, Size& size) {
    const std::vector<Value>& insts = old[nesting_.blockOf(first)].insts;
    const auto isLoop = [&](Value value) { return old.op(value) == Op::Loop; };
    const auto begin = std::ranges::lower_bound(insts, nesting_.position(first), {},
                                                [&](Value value) { return nesting_.position(value); });
    const auto end = std::find_if(begin, insts.end(), [&](Value value) {
      return isLoop(value) || ir::anyWithin(old, value, isLoop) || !measure(value, size) || !passesNansOn(value);
    });
    if (end != insts.end()) takeScaled({&*end, 1});
    return {begin, end};
  }

  /// Those of the values that the rest of the stretch's block needs.
  std::vector<Value> usedAfter(ir::Values stretch, std::vector<Value> values) const {
    const ir::Block& block = old[nesting_.blockOf(stretch[0])];
    Table<Value, bool> isUsed(old.insts.size());
    const auto note = [&](Value value) {
      for (const Value operand : old.operands(value)) isUsed[operand] = true;
      for (const ir::BlockId inner : old[value].blocks)
        if (inner)
          for (const Value yield : old[inner].yields) isUsed[yield] = true;
    };
    for (const Value value : ir::Values(block.insts).subspan(&stretch.back() + 1 - block.insts.data())) {
      note(value);
      ir::forEachWithin(old, value, note);
    }
    for (const Value yield : block.yields) isUsed[yield] = true;
    std::erase_if(values, [&](Value value) { return !isUsed[value]; });
    return values;
  }

  /// A stretch outside all loops repays only if its tests are a good part of the whole kernel's work.
  bool tookStretchFrom(Value first) {
    if (nesting_.position(first) < searched_ || nesting_.loopAround(nesting_.blockOf(first))) return false;
    Size size;
    const ir::Values stretch = stretchFrom(first, size);
    if (stretch.empty()) return false;
    searched_ = nesting_.position(stretch.back()) + 1;
    std::vector<Value> scaled = takeScaled(stretch);
    if (size.tests < kFewestTestsInStretch) return false;
    if (!work_) work_ = workOf(old, old.entry);
    if (work_->cost > size.tests * kMostCostForEachTest || work_->iterations >= cost::cpu::kMostIterations)
      return false;
    runTwiceIfNeeded(stretch, usedAfter(stretch, std::move(scaled)));
    taken_ = stretch.subspan(1);
    return true;
  }

  /// Vulkan lets a driver assume that no float is NaN, and so drop a plain test.
  Value hasBitsOfNan(Value value) {
    const Value bits = b.emit(Op::Bitcast, ir::kU32, {b.convert(ir::kF32, value)});
    return b.compare(Op::Lt, b.u32(0x7F80'0000), b.binary(Op::And, bits, b.u32(0x7FFF'FFFF)));
  }

  /// The results are those that a test could change.
  void runTwiceIfNeeded(ir::Values insts, ir::Values results) {
    Cells cells;
    for (const Value result : results) cells.push_back(b.declare(b.zero(old.type(result))));
    const auto run = [&](Run which) {
      run_ = which;
      for (const Value value : insts) {
        standAt(value);
        expand(value);
      }
      for (size_t i = 0; i < cells.size(); ++i) b.set(cells[i], map(results[i]));
    };
    run(Run::First);
    Value total = b.zero(ir::kF32);
    for (const Value result : results) total = b.add(total, b.convert(ir::kF32, map(result)));
    std::vector<std::pair<Value, Value>> first;
    for (const Value value : valuesOf(old, insts)) first.emplace_back(value, mapping_.values[value]);
    b.when(hasBitsOfNan(total), [&] { run(Run::Second); });
    run_ = Run::Only;
    for (const auto& [value, made] : first) bind(value, made);
    for (size_t i = 0; i < cells.size(); ++i) bind(results[i], b.get(cells[i]));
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
    if (run_ != Run::Only) return expand(value);
    if (!taken_.empty()) {
      taken_ = taken_.subspan(1);
    } else if (old.op(value) == Op::Loop && repaysTwoRuns(value) && passesNansOn(value)) {
      runTwiceIfNeeded({&value, 1}, takeScaled({&value, 1}));
    } else if (!needsTest(old, value) || !tookStretchFrom(value)) {
      expand(value);
    }
  }

  void expand(Value value) {
    const Op op = old.op(value);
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

  ir::Nesting nesting_;
  Run run_ = Run::Only;
  std::optional<Work> work_;
  uint32_t searched_ = 0;  // The position up to which stretches have been looked for.
  ir::Values taken_;       // What is left of a stretch that has been rewritten.
  ir::Marks scaled_;
};

}  // namespace

ir::Body expandZeroSafeMultiplies(ir::Module& module, const ir::Body& body) {
  return ir::rewriteWith<ScaleExpander>(module, body);
}

}  // namespace ombre::opt
