#include <algorithm>

#include "front/lower/body.h"

namespace ombre::lower {

using sema::TypeKind;

namespace {

bool haveSameTypes(const sema::Signature& a, const sema::Signature& b) {
  return a.result == b.result &&
         std::ranges::equal(a.parameters, b.parameters, {}, &sema::Parameter::type, &sema::Parameter::type);
}

}  // namespace

ir::Value BodyLowering::withTags(ir::Value differential, ir::Value primal, Type type) {
  if (!types_.hasTags(type)) return differential;
  const auto primalPart = [&](uint32_t i) { return primal ? extract(primal, i) : primal; };
  const ir::TypeId made = b_.type(differential);
  if (type->is(TypeKind::Array))
    return build(made, [&](uint32_t i) { return withTags(extract(differential, i), primalPart(i), type->element()); });

  const bool isDynamic = dynamicRoot(type) != nullptr;
  sema::Types parts = isDynamic ? sema::Types{nullptr} : solver_.fieldTypes(type);
  for (const Case& each : isDynamic ? types_.cases(type) : std::vector<Case>()) parts.push_back(each.type);
  const std::vector<ir::Field>& fields = b_.types().structOf(types_(type)).fields;
  return build(made, [&](uint32_t i) {
    if (isDynamic && i == 0) return extract(primal ? primal : differential, 0);
    if (model_.isCore(type, "Optional") && i == 1) return primal ? primalPart(1) : b_.boolean(true);
    const auto source =
        static_cast<uint32_t>(std::ranges::find(fields, std::optional(i), &ir::Field::derivative) - fields.begin());
    return source < fields.size() ? withTags(extract(differential, i), primalPart(source), parts[source])
                                  : extract(differential, i);
  });
}

ir::Value BodyLowering::withTags(ir::Value pair, Type type) {
  if (!model_.isCore(type, "DifferentialPair") || !types_.hasTags(type)) return pair;
  const ir::Value primal = extract(pair, 0);
  return b_.append(ir::Op::Construct, b_.type(pair), {primal, withTags(extract(pair, 1), primal, type->element())});
}

Place BodyLowering::withTags(const Place& parameter, const sema::Parameter& declared) {
  if (!types_.hasTags(parameter.type) || declared.noDiff ||
      solver_.differentiability(parameter.type) != sema::Differentiable::Value)
    return parameter;
  const ir::Value given = load(parameter);
  const ir::Value tagged = model_.isCore(parameter.type, "DifferentialPair") ? withTags(given, parameter.type)
                                                                             : withTags(given, {}, parameter.type);
  if (parameter.kind == Place::Kind::Value) return {parameter.type, tagged};
  store(parameter, tagged);
  return parameter;
}

Type BodyLowering::asOnePair(Type pairs) {
  const auto isPair = [&](Type each) { return model_.isCore(each, "DifferentialPair"); };
  if (!pairs->is(TypeKind::Pack) || pairs->args.empty() || !std::ranges::all_of(pairs->args, isPair)) return pairs;
  sema::Types primals;
  for (const Type each : pairs->args) primals.push_back(each->element());
  return solver_.pairOf(model_.types.make(TypeKind::Tuple, {model_.types.pack(primals)}));
}

ir::Value BodyLowering::transpose(ir::Value value, ir::TypeId to) {
  return build(to, [&](uint32_t outer) {
    return build(b_.types().part(to, outer), [&](uint32_t inner) { return extract(extract(value, inner), outer); });
  });
}

Place BodyLowering::callDerivative(Instance callee, const Places& arguments) {
  const sema::Signature& signature = owner_.signature(callee);
  const ir::Op op = callee.modes.back() == sema::Mode::Forward ? ir::Op::CallForward : ir::Op::CallBackward;
  const uint64_t flag = callee.modes.back() == sema::Mode::BackwardWithValue ? ir::kGivesValue : 0;
  const sema::Mode mode = callee.modes.back();
  callee.modes.pop_back();
  const sema::Signature& primal = owner_.signature(callee);
  const std::vector<sema::Parameter>& primals = primal.parameters;
  // The library's generics carry whatever derivatives they are given, though their declarations may not say so.
  if (callee.ref.decl->isBuiltIn() && !haveSameTypes(signature, solver_.derive(primal, mode))) {
    sema::fail(b_.origin.loc,
               "`{}` has no derivative for these arguments; give it pairs, or call it from a [Differentiable] function",
               callee.ref.decl->name);
  }

  std::vector<ir::Value> operands;
  Copies copies;
  Places passed;
  for (const Place& each : arguments) {
    sema::Parameter parameter = signature.parameters[operands.size()];
    const bool isDerived = std::ranges::count(primals, parameter.type, &sema::Parameter::type) == 0;
    if (isDerived) parameter.type = asOnePair(parameter.type);
    operands.push_back(pass(each, parameter, copies));
    if (isDerived && parameter.writes() && types_.hasTags(parameter.type))
      passed.push_back({parameter.type, operands.back(), Place::Kind::Address});
  }
  const ir::Value result =
      b_.append(op, types_(signature.result), operands, flag | owner_.function(std::move(callee), b_.origin.loc).index);
  for (const Place& each : passed) store(each, withTags(load(each), each.type));
  copyBack(copies);
  return {signature.result, signature.result->is(ir::kVoid) ? ir::Value() : withTags(result, signature.result)};
}

}  // namespace ombre::lower
