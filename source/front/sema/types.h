#pragma once

#include "front/sema/context.h"

// Types and generic arguments, from their syntax.
namespace ombre::sema {

Type checkType(Context& context, const syntax::Expr& source);
Type checkAliased(Context& context, const Decl& alias, const syntax::Expr& source);
bool saysNoDiff(const syntax::Expr* type);
/// With the order in memory that `row_major` or `column_major` gives, if one is among the modifiers.
Type inOrder(Context& context, Type type, syntax::Modifiers modifiers, SourceLoc loc);
Type asType(Context& context, const Meaning& meaning);
Type genericArgument(Context& context, const syntax::Expr& source);
Meaning applyGeneric(Context& context, const syntax::GenericExpr& source);
/// Gives the explicit arguments to the parameters of `decl`. False if they are too many or of the wrong sort.
bool bindExplicit(Context& context, Decl* decl, TypeSpan arguments, Bindings& bindings);
Type instantiate(Context& context, const Candidate& generic, const Meaning& meaning);
void requireConstraints(Context& context, const DeclRef& ref, SourceLoc loc);
Type arrayOf(Context& context, Type element, const syntax::IndexExpr& source);
Type functionType(Context& context, const syntax::FunctionTypeExpr& source);
/// What an `IBufferDataLayout` stands for. The default for any other type.
ir::Packing packingOf(SemanticModel& model, Type layout);
/// What a struct of the library's stands for, if it is a resource.
std::optional<ir::Resource> resourceOf(SemanticModel& model, Type type);

}  // namespace ombre::sema
