#include <algorithm>
#include <functional>

#include "front/sema/solver.h"

namespace ombre::sema {

Differentiable Solver::differentiability(Type type) {
  if (type->is(TypeKind::Scalar) && ir::isFloat(type->scalar)) return Differentiable::Value;
  if (isShaped(type) || type->is(TypeKind::Array)) return differentiability(type->element());
  const bool mayConform = type->kind >= TypeKind::Tuple || !model_.conformingExtensions().empty();
  if (!mayConform || (type->is(TypeKind::Pack) && type->args.empty())) return Differentiable::No;
  if (type->is(TypeKind::Struct) && type->decl->marked("__resource") && model_.conformingExtensions().empty())
    return Differentiable::No;
  if (conforms(type, "IDifferentiable")) return Differentiable::Value;
  return conforms(type, "IDifferentiablePtrType") ? Differentiable::Pointer : Differentiable::No;
}

Differentiable Solver::differentiability(const Parameter& parameter) {
  return parameter.noDiff ? Differentiable::No : differentiability(parameter.type);
}

Differentiable Solver::resultDifferentiability(const Signature& signature) {
  return signature.noDiffResult ? Differentiable::No : differentiability(signature.result);
}

Type Solver::differential(Type type) {
  if (type->is(TypeKind::Scalar)) {
    const Candidates declared = ir::isFloat(type->scalar) ? Candidates() : members(type, "Differential");
    return !declared.empty() && declared[0].ref.decl->is(DeclKind::Alias) ? typeOf(declared[0].ref) : type;
  }
  if (isShaped(type) || type->is(TypeKind::Array)) {
    Types args = type->args;
    args[0] = differential(args[0]);
    return types_.rebuild(type, std::move(args));
  }
  if (type->is(TypeKind::Pack)) {
    Types elements;
    for (const Type each : type->args) elements.push_back(differential(each));
    return types_.pack(elements);
  }
  if (isPack(type)) return types_.expand(differential(types_.each(type)), {&type, 1});
  const bool byValue = differentiability(type) == Differentiable::Value;
  return member(
      {model_.coreDecl(byValue ? "IDifferentiable" : "IDifferentiablePtrType")->first("Differential"), {type}});
}

Type Solver::pairOf(Type type) {
  const bool byValue = differentiability(type) == Differentiable::Value;
  return model_.coreType(byValue ? "DifferentialPair" : "DifferentialPtrPair", {type});
}

Type Solver::synthesiseDifferential(Type type) {
  if (!type->is(TypeKind::Struct) || differentiability(type) != Differentiable::Value) return nullptr;
  // It belongs to whichever declaration makes the type differentiable, for the constraints there decide its fields.
  const auto declaresIt = [&](Decl* container) {
    Solver inside(model_, container);
    return std::ranges::any_of(container->bases, [&](Type base) { return inside.conforms(base, "IDifferentiable"); });
  };
  DeclRef home{type->decl, type->args};
  for (Decl* extension : declaresIt(home.decl) ? Decls() : model_.conformingExtensions()) {
    const std::optional<Types> args = extend(extension, type);
    if (args && !extension->type->is(TypeKind::Parameter) && declaresIt(extension)) home = {extension, *args};
  }

  Decl* alias = model_.synthesise(DeclKind::Alias, "Differential", home.decl, type->decl->loc);
  model_.addMember(home.decl, alias);
  Decl* made = model_.synthesise(DeclKind::Struct, "Differential", home.decl, type->decl->loc);
  const Type self = model_.selfType(home.decl);
  Solver inside(model_, home.decl);
  bool isOwnDifferential = true;
  for (Decl* field : model_.define(type->decl)->fields) {
    const Type primal = inside.typeOf({field, self->args});
    const bool carries = inside.differentiability({primal, {}, field->has(Modifier::NoDiff)}) == Differentiable::Value;
    const Type derivative = carries ? inside.differential(primal) : nullptr;
    isOwnDifferential = isOwnDifferential && derivative == primal;
    if (!carries) continue;
    Decl* added = model_.synthesise(DeclKind::Field, field->name, made, field->loc, derivative);
    added->index = static_cast<uint32_t>(made->fields.size());
    made->fields.push_back(added);
    model_.addMember(made, added);
    if (field->name == kBaseField) made->bases.push_back(derivative);
  }
  made->bases.push_back(model_.coreType("IDifferentiable"));
  const Type madeType = model_.selfType(made);
  model_.addMember(made, model_.synthesise(DeclKind::Alias, "Differential", made, made->loc, madeType));
  alias->type = isOwnDifferential ? self : madeType;
  return substitute(alias->type, home.args);
}

Decl* Solver::derivativeField(Type type, Decl* field) {
  const Type fieldType = typeOf({field, type->args});
  const Differentiable how = differentiability(type);
  if (field->has(Modifier::NoDiff) || how == Differentiable::No || differentiability(fieldType) != how) return nullptr;
  const Type whole = differential(type);
  if (!whole->is(TypeKind::Struct)) return nullptr;

  std::string_view name = field->name;
  const syntax::Attribute* renamed = nullptr;
  for (const Candidate& each : members(type, name))
    if (renamed == nullptr) renamed = each.ref.decl->attribute("DerivativeMember");
  if (renamed != nullptr && renamed->arguments.size() == 1) {
    if (const auto* member = renamed->arguments[0]->as<syntax::MemberExpr>()) name = member->name;
    if (const auto* plain = renamed->arguments[0]->as<syntax::NameExpr>()) name = plain->name;
  }
  for (Decl* each : model_.define(whole->decl)->fields)
    if (each->name == name && reduce(typeOf({each, whole->args})) == reduce(differential(fieldType))) return each;
  return nullptr;
}

bool Solver::dropsDerivative(const Expr& field) {
  const Type whole = field.operand()->type;
  if (whole->is(TypeKind::Struct)) return derivativeField(whole, field.ref.decl) == nullptr;
  return whole->is(TypeKind::Tuple) && differentiability(whole) == Differentiable::No;
}

Signature Solver::lift(Signature signature, Type shape) {
  const auto widen = [&](Type& type) {
    if (!type->is(ir::kVoid) && (type->is(TypeKind::Scalar) || isAbstract(type))) type = types_.withScalar(shape, type);
  };
  for (Parameter& each : signature.parameters) widen(each.type);
  widen(signature.result);
  return signature;
}

Signature Solver::resize(Signature signature, Type shape) {
  const std::function<Type(Type)> resized = [&](Type type) {
    if (model_.isCore(type, "DifferentialPair")) return types_.rebuild(type, {resized(type->element())});
    return isShaped(type) ? types_.withScalar(shape, type->element()) : type;
  };
  for (Parameter& each : signature.parameters) each.type = resized(each.type);
  signature.result = resized(signature.result);
  return signature;
}

Signature Solver::derive(const Signature& signature, Mode mode) {
  const auto paired = [&](Type type) {
    if (!isPack(type)) return pairOf(type);
    return types_.expand(pairOf(types_.each(type)), {&type, 1});
  };
  const Differentiable result = resultDifferentiability(signature);
  Signature derived = signature;
  if (mode == Mode::Forward) {
    for (Parameter& each : derived.parameters)
      if (differentiability(each) != Differentiable::No) each.type = paired(each.type);
    if (result != Differentiable::No) derived.result = pairOf(signature.result);
    return derived;
  }

  derived.parameters.clear();
  for (Parameter each : signature.parameters) {
    const Differentiable how = differentiability(each);
    const bool isOut = each.passing == ir::Passing::Out;
    if (how == Differentiable::No && isOut) continue;
    if (how != Differentiable::No)
      each.type = how == Differentiable::Value && isOut ? differential(each.type) : paired(each.type);
    if (how == Differentiable::Value && !isOut) {
      each.passing = ir::Passing::InOut;
    } else if (how != Differentiable::No || each.writes()) {
      each.passing = ir::Passing::In;
    }
    derived.parameters.push_back(each);
  }
  if (result == Differentiable::Value) derived.parameters.push_back({differential(signature.result)});
  if (mode == Mode::Backward) derived.result = voidType();
  return derived;
}

Signature Solver::derivedSignature(Decl* function, std::span<const Mode> modes, Type shape) {
  Signature signature = model_.resolve(function)->signature;
  if (signature.result == nullptr) fail(function->loc, "`{}` is defined in terms of itself", nameOf(*function));
  if (shape != nullptr) signature = lift(std::move(signature), shape);
  Decl* context = function;
  if (function->isBuiltIn() && !modes.empty()) {
    // The library has one `dot` or `max` for all numbers, and a derivative is that of the one for floats.
    context = model_.synthesise(DeclKind::Assumption, "", function, function->loc);
    for (const Constraint& each : function->constraints) {
      if (each.kind == Constraint::Kind::Conforms && Solver(model_, function).isNumeric(each.subject))
        context->constraints.push_back(
            {.subject = each.subject, .bound = model_.coreType("__BuiltinFloatingPointType")});
    }
  }
  for (const Mode mode : modes) signature = Solver(model_, context).derive(signature, mode);
  return signature;
}

}  // namespace ombre::sema
