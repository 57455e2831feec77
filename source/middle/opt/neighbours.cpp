#include "middle/opt/neighbours.h"

#include "middle/opt/cost_model.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

Neighbours::Neighbours(ir::FlowBuilder& builder, Lanes& lanes)
    : b_(builder),
      lanes_(lanes),
      there_(lanes_.ballot(b_.boolean(true))[0]),
      pairs_(b_.binary(Op::And, there_, b_.binary(Op::Shr, there_, b_.u32(1)))) {}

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

Value Neighbours::peersOf(const Batch& batch) {
  const std::vector<Value> bases = batch.bases(b_);
  Value peers = b_.u32(0);
  for (uint32_t flip = 1; flip < cost::cpu::kLanes; ++flip) {
    const Value other = b_.binary(Op::Xor, lanes_.index(), b_.u32(flip));
    const Value bit = b_.binary(Op::And, there_, b_.binary(Op::Shl, b_.u32(1), other));
    const Value lane = b_.select(b_.compare(Op::Ne, bit, b_.u32(0)), other, lanes_.index());
    Value agrees = b_.boolean(true);
    for (const Value base : bases)
      agrees = b_.binary(Op::And, agrees, b_.compare(Op::Eq, lanes_.read(base, lane), base));
    peers = b_.binary(Op::Or, peers, b_.select(agrees, bit, b_.u32(0)));
  }
  return peers;
}

// Each lane points to its next peer, and each round doubles how far it points and how much it has summed.
Batch Neighbours::sumAmong(Value peers, Batch batch) {
  const Value below = b_.binary(Op::And, peers, b_.sub(lanes_.ownBit(), b_.u32(1)));
  const Value above = b_.binary(Op::Xor, peers, below);
  batch.present = b_.compare(Op::Eq, below, b_.u32(0));
  Value reaches = b_.compare(Op::Ne, above, b_.u32(0));
  Value next = b_.select(reaches, b_.unary(Op::FindLsb, above), lanes_.index());
  for (uint32_t reach = 1; reach < cost::cpu::kLanes; reach *= 2) {
    for (Term& term : batch.terms) {
      const Value theirs = lanes_.read(term.value, next);
      term.value = b_.add(term.value, b_.select(reaches, theirs, b_.like(theirs, 0)));
    }
    const Value further = lanes_.read(next, next);
    reaches = b_.compare(Op::Ne, further, next);
    next = b_.select(reaches, further, lanes_.index());
  }
  return batch;
}

}  // namespace ombre::opt
