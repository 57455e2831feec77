// What a call means under a derivative: its body, one of its rules, or a constant.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/diagnostics.h"
#include "ir/effects.h"
#include "ir/nesting.h"
#include "middle/flatten/flattener.h"

namespace ombre::flatten {
namespace {

bool writesMemory(const ir::Module& module, ir::FunctionId id, std::unordered_set<ir::FunctionId>& seen) {
  const ir::Body& body = module[id].body;
  return seen.insert(id).second && ir::anyInst(body, body.entry, [&](ir::Value value) {
           const ir::Op op = body.op(value);
           if (op == ir::Op::Call || op == ir::Op::CallBackward)
             return writesMemory(module, ir::FunctionId(body[value].imm), seen);
           return ir::isAtomic(op) ||
                  (op == ir::Op::Store && ir::spaceOf(module.types, body, body.operand(value, 0)) != ir::Space::Local);
         });
}

}  // namespace

ir::FunctionId Flattener::substituted(ir::FunctionId id) const {
  for (size_t steps = 0; module_[id].primalSubstitute && steps < module_.functions.size(); ++steps)
    id = module_[id].primalSubstitute;
  return id;
}

Item Flattener::dataOf(const ir::Parameter& parameter, const Item& argument) {
  return parameter.passing == ir::Passing::In ? argument : items_.load(argument);
}

/// A parameter by reference gets a place of its own.
Item Flattener::argumentFor(const ir::Parameter& parameter, const Item& data) {
  if (parameter.passing == ir::Passing::In) return data;
  if (!parameter.isWritten()) return items_.alias(data);
  const Item place = items_.allocate(parameter.type);
  items_.store(place, data);
  return place;
}

Item Flattener::call(ir::FunctionId id, Arguments arguments) {
  if (context_.levels == 0) return expand(id, arguments);
  id = substituted(id);
  const ir::Function& function = module_[id];
  if (function.backwardRule && context_.isReverse()) return callBackwardRule(id, arguments, true);
  if (function.forwardRule) return callForwardRule(function, arguments);
  if (!function.backwardRule) {
    if (function.differentiability == ir::Differentiability::Body || context_.entersEveryCall)
      return expand(id, arguments);
    return callDetached({0, 0, context_.depth}, id, arguments);
  }
  // Forward mode uses the body, which hides the backward rule from a reverse sweep further out.
  if ((context_.levels & context_.reversed) != 0) {
    if (std::ranges::none_of(function.parameters, &ir::Parameter::differentiable))
      return callDetached(context_.outer(), id, arguments);
    if (std::unordered_set<ir::FunctionId> seen; writesMemory(module_, function.backwardRule, seen)) {
      throw Refusal(
          b_.origin.loc,
          fmt::format("bwd_diff over fwd_diff would skip the backward rule of `{}`, which writes memory; give "
                      "it a [ForwardDerivative] too, or read its parameters in a function of their own",
                      function.name));
    }
  }
  const bool around =
      std::exchange(context_.entersEveryCall, function.differentiability == ir::Differentiability::None);
  const Item result = expand(id, arguments);
  context_.entersEveryCall = around;
  return result;
}

Item Flattener::callIn(Context context, ir::FunctionId id, Arguments arguments) {
  const Context around = std::exchange(context_, context);
  const Item result = call(id, arguments);
  context_ = around;
  return result;
}

/// The call is a constant to the derivatives that `context` lacks.
Item Flattener::callDetached(Context context, ir::FunctionId id, Arguments arguments) {
  const Levels dropped = context_.levels & ~context.levels;
  std::vector<Item> detached;
  for (const Item& argument : arguments) detached.push_back(items_.detach(argument, dropped));
  const Item result = callIn(context, id, detached);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (module_[id].parameters[i].isWritten() && arguments[i].kind == Item::Kind::Local)
      items_.detachInPlace(arguments[i], dropped);
  return items_.detach(result, dropped);
}

Item Flattener::callForwardRule(const ir::Function& function, Arguments arguments) {
  const ir::Function& rule = module_[function.forwardRule];
  const uint32_t level = context_.innermost();
  const auto isPaired = [&](size_t i) { return rule.parameters[i].type != function.parameters[i].type; };
  std::vector<Item> given;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ir::Parameter& parameter = rule.parameters[i];
    if (!isPaired(i) && parameter.passing == function.parameters[i].passing) {
      given.push_back(arguments[i]);
      continue;
    }
    const Item data = dataOf(function.parameters[i], arguments[i]);
    given.push_back(argumentFor(parameter, isPaired(i) ? toPair(parameter.type, data, level) : data));
  }
  const Context around = std::exchange(context_, context_.outer());
  const Item result = expand(function.forwardRule, given, ir::Frame::Role::Rule);
  context_ = around;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (isPaired(i) && function.parameters[i].isWritten())
      items_.store(arguments[i], fromPair(items_.load(given[i]), level));
  return rule.result == function.result ? items_.detach(result, 1U << level) : fromPair(result, level);
}

/// The reverse sweep meets these in the opposite order: the adjoints of the outputs arrive in Vars, the rule runs, and
/// the adjoints of the inputs leave through Vars.
Item Flattener::callBackwardRule(ir::FunctionId id, Arguments arguments, bool runsPrimal) {
  const ir::Function& function = module_[id];
  const ir::Function& rule = module_[function.backwardRule];
  const uint32_t level = context_.innermost();
  const auto adjointPlace = [&](ir::TypeId type) {
    return items_.allocateZeroed(types_.differential(type), Items::Home::Vars);
  };

  struct Slot {
    const ir::Parameter* parameter;  // The rule's; none if it has no use for this argument.
    Item primal, inputAdjoint, outputAdjoint;
  };
  std::vector<Slot> slots(arguments.size());
  const ir::Parameter* next = rule.parameters.data();
  for (size_t i = 0; i < slots.size(); ++i) {
    const ir::Parameter& parameter = function.parameters[i];
    const bool isOut = parameter.passing == ir::Passing::Out;
    const bool hasAdjoint = parameter.differentiable && !types_.isPointerLike(parameter.type);
    if (isOut && !hasAdjoint) continue;
    Slot& slot = slots[i];
    slot.parameter = next++;
    const bool isPaired = !isOut && slot.parameter->type != parameter.type;
    const bool staysInMemory = parameter.passing != ir::Passing::In && slot.parameter->passing != ir::Passing::In &&
                               arguments[i].kind == Item::Kind::Data && !isPaired;
    if (!isOut) slot.primal = staysInMemory ? arguments[i] : dataOf(parameter, arguments[i]);
    if (hasAdjoint && isPaired) diffOut(slot.primal, slot.inputAdjoint = adjointPlace(parameter.type), level);
    if (hasAdjoint && parameter.isWritten()) slot.outputAdjoint = adjointPlace(parameter.type);
  }
  const bool takesResult = next != rule.parameters.data() + rule.parameters.size();
  const Item resultAdjoint = takesResult ? adjointPlace(function.result) : Item();

  const auto ruleArgument = [&](const Slot& slot, ir::TypeId primalType) {
    const ir::Parameter& parameter = *slot.parameter;
    if (!slot.primal.type) return argumentFor(parameter, items_.load(slot.outputAdjoint));
    if (slot.primal.type != primalType) return slot.primal;
    if (parameter.type == primalType) return argumentFor(parameter, slot.primal);
    if (types_.isPointerLike(primalType)) return argumentFor(parameter, toPair(parameter.type, slot.primal, level));
    const Item adjoint =
        slot.outputAdjoint.type ? items_.load(slot.outputAdjoint) : items_.zero(types_.part(parameter.type, 1));
    return argumentFor(parameter, items_.construct(parameter.type, std::array{slot.primal, adjoint}));
  };
  const Context around = std::exchange(context_, context_.outer());
  b_.region(ir::Op::BackwardRule, {}, level, [&] {
    std::vector<Item> given;
    for (size_t i = 0; i < slots.size(); ++i)
      if (slots[i].parameter) given.push_back(ruleArgument(slots[i], function.parameters[i].type));
    if (takesResult) given.push_back(argumentFor(*next, items_.load(resultAdjoint)));
    expand(function.backwardRule, given, ir::Frame::Role::Rule);
    for (const Slot& slot : slots) {
      if (!slot.inputAdjoint.type) continue;
      items_.store(slot.inputAdjoint,
                   items_.part(dataOf(*slot.parameter, given[slot.parameter - rule.parameters.data()]), 1));
    }
  });
  context_ = around;

  const Item result = runsPrimal ? callDetached(context_.outer(), id, arguments) : items_.zero(function.result);
  for (size_t i = 0; i < slots.size(); ++i)
    if (slots[i].outputAdjoint.type)
      items_.store(arguments[i], diffIn(items_.load(arguments[i]), slots[i].outputAdjoint, level));
  return takesResult ? diffIn(result, resultAdjoint, level) : result;
}

}  // namespace ombre::flatten
