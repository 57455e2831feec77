// What a call means under a derivative: its body, one of its rules, or a constant.

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "middle/flatten/flattener.h"

namespace ombre::flatten {

Item Flattener::dataOf(const ir::Parameter& parameter, const Item& argument) {
  if (parameter.passing == ir::Passing::In) return argument;
  // What is only read stays with the caller too.
  return !parameter.isWritten() && isSummedByRule(parameter.type) ? takeCopy(argument) : items_.load(argument);
}

/// A parameter by reference gets a place of its own.
Item Flattener::argumentFor(const ir::Parameter& parameter, const Item& data) {
  if (parameter.passing == ir::Passing::In) return data;
  if (!parameter.isWritten() && !isSummedByRule(data.type)) return items_.alias(data);
  const Item place = items_.allocate(parameter.type);
  items_.store(place, data);
  return place;
}

Item Flattener::call(ir::FunctionId id, Arguments arguments) {
  if (context_.levels == 0) return context_.unmarked == 0 ? expand(id, arguments) : callUnmarked(id, arguments);
  id = module_.substituted(id, context_.sweeps() != 0);
  const ir::Function& function = module_[id];
  if (function.backwardRule && context_.isReverse())
    return callBackwardRule(id, arguments, [&](Arguments given) { return callBodyOfRuled(id, given); });
  if (function.forwardRule && context_.isReverse() && uses_.needsBackwardRules(id)) {
    // Transposing would skip those rules.
    if (function.isEntered()) return expand(id, arguments);
    throw Refusal(b_.origin.loc,
                  fmt::format("the forward rule of `{}` would skip the backward rules that collect its "
                              "gradients; give it a [BackwardDerivative] too, or mark it [Differentiable]",
                              function.name));
  }
  if (function.forwardRule) return callForwardRule(id, arguments);
  if (!function.backwardRule) {
    const bool isForced = function.differentiability == ir::Differentiability::None && context_.entersEveryCall;
    return function.isEntered() || isForced ? expand(id, arguments) : callAsConstant(id, arguments);
  }
  return callForwardThroughBody(id, arguments);
}

/// For a function whose only rule is a backward one. The tangents come from its body.
Item Flattener::callForwardThroughBody(ir::FunctionId id, Arguments arguments) {
  const ir::Function& function = module_[id];
  const Levels sweeps = context_.sweeps();
  if (sweeps != 0 && std::ranges::none_of(function.parameters, &ir::Parameter::differentiable))
    return callDetached(context_.outer(), id, arguments, {bitOf(context_.innermost())});
  if (sweeps != 0 && (uses_.collects(function.backwardRule) || uses_.gathersGradients(id) || uses_.usesShared(id))) {
    throw Refusal(
        b_.origin.loc,
        fmt::format("bwd_diff over fwd_diff cannot use the backward rule of `{}`, since gradients pass through "
                    "memory there; give it a [ForwardDerivative] too, or read its parameters in a function "
                    "of their own",
                    function.name));
  }
  if (context_.innermostHasBuffers() && uses_.takesHalves(id) && uses_.writes(function.backwardRule)) {
    throw Refusal(b_.origin.loc,
                  fmt::format("fwd_diff would miss the tangents of the buffer or tensor whose values alone `{}` reads; "
                              "index it whole there, or give the function a [ForwardDerivative] too",
                              function.name));
  }
  Context ofBody = context_;
  ofBody.entersEveryCall = function.differentiability == ir::Differentiability::None && !function.primalSubstitute;
  const Context around = context_;
  const Item result = callUnderSweeps(id, arguments, ofBody, sweeps);
  context_ = around;
  return result;
}

/// Runs the body in `ofBody`. To each of `sweeps`, the backward rule answers for its values, though not for their
/// tangents.
Item Flattener::callUnderSweeps(ir::FunctionId id, Arguments arguments, const Context& ofBody, Levels sweeps) {
  context_ = ofBody;
  if (const ir::FunctionId substitute = module_[id].primalSubstitute; sweeps == 0)
    return substitute ? call(substitute, arguments) : expand(id, arguments);
  const Levels sweep = std::bit_floor(sweeps);
  while (bitOf(context_.innermost()) != sweep) context_ = context_.outer();
  return callBackwardRule(id, arguments,
                          [&](Arguments given) { return callUnderSweeps(id, given, ofBody, sweeps & ~sweep); });
}

Item Flattener::detachArgument(const ir::Parameter& parameter, const Item& argument, const Stop& stop) {
  return parameter.passing == ir::Passing::In ? items_.detach(argument, stop) : items_.detachPlace(argument, stop);
}

/// No derivative goes in or comes out. What the call does not write of an `inout` argument keeps its own.
Item Flattener::callDetached(Context context, ir::FunctionId id, Arguments arguments, Stop stop) {
  std::vector<Item> detached;
  for (const Item& argument : arguments)
    detached.push_back(detachArgument(module_[id].parameters[detached.size()], argument, stop));
  const Context around = std::exchange(context_, context);
  const Item result = context.levels == 0 ? expand(id, detached) : call(id, detached);
  context_ = around;
  if (stop.cut == ir::Cut::Call && types_.differential(result.type)) stop.cut = ir::Cut::CallResult;
  return items_.detach(result, stop);
}

/// For a function with no derivative.
Item Flattener::callAsConstant(ir::FunctionId id, Arguments arguments) {
  Context inside = context_;
  inside.levels = 0;
  inside.entersEveryCall = false;
  inside.constant |= context_.levels;
  if (module_[id].differentiability == ir::Differentiability::Constant) {
    inside.unmarked = 0;
    return callDetached(inside, id, arguments, {static_cast<Levels>(context_.levels | context_.unmarked)});
  }
  inside.unmarked |= context_.levels;
  if (context_.unmarked == 0) inside.callee = id;
  return callDetached(inside, id, arguments, {context_.levels, ir::Cut::Call, id.index});
}

/// For a call within an unmarked function. No rule runs there, so one that reaches memory loses a derivative.
Item Flattener::callUnmarked(ir::FunctionId id, Arguments arguments) {
  const ir::Function& function = module_[id];
  if (function.differentiability == ir::Differentiability::Constant) return callAsConstant(id, arguments);
  const bool hasInput = std::ranges::any_of(function.parameters, &ir::Parameter::differentiable);
  const bool givesOutput = function.differentiableResult || std::ranges::any_of(function.parameters, [](auto& each) {
                             return each.differentiable && each.isWritten();
                           });
  Levels hidden = function.forwardRule && (!hasInput || !givesOutput) ? ~context_.reversed : 0;
  if (function.backwardRule && (uses_.collects(function.backwardRule) || !givesOutput)) hidden |= context_.reversed;
  if (function.primalSubstitute && uses_.gathersGradients(function.primalSubstitute)) hidden |= context_.reversed;
  hidden &= context_.unmarked;
  if (hidden == 0) return callHidden(id, arguments);

  const Stop stop{hidden, givesOutput ? ir::Cut::HiddenRule : ir::Cut::IntoRule, context_.callee.index};
  std::vector<Item> given(arguments.begin(), arguments.end());
  for (size_t i = 0; i < given.size(); ++i) {
    const ir::Parameter& parameter = function.parameters[i];
    if (parameter.differentiable && parameter.isWritten() == givesOutput)
      given[i] = detachArgument(parameter, given[i], stop);
  }
  const Item result = callHidden(id, given);
  return function.differentiableResult ? items_.detach(result, stop) : result;
}

/// A rule may give a slope where the body has none, as for a straight-through `round`.
Item Flattener::callHidden(ir::FunctionId id, Arguments arguments) {
  const ir::Function& function = module_[id];
  if (function.isBuiltIn || (!function.hasRule() && !function.primalSubstitute)) return expand(id, arguments);
  const Stop stop{context_.unmarked, ir::Cut::HiddenSlope, static_cast<uint32_t>(module_.frames.size())};
  std::vector<Item> given(arguments.begin(), arguments.end());
  for (size_t i = 0; i < given.size(); ++i)
    if (function.parameters[i].differentiable) given[i] = detachArgument(function.parameters[i], given[i], stop);
  const Item result = expand(id, given);
  return function.differentiableResult ? items_.detach(result, stop) : result;
}

bool Flattener::ruleMissesMemory(ir::FunctionId id) { return context_.innermostHasBuffers() && uses_.ruleMisses(id); }

/// Whether a type has floats, and no derivatives for them.
bool Flattener::isPlain(ir::TypeId type) {
  const auto isFloat = [](const LeafType& leaf) { return ir::isFloat(leaf.scalar); };
  return types_.isAggregate(type) && !types_.differential(type) &&
         std::ranges::any_of(items_.shapeOf(type).leaves, isFloat);
}

bool Flattener::isPlainOutput(const ir::Parameter& parameter) {
  return parameter.isWritten() && !parameter.saysNoDiff && isPlain(parameter.type);
}

/// Whether a function, or its forward rule, may leave floats where no rule has a derivative for them.
bool Flattener::writesPastRule(ir::FunctionId id) {
  const ir::Function& function = module_[id];
  return uses_.usesShared(id) || uses_.usesStatics(id) || (uses_.writes(id) && !uses_.reachesDiffBuffer(id)) ||
         isPlain(function.result) ||
         std::ranges::any_of(function.parameters, [&](const ir::Parameter& each) { return isPlainOutput(each); });
}

/// The backward rule answers for the outputs that it has adjoints for, and for memory if it can reach that. To anything
/// else, the body is that of an unmarked function.
Item Flattener::callBodyOfRuled(ir::FunctionId id, Arguments arguments) {
  const ir::Function& function = module_[id];
  const Levels own = bitOf(context_.innermost());
  Context inside = context_.outer();
  inside.pastRule = {own, ir::Cut::SharedPastRule, id.index};
  if (ruleMissesMemory(id)) {
    inside.hideBuffers(own, id);
  } else if (!writesPastRule(id)) {
    return callDetached(inside, id, arguments, {own});
  }

  const bool mayTakeAdjoints = uses_.reachesDiffBuffer(id) && uses_.reads(function.backwardRule);
  const Stop stated{own}, input = mayTakeAdjoints ? stated : Stop{own, ir::Cut::PastRule, id.index};
  std::vector<Item> given;
  for (const ir::Parameter& each : function.parameters) {
    const Item& argument = arguments[given.size()];
    given.push_back(isPlainOutput(each) ? argument
                                        : detachArgument(each, argument, each.differentiable ? input : stated));
  }
  const Context around = std::exchange(context_, inside);
  const Item result = inside.levels == 0 ? expand(id, given) : call(id, given);
  context_ = around;
  return function.differentiableResult || isPlain(result.type) ? result : items_.detach(result, stated);
}

/// A rule gives no derivative to an argument of a plain type, which may hold one all the same, or to a `this` that it
/// does not take.
std::vector<Item> Flattener::argumentsOfRule(ir::FunctionId id, ir::FunctionId rule, Arguments arguments) {
  const Stop stop{bitOf(context_.innermost()), ir::Cut::IntoRule, id.index};
  std::vector<Item> given(arguments.begin(), arguments.end());
  for (size_t i = 0; i < given.size(); ++i) {
    const ir::Parameter& parameter = module_[id].parameters[i];
    if (isPlainOutput(parameter) && given[i].kind == Item::Kind::Local) {
      // What the call writes there does not go into the rule.
      if (parameter.passing != ir::Passing::Out) items_.store(given[i], items_.detach(items_.load(given[i]), stop));
    } else if (!parameter.differentiable || (i == 0 && module_[rule].skipsThis)) {
      given[i] = detachArgument(parameter, given[i], parameter.saysNoDiff ? Stop{stop.levels} : stop);
    }
  }
  return given;
}

Item Flattener::callForwardRule(ir::FunctionId id, Arguments written) {
  const ir::Function& function = module_[id];
  const std::vector<Item> arguments = argumentsOfRule(id, function.forwardRule, written);
  const ir::Function& rule = module_[function.forwardRule];
  const uint32_t level = context_.innermost();
  const auto isPaired = [&](size_t i) { return rule.parameters[i].type != function.parameters[i].type; };
  const bool usesShared = uses_.usesShared(function.forwardRule);
  const Stop past =
      writesPastRule(function.forwardRule) ? Stop{bitOf(level), ir::Cut::PastRule, id.index} : Stop{bitOf(level)};
  std::vector<Item> given;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const ir::Parameter& parameter = rule.parameters[i];
    if (!isPaired(i) && parameter.passing == function.parameters[i].passing) {
      given.push_back(arguments[i]);
      continue;
    }
    const Item data = dataOf(function.parameters[i], arguments[i]);
    given.push_back(argumentFor(parameter, isPaired(i) ? toPair(parameter.type, data, level, past) : data));
  }
  const Context around = std::exchange(context_, context_.inRule(Mode::Forward));
  const bool omitsBuffers = around.innermostHasBuffers() && uses_.reachesDiffBuffer(function.forwardRule) &&
                            !uses_.mayReadTangents(function.forwardRule);
  if (omitsBuffers) context_.hideBuffers(bitOf(level), id);
  context_.pastRule = {bitOf(level), ir::Cut::SharedPastRule, id.index};
  const Item result = expand(function.forwardRule, given, ir::Frame::Role::Rule);
  context_ = around;
  const bool hasInput = std::ranges::any_of(function.parameters, [](const ir::Parameter& each) {
    return each.differentiable && each.passing != ir::Passing::Out;
  });
  const auto hasOwnDifferential = [&](const ir::Parameter& each) { return items_.holdsOwnDifferential(each.type); };
  const bool mayPack =
      items_.holdsOwnDifferential(function.result) || std::ranges::any_of(function.parameters, hasOwnDifferential);
  ir::Marker output{.level = level, .subject = mayPack || usesShared || omitsBuffers ? ir::Marker::kFromTangents : 0};
  if (!hasInput) output.subject = ir::Marker::kFromRule;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (isPaired(i) && function.parameters[i].isWritten())
      items_.store(arguments[i], fromPair(items_.load(given[i]), output));
  if (rule.result != function.result) return fromPair(result, output);
  return isPlain(result.type) ? result : items_.detach(result, Stop{bitOf(level)});
}

/// The reverse sweep meets these in the opposite order: the adjoints of the outputs arrive in Vars, the rule runs, and
/// the adjoints of the inputs leave through Vars.
Item Flattener::callBackwardRule(ir::FunctionId id, Arguments written, Callback<Item(Arguments)> primal) {
  const ir::Function& function = module_[id];
  const std::vector<Item> arguments = argumentsOfRule(id, function.backwardRule, written);
  const ir::Function& rule = module_[function.backwardRule];
  const uint32_t level = context_.innermost();
  const auto adjointPlace = [&](ir::TypeId type) {
    return items_.allocateZeroed(carriedType(type, types_.differential(type)), Items::Home::Vars);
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
    if (hasAdjoint && isPaired) diffOut(slot.primal, slot.inputAdjoint = adjointPlace(parameter.type), {level});
    if (hasAdjoint && parameter.isWritten()) slot.outputAdjoint = adjointPlace(parameter.type);
  }
  const bool takesResult = next != rule.parameters.data() + rule.parameters.size();
  const Item resultAdjoint = takesResult ? adjointPlace(function.result) : Item();

  const auto ruleArgument = [&](const Slot& slot, ir::TypeId primalType) {
    const ir::Parameter& parameter = *slot.parameter;
    if (!slot.primal.type)
      return argumentFor(parameter, fromCarried(primalType, items_.load(slot.outputAdjoint), level));
    if (slot.primal.type != primalType) return slot.primal;
    if (parameter.type == primalType) return argumentFor(parameter, slot.primal);
    if (types_.isPointerLike(primalType)) return argumentFor(parameter, toPair(parameter.type, slot.primal, level));
    const Item adjoint = slot.outputAdjoint.type ? items_.load(slot.outputAdjoint)
                                                 : items_.zero(carriedType(primalType, types_.part(parameter.type, 1)));
    const std::array pair{slot.primal, fromCarried(primalType, adjoint, level)};
    return argumentFor(parameter, items_.construct(parameter.type, pair));
  };
  // The adjoints of what the body overwrites are cleared only after the rule has had a look at them.
  std::optional<Item> result;
  if (ruleMissesMemory(id)) result = primal(arguments);
  const Context around = std::exchange(context_, context_.inRule(Mode::Reverse));
  b_.region(ir::Op::BackwardRule, {}, level, [&] {
    std::vector<Item> given;
    for (size_t i = 0; i < slots.size(); ++i)
      if (slots[i].parameter) given.push_back(ruleArgument(slots[i], function.parameters[i].type));
    if (takesResult)
      given.push_back(argumentFor(*next, fromCarried(function.result, items_.load(resultAdjoint), level)));
    expand(function.backwardRule, given, ir::Frame::Role::Rule);
    for (const Slot& slot : slots) {
      if (!slot.inputAdjoint.type) continue;
      const Item pair = dataOf(*slot.parameter, given[slot.parameter - rule.parameters.data()]);
      items_.store(slot.inputAdjoint, toCarried(slot.primal.type, items_.part(pair, 1)));
    }
  });
  context_ = around;

  if (!result) result = primal(arguments);
  for (size_t i = 0; i < slots.size(); ++i)
    if (slots[i].outputAdjoint.type)
      items_.store(arguments[i], diffIn(items_.load(arguments[i]), slots[i].outputAdjoint, {level}));
  return takesResult ? diffIn(*result, resultAdjoint, {level}) : *result;
}

}  // namespace ombre::flatten
