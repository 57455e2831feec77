#include "middle/autodiff/linearity.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ir/effects.h"
#include "ir/scalar.h"
#include "middle/autodiff/activity.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

bool testsForZero(const ir::Body& body, Value value) {
  return (body.op(value) == Op::Eq || body.op(value) == Op::Ne) && body.isZero(body.operand(value, 1));
}

bool isFiniteAndNotZero(const ir::Body& body, Value value) {
  if (body.op(value) != Op::Const || !ir::isFloat(body.type(value))) return false;
  const double number = ir::Scalar{body.type(value), body[value].imm}.asFloat();
  return std::isfinite(number) && number != 0;
}

/// Whether an instruction writes where no adjoint can come back from: anywhere but in `locals` and groupshared memory.
bool writesBeyond(const ir::Module& module, const ir::Body& body, Value value, const std::set<Value>& locals) {
  if (ir::isMarker(body.op(value)) || body[value].operandCount == 0) return false;
  if ((ir::effectsOf(module, body, value) & ir::kWrites) == 0) return false;
  const Value place = body.operand(value, 0);
  const ir::Type& type = module.types[body.type(place)];
  if (type.kind != ir::Kind::Ref) return type.kind == ir::Kind::Resource;
  return type.space != ir::Space::Shared && !locals.contains(ir::rootOf(body, place));
}

/// What comes from a buffer has neither term, since it may be a tangent that the user keeps there.
void prepareRulesIn(const ir::Module& module, ir::Body& body, Value reverse, ir::Marks& terms) {
  const uint64_t level = ir::DerivativeOf::unpack(body[reverse].imm).level;
  const auto isOwn = [&](Value value, Op op) {
    return body.op(value) == op && ir::Marker::unpack(body[value].imm).level == level;
  };
  const ir::BlockId block = body[reverse].blocks[0];
  // Leaves out rules with no input, and those of a type's own Differential, whose `dzero` looks like a fixed term.
  const auto givesTangent = [&](Value value) {
    return isOwn(value, Op::WithTangent) && !body.isZero(body.operand(value, 1)) &&
           ir::Marker::unpack(body[value].imm).subject == 0;
  };
  if (!ir::anyInst(body, block, [&](Value value) { return isOwn(value, Op::TangentOf) || givesTangent(value); }))
    return;
  const auto isTangent = [&](Value value) { return (terms[value] & kLinearTerm) != 0; };
  ir::spreadMarks(body, reverse, terms, [&](Value value) -> std::optional<uint8_t> {
    if (isOwn(value, Op::TangentOf)) return kLinearTerm;
    if (isOwn(value, Op::WithTangent)) return kFixedTerm;
    const Op op = body.op(value);
    if (op == Op::Load) return terms[ir::rootOf(body, body.operand(value, 0))];
    if (op == Op::Store) return terms[body.operand(value, 1)];
    if (op == Op::Watch || op == Op::DiffIn || op == Op::WithTangent) return terms[body.operand(value, 0)];
    if (op == Op::Construct) return std::ranges::any_of(body.operands(value), isTangent) ? kLinearTerm : 0;
    if (!ir::isArithmetic(op) && !ir::isWave(op)) return 0;
    if (const std::optional<uint8_t> own = termsOfResult(body, value, terms)) return own;
    throw ir::refusalAt(module, body[value].origin,
                        "this is not linear in the tangents of its forward rule, so bwd_diff cannot use that rule; "
                        "give the function a [BackwardDerivative] too");
  });
  std::set<Value> locals;
  ir::forEachInst(body, block, [&](Value value) {
    if (body.op(value) == Op::Var) locals.insert(value);
    if (std::ranges::any_of(body.operands(value), isTangent) && writesBeyond(module, body, value, locals)) {
      throw ir::refusalAt(module, body[value].origin,
                          "this leaves a tangent of a forward rule in memory, so bwd_diff cannot use that rule; give "
                          "the function a [BackwardDerivative] too");
    }
    if (givesTangent(value) && (terms[body.operand(value, 1)] & kFixedTerm) != 0) {
      throw ir::refusalAt(module, body[value].origin,
                          "the forward rule of this call gives a term with no tangent in it, so bwd_diff cannot use "
                          "that rule; multiply each term by the `.d` of an argument");
    }
    if (!testsForZero(body, value) || !isTangent(body.operand(value, 0))) return;
    // The opposite test of zero itself gives the answer for a tangent that is not zero.
    ir::Inst& test = body.insts[value];
    test.op = test.op == Op::Eq ? Op::Ne : Op::Eq;
    body.operandPool[test.firstOperand] = body.operand(value, 1);
  });
}

}  // namespace

std::optional<uint8_t> termsOfResult(const ir::Body& body, Value value, const ir::Marks& terms) {
  const auto of = [&](uint32_t operand) { return terms[body.operand(value, operand)]; };
  const auto isFixed = [&](Value operand) { return (terms[operand] & kLinearTerm) == 0; };
  if (std::ranges::all_of(body.operands(value), isFixed) && !ir::isFloat(body.type(value))) return kFixedTerm;
  const auto product = [&]() -> std::optional<uint8_t> {
    const bool isFirstFixed = isFixed(body.operand(value, 0));
    if (isFixed(body.operand(value, 1))) return isFirstFixed ? of(0) & of(1) : of(0);
    return isFirstFixed ? std::optional(of(1)) : std::nullopt;
  };
  switch (body.op(value)) {
    case Op::Add:
    case Op::Sub: return of(0) | of(1);
    case Op::Select: return of(1) | of(2);
    case Op::Mul:
    case Op::Scale: return product();
    case Op::Fma: return product() ? std::optional<uint8_t>(*product() | of(2)) : std::nullopt;
    case Op::Div: return isFixed(body.operand(value, 1)) ? std::optional(of(0)) : std::nullopt;
    case Op::Convert: return ir::isFloat(body.type(value)) ? std::optional(of(0)) : std::nullopt;
    case Op::Neg:
    case Op::WaveSum:
    case Op::WavePrefixSum:
    case Op::WaveFirst:
    case Op::WaveShuffle: return of(0);
    default: break;
  }
  if (testsForZero(body, value) || std::ranges::all_of(body.operands(value), isFixed)) return kFixedTerm;
  return std::nullopt;
}

void prepareForwardRules(const ir::Module& module, ir::Body& body) {
  ir::Marks terms;
  for (uint32_t i = 0; i < body.insts.size(); ++i) terms.add(isFiniteAndNotZero(body, Value(i)) ? kFixedTerm : 0);
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::Reverse && isInnermostDerivative(body, value)) prepareRulesIn(module, body, value, terms);
  });
}

}  // namespace ombre::autodiff
