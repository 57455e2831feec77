#pragma once

#include "ir/flow.h"

namespace ombre::autodiff {

/// A value with operators, so that rules read as formulas.
struct Real {
  ir::FlowBuilder* b;
  ir::Value value;

  Real of(ir::Value other) const { return {b, other}; }
  Real of(double number) const { return of(b->like(value, number)); }
  Real apply(ir::Op op) const { return of(b->unary(op, value)); }
  Real apply(ir::Op op, Real other) const { return of(b->binary(op, value, other.value)); }
  ir::Value test(ir::Op op, Real other) const { return b->compare(op, value, other.value); }
  ir::Value is(double number) const { return test(ir::Op::Eq, of(number)); }
  ir::Value is(ir::Op test) const { return b->emit(test, ir::kBool, {value}); }
};

inline Real operator-(Real x) { return x.apply(ir::Op::Neg); }
inline Real operator+(Real x, Real y) { return x.apply(ir::Op::Add, y); }
inline Real operator-(Real x, Real y) { return x.apply(ir::Op::Sub, y); }
inline Real operator*(Real x, Real y) { return x.apply(ir::Op::Mul, y); }
inline Real operator/(Real x, Real y) { return x.apply(ir::Op::Div, y); }
inline Real either(ir::Value condition, Real x, Real y) { return x.of(x.b->select(condition, x.value, y.value)); }
inline Real scale(Real seed, Real factor) { return seed.apply(ir::Op::Scale, factor); }

}  // namespace ombre::autodiff
