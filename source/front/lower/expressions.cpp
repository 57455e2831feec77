#include <algorithm>

#include "front/lower/body.h"
#include "front/sema/attributes.h"

namespace ombre::lower {

using sema::ExprKind;
using sema::TypeKind;

namespace {

/// That of `getStringHash`, known as sdbm.
uint32_t hashOf(std::string_view text) {
  uint32_t hash = 0;
  for (const char each : text) hash = hash * 65599 + static_cast<uint32_t>(static_cast<signed char>(each));
  return hash;
}

/// Whether reading a place may give something other than what was assigned to it, as a bit field or a property may.
bool mayHoldAnotherValue(const Place& place) {
  if (place.kind == Place::Kind::Accessor)
    return !place.property.decl->isBuiltIn() && place.property.decl->first("get") != nullptr;
  const bool isPart = place.kind == Place::Kind::Part || place.kind == Place::Kind::Swizzle;
  return isPart ? mayHoldAnotherValue(place.operands[0]) : place.kind == Place::Kind::Bits;
}

/// Whether a place is a variable or field that is marked `precise`, or a part of one.
bool isPrecise(const Expr& place) {
  if (place.ref.decl != nullptr && place.ref.decl->has(sema::Modifier::Precise)) return true;
  if (place.is(ExprKind::Local) && place.ref.decl->name.empty() && place.ref.decl->value != nullptr)
    return isPrecise(*place.ref.decl->value);
  return place.kind >= ExprKind::Field && place.kind <= ExprKind::Swizzle && isPrecise(*place.operand());
}

}  // namespace

int64_t BodyLowering::integer(Type term) {
  const std::optional<uint64_t> number = known(constant(closed(term), ir::kI64));
  if (!number) sema::fail(b_.origin.loc, "this must be known before a specialisation constant is; use `static const`");
  return static_cast<int64_t>(*number);
}

ir::Value BodyLowering::constant(Type term, ir::TypeId type) {
  if (term->is(TypeKind::Pack))
    return build(type, [&](uint32_t i) { return constant(term->args[i], b_.types().part(type, i)); });
  sema::requireLinked(term, b_.origin.loc);
  if (term->is(TypeKind::Parameter) || (term->is(TypeKind::Operation) && term->generic)) return specialised(term, type);
  if (dynamicRoot(term) != nullptr) sema::fail(b_.origin.loc, "`{}` is not known until run time", spell(term));
  if (!term->is(TypeKind::Constant))
    sema::fail(b_.origin.loc, "the constant `{}` has no value, as when it divides by zero", spell(term));
  return b_.constant(valueOf(term, type));
}

ir::Value BodyLowering::value(const Expr& expr) {
  const Place place = evaluate(expr);
  const sema::Override at(b_.origin.loc, expr.loc);
  return loadAs(place, closed(expr.type));
}

/// The checker cannot tell what kind of number a generic's is.
void BodyLowering::requireIntegers(const Expr& operation) {
  for (const Expr* each : operation.operands) {
    const Type type = closed(each->type);
    if (ir::isFloat(b_.types().scalarOf(types_(type))))
      sema::fail(operation.loc, "this operator works on the bits of integers, and here it is given `{}`", spell(type));
  }
}

Place BodyLowering::evaluate(const Expr& expr) {
  const sema::Override at(b_.origin.loc, expr.loc);
  const Type type = closed(expr.type);
  if (expr.kind < ExprKind::Local || expr.kind > ExprKind::Accessor) refuseSpecialisedLength(type, expr.loc);
  Place place = compute(expr, type);
  place.loc = expr.loc;
  return place;
}

Place BodyLowering::compute(const Expr& expr, Type type) {
  const auto operand = [&](size_t i) -> const Expr& { return *expr.operands[i]; };
  switch (expr.kind) {
    case ExprKind::Constant: return {type, constant(closed(expr.term), types_(type))};
    case ExprKind::Zero: return {type, type->is(ir::kVoid) ? ir::Value() : b_.zero(types_(type))};
    case ExprKind::String:
      if (decl_ == nullptr || !decl_->isBuiltIn()) b_.module().stringHashes.emplace(expr.text, hashOf(expr.text));
      return {.type = type, .value = b_.u32(hashOf(expr.text)), .expr = &expr};
    case ExprKind::Initial: return initial(expr);
    case ExprKind::Local: {
      const auto found = locals_.find(expr.ref.decl);
      if (found != locals_.end()) return found->second;
      sema::fail(expr.loc, "`{}` has no value here", expr.ref.decl->name);
    }
    case ExprKind::Global: {
      sema::requireSupported(*expr.ref.decl);
      const ir::GlobalId id = owner_.global({expr.ref.decl, solver_.substitute(expr.ref.args, args_)});
      const ir::Space space = b_.module().globals[id].space();
      if (space == ir::Space::Uniform) return inMemory(type, b_.global(id));
      if (space == ir::Space::Shared) return {type, b_.global(id), Place::Kind::Address};
      return {type, b_.global(id), Place::Kind::Address, ir::Marker{.cut = ir::Cut::Memory}, true};
    }
    case ExprKind::Field: return field(expr, type);
    case ExprKind::BitField:
      return {.type = type, .kind = Place::Kind::Bits, .operands = {evaluate(operand(0))}, .expr = &expr};
    case ExprKind::Swizzle:
      return {.type = type, .kind = Place::Kind::Swizzle, .operands = {evaluate(operand(0))}, .expr = &expr};
    case ExprKind::Index: {
      const Place whole = evaluate(operand(0));
      const ir::Value index = value(operand(1));
      checkIndex(whole.type, index);
      return part(whole, index, type);
    }
    case ExprKind::Each: return part(evaluate(operand(0)), b_.u32(element_.value()), type);
    case ExprKind::Deref:
      return inMemory(type,
                      operand(0).type->is(TypeKind::Pointer) ? value(operand(0)) : b_.contents(value(operand(0))));
    case ExprKind::Accessor: return accessor(expr, type);
    case ExprKind::Operation: {
      std::vector<ir::Value> operands;
      for (const Expr* each : expr.operands) operands.push_back(value(*each));
      if (expr.swapped) std::swap(operands[0], operands[1]);
      if (ir::isBitwise(expr.op)) requireIntegers(expr);
      return {type, emit(expr.op, types_(type), operands)};
    }
    case ExprKind::Convert: return {type, convert(value(operand(0)), types_(type))};
    case ExprKind::Recast: {
      const Place place = evaluate(operand(0));
      return isInterface(type) ? place : Place{type, loadAs(place, type)};
    }
    case ExprKind::Construct: return {type, construct(expr, type)};
    case ExprKind::Repeat: return {type, repeat(value(operand(0)), type)};
    case ExprKind::AddressOf: return {type, addressOf(operand(0), type)};
    case ExprKind::Offset:
      return {type, b_.append(ir::Op::Offset, types_(type), {value(operand(0)), value(operand(1))})};
    case ExprKind::Call: return call(expr, false);
    case ExprKind::NoDiff: {
      const sema::Override at(b_.origin.loc, operand(0).loc);
      Place place = operand(0).is(ExprKind::Call) ? call(operand(0), true) : evaluate(operand(0));
      place.detached = ir::Marker{};
      place.refusesDerivative = false;
      return place;
    }
    case ExprKind::Holds: return {type, holds(evaluate(operand(0)), closed(expr.term))};
    case ExprKind::Conditional: return conditional(expr, type);
    case ExprKind::Assign: {
      const sema::Override precise(b_.precise, b_.precise || isPrecise(operand(0)));
      Place target = evaluate(operand(0));
      const ir::Value assigned = value(operand(1));
      store(target, assigned);
      if (!operand(0).is(ExprKind::Local) && mayHoldAnotherValue(target)) return target;
      return {.type = type, .value = assigned, .detached = target.detached};
    }
    case ExprKind::Sequence: {
      Place last;
      for (const Expr* each : expr.operands) last = evaluate(*each);
      return type->is(ir::kVoid) ? Place{type} : loaded(last);
    }
    case ExprKind::Alias: locals_[expr.ref.decl] = evaluate(operand(0)); return evaluate(operand(1));
    case ExprKind::Let: bind(expr.ref.decl, evaluate(operand(0))); return evaluate(operand(1));
    case ExprKind::Run: statement(*expr.statement); return {type};
    case ExprKind::Expand: return {type, expand(expr, type)};
    case ExprKind::Slice: return {type, slice(expr, type)};
    case ExprKind::Asm: return {type, assembly(expr, type)};
    case ExprKind::Braces: break;
  }
  sema::fail(expr.loc, "these braces do not say what type they make; write the type before them");
}

std::optional<Place> BodyLowering::table(const DeclRef& constant) {
  constexpr uint64_t kLeastElements = 64;
  const Type type = solver_.typeOf(constant);
  uint64_t elements = 1;
  for (Type each = type; each->is(TypeKind::Array) && elements < kLeastElements; each = each->element())
    elements *= each->args[1]->bits;
  if (elements < kLeastElements || isUnsized(type)) return std::nullopt;
  return Place{type, b_.global(owner_.global(constant)), Place::Kind::Address};
}

Place BodyLowering::initial(const Expr& expr) {
  Decl* variable = expr.ref.decl;
  requireValue(*variable, expr.loc);
  sema::Types args = solver_.substitute(expr.ref.args, args_, element_);
  if (variable->is(sema::DeclKind::Global)) {
    const std::optional<Place> kept = table({variable, args});
    return kept ? *kept : emitCall({{variable, std::move(args)}}, {});
  }
  const sema::Deeper deeper(model_, expr.loc);
  if (!expr.operands.empty()) locals_[variable->parent->self] = evaluate(*expr.operand());
  const sema::Override arguments(args_, std::move(args));
  const sema::Override context(decl_, variable);
  return evaluate(*variable->value);
}

ir::Value BodyLowering::construct(const Expr& expr, Type type) {
  const ir::TypeId made = types_(type);
  std::vector<ir::Value> parts;
  for (const Expr* each : expr.operands) {
    const ir::Value part = value(*each);
    const Type partType = closed(each->type);
    if (partType->is(TypeKind::Pack) && !type->is(TypeKind::Struct)) {
      for (size_t i = 0; i < partType->args.size(); ++i) parts.push_back(extract(part, i));
    } else {
      parts.push_back(part);
    }
  }
  if (TypeLowering::isTransparent(type) || b_.types()[made].kind == ir::Kind::Resource)
    return parts.empty() ? b_.zero(made) : parts[0];
  if (isUnsized(type)) sema::fail(expr.loc, "an array without a size cannot be made; give it one");
  if (isShaped(type)) {
    std::vector<ir::Value> scalars;
    for (const ir::Value each : parts) addScalars(scalars, each);
    const uint64_t count = type->args[1]->bits * (type->is(TypeKind::Matrix) ? type->args[2]->bits : 1);
    if (scalars.size() > count)
      sema::fail(expr.loc, "`{}` has {} components, and these are {}", spell(type), count, scalars.size());
    return fromScalars(made, scalars);
  }
  if (parts.size() > b_.types().partCount(made))
    sema::fail(expr.loc, "`{}` has no room for {} values", spell(type), parts.size());
  return build(made,
               [&](uint32_t i) { return i < parts.size() && parts[i] ? parts[i] : b_.zero(b_.types().part(made, i)); });
}

ir::Value BodyLowering::repeat(ir::Value element, Type array) {
  return build(types_(array), [&](uint32_t) { return element; });
}

Place BodyLowering::conditional(const Expr& expr, Type type) {
  const ir::Value condition = value(*expr.operand());
  if (const std::optional<uint64_t> holds = known(condition))
    return loaded(evaluate(*expr.operands[*holds != 0 ? 1 : 2]));
  const Place result = temporary(type);
  branch(
      condition, [&] { store(result, value(*expr.operands[1])); }, [&] { store(result, value(*expr.operands[2])); });
  return loaded(result);
}

ir::Value BodyLowering::expand(const Expr& expr, Type type) {
  const ir::TypeId pack = types_(type);
  return build(pack, [&](uint32_t i) {
    const sema::Override element(element_, i);
    const ir::Value part = value(*expr.operand());
    return part ? part : b_.zero(b_.types().part(pack, i));
  });
}

ir::Value BodyLowering::slice(const Expr& expr, Type type) {
  const ir::Value whole = value(*expr.operand());
  switch (static_cast<sema::Query>(expr.index)) {
    case sema::Query::First: return extract(whole, 0);
    case sema::Query::Last: return extract(whole, b_.types().partCount(b_.type(whole)) - 1);
    case sema::Query::TrimFirst: return build(types_(type), [&](uint32_t i) { return extract(whole, i + 1); });
    default: return build(types_(type), [&](uint32_t i) { return extract(whole, i); });
  }
}

ir::Value BodyLowering::assembly(const Expr& expr, Type type) {
  const sema::Assembly& source = *expr.assembly;
  std::vector<ir::Value> operands;
  Copies copies;
  for (const Expr* each : expr.operands) {
    const bool byAddress = std::ranges::count(source.addresses, operands.size()) > 0;
    operands.push_back(
        pass(evaluate(*each), {closed(each->type), byAddress ? ir::Passing::Ref : ir::Passing::In}, copies));
  }
  ir::Assembly code = source.code;
  if (const syntax::Attribute* stages = decl_->isBuiltIn() ? decl_->attribute("__stages") : nullptr) {
    code.name = decl_->name;
    code.stages = 0;
    for (const syntax::Expr* each : stages->arguments)
      code.stages |= ir::setOf(ir::stageNamed(each->to<syntax::NameExpr>().name).value_or(Stage::Compute));
  }
  for (ir::AsmInstruction& instruction : code.instructions) {
    for (ir::AsmOperand& each : instruction.operands) {
      if (!each.type) continue;
      const Type term = source.terms[std::exchange(each.type, {}).index];
      if (each.kind == ir::AsmOperand::Kind::Literal) {
        each.number = static_cast<uint32_t>(integer(term));
      } else {
        each.type = types_(closed(term));
      }
    }
  }
  b_.module().assemblies.push_back(std::move(code));
  const ir::Value result = b_.append(ir::Op::Asm, types_(type), operands, b_.module().assemblies.size() - 1);
  copyBack(copies);
  return type->is(ir::kVoid) ? ir::Value() : result;
}

}  // namespace ombre::lower
