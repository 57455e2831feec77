// Each watched scalar passes through a Watch of its own, so that two names for one value have two adjoints.

#include <fmt/format.h>

#include "flatten/flattener.h"

namespace ombre::flatten {
namespace {

using ir::Op;
using ir::Value;
using Kind = ir::Site::Kind;

/// Adds the step to one part of a `whole` to a site's path.
void step(ir::FlowBuilder& b, ir::TypeId whole, Value index, ir::Site& site, std::vector<Value>& indices) {
  const ir::Kind kind = b.types()[whole].kind;
  const std::optional<ir::Scalar> known = b.constantOf(index);
  if (!known) {
    site.path += "[]";
    indices.push_back(b.convert(ir::kU32, index));
  } else if (kind == ir::Kind::Struct) {
    site.path += "." + b.types().structOf(whole).fields[known->bits].name;
  } else {
    site.path += kind == ir::Kind::Vector && known->bits < 4 ? fmt::format(".{}", "xyzw"[known->bits])
                                                             : fmt::format("[{}]", known->bits);
  }
}

}  // namespace

Item Flattener::watch(const Item& data, ir::Site site, std::vector<Value> indices) {
  if (data.kind != Item::Kind::Data || data.unread || isPointerLike(data.type)) return data;
  if (types_.isAggregate(data.type)) {
    return items_.build(data.type, [&](Value index) {
      ir::Site inner = site;
      std::vector<Value> innerIndices = indices;
      step(b_, data.type, index, inner, innerIndices);
      return watch(items_.part(data, index), std::move(inner), std::move(innerIndices));
    });
  }
  const bool isAside = site.kind == Kind::Operand || site.kind == Kind::Outcome;
  if (!(isAside ? ir::isFloat(data.type) : ir::isScalar(data.type))) return data;
  site.alwaysActive = site.alwaysActive || watching_.exhaustive;
  indices.insert(indices.begin(), items_.pack(data));
  indices.insert(indices.end(), iterations_.begin(), iterations_.end());
  const Value watched = b_.emit(Op::Watch, data.type, indices, ir::Watched{module_.sites.add(std::move(site))}.pack());
  return ir::isFloat(data.type) ? items_.scalar(watched) : data;
}

Item Flattener::watchAssignment(Value address, const Item& data) {
  const ir::Body& body = active_->body;
  std::vector<Value> chain;
  for (; body.op(address) == Op::Access; address = body.operand(address, 0)) chain.insert(chain.begin(), address);
  ir::Site site;
  if (body.op(address) == Op::Var && ir::VariableId(body[address].imm)) {
    site.variable = ir::VariableId(body[address].imm);
    site.name = module_.variables[site.variable].name;
  } else if (body.op(address) == Op::Param && itemOf(address).kind == Item::Kind::Local) {
    site.name = module_[module_.frames[active_->frame].function].parameters[body[address].imm].name;
  } else {
    return data;
  }
  std::vector<Value> indices;
  for (const Value access : chain)
    step(b_, types_[body.type(body.operand(access, 0))].element, items_.pack(itemOf(body.operand(access, 1))), site,
         indices);
  return watch(data, std::move(site), std::move(indices));
}

void Flattener::watchParameters(const ir::Function& function) {
  for (uint32_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Parameter& parameter = function.parameters[i];
    Item& argument = active_->items[function.body[function.body.entry].params[i]];
    const ir::Site site{Kind::Parameter, parameter.name, {}, {}, i};
    b_.origin = {parameter.loc, active_->frame};
    if (parameter.passing == ir::Passing::In)
      argument = watch(argument, site);
    else if (parameter.passing == ir::Passing::InOut && argument.kind == Item::Kind::Local)
      items_.store(argument, watch(items_.load(argument), site));
  }
}

Item Flattener::watchResults(const ir::Function& function, const Item& result) {
  uint32_t position = function.result == ir::kVoid ? 0 : 1;
  const ir::Origin end = b_.origin;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const ir::Parameter& parameter = function.parameters[i];
    if (!isWritten(parameter)) continue;
    const Item& place = active_->items[function.body[function.body.entry].params[i]];
    const ir::Site site{Kind::Result, parameter.name, {}, {}, position++};
    b_.origin = {parameter.loc, active_->frame};
    if (place.kind == Item::Kind::Local) items_.store(place, watch(items_.load(place), site));
  }
  b_.origin = end;
  return watch(result, {Kind::Result, "return"});
}

/// An adjoint that comes out of an operation and reaches none of its operands has been stopped there.
Item Flattener::evaluateWatched(Value value) {
  const ir::Body& body = active_->body;
  const Op op = body.op(value);
  const bool isFlat = op == Op::Min || op == Op::Max || op == Op::Abs || (op >= Op::Floor && op <= Op::Round);
  const ir::Function* const callee = op == Op::Call ? &module_[ir::FunctionId(body[value].imm)] : nullptr;
  const bool isOpaque =
      callee != nullptr && (!isWatched(*callee) || callee->differentiability == ir::Differentiability::None);
  if (context_.levels == 0 || !(op == Op::Detach || isFlat || isOpaque)) return evaluate(value);

  const std::string name = callee != nullptr ? callee->name : std::string(ir::info(op).text);
  const std::vector<Item> operands = operandsOf(value);
  for (uint32_t i = 0; i < operands.size(); ++i) {
    const Value operand = body.operand(value, i);
    if (body.op(operand) != Op::Const) active_->items[operand] = watch(operands[i], {Kind::Operand, name, {}, {}, i});
  }
  const Item outcome = evaluate(value);
  for (uint32_t i = 0; i < operands.size(); ++i) active_->items[body.operand(value, i)] = operands[i];
  return watch(outcome, {Kind::Outcome, name});
}

}  // namespace ombre::flatten
