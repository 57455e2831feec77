#include "middle/opt/terms.h"

#include <algorithm>

namespace ombre::opt {

using ir::Op;
using ir::Value;

Path::Step Path::Step::of(ir::FlowBuilder& b, Op op, ir::TypeId type, Value index, bool isField) {
  const ir::Body& body = b.body();
  const auto integer = [&](uint64_t bits) { return b.constant(ir::Scalar::ofInteger(b.type(index), bits)); };
  if (b.constantOf(index)) return {op, type, integer(0), index, integer(UINT64_MAX), isField};
  if (body.op(index) == Op::Shr && b.type(index) == ir::kU32 && b.constantOf(body.operand(index, 1))) {
    // The word at an address in bytes: (x + 8) >> 2 is ((x >> 2) + 2) & 0x3FFFFFFF.
    const Value amount = body.operand(index, 1);
    const uint64_t shift = body[amount].imm;
    const auto [bytes, offset] = body.splitOffset(body.operand(index, 0));
    if (shift < 32 && offset % (uint64_t{1} << shift) == 0) {
      const Value words = b.binary(Op::Shr, bytes, amount);
      return {op, type, words, integer(static_cast<int32_t>(offset) >> shift), integer(UINT32_MAX >> shift), isField};
    }
  }
  const auto [base, offset] = body.splitOffset(index);
  return {op, type, base, integer(offset), integer(UINT64_MAX), isField};
}

bool Path::resembles(const ir::Body& body, const Path& other) const {
  return root == other.root && std::ranges::equal(steps, other.steps, [&](const Step& a, const Step& b) {
           return a.op == b.op && a.type == b.type && body.type(a.base) == body.type(b.base) && a.mask == b.mask &&
                  (!a.isField || a.offset == b.offset);
         });
}

bool Path::sharesBasesWith(const ir::Body& body, const Path& other) const {
  return resembles(body, other) && std::ranges::equal(steps, other.steps, {}, &Step::base, &Step::base);
}

std::vector<Value> Batch::bases(const ir::FlowBuilder& b) const {
  std::vector<Value> found;
  for (const Term& term : terms) {
    for (const Path::Step& step : term.path.steps)
      if (!b.constantOf(step.base) && std::ranges::count(found, step.base) == 0) found.push_back(step.base);
  }
  return found;
}

void Batch::rebase(const ir::FlowBuilder& b, ir::Values to) {
  const std::vector<Value> from = bases(b);
  for (Term& term : terms) {
    for (Path::Step& step : term.path.steps)
      if (!b.constantOf(step.base)) step.base = to[std::ranges::find(from, step.base) - from.begin()];
  }
}

Value Batch::hasNonzero(ir::FlowBuilder& b) const {
  Value any = b.boolean(false);
  for (const Term& term : terms) any = b.binary(Op::Or, any, b.compare(Op::Ne, term.value, b.like(term.value, 0)));
  return any;
}

BatchCells::BatchCells(ir::FlowBuilder& builder, const Batch& shape, Callback<ir::Cell(Value)> declare)
    : b_(builder), shape_(shape), bases_(shape.bases(builder)), cells_(bases_.size() + shape.terms.size() + 1) {
  forEachPart(shape_, [&](Value& part, size_t cell) {
    if (!cells_[cell]) cells_[cell] = declare(part);
  });
}

BatchCells::BatchCells(ir::FlowBuilder& builder, const Batch& initial)
    : BatchCells(builder, initial, [&](Value part) { return builder.declare(part); }) {}

BatchCells BatchCells::emptyAt(ir::FlowBuilder& builder, uint32_t depth, const Batch& shape) {
  return {builder, shape, [&](Value part) { return builder.declareAt(depth, builder.zero(builder.type(part))); }};
}

void BatchCells::forEachPart(Batch& batch, Callback<void(Value&, size_t)> visit) const {
  for (size_t i = 0; i < batch.terms.size(); ++i) {
    std::vector<Path::Step>& steps = batch.terms[i].path.steps;
    for (size_t k = 0; k < steps.size(); ++k) {
      const auto base = std::ranges::find(bases_, shape_.terms[i].path.steps[k].base);
      if (base != bases_.end()) visit(steps[k].base, base - bases_.begin());
    }
    visit(batch.terms[i].value, bases_.size() + i);
  }
  visit(batch.present, cells_.size() - 1);
}

Batch BatchCells::get() const {
  Batch batch = shape_;
  forEachPart(batch, [&](Value& part, size_t cell) { part = b_.get(cells_[cell]); });
  return batch;
}

void BatchCells::set(const Batch& batch) const {
  Batch parts = batch;
  forEachPart(parts, [&](Value& part, size_t cell) { b_.set(cells_[cell], part); });
}

Term either(ir::FlowBuilder& b, Value condition, const Term& first, Term second) {
  second.value = b.select(condition, first.value, second.value);
  second.conditional = first.conditional || second.conditional;
  for (size_t i = 0; i < second.path.steps.size(); ++i) {
    Path::Step& step = second.path.steps[i];
    step.base = b.select(condition, first.path.steps[i].base, step.base);
    step.offset = b.select(condition, first.path.steps[i].offset, step.offset);
  }
  return second;
}

void addAtomically(ir::FlowBuilder& b, const Term& term) {
  const Value wanted = term.conditional ? b.compare(Op::Ne, term.value, b.like(term.value, 0)) : b.boolean(true);
  b.when(wanted, [&] {
    Value address = term.path.root;
    for (const Path::Step& step : term.path.steps)
      address = b.emit(step.op, step.type, {address, b.binary(Op::And, b.add(step.base, step.offset), step.mask)});
    b.emit(Op::AtomicAdd, b.type(term.value), {address, term.value}, term.sums);
  });
}

void addInLoop(ir::FlowBuilder& b, std::span<const Term> terms, Value first, Value stride) {
  const Value count = b.u32(terms.size());
  b.when(b.compare(Op::Lt, first, count), [&] {
    if (terms.size() == 1) return addAtomically(b, terms[0]);
    const ir::Cell next = b.declare(first);
    b.loop({.maxIters = static_cast<uint32_t>(terms.size())}, [&] {
      const Value at = b.get(next);
      // Each bit of the index halves the terms that it may mean.
      std::vector<Term> left(terms.begin(), terms.end());
      for (uint32_t bit = 1; left.size() > 1; bit *= 2) {
        const Value masked = b.binary(Op::And, at, b.u32(bit));
        const Value isOdd = b.compare(Op::Ne, masked, b.u32(0));
        for (size_t i = 0; i < left.size(); i += 2)
          left[i / 2] = i + 1 < left.size() ? either(b, isOdd, left[i + 1], left[i]) : left[i];
        left.resize((left.size() + 1) / 2);
      }
      addAtomically(b, left[0]);
      b.set(next, b.add(at, stride));
      return b.compare(Op::Lt, b.get(next), count);
    });
  });
}

}  // namespace ombre::opt
