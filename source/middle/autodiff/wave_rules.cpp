#include "middle/autodiff/wave_rules.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

/// To divide a product by a smaller factor would lose digits.
constexpr double kSmallestDivisor = 0x1p-7;

Value laneIndex(ir::FlowBuilder& b) { return b.emit(Op::LaneIndex, ir::kU32, {}); }
Value laneCount(ir::FlowBuilder& b) { return b.emit(Op::LaneCount, ir::kU32, {}); }
Real sumWhere(Value condition, Real x) { return either(condition, x, x.of(0.0)).apply(Op::WaveSum); }

/// One of two ways, by a condition on which all lanes agree.
Real oneWayOrOther(Value condition, Real model, Callback<Real()> first, Callback<Real()> second) {
  ir::FlowBuilder& b = *model.b;
  const ir::Cell result = b.declare(model.of(0.0).value);
  b.branch(
      condition, [&] { b.set(result, first().value); }, [&] { b.set(result, second().value); });
  return model.of(b.get(result));
}

/// Takes the lanes in turn, active or not. Each ends with what `turn` gave for its number.
Real laneByLane(Real model, bool downward, Callback<Real(Value)> turn) {
  ir::FlowBuilder& b = *model.b;
  const ir::Cell own = b.declare(model.of(0.0).value), done = b.declare(b.u32(0));
  b.loop({}, [&] {
    const Value next = b.add(b.get(done), b.u32(1));
    const Value at = downward ? b.sub(laneCount(b), next) : b.get(done);
    const Value given = turn(at).value;
    b.set(own, b.select(b.compare(Op::Eq, laneIndex(b), at), given, b.get(own)));
    b.set(done, next);
    return b.compare(Op::Lt, next, laneCount(b));
  });
  return model.of(b.get(own));
}

/// A shuffle from any other lane gives an undefined value.
Value isActiveLane(ir::FlowBuilder& b, Value lane) {
  const Value ballot = b.emit(Op::WaveBallot, b.types().vector(ir::kU32, 4), {b.boolean(true)});
  const Value which = b.binary(Op::Shr, lane, b.u32(5));
  Value word = b.u32(0);
  for (uint32_t i = 0; i < 4; ++i) {
    const Value isThere = b.compare(Op::Eq, which, b.u32(i));
    word = b.select(isThere, b.emit(Op::Extract, ir::kU32, {ballot, b.u32(i)}), word);
  }
  const Value bit = b.binary(Op::Shr, word, b.binary(Op::And, lane, b.u32(31)));
  return b.convert(ir::kBool, b.binary(Op::And, bit, b.u32(1)));
}

/// Each lane gets the sum of `seed` over the lanes that name it in `source`.
Real sumFromReaders(Real seed, Value source) {
  ir::FlowBuilder& b = *seed.b;
  const Value lane = laneIndex(b);
  const ir::Body& body = b.body();
  if (b.constantOf(source)) return either(b.compare(Op::Eq, lane, source), seed.apply(Op::WaveSum), seed.of(0.0));
  if (body.op(source) == Op::Xor && body.operand(source, 0) == lane && b.constantOf(body.operand(source, 1))) {
    const Real partners = seed.apply(Op::WaveShuffle, seed.of(source));
    return either(isActiveLane(b, source), partners, seed.of(0.0));
  }
  return laneByLane(seed, false, [&](Value at) { return sumWhere(b.compare(Op::Eq, source, at), seed); });
}

/// The total less the sum from below would cancel.
Real sumFromAbove(Real seed) {
  ir::FlowBuilder& b = *seed.b;
  const Real mirror = seed.of(b.sub(b.sub(laneCount(b), b.u32(1)), laneIndex(b)));
  return oneWayOrOther(
      b.compare(Op::Eq, b.unary(Op::WaveSum, b.u32(1)), laneCount(b)), seed,
      [&] { return seed.apply(Op::WaveShuffle, mirror).apply(Op::WavePrefixSum).apply(Op::WaveShuffle, mirror); },
      [&] {
        return laneByLane(seed, false, [&](Value at) { return sumWhere(b.compare(Op::Lt, at, laneIndex(b)), seed); });
      });
}

/// A sum over the lanes, or over those below; or the transpose of that.
Real laneSum(Op op, Real seed, Mode mode) {
  return op == Op::WaveSum || mode == Mode::Forward ? seed.apply(op) : sumFromAbove(seed);
}

/// One lane's factor of a product, in every lane. An inactive lane's is one.
Real factorWhere(Value isThere, Real x) {
  return either(x.b->emit(Op::WaveAny, ir::kBool, {isThere}), sumWhere(isThere, x), x.of(1.0));
}

Real productForward(bool isPrefix, Real x, Real seed) {
  ir::FlowBuilder& b = *seed.b;
  const Real own = scale(seed, x.apply(Op::WavePrefixProduct));
  const ir::Cell tangent = b.declare(seed.of(0.0).value);
  const Real below = laneByLane(seed, false, [&](Value at) {
    const Value isThere = b.compare(Op::Eq, laneIndex(b), at);
    const Real before = seed.of(b.get(tangent));
    const Real carried = scale(before, factorWhere(isThere, x));
    b.set(tangent, (carried + sumWhere(isThere, own)).value);
    return before;
  });
  return isPrefix ? below : seed.of(b.get(tangent));
}

Real productBackward(bool isPrefix, Real x, Real seed) {
  ir::FlowBuilder& b = *seed.b;
  const ir::Cell adjoint = b.declare((isPrefix ? seed.of(0.0) : seed.apply(Op::WaveSum)).value);
  const Real above = laneByLane(seed, true, [&](Value at) {
    const Value isThere = b.compare(Op::Eq, laneIndex(b), at);
    const Real after = seed.of(b.get(adjoint));
    const Real carried = scale(after, factorWhere(isThere, x));
    b.set(adjoint, (isPrefix ? carried + sumWhere(isThere, seed) : carried).value);
    return after;
  });
  return scale(above, x.apply(Op::WavePrefixProduct));
}

/// The partial by one factor is the product of the others: the result divided by it, unless it is nearly zero.
Real throughProduct(const Primal& primal, Real seed, Mode mode) {
  const Real x = seed.of(primal.operands[0]), product = seed.of(primal.result);
  const bool isPrefix = primal.op == Op::WavePrefixProduct;
  const Op sum = isPrefix ? Op::WavePrefixSum : Op::WaveSum;
  const Value isSmall = x.apply(Op::Abs).test(Op::Lt, x.of(kSmallestDivisor));
  return oneWayOrOther(
      seed.b->emit(Op::WaveAny, ir::kBool, {isSmall}), seed,
      [&] { return mode == Mode::Forward ? productForward(isPrefix, x, seed) : productBackward(isPrefix, x, seed); },
      [&] {
        const Real inverse = x.of(1.0) / x;
        return mode == Mode::Forward ? scale(laneSum(sum, scale(seed, inverse), mode), product)
                                     : scale(laneSum(sum, scale(seed, product), mode), inverse);
      });
}

}  // namespace

Real acrossLanes(const Primal& primal, Real seed, Mode mode) {
  const Real x = seed.of(primal.operands[0]);
  ir::FlowBuilder& b = *seed.b;
  switch (primal.op) {
    case Op::WaveSum:
    case Op::WavePrefixSum: return laneSum(primal.op, seed, mode);
    case Op::WaveProduct:
    case Op::WavePrefixProduct: return throughProduct(primal, seed, mode);
    case Op::WaveFirst:
      return mode == Mode::Forward
                 ? seed.apply(Op::WaveFirst)
                 : either(b.emit(Op::WaveElect, ir::kBool, {}), seed.apply(Op::WaveSum), seed.of(0.0));
    case Op::WaveShuffle:
      return mode == Mode::Forward ? seed.apply(Op::WaveShuffle, seed.of(primal.operands[1]))
                                   : sumFromReaders(seed, primal.operands[1]);
    default: {
      const Value wins = x.test(Op::Eq, x.of(primal.result));
      const Real winners = sumWhere(wins, x.of(1.0));
      return mode == Mode::Forward ? sumWhere(wins, seed) / winners
                                   : either(wins, seed.apply(Op::WaveSum) / winners, x.of(0.0));
    }
  }
}

}  // namespace ombre::autodiff
