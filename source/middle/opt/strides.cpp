#include "middle/opt/strides.h"

#include <algorithm>
#include <cstdlib>

#include "ir/loops.h"
#include "middle/opt/cost_model.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;
using ir::Variation;

constexpr int kMostVisits = 64;
constexpr int kDeepestPlace = 8;
/// Stands for the size of an element, which need only be more than that of any part of it.
constexpr uint32_t kElementSize = 1U << 8;

class StrideFinder {
 public:
  StrideFinder(const ir::Body& body, const Table<Value, Variation>& variations, Strides& strides)
      : body_(body), variations_(variations), strides_(strides) {}

  void add(Value value, uint32_t times) {
    if (body_.op(value) == Op::Const)
      strides_.constant += times * static_cast<uint32_t>(body_[value].imm);
    else if ((++visits_ > kMostVisits || !addParts(value, times)) && ir::isInteger(body_.type(value)))
      strides_.multiples[value] += times;
  }

 private:
  bool addParts(Value value, uint32_t times) {
    const ir::Values operands = body_.operands(value);
    if (operands.empty() || ir::isFloat(body_.type(operands[0]))) return false;
    const Value left = operands.front(), right = operands.back();
    const bool isByConstant = body_.op(right) == Op::Const;
    const auto by = static_cast<uint32_t>(body_[right].imm);
    const auto parts = [&](uint32_t ofLeft, uint32_t ofRight) {
      if (ofLeft != 0) add(left, times * ofLeft);
      if (ofRight != 0) add(right, times * ofRight);
      return true;
    };
    // A short period would bring the lanes round to the same address.
    const auto wrapsAfter = [&](uint32_t period) {
      return isByConstant && (period >= cost::cpu::kLanes || variations_[left] == Variation::Uniform);
    };
    const Op op = body_.op(value);
    if (op == Op::Access || op == Op::Offset) return parts(op == Op::Access ? kElementSize : 1, 1);
    if (op == Op::Add || op == Op::Sub) return parts(1, op == Op::Add ? 1 : UINT32_MAX);
    if (op == Op::Mul) return isByConstant && parts(by, 0);
    if (op == Op::Shl) return isByConstant && by < 32 && parts(1U << by, 0);
    if (op == Op::Shr) return isByConstant && by == 2 && isInBytes(left) && parts(1, 0);
    if (op == Op::Rem) return (wrapsAfter(by) || (!isByConstant && isUniform(right))) && parts(1, 0);
    if (op == Op::And) return (by & (by + 1)) == 0 && wrapsAfter(by + 1) && parts(1, 0);
    if (ir::isExtreme(op)) return isUniform(right) ? parts(1, 0) : isUniform(left) && parts(0, 1);
    return op == Op::Convert && parts(1, 0);
  }

  bool isUniform(Value value) const { return variations_[value] == Variation::Uniform; }

  /// Whether a quarter of it is a word's index in a ByteAddressBuffer, and does not bring lanes together.
  bool isInBytes(Value value) const {
    Value base = body_.splitOffset(value).base;
    if (body_.op(base) == Op::Convert) base = body_.operand(base, 0);
    return body_.op(base) == Op::Mul || body_.op(base) == Op::Shl;
  }

  const ir::Body& body_;
  const Table<Value, Variation>& variations_;
  Strides& strides_;
  int visits_ = 0;
};

/// Whether a value is the lane's own place, moved as a warp or a flow moves it: by about as much as its neighbours'.
bool isMovedPlace(const ir::Body& body, const Table<Value, Variation>& variations, Value value, int depth) {
  const Op op = body.op(value);
  if (depth == 0 || variations[value] == Variation::Uniform) return false;
  if (op == Op::Convert && ir::isInteger(body.type(body.operand(value, 0)))) {
    Strides strides;
    StrideFinder(body, variations, strides).add(body.operand(value, 0), 1);
    const auto isLane = [&](const auto& it) { return variations[it.first] == Variation::Distinct && it.second == 1; };
    return std::ranges::any_of(strides.multiples, isLane);
  }
  const auto isPlace = [&](Value operand) { return isMovedPlace(body, variations, operand, depth - 1); };
  if (op == Op::Convert || op == Op::Sub || ir::has(op, ir::kRounds)) return isPlace(body.operand(value, 0));
  return (op == Op::Add || ir::isExtreme(op)) && std::ranges::any_of(body.operands(value), isPlace);
}

}  // namespace

Strides Strides::of(const ir::Body& body, const Table<Value, Variation>& variations, Value address) {
  Strides strides;
  StrideFinder(body, variations, strides).add(address, 1);
  const auto sizeOf = [](uint32_t stride) { return std::llabs(static_cast<int32_t>(stride)); };
  for (const auto& [value, times] : strides.multiples) {
    const bool isLess = strides.perLane == 0 || sizeOf(times) < sizeOf(strides.perLane);
    if (times == 0 || !isLess) continue;
    if (variations[value] == Variation::Distinct || isMovedPlace(body, variations, value, kDeepestPlace))
      strides.perLane = times;
  }
  return strides;
}

uint32_t Strides::perIteration(const ir::Body& body, const Table<Value, Variation>& variations, Value loop) const {
  const ir::LoopFacts facts(body, loop);
  const std::vector<Value>& params = body.block(loop).params;
  uint32_t stride = 0;
  for (size_t i = 0; i < params.size(); ++i) {
    const auto multiple = multiples.find(params[i]);
    if (multiple == multiples.end() || variations[params[i]] != Variation::Uniform) continue;
    if (const std::optional<ir::Scalar> step = facts.step(i))
      stride += multiple->second * static_cast<uint32_t>(step->bits);
  }
  return stride;
}

}  // namespace ombre::opt
