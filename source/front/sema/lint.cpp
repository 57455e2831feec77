#include "front/sema/lint.h"

#include <algorithm>

#include "front/sema/attributes.h"
#include "front/sema/solver.h"

namespace ombre::sema {

void Linter::visit(Decl* decl) {
  if (decl->syntax == nullptr || decl->definition != Progress::Done) return;
  checkAttributes(model_, *decl);
  if (decl->is(DeclKind::Function) && decl->body != nullptr && decl->generics.empty()) findSecondBody(decl);
  if (decl->is(DeclKind::Struct) || decl->is(DeclKind::Extension)) findFieldsWithoutDerivatives(decl);
}

void Linter::findSecondBody(Decl* function) {
  if (!function->syntax->constraints.empty() || function->has(Modifier::Extern) || function->has(Modifier::Postfix) ||
      function->marked("__specialized_for_target") || function->marked("OverloadRank") || function->marked("require"))
    return;
  Types parameters{model_.types.integer(function->signature.hasThis ? 1 : 0)};
  for (const Parameter& each : function->signature.parameters)
    parameters.insert(parameters.end(), {each.type, model_.types.integer(each.writes() ? 1 : 0)});
  const auto [first, isNew] =
      bodies_.try_emplace({function->module, function->parent, function->name, parameters}, function);
  if (isNew) return;
  Message message{function->loc,
                  fmt::format("`{}` is defined twice with these parameters; remove or rename one", function->name)};
  model_.report(std::move(message.note(first->second->loc, "the other is here")));
}

void Linter::findFieldsWithoutDerivatives(Decl* container) {
  Solver solver(model_, container);
  const Type type = model_.selfType(container);
  const auto inherits = [&](std::string_view interface) {
    return std::ranges::any_of(container->bases, [&](Type base) { return solver.conforms(base, interface); });
  };
  if (!type->is(TypeKind::Struct) || container->bases.empty() || !inherits("IDifferentiable")) return;
  if (inherits("IDifferentiablePtrType"))
    fail(container->loc, "`{}` cannot be both IDifferentiable and IDifferentiablePtrType; keep one", spell(type));
  for (Decl* field : model_.define(type->decl)->fields) {
    const Differentiable how =
        solver.differentiability({solver.typeOf({field, type->args}), {}, field->has(Modifier::NoDiff)});
    if (how == Differentiable::No || solver.derivativeField(type, field) != nullptr) continue;
    Message message{field->loc,
                    fmt::format("the derivative of `{}` is zero, since `{}` has no field for it; name one of the right "
                                "type with [DerivativeMember], or mark this `no_diff`",
                                field->name, spell(solver.differential(type)))};
    if (how == Differentiable::Pointer)
      message.text = fmt::format(
          "the derivative of `{}` is lost, since a value cannot hold that of a pointer; pass it on its own, or mark it "
          "`no_diff`",
          field->name);
    if (!field->marked("DerivativeMember")) message.warning = "lost-derivative";
    model_.report(std::move(message));
  }
}

}  // namespace ombre::sema
