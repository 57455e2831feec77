// From Slang's pairs to derivative blocks, in which each scalar is tied to its own derivative.

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "base/limits.h"
#include "middle/flatten/flattener.h"

namespace ombre::flatten {

using ir::Op;
using ir::Value;

namespace {

ir::Marker inputMarker(uint32_t level, size_t parameter) {
  return {.level = level, .subject = static_cast<uint32_t>(parameter + 1)};
}

/// The function that meets a requirement, if `id` is the compiler's wrapper that only calls it; or else `id`.
ir::FunctionId unwrapped(const ir::Module& module, ir::FunctionId id) {
  const ir::Function& wrapper = module[id];
  if (wrapper.end || wrapper.hasRule() || wrapper.differentiability != ir::Differentiability::Body) return id;
  const ir::Block& block = wrapper.body[wrapper.body.entry];
  if (block.insts.size() != 2 || wrapper.body.op(block.insts[0]) != Op::Call) return id;
  const ir::FunctionId called(wrapper.body[block.insts[0]].imm);
  const auto isAlike = [](const ir::Parameter& a, const ir::Parameter& b) {
    return a.type == b.type && a.passing == b.passing && a.differentiable == b.differentiable;
  };
  const bool passesOn = std::ranges::equal(wrapper.body.operands(block.insts[0]), block.params) &&
                        std::ranges::equal(wrapper.parameters, module[called].parameters, isAlike) &&
                        wrapper.result == module[called].result &&
                        wrapper.differentiableResult == module[called].differentiableResult;
  return passesOn ? called : id;
}

}  // namespace

Flattener::Context Flattener::Context::outer() const {
  Context context = *this;
  context.levels &= ~bitOf(innermost());
  context.ofBuffers &= ~bitOf(innermost());
  context.entersEveryCall = false;
  return context;
}

void Flattener::Context::hideBuffers(Levels level, ir::FunctionId function) {
  ofBuffers = level;
  constant |= level;
  unmarked |= level;
  callee = function;
}

Flattener::Context Flattener::Context::inRule(Mode rule) const {
  Context context = outer();
  context.lacksGradients = !innermostHasBuffers();
  if (!innermostHasBuffers()) return context;
  context.takesBuffers = rule;
  if (rule == Mode::Forward && isReverse()) context.transposes = ofBuffers;
  return context;
}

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
  // A DiffBuffer keeps its gradients in the primal's own layout, and so does whatever has carriers.
  const bool isMirror = items_.heldBy(differential) == primal.type;
  const Item zipped = items_.build(primal.type, [&](Value index) {
    const Item part = items_.part(primal, index);
    if (!isStruct) return zip(part, items_.access(differential, index), direction, visit);
    const std::optional<uint32_t> field = types_.structOf(primal.type).fields[b_.body()[index].imm].derivative;
    if (!field) return part;
    return zip(part, isMirror ? items_.access(differential, index) : items_.access(differential, *field), direction,
               visit);
  });
  if (!isStruct || !types_.structOf(primal.type).zero) return zipped;
  if (differential.kind == Item::Kind::Data) {
    requireRoomInMemory(primal.type);
    return zipped;
  }
  const Item given = items_.duplicate(primal);
  for (size_t i = 0; i < items_.carriersOf(zipped).size(); ++i)
    items_.carriersOf(zipped)[i].value = visit(items_.carriersOf(given)[i].value, items_.carrier(differential, i));
  return zipped;
}

Item Flattener::detach(Value value) {
  const ir::Marker marker = ir::Marker::unpack(active_->body[value].imm);
  const Item operand = itemOf(active_->body.operand(value, 0));
  Levels levels = context_.levels | (ir::countsInAnyFunction(marker.cut) ? context_.unmarked : 0);
  if (marker.cut == ir::Cut::Bytes) levels |= context_.pastRule.levels;
  const Stop stop{levels, marker.cut, marker.subject};
  const bool isPlace = types_[active_->body.type(value)].kind == ir::Kind::Ref;
  return isPlace ? items_.detachPlace(operand, stop) : items_.detach(operand, stop);
}

Item Flattener::fromPair(const Item& pair, ir::Marker marker) {
  const Item primal = items_.detach(items_.part(pair, 0), Stop{bitOf(marker.level)});
  const Item tangents = items_.alias(toCarried(primal.type, items_.part(pair, 1)));
  return zip(primal, tangents, Direction::ToPrimal, [&](Value value, const Item& place) {
    const Value tangent = b_.convert(b_.type(value), items_.pack(items_.load(place)));
    return b_.emit(Op::WithTangent, b_.type(value), {value, tangent}, marker.pack());
  });
}

Item Flattener::toPair(ir::TypeId pairType, const Item& primal, uint32_t level, std::optional<Stop> stop) {
  const Item tangents = items_.allocateZeroed(carriedType(primal.type, types_.part(pairType, 1)), Items::Home::Cells);
  zip(primal, tangents, Direction::ToDifferential, [&](Value value, const Item& place) {
    items_.store(place, items_.scalar(b_.convert(place.type, b_.emit(Op::TangentOf, b_.type(value), {value}, level))));
    return value;
  });
  return items_.construct(pairType, std::array{items_.detach(primal, stop.value_or(Stop{bitOf(level)})),
                                               fromCarried(primal.type, items_.load(tangents), level)});
}

Item Flattener::diffIn(const Item& primal, const Item& place, ir::Marker marker) {
  return zip(primal, place, Direction::ToPrimal, [&](Value value, const Item& at) {
    return b_.emit(Op::DiffIn, b_.type(value), {value, items_.addressOf(at)}, marker.pack());
  });
}

void Flattener::diffOut(const Item& primal, const Item& place, ir::Marker marker) {
  zip(primal, place, Direction::ToPrimal, [&](Value value, const Item& at) {
    b_.emit(Op::DiffOut, ir::kVoid, {value, items_.addressOf(at)}, marker.pack());
    return value;
  });
}

void Flattener::differentiate(ir::FunctionId id, Op mode, ir::Values operands, Callback<void()> body) {
  const Context around = context_;
  if (around.depth == limits::kDerivativeOrder) {
    throw Refusal(b_.origin.loc, fmt::format("derivatives nest past the limit of {} here; does a function or its rule "
                                             "ask for its own derivative?",
                                             limits::kDerivativeOrder));
  }
  const auto bit = bitOf(context_.depth++);
  context_.levels |= bit;
  const Mode own = mode == Op::Reverse ? Mode::Reverse : Mode::Forward;
  if (around.takesBuffers == Mode::Either || around.takesBuffers == own) context_.ofBuffers = bit;
  context_.takesBuffers = Mode::Neither;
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
      if (parameter.differentiable)
        given[i] = argumentFor(parameter, fromPair(dataOf(parameter, arguments[i]), inputMarker(level, i)));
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

/// It finds the caller's pairs as they are, and what it leaves in them stays, in `p` too.
Item Flattener::callRuleItself(ir::FunctionId rule, Arguments arguments) {
  const Context around = context_;
  const bool hasBuffers = around.takesBuffers == Mode::Either || around.takesBuffers == Mode::Reverse;
  context_.takesBuffers = hasBuffers ? Mode::Reverse : Mode::Neither;
  context_.lacksGradients = !hasBuffers;
  context_.entersEveryCall = false;
  const Item result = expand(rule, arguments, ir::Frame::Role::Rule);
  context_ = around;
  return result;
}

Item Flattener::backwardDerivative(ir::FunctionId id, ir::TypeId resultType, Arguments arguments, uint64_t flags) {
  const ir::Function& function = module_[id];
  const bool givesValue = (flags & ir::kGivesValue) != 0;
  // A rule that misses memory or omits `this` takes the long way, where such a loss is seen.
  const ir::FunctionId called = unwrapped(module_, id), rule = module_[called].backwardRule;
  const bool runsBody = !rule || givesValue || (flags & ir::kRunsBody) != 0 || uses_.ruleMisses(called);
  if (!runsBody && !module_[rule].skipsThis) return callRuleItself(rule, arguments);
  const uint32_t level = context_.depth;
  const Item result = items_.allocate(resultType);
  const auto inVars = [&](ir::TypeId primal, const Item& adjoint) {
    const Item data = toCarried(primal, adjoint);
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
      slot.gradient =
          items_.allocateZeroed(carriedType(parameter.type, types_.part(slot.pair.type, 1)), Items::Home::Vars);
      if (parameter.isWritten()) slot.seed = inVars(parameter.type, items_.part(slot.pair, 1));
    } else if (hasAdjoint) {
      slot.seed = inVars(parameter.type, *next++);
    }
  }
  const Item seed = next != arguments.end() ? inVars(function.result, *next) : Item();

  const auto primalArgument = [&](size_t i) {
    const ir::Parameter& parameter = function.parameters[i];
    const Slot& slot = slots[i];
    if (parameter.passing == ir::Passing::Out) return items_.allocate(parameter.type);
    if (slot.pair.type)
      return argumentFor(parameter, diffIn(items_.part(slot.pair, 0), slot.gradient, inputMarker(level, i)));
    if (parameter.differentiable) return argumentFor(parameter, fromPair(slot.argument, {level}));
    return parameter.passing == ir::Passing::InOut ? argumentFor(parameter, slot.argument) : slot.argument;
  };
  differentiate(id, Op::Reverse, std::array{b_.boolean(givesValue)}, [&] {
    std::vector<Item> given;
    for (size_t i = 0; i < slots.size(); ++i) given.push_back(primalArgument(i));
    const auto nothing = [&](Arguments) { return items_.zero(function.result); };
    const Item primal = function.backwardRule && !runsBody ? callBackwardRule(id, given, nothing) : call(id, given);
    for (size_t i = 0; i < slots.size(); ++i)
      if (slots[i].seed.type) diffOut(items_.load(given[i]), slots[i].seed, {level});
    if (seed.type) diffOut(primal, seed, {level});
    if (givesValue) items_.store(result, primal);
  });
  for (const Slot& slot : slots) {
    if (!slot.pair.type) continue;
    const Item gradient = fromCarried(types_.part(slot.pair.type, 0), items_.load(slot.gradient), level);
    items_.store(items_.access(slot.argument, 1), gradient);
  }
  return items_.load(result);
}

}  // namespace ombre::flatten
