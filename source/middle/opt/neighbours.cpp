#include "middle/opt/neighbours.h"

#include "middle/opt/cost_model.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

Neighbours::Neighbours(ir::FlowBuilder& builder, Lanes& lanes) : b_(builder), lanes_(lanes) {
  const Value there = lanes_.ballot(b_.boolean(true))[0];
  pairs_ = b_.binary(Op::And, there, b_.binary(Op::Shr, there, b_.u32(1)));
}

Value Neighbours::holds(Value mask) {
  const Value own = b_.binary(Op::And, mask, lanes_.ownBit());
  return b_.compare(Op::Ne, own, b_.u32(0));
}

Value Neighbours::isLinked(Side side) {
  return holds(side == Side::Above ? pairs_ : b_.binary(Op::Shl, pairs_, b_.u32(1)));
}

Value Neighbours::laneAt(Value isThere, int32_t distance) {
  return b_.select(isThere, b_.add(lanes_.index(), b_.u32(distance)), lanes_.index());
}

Value Neighbours::isThere(const Path& theirs, Side side, const Path& mine) {
  Value same = isLinked(side);
  const Value lane = laneAt(same, side == Side::Above ? 1 : -1);
  for (size_t i = 0; i < mine.steps.size(); ++i) {
    const Path::Step &their = theirs.steps[i], &my = mine.steps[i];
    const Value base = lanes_.read(their.base, lane);
    const Value index = b_.add(base, b_.sub(their.offset, my.offset));
    same = b_.binary(Op::And, same, b_.compare(Op::Eq, index, my.base));
  }
  return same;
}

Value Neighbours::takes(const Path& from, Side side, const Path& to) { return isThere(from, side, to); }

Value Neighbours::gives(const Path& from, Side side, const Path& to) {
  return isThere(to, side == Side::Above ? Side::Below : Side::Above, from);
}

Value Neighbours::taken(Value value, Side side, Value isTaken) {
  const Value theirs = lanes_.read(value, laneAt(isLinked(side), side == Side::Above ? 1 : -1));
  return b_.select(isTaken, theirs, b_.like(value, 0));
}

Batch Neighbours::sumRuns(Batch batch) {
  const Path path = batch.terms[0].path;
  // No run goes past a multiple of kLanes, so that the rounds cover it.
  const Value place = b_.binary(Op::And, lanes_.index(), b_.u32(cost::cpu::kLanes - 1));
  const auto joins = [&](Side side, uint32_t end) {
    const Value isInside = b_.compare(Op::Ne, place, b_.u32(end));
    return b_.binary(Op::And, isInside, isThere(path, side, path));
  };
  batch.present = b_.unary(Op::Not, joins(Side::Below, 0));
  Value reaches = joins(Side::Above, cost::cpu::kLanes - 1);
  for (uint32_t reach = 1; reach < cost::cpu::kLanes; reach *= 2) {
    const Value lane = laneAt(reaches, static_cast<int32_t>(reach));
    for (Term& term : batch.terms) {
      const Value theirs = lanes_.read(term.value, lane);
      term.value = b_.add(term.value, b_.select(reaches, theirs, b_.like(theirs, 0)));
    }
    if (2 * reach < cost::cpu::kLanes) reaches = b_.compare(Op::Ne, lanes_.read(lane, lane), lane);
  }
  return batch;
}

}  // namespace ombre::opt
