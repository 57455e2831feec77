#include <algorithm>
#include <bit>

#include "front/sema/solver.h"

namespace ombre::sema {
namespace {

/// A `bool` counts as the narrowest unsigned integer.
Cost wholeCost(ir::TypeId from, ir::TypeId to) {
  const uint32_t fromWidth = ir::bitWidth(from);
  const uint32_t toWidth = ir::bitWidth(to);
  if (ir::isFloat(from)) return ir::isFloat(to) && toWidth > fromWidth ? cost::kPromotion : cost::kNarrowing;
  if (ir::isFloat(to)) {
    if (from == ir::kBool) return cost::kNarrowing;
    return to == ir::kF16 ? cost::kIntegerToHalf : cost::kIntegerToFloat;
  }
  if (from == ir::kBool && to == ir::kI32) return cost::kBoolToInt;
  if (toWidth < fromWidth) return cost::kNarrowing;
  if (ir::isSigned(from) == ir::isSigned(to)) return cost::kPromotion;
  if (ir::isSigned(from)) return cost::kSignedToUnsigned;
  return toWidth > fromWidth ? cost::kUnsignedToWiderSigned : cost::kUnsignedToSigned;
}

/// Among equals, the same kind of number comes first, and then the nearest width, or 32 bits for another kind.
Cost builtInCost(ir::TypeId from, ir::TypeId to) {
  const bool isAlike = ir::isFloat(from) == ir::isFloat(to) && from != ir::kBool;
  const int distance =
      std::abs(std::countr_zero(isAlike ? ir::bitWidth(from) : 32U) - std::countr_zero(ir::bitWidth(to)));
  const bool changesSign = ir::isInteger(to) && ir::isSigned(to) != (ir::isSigned(from) || ir::isFloat(from));
  return wholeCost(from, to) + 2 * static_cast<Cost>(distance) + (isAlike ? 0 : 12) +
         (changesSign || to == ir::kF16 ? 1 : 0);
}

bool isOne(Type size) { return size->is(TypeKind::Constant) && size->integer() == 1; }

bool haveOneShape(Type a, Type b) {
  return a->kind == b->kind && std::equal(a->args.begin() + 1, a->args.end(), b->args.begin() + 1);
}

}  // namespace

bool Solver::isNumeric(Type type) {
  if (type->is(TypeKind::Scalar)) return type->scalar != ir::kVoid;
  if (!isAbstract(type)) return isShaped(type) && !type->element()->is(TypeKind::Struct);
  return !isPack(type) && !isInterface(type) && conforms(type, "__BuiltinType");
}

bool Solver::isInteger(Type type) {
  return type->is(TypeKind::Scalar) ? ir::isInteger(type->scalar)
                                    : isAbstract(type) && conforms(type, "__BuiltinIntegerType");
}

bool Solver::isFloat(Type type) {
  return type->is(TypeKind::Scalar) ? ir::isFloat(type->scalar)
                                    : isAbstract(type) && conforms(type, "__BuiltinRealType");
}

bool Solver::isEnum(Type type) {
  return type->is(TypeKind::Enum) ||
         (isAbstract(type) && !isPack(type) && !isInterface(type) && conforms(type, "__EnumType"));
}

Cost Solver::scalarCost(Type from, Type to) {
  if (from == to) return cost::kExact;
  if (from->is(TypeKind::Scalar) && to->is(TypeKind::Scalar)) return builtInCost(from->scalar, to->scalar);
  if (!isNumeric(from) || !isNumeric(to)) return cost::kImpossible;
  const bool keepsValue = !isFloat(from) || isFloat(to);
  if (from->is(TypeKind::Scalar) && keepsValue) return cost::kToGeneric;
  return cost::kLastResort + (keepsValue ? 0 : 1);
}

Cost Solver::numericCost(Type from, Type to) {
  const Cost element = scalarCost(scalarOf(from), scalarOf(to));
  if (!isShaped(from)) {
    if (!isShaped(to)) return element;
    return element + (to->is(TypeKind::Vector) ? cost::kScalarToVector : cost::kScalarToMatrix);
  }
  if (isShaped(to) && haveOneShape(from, to)) return element;
  if (from->is(TypeKind::Vector) && isOne(from->args[1]))
    return cost::kVectorToScalar + numericCost(from->element(), to);
  return cost::kImpossible;
}

Type Solver::bufferContents(Type type) {
  return model_.isCore(type, "ConstantBuffer") || model_.isCore(type, "ParameterBlock") ? type->element() : nullptr;
}

Type Solver::asFunction(Type lambda, Type wanted) {
  const bool applies = lambda->is(TypeKind::Struct) && lambda->decl->isLambda && model_.isCore(wanted, "IFunc");
  return applies ? conformances(lambda, wanted->decl).at(0) : nullptr;
}

std::optional<std::pair<Candidate, Cost>> Solver::convertingConstructor(Type from, Type to) {
  if (!model_.hasImplicitConstructors() && !(to->is(TypeKind::Struct) && to->decl->isBuiltIn())) return {};
  const auto converts = [](const Decl* each) { return each->marked("__implicit_conversion"); };
  const auto extensionConverts = [&](const Decl* each) { return std::ranges::any_of(each->named("__init"), converts); };
  if ((to->decl == nullptr || !extensionConverts(to->decl)) &&
      std::ranges::none_of(model_.extensionsWith("__init"), extensionConverts))
    return {};
  for (Candidate& each : members(to, "__init")) {
    Decl* constructor = each.ref.decl;
    if (!converts(constructor) || model_.resolve(constructor)->signature.parameters.size() != 1) continue;
    const Type parameter = constructor->signature.parameters[0].type;
    Bindings bindings(each.ref.args, constructor->arity());
    infer(parameter, from, bindings);
    if (!complete(constructor, bindings) || brokenConstraint({constructor, bindings.args})) continue;
    const Type wanted = substitute(parameter, bindings.args);
    const Cost first = isNumeric(from) && isNumeric(wanted) ? numericCost(from, wanted) : cost::kImpossible;
    if (wanted == from || first < cost::kImpossible) return {{each, cost::kPromotion + (wanted == from ? 0 : first)}};
  }
  return {};
}

Cost Solver::conversionCost(Type from, Type to) {
  from = reduce(from);
  to = reduce(to);
  if (from == to) return cost::kExact;
  if (from->generic || to->generic) {
    if (assumesConversion(from, to, true)) return cost::kPromotion;
  }
  if (isNumeric(from) && isNumeric(to)) return numericCost(from, to);
  if (isShaped(to) && from == to->element()) return cost::kScalarToMatrix;
  if (const Type function = asFunction(from, to); function != nullptr && function->args[1] == to->args[1])
    return cost::kUpcast + conversionCost(function->args[0], to->args[0]);
  if (isInterface(to) && !from->is(TypeKind::Unknown) && conforms(from, to)) return cost::kUpcast;
  if (isInterface(to) && bufferContents(from) == nullptr) return cost::kImpossible;
  if (const Type value = optionalValue(to)) {
    if (from->is(TypeKind::None) || model_.isCore(from, "Conditional")) return cost::kPromotion;
    const Type held = optionalValue(from);
    // slangc does not convert a number on its way into an `Optional`, so any other overload comes first.
    if (from != value && isNumeric(from) && isNumeric(value)) return cost::kLastResort + numericCost(from, value);
    return cost::kPromotion + conversionCost(held != nullptr && optionalValue(value) == nullptr ? held : from, value);
  }
  if (from->is(TypeKind::Null)) return to->is(TypeKind::Pointer) ? cost::kPromotion : cost::kImpossible;
  if (from->is(TypeKind::Pointer)) {
    if (to->is(ir::kBool)) return cost::kIntegerToFloat;
    const Type readWrite = types_.integer(static_cast<int64_t>(Access::ReadWrite));
    const bool fits = to->is(TypeKind::Pointer) && (to->args[1] != readWrite || from->args[1] == readWrite) &&
                      from->args[2] == to->args[2] && from->args[3] == to->args[3] &&
                      (from->element() == to->element() || to->element()->is(ir::kVoid));
    if (fits) return cost::kPromotion;
  }
  if (isNumeric(to) && isEnum(from))
    return cost::kLastResort + numericCost(isAbstract(from) ? intType() : model_.resolve(from->decl)->type, to);
  if (from->is(TypeKind::Array) && isUnsized(to) && from->element() == to->element()) return cost::kToUnsizedArray;
  if (const Type contents = bufferContents(from)) return cost::kScalarToMatrix + conversionCost(contents, to);
  if (to->is(TypeKind::Struct) && !from->is(TypeKind::Unknown) && conforms(from, to)) return cost::kUpcast;
  const auto constructor = convertingConstructor(from, to);
  return constructor ? constructor->second : cost::kImpossible;
}

Type Solver::join(Type a, Type b) {
  if (a == b) return a;
  if (isShaped(a) || isShaped(b)) {
    if (scalarOf(a) != scalarOf(b) && (!isNumeric(a) || !isNumeric(b))) return nullptr;
    const Type element = join(scalarOf(a), scalarOf(b));
    if (element == nullptr) return nullptr;
    a = types_.withScalar(a, element);
    b = types_.withScalar(b, element);
    if (!isShaped(a) || !isShaped(b)) return isShaped(a) ? a : b;
  }
  if (a->is(TypeKind::Constant) || b->is(TypeKind::Constant)) return nullptr;
  const Cost toA = conversionCost(b, a);
  const Cost toB = conversionCost(a, b);
  if (std::min(toA, toB) >= cost::kImpossible) return nullptr;
  return toA <= toB ? a : b;
}

}  // namespace ombre::sema
