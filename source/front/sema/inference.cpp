#include <algorithm>

#include "front/sema/solver.h"

namespace ombre::sema {
namespace {

bool isKnown(Type type, const Bindings& bindings) {
  if (type->is(TypeKind::Parameter))
    return type->decl->index >= bindings.args.size() || bindings.args[type->decl->index] != nullptr;
  return !type->generic || std::ranges::all_of(type->args, [&](Type each) { return isKnown(each, bindings); });
}

/// What a number may widen to, to meet a constraint.
constexpr ir::TypeId kWidenings[] = {ir::kI32, ir::kU32, ir::kI64, ir::kF32, ir::kF64};

}  // namespace

Bindings::Bindings(TypeSpan known, size_t count) : args(known.begin(), known.end()), settled(known.size(), true) {
  args.resize(count);
  settled.resize(count);
}

void Solver::bind(uint32_t index, Type actual, Bindings& bindings, bool exact) {
  if (index >= bindings.args.size() || bindings.settled[index]) return;
  Type& bound = bindings.args[index];
  const Type joined = bound != nullptr && !exact ? join(bound, actual) : actual;
  if (joined != nullptr) bound = joined;
  bindings.settled[index] = exact;
}

void Solver::inferPack(Type pattern, Type actual, Bindings& bindings, bool exact) {
  const TypeSpan actuals = elementsOf(actual);
  if (pattern->is(TypeKind::Pack)) {
    const auto packs = static_cast<size_t>(std::ranges::count_if(pattern->args, isPack));
    const size_t singles = pattern->args.size() - packs;
    if (actuals.size() < singles) return;
    size_t at = 0;
    for (const Type each : pattern->args) {
      const size_t count = isPack(each) ? (actuals.size() - singles) / packs : 1;
      infer(each, isPack(each) ? types_.pack(actuals.subspan(at, count)) : actuals[at], bindings, exact);
      at += count;
    }
    return;
  }
  // Each element gives the pattern's packs one element.
  for (const Type pack : TypeSpan(pattern->args).subspan(1)) {
    if (!pack->is(TypeKind::Parameter)) continue;
    Types elements;
    for (const Type each : actuals) {
      Bindings one({}, bindings.args.size());
      infer(pattern->element(), isPack(each) ? types_.each(each) : each, one, exact);
      const Type element = one.args[pack->decl->index];
      if (element == nullptr) return;
      elements.push_back(isPack(each) ? types_.expand(element, {&each, 1}) : element);
    }
    bind(pack->decl->index, types_.pack(elements), bindings, true);
  }
}

void Solver::infer(Type pattern, Type actual, Bindings& bindings, bool exact) {
  if (!pattern->generic || (actual->kind >= TypeKind::Null && actual->kind <= TypeKind::Unknown)) return;
  switch (pattern->kind) {
    case TypeKind::Parameter: return bind(pattern->decl->index, actual, bindings, exact || isPack(pattern));
    case TypeKind::Each: return infer(pattern->element(), actual, bindings, exact);
    case TypeKind::Pack:
    case TypeKind::Expand: return inferPack(pattern, actual, bindings, exact);
    case TypeKind::Member:
    case TypeKind::Operation:
    case TypeKind::Query: return;
    default: break;
  }
  if (pattern->kind == actual->kind && pattern->decl == actual->decl && pattern->args.size() == actual->args.size()) {
    for (size_t i = 0; i < pattern->args.size(); ++i)
      infer(pattern->args[i], actual->args[i], bindings, exact || i > 0 || !isShaped(pattern));
  } else if (exact) {
    return;
  } else if (isShaped(pattern)) {
    if (isShaped(actual) || actual->kind == TypeKind::Struct) return;
    infer(pattern->element(), actual, bindings);
    for (const Type size : TypeSpan(pattern->args).subspan(1)) infer(size, types_.integer(1), bindings);
  } else if (const Type value = optionalValue(pattern)) {
    infer(value, actual, bindings);
  } else if (const Type contents = bufferContents(actual)) {
    infer(pattern, contents, bindings);
  } else if (const Type function = asFunction(actual, pattern)) {
    infer(pattern->args[0], function->args[0], bindings);
    infer(pattern->args[1], function->args[1], bindings, true);
  } else if (pattern->decl != nullptr) {
    const Types found = conformances(actual, pattern->decl);
    if (!found.empty()) infer(pattern, found.front(), bindings, true);
  }
}

void Solver::inferFromConstraint(const Constraint& constraint, Bindings& bindings) {
  const Type subject = constraint.subject;
  const Type bound = constraint.bound;
  if (bound == nullptr || constraint.kind == Constraint::Kind::Converts) return;
  const bool equates = constraint.kind == Constraint::Kind::Equals;
  if (equates && !isPack(subject) && isKnown(bound, bindings))
    infer(subject, substitute(bound, bindings.args), bindings, true);
  if (!isKnown(subject, bindings)) return;
  if (!isKnown(bound, bindings)) {
    // A subject such as `T.Element` means nothing yet if `T` breaks another constraint.
    const bool isSound = !subject->is(TypeKind::Member) || !subject->args.back()->is(TypeKind::Parameter) ||
                         !conformances(substitute(subject->args.back(), bindings.args), subject->decl->parent).empty();
    if (isSound) infer(bound, substitute(subject, bindings.args), bindings, equates);
    return;
  }
  if (equates || constraint.optional || !subject->is(TypeKind::Parameter) || bindings.settled[subject->decl->index])
    return;

  Type& argument = bindings.args[subject->decl->index];
  if (!scalarOf(argument)->is(TypeKind::Scalar) || ir::isFloat(scalarOf(argument)->scalar)) return;
  const Type wanted = substitute(bound, bindings.args);
  if (!wanted->is(TypeKind::Interface) || !wanted->decl->isBuiltIn() || conforms(argument, wanted)) return;
  for (const ir::TypeId each : kWidenings) {
    const Type wider = types_.withScalar(argument, types_.scalar(each));
    if (conversionCost(argument, wider) < cost::kNarrowing && conforms(wider, wanted)) {
      // slangc widens only a scalar, so for a vector any other overload comes first.
      const bool isLastResort = isShaped(argument) && !subject->decl->isBuiltIn();
      bindings.widening += isLastResort ? cost::kLastResort : conversionCost(argument, wider);
      argument = wider;
      return;
    }
  }
}

bool Solver::complete(Decl* decl, Bindings& bindings) {
  const auto unknown = [&] { return std::ranges::count(bindings.args, nullptr); };
  for (ptrdiff_t before = -1; before != unknown() && before != 0;) {
    before = unknown();
    // NOLINTNEXTLINE(modernize-loop-convert): checking a header may add to them
    for (size_t i = 0; i < decl->constraints.size(); ++i) inferFromConstraint(decl->constraints[i], bindings);
  }
  for (Decl* parameter : decl->generics) {
    Type& argument = bindings.args[parameter->index];
    if (argument != nullptr) continue;
    const Type fallback = parameter->isPack ? types_.pack({}) : model_.define(parameter)->constant;
    if (fallback == nullptr || !isKnown(fallback, bindings)) return false;
    argument = substitute(fallback, bindings.args);
  }
  return unknown() == 0;
}

}  // namespace ombre::sema
