// From Slang's pairs to derivative blocks, in which each scalar is tied to its own derivative.

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "base/limits.h"
#include "middle/flatten/flattener.h"

namespace ombre::flatten {

using ir::Op;
using ir::Value;

/// Replaces each float of `primal` by `visit(it, the place of its derivative)`. A pointer-like struct and its
/// differential are copied in `direction`.
Item Flattener::zip(const Item& primal, const Item& differential, Direction direction,
                    Callback<Value(Value, const Item&)> visit) {
  if (ir::isFloat(primal.type)) return items_.scalar(visit(items_.pack(primal), differential));
  if (!types_.isAggregate(primal.type)) return primal;
  const bool isStruct = types_[primal.type].kind == ir::Kind::Struct;
  if (isStruct && types_.isPointerLike(primal.type)) {
    const Item both = items_.duplicate(primal);
    const Item other = items_.duplicate(items_.load(differential));
    const std::span<Leaf> carried = both.leaves.subspan(items_.shapeOf(primal.type).fieldStarts.back());
    if (direction == Direction::ToPrimal) {
      std::ranges::copy(other.leaves.first(carried.size()), carried.begin());
    } else {
      std::ranges::copy(carried, other.leaves.begin());
      items_.store(differential, other);
    }
    return both;
  }
  return items_.build(primal.type, [&](Value index) {
    const Item part = items_.part(primal, index);
    if (!isStruct) return zip(part, items_.access(differential, index), direction, visit);
    const std::optional<uint32_t> field = types_.structOf(primal.type).fields[b_.body()[index].imm].derivative;
    // A DiffBuffer keeps its gradients in the primal's own layout.
    const bool isMirror = differential.kind == Item::Kind::Data && items_.heldBy(differential) == primal.type;
    if (!field) return part;
    return zip(part, isMirror ? items_.access(differential, index) : items_.access(differential, *field), direction,
               visit);
  });
}

Item Flattener::fromPair(const Item& pair, uint32_t level) {
  const Item primal = items_.detach(items_.part(pair, 0), 1U << level);
  return zip(primal, items_.alias(items_.part(pair, 1)), Direction::ToPrimal, [&](Value value, const Item& place) {
    const Value tangent = b_.convert(b_.type(value), items_.pack(items_.load(place)));
    return b_.emit(Op::WithTangent, b_.type(value), {value, tangent}, level);
  });
}

Item Flattener::toPair(ir::TypeId pairType, const Item& primal, uint32_t level) {
  const Item tangents = items_.allocateZeroed(types_.part(pairType, 1), Items::Home::Cells);
  zip(primal, tangents, Direction::ToDifferential, [&](Value value, const Item& place) {
    items_.store(place, items_.scalar(b_.convert(place.type, b_.emit(Op::TangentOf, b_.type(value), {value}, level))));
    return value;
  });
  return items_.construct(pairType, std::array{items_.detach(primal, 1U << level), items_.load(tangents)});
}

Item Flattener::diffIn(const Item& primal, const Item& place, uint32_t level) {
  return zip(primal, place, Direction::ToPrimal, [&](Value value, const Item& at) {
    return b_.emit(Op::DiffIn, b_.type(value), {value, items_.addressOf(at)}, level);
  });
}

void Flattener::diffOut(const Item& primal, const Item& place, uint32_t level) {
  zip(primal, place, Direction::ToPrimal, [&](Value value, const Item& at) {
    b_.emit(Op::DiffOut, ir::kVoid, {value, items_.addressOf(at)}, level);
    return value;
  });
}

void Flattener::diffStore(const Item& place, const Item& data) {
  if (!types_.isAggregate(data.type)) {
    b_.emit(Op::DiffStore, ir::kVoid, {items_.addressOf(place), items_.pack(data)}, std::countr_zero(context_.levels));
    return;
  }
  items_.build(data.type, [&](Value index) {
    const Item part = items_.part(data, index);
    diffStore(items_.access(place, index), part);
    return part;
  });
}

void Flattener::differentiate(ir::FunctionId id, Op mode, ir::Values operands, Callback<void()> body) {
  const Context around = context_;
  if (around.depth == limits::kDerivativeOrder) {
    throw Refusal(b_.origin.loc, fmt::format("derivatives nest past the limit of {} here; does a function or its rule "
                                             "ask for its own derivative?",
                                             limits::kDerivativeOrder));
  }
  const auto bit = static_cast<Levels>(1U << context_.depth++);
  context_.levels |= bit;
  context_.entersEveryCall = false;
  context_.reversed = mode == Op::Reverse ? context_.reversed | bit : context_.reversed & ~bit;
  b_.region(mode, operands, ir::DerivativeOf{id, around.depth}.pack(), body);
  context_ = around;
}

Item Flattener::forwardDerivative(ir::FunctionId id, ir::TypeId resultType, Arguments arguments) {
  const ir::Function& function = module_[id];
  const uint32_t level = context_.depth;
  const Item result = items_.allocate(resultType);
  differentiate(id, Op::Forward, {}, [&] {
    std::vector<Item> given(arguments.begin(), arguments.end());
    for (size_t i = 0; i < given.size(); ++i) {
      const ir::Parameter& parameter = function.parameters[i];
      if (parameter.differentiable) given[i] = argumentFor(parameter, fromPair(dataOf(parameter, arguments[i]), level));
    }
    const Item primal = call(id, given);
    for (size_t i = 0; i < given.size(); ++i) {
      if (function.parameters[i].differentiable && function.parameters[i].isWritten())
        items_.store(arguments[i], toPair(items_.heldBy(arguments[i]), items_.load(given[i]), level));
    }
    items_.store(result, resultType == function.result ? primal : toPair(resultType, primal, level));
  });
  return items_.load(result);
}

Item Flattener::backwardDerivative(ir::FunctionId id, ir::TypeId resultType, Arguments arguments, bool givesValue) {
  const ir::Function& function = module_[id];
  const uint32_t level = context_.depth;
  const Item result = items_.allocate(resultType);
  const auto inVars = [&](const Item& data) {
    const Item place = items_.allocate(data.type, Items::Home::Vars);
    items_.store(place, data);
    return place;
  };

  struct Slot {
    Item argument, pair, gradient, seed;
  };
  std::vector<Slot> slots(function.parameters.size());
  auto next = arguments.begin();
  for (size_t i = 0; i < slots.size(); ++i) {
    const ir::Parameter& parameter = function.parameters[i];
    const bool hasAdjoint = parameter.differentiable && !types_.isPointerLike(parameter.type);
    Slot& slot = slots[i];
    if (parameter.passing != ir::Passing::Out) {
      slot.argument = *next++;
      if (!hasAdjoint) continue;
      slot.pair = items_.load(slot.argument);
      slot.gradient = items_.allocateZeroed(types_.part(slot.pair.type, 1), Items::Home::Vars);
      if (parameter.isWritten()) slot.seed = inVars(items_.part(slot.pair, 1));
    } else if (hasAdjoint) {
      slot.seed = inVars(*next++);
    }
  }
  const Item seed = next != arguments.end() ? inVars(*next) : Item();

  const auto primalArgument = [&](const ir::Parameter& parameter, const Slot& slot) {
    if (parameter.passing == ir::Passing::Out) return items_.allocate(parameter.type);
    if (slot.pair.type) return argumentFor(parameter, diffIn(items_.part(slot.pair, 0), slot.gradient, level));
    if (parameter.differentiable) return argumentFor(parameter, fromPair(slot.argument, level));
    return parameter.passing == ir::Passing::InOut ? argumentFor(parameter, slot.argument) : slot.argument;
  };
  differentiate(id, Op::Reverse, std::array{b_.boolean(givesValue)}, [&] {
    std::vector<Item> given;
    for (size_t i = 0; i < slots.size(); ++i) given.push_back(primalArgument(function.parameters[i], slots[i]));
    const Item primal = function.backwardRule ? callBackwardRule(id, given, givesValue) : call(id, given);
    for (size_t i = 0; i < slots.size(); ++i)
      if (slots[i].seed.type) diffOut(items_.load(given[i]), slots[i].seed, level);
    if (seed.type) diffOut(primal, seed, level);
    if (givesValue) items_.store(result, primal);
  });
  for (const Slot& slot : slots)
    if (slot.pair.type) items_.store(items_.access(slot.argument, 1), items_.load(slot.gradient));
  return items_.load(result);
}

}  // namespace ombre::flatten
