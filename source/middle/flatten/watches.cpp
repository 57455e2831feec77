// Each watched scalar passes through a Watch of its own, so that two names for one value have two adjoints.

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "ir/nesting.h"
#include "middle/flatten/flattener.h"

namespace ombre::flatten {
namespace {

using ir::Op;
using ir::Value;
using Kind = ir::Site::Kind;

/// Adds the step to one part of a `whole` to a site's path.
void step(ir::FlowBuilder& b, ir::TypeId whole, Value index, ir::Site& site, std::vector<Value>& indices) {
  const std::optional<ir::Scalar> known = b.constantOf(index);
  site.path += known ? b.types().partName(whole, known->bits) : "[]";
  if (!known) indices.push_back(b.convert(ir::kU32, index));
}

/// Whether its slope can be zero though none of its operands is.
bool mayBeFlat(Op op) {
  return op == Op::Abs || op == Op::Sqrt || op == Op::Rsqrt ||
         ir::has(op, ir::kExtreme | ir::kRounds | ir::kTranscendental);
}

}  // namespace

Item Flattener::watch(const Item& data, ir::Site site, std::vector<Value> indices) {
  if (data.kind != Item::Kind::Data || types_.isPointerLike(data.type)) return data;
  if (data.unread && (!watching_.exhaustive || site.kind >= Kind::Operand)) return data;
  if (types_.isAggregate(data.type)) {
    if (types_[data.type].kind == ir::Kind::Array && types_[data.type].count == 0) return data;
    const Item watched = items_.build(data.type, [&](Value index) {
      ir::Site inner = site;
      std::vector<Value> innerIndices = indices;
      step(b_, data.type, index, inner, innerIndices);
      return watch(items_.part(data, index), std::move(inner), std::move(innerIndices));
    });
    if (types_[data.type].kind == ir::Kind::Struct && !data.unread)
      std::ranges::copy(items_.carriersOf(data), items_.carriersOf(watched).begin());
    return watched;
  }
  if (!(site.kind >= Kind::Operand ? ir::isFloat(data.type) : ir::isScalar(data.type))) return data;
  site.alwaysActive = context_.levels != 0 && (watching_.exhaustive || site.kind == Kind::Printed);
  indices.insert(indices.begin(), items_.pack(data));
  indices.insert(indices.end(), iterations_.begin(), iterations_.end());
  const Value watched = b_.emit(Op::Watch, data.type, indices, ir::Watched{module_.sites.add(std::move(site))}.pack());
  return ir::isFloat(data.type) ? items_.scalar(watched) : data;
}

Item Flattener::watchAssignment(Value address, const Item& data) {
  const ir::Body& body = active_->body;
  std::vector<Value> chain;
  for (;; address = body.operand(address, 0)) {
    const Op op = body.op(address);
    if (op == Op::Access || op == Op::Offset)
      chain.insert(chain.begin(), address);
    else if (!watching_.exhaustive || (op != Op::Contents && op != Op::Load))
      break;
  }
  ir::Site site;
  if (body.op(address) == Op::Var && ir::VariableId(body[address].imm)) {
    site.variable = ir::VariableId(body[address].imm);
    const ir::Variable& variable = module_.variables[site.variable];
    // Only a parameter's copy is set before its declaration, and the parameter has been shown.
    if (b_.origin.loc != module_[module_.frames[active_->frame].function].loc) site.name = variable.name;
  } else if (body.op(address) == Op::Param && (watching_.exhaustive || itemOf(address).kind == Item::Kind::Local)) {
    site.name = module_[module_.frames[active_->frame].function].parameters[body[address].imm].name;
  } else if (body.op(address) == Op::Global && watching_.exhaustive) {
    site.name = module_.globals[ir::GlobalId(body[address].imm)].name;
  }
  if (site.name.empty()) return data;
  std::vector<Value> indices;
  for (const Value access : chain) {
    const ir::TypeId part = types_[body.type(body.operand(access, 0))].element;
    step(b_, body.op(access) == Op::Offset ? ir::kVoid : part, items_.pack(itemOf(body.operand(access, 1))), site,
         indices);
  }
  return watch(data, std::move(site), std::move(indices));
}

/// This is no write of the program's, so it must not stop a derivative.
void Flattener::watchInPlace(const Item& place, Callback<Item(const Item&)> show) {
  const Item plain = items_.withoutStops(place);
  items_.store(plain, show(items_.load(plain)));
}

void Flattener::watchParameters(const ir::Function& function) {
  for (uint32_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Parameter& parameter = function.parameters[i];
    Item& argument = active_->items[function.body[function.body.entry].params[i]];
    const ir::Site site{Kind::Parameter, parameter.name, {}, {}, i};
    b_.origin = {parameter.loc ? parameter.loc : function.loc, active_->frame};
    if (parameter.passing == ir::Passing::In)
      argument = watch(argument, site);
    else if (parameter.passing == ir::Passing::InOut && argument.kind == Item::Kind::Local)
      watchInPlace(argument, [&](const Item& data) { return watch(data, site); });
    else if (parameter.passing == ir::Passing::ConstRef && argument.kind != Item::Kind::Data)
      argument = items_.alias(watch(items_.load(argument), site));
  }
}

void Flattener::watchWrittenParameters(const ir::Function& function) {
  uint32_t position = function.result == ir::kVoid ? 0 : 1;
  b_.origin = {function.end ? function.end : function.loc, active_->frame};
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Parameter& parameter = function.parameters[i];
    if (!parameter.isWritten()) continue;
    const Item& place = active_->items[function.body[function.body.entry].params[i]];
    const ir::Site site{Kind::Result, parameter.name, {}, {}, position++};
    if (place.kind == Item::Kind::Local) watchInPlace(place, [&](const Item& data) { return watch(data, site); });
  }
}

/// Shows what a call has left in the caller's variables: as its Outcome, or under their own names.
void Flattener::watchWrittenArguments(Value call, Kind kind) {
  const ir::Body& body = active_->body;
  const ir::Function& callee = module_[ir::FunctionId(body[call].imm)];
  for (uint32_t i = 0; i < body[call].operandCount; ++i) {
    const Item place = itemOf(body.operand(call, i));
    if (place.kind != Item::Kind::Local || (body.op(call) == Op::Call && !callee.parameters[i].isWritten())) continue;
    watchInPlace(place, [&](const Item& data) {
      return kind == Kind::Outcome ? watch(data, {kind, callee.name}) : watchAssignment(body.operand(call, i), data);
    });
  }
}

Item Flattener::watchReturned(const Item& result) {
  return active_->watched ? watch(result, {Kind::Result, "result"}) : result;
}

Item Flattener::watchPrinted(Value value) {
  const ir::Body& body = active_->body;
  if (!ir::anyInst(body, body.entry, [&](Value user) { return std::ranges::count(body.operands(user), value) > 0; })) {
    throw Refusal(
        b_.origin.loc,
        "no gradient can pass through this printAdjoint, as its result is unused; go on with that result, as in "
        "`y = printAdjoint(\"y\", y)`");
  }
  return watch(itemOf(body.operand(value, 0)), {Kind::Printed, module_.strings[body[value].imm]});
}

/// An adjoint that comes out of an operation and does not reach an operand has been stopped there.
Item Flattener::evaluateWatched(Value value) {
  const ir::Body& body = active_->body;
  const Op op = body.op(value);
  const ir::Function* const callee = op == Op::Call ? &module_[ir::FunctionId(body[value].imm)] : nullptr;
  const bool isOpaque = callee != nullptr &&
                        (callee->end || callee->differentiability == ir::Differentiability::Constant) &&
                        (!isWatched(*callee) || !callee->isEntered() || callee->hasRule());
  const bool detaches = op == Op::Detach && types_[body.type(value)].kind != ir::Kind::Ref;
  const bool mayStop = context_.levels != 0 && (detaches || mayBeFlat(op) || isOpaque);

  const std::string name = callee != nullptr ? callee->name : std::string(ir::info(op).text);
  const std::vector<Item> operands = mayStop ? operandsOf(value) : std::vector<Item>();
  std::vector<Item> unwatched;
  for (uint32_t i = 0; i < operands.size(); ++i) unwatched.push_back(active_->items[body.operand(value, i)]);
  for (uint32_t i = 0; i < operands.size(); ++i) {
    const Value operand = body.operand(value, i);
    if (body.op(operand) != Op::Const) active_->items[operand] = watch(operands[i], {Kind::Operand, name, {}, {}, i});
  }
  Item outcome = evaluate(value);
  for (uint32_t i = 0; i < operands.size(); ++i) active_->items[body.operand(value, i)] = unwatched[i];
  if (mayStop && outcome.type) outcome = watch(outcome, {Kind::Outcome, name});
  if (mayStop && op == Op::Call) watchWrittenArguments(value, Kind::Outcome);
  if (op == Op::Call || op == Op::CallForward || op == Op::CallBackward) watchWrittenArguments(value, Kind::Variable);
  return outcome;
}

}  // namespace ombre::flatten
