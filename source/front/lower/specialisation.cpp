// Specialisation constants as generic arguments and as the lengths of arrays.

#include <algorithm>

#include "front/lower/body.h"

namespace ombre::lower {

using sema::TypeKind;

void refuseSpecialisedLength(Type type, SourceLoc loc) {
  if (!hasSpecialisedLength(type)) return;
  sema::requireLinked(type, loc);
  sema::fail(loc,
             "a specialisation constant decides the length of `{}`, so it must be a variable of its own that is used "
             "element by element, or passed as `out` or `inout`",
             spell(type));
}

void ModuleLowering::appendLength(Type term, std::vector<ir::LengthStep>& steps, SourceLoc loc) {
  using enum ir::Op;
  constexpr ir::Op kAllowed[] = {Add, Sub, Mul, Div, Rem, Neg, Not, And, Or, Xor, Shl, Shr, Min, Max, Convert};
  if (term->is(TypeKind::Constant)) return steps.push_back({Const, false, static_cast<uint32_t>(term->bits)});
  const bool isLeaf = term->is(TypeKind::Parameter);
  const ir::TypeId scalar = isLeaf ? types(term->decl->type) : term->scalar;
  const bool isAllowed = isLeaf || (term->is(TypeKind::Operation) && std::ranges::count(kAllowed, term->op) > 0);
  if (!isAllowed || (scalar != ir::kI32 && scalar != ir::kU32))
    sema::fail(loc, "a length that specialisation constants decide may use only arithmetic on `int` and `uint`");
  for (const Type each : term->args) appendLength(each, steps, loc);
  if (isLeaf) return steps.push_back({Global, scalar == ir::kI32, global({term->decl}).index});
  if (term->op != Convert) steps.push_back({term->op, scalar == ir::kI32});
}

ir::GlobalId ModuleLowering::specialisedArray(const Decl& variable, Type type) {
  sema::requireLinked(type, variable.loc);
  if (variable.value != nullptr || (variable.is(sema::DeclKind::Global) && !variable.has(sema::Modifier::Static) &&
                                    !variable.has(sema::Modifier::GroupShared)))
    refuseSpecialisedLength(type, variable.loc);
  ir::Global array{.name = std::string(variable.name),
                   .type = types(type),
                   .kind = ir::GlobalKind::Shared,
                   .loc = variable.loc,
                   .isVolatile = variable.has(sema::Modifier::Volatile),
                   .isPerThread = !variable.has(sema::Modifier::GroupShared)};
  appendLength(type->args[1], array.length, variable.loc);
  return module().globals.add(std::move(array));
}

ir::Value BodyLowering::specialised(Type term, ir::TypeId type) {
  if (term->is(TypeKind::Parameter)) return convert(b_.load(b_.global(owner_.global({term->decl}))), type);
  if (term->op == ir::Op::Convert) {
    const Type operand = term->element();
    const ir::TypeId from = operand->is(TypeKind::Parameter) ? types_(operand->decl->type) : operand->scalar;
    return convert(convert(constant(operand, from), term->scalar), type);
  }
  std::vector<ir::Value> operands;
  for (const Type each : term->args)
    operands.push_back(constant(each, term->op == ir::Op::Select && operands.empty() ? ir::kBool : term->scalar));
  return convert(emit(term->op, ir::has(term->op, ir::kCompares) ? ir::kBool : term->scalar, operands), type);
}

}  // namespace ombre::lower
