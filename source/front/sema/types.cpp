#include "front/sema/types.h"

#include <algorithm>

#include "front/sema/constants.h"
#include "front/sema/expressions.h"
#include "front/sema/names.h"

namespace ombre::sema {
namespace {

bool isValueTerm(Type term) {
  switch (term->kind) {
    case TypeKind::Constant:
    case TypeKind::Operation: return true;
    case TypeKind::Parameter: return !term->decl->is(DeclKind::TypeParameter);
    case TypeKind::Member: return term->decl->is(DeclKind::Global);
    case TypeKind::Query: return term->query < Query::First || isValueTerm(term->element());
    case TypeKind::Pack:
    case TypeKind::Expand:
    case TypeKind::Each: return !term->args.empty() && isValueTerm(term->element());
    default: return false;
  }
}

/// A generic argument or an array's size.
Type requireArgument(Context& context, const Expr* value) {
  const Override admitting(context.admitsSpecialisation, true);
  return requireTerm(context, value);
}

}  // namespace

Type checkType(Context& context, const syntax::Expr& source) { return asType(context, meaningOf(context, source)); }

Type asType(Context& context, const Meaning& meaning) {
  if (meaning.type != nullptr) return meaning.type;
  if (meaning.candidates.empty() || meaning.isFunction()) {
    if (meaning.name.empty()) fail(meaning.loc, "a type is needed here");
    fail(meaning.loc, "`{}` is not a type", meaning.name);
  }
  // Within a generic type, its bare name has its own arguments.
  Decl* generic = meaning.candidates[0].ref.decl;
  for (const Decl* scope = context.decl(); scope != nullptr && generic->is(DeclKind::Struct); scope = scope->parent)
    if (scope == generic) return context.model().selfType(generic);
  return instantiate(context, meaning.candidates[0], meaning);
}

Type inOrder(Context& context, Type type, syntax::Modifiers modifiers, SourceLoc loc) {
  if (!modifiers.has(Modifier::RowMajor) && !modifiers.has(Modifier::ColumnMajor)) return type;
  if (isAbstract(type)) fail(loc, "`{}` may not be a matrix, so it has no order; give its argument one", spell(type));
  return context.types().withOrder(
      type, modifiers.has(Modifier::RowMajor) ? ir::MatrixOrder::RowMajor : ir::MatrixOrder::ColumnMajor);
}

bool saysNoDiff(const syntax::Expr* type) {
  const auto* modified = type != nullptr ? type->as<syntax::ModifiedTypeExpr>() : nullptr;
  return modified != nullptr && modified->modifiers.has(Modifier::NoDiff);
}

Type checkAliased(Context& context, const Decl& alias, const syntax::Expr& source) {
  if (alias.has(Modifier::NoDiff) || saysNoDiff(&source))
    fail(source.loc, "an alias cannot hold `no_diff`; write it on each parameter, field or result");
  return inOrder(context, checkType(context, source), alias.modifiers, alias.loc);
}

Type genericArgument(Context& context, const syntax::Expr& source) {
  if (saysNoDiff(&source))
    fail(source.loc, "a generic argument cannot hold `no_diff`; write it on the parameter, field or result");
  const Meaning found = meaningOf(context, source);
  return found.value != nullptr ? requireArgument(context, found.value) : asType(context, found);
}

Meaning applyGeneric(Context& context, const syntax::GenericExpr& source) {
  Meaning base = meaningOf(context, *source.base);
  if (base.candidates.empty() || base.genericArguments) fail(base.loc, "`{}` is not generic", base.name);
  Types& arguments = base.genericArguments.emplace();
  for (const syntax::Expr* each : source.arguments) {
    const Type argument = genericArgument(context, *each);
    const TypeSpan parts = elementsOf(argument);
    arguments.insert(arguments.end(), parts.begin(), parts.end());
  }
  if (base.isFunction()) return base;
  // A matrix's layout is no part of its type here, so code that is generic in it has nothing to infer.
  if (base.candidates[0].ref.decl->makes == TypeKind::Matrix && arguments.size() == 4) {
    if (!arguments.back()->is(TypeKind::Parameter))
      fail(source.loc, "a layout among a matrix's arguments is not supported; use `row_major` or `column_major`");
    context.model().define(arguments.back()->decl)->constant = context.types().integer(0);
    arguments.pop_back();
  }
  return {.loc = base.loc,
          .name = base.name,
          .type = instantiate(context, base.candidates[0], base),
          .receiver = base.receiver};
}

bool bindExplicit(Context& context, Decl* decl, TypeSpan arguments, Bindings& bindings) {
  const auto packs = static_cast<size_t>(std::ranges::count_if(decl->generics, &Decl::isPack));
  const size_t spare = arguments.size() - std::min(arguments.size(), decl->generics.size() - packs);
  for (Decl* parameter : decl->generics) {
    if (arguments.empty()) break;
    const bool wantsValue = parameter->is(DeclKind::ValueParameter);
    const auto fits = [&](Type each) {
      return isValueTerm(each) == wantsValue || (each->is(TypeKind::Pack) && each->args.empty());
    };
    size_t count = 1;
    if (parameter->isPack) {
      // Packs of one sort share the arguments equally.
      const auto alike = std::ranges::count_if(decl->generics, [&](const Decl* each) {
        return each->isPack && each->kind == parameter->kind && each->index >= parameter->index;
      });
      const auto run = static_cast<size_t>(std::ranges::find_if_not(arguments, fits) - arguments.begin());
      count = std::min(run, spare) / alike;
    }
    const TypeSpan taken = arguments.first(count);
    if (!std::ranges::all_of(taken, fits) || (!parameter->isPack && isPack(taken[0]))) return false;
    bindings.args[parameter->index] = parameter->isPack ? context.types().pack(taken) : taken[0];
    bindings.settled[parameter->index] = true;
    arguments = arguments.subspan(count);
  }
  return arguments.empty();
}

Type instantiate(Context& context, const Candidate& generic, const Meaning& meaning) {
  Decl* decl = generic.ref.decl;
  DeclRef ref = generic.ref;
  if (!decl->generics.empty()) {
    Bindings bindings(ref.args, decl->arity());
    const bool fits = bindExplicit(context, decl, meaning.genericArguments.value_or(Types()), bindings);
    if (!fits || (std::ranges::count(bindings.args, nullptr) > 0 &&
                  !context.complete(context.model().resolve(decl), bindings))) {
      const Types own = context.model().ownArguments(decl);
      fail(meaning.loc, "these generic arguments do not fit `{}<{}>`", decl->name,
           spell(TypeSpan(own).subspan(decl->firstGeneric)));
    }
    ref.args = std::move(bindings.args);
    if (context.function.decl != nullptr && !context.function.decl->isBuiltIn()) {
      requireConstraints(context, ref, meaning.loc);
    } else {
      context.model().requireConstraints(ref, context.decl(), meaning.loc);
    }
  }
  if (decl->is(DeclKind::Alias)) return context.typeOf(ref);
  // There is one pair for a matrix of either order, as in slangc.
  if (decl->isBuiltIn() && decl->name == "DifferentialPair") ref.args[0] = context.reduce(ref.args[0]);
  const Type type = context.types().nominal(decl, std::move(ref.args));
  // A matrix may have any number of rows, as in slangc.
  const Type width = isShaped(type) ? type->args[type->is(TypeKind::Matrix) ? 2 : 1] : nullptr;
  if (width != nullptr && width->is(TypeKind::Constant) && width->bits > 4)
    fail(meaning.loc, "a vector or a matrix's row has from 1 to 4 components, not {}; use an array", width->integer());
  return type;
}

void requireConstraints(Context& context, const DeclRef& ref, SourceLoc loc) {
  context.model().resolve(ref.decl);
  if (const std::optional<Constraint> broken = context.brokenConstraint(ref))
    fail(loc, "{}, as `{}` requires", spell(*broken), nameOf(*ref.decl));
}

Type arrayOf(Context& context, Type element, const syntax::IndexExpr& source) {
  if (source.indices.size() > 1) fail(source.loc, "an array has one size in each pair of brackets");
  if (element->is(ir::kVoid)) fail(source.loc, "there are no arrays of `void`");
  const Type size = source.indices.empty() ? context.types().integer(kUnsized)
                                           : requireArgument(context, checkValue(context, *source.indices[0]));
  if (size->is(TypeKind::Constant) && (size->scalar != ir::kI64 || size->integer() < 0 || size->integer() > kUnsized))
    fail(source.indices[0]->loc, "an array's size must be a whole number from 0 to {}", kUnsized - 1);
  return context.types().make(TypeKind::Array, {element, size});
}

Type functionType(Context& context, const syntax::FunctionTypeExpr& source) {
  Types parameters;
  for (const syntax::Expr* each : source.parameters) parameters.push_back(checkType(context, *each));
  return context.model().coreType("IFunc", {checkType(context, *source.result), context.types().pack(parameters)});
}

ir::Packing packingOf(SemanticModel& model, Type layout) {
  const syntax::Attribute* packing = layout->is(TypeKind::Struct) ? layout->decl->attribute("__packing") : nullptr;
  if (packing == nullptr) return ir::Packing::Default;
  return static_cast<ir::Packing>(integerWithin(model, layout->decl, *packing->arguments[0]));
}

std::optional<ir::Resource> resourceOf(SemanticModel& model, Type type) {
  const syntax::Attribute* attribute = type->is(TypeKind::Struct) ? type->decl->attribute("__resource") : nullptr;
  if (attribute == nullptr || !type->decl->isBuiltIn()) return {};
  Context inside(model, type->decl);
  constexpr int64_t kWriteOnly = 2;
  std::array<int64_t, 9> traits{};
  for (size_t i = 0; i < attribute->arguments.size(); ++i) {
    const Type term = inside.substitute(checkConstant(inside, *attribute->arguments[i]), type->args);
    traits.at(i) = term->is(TypeKind::Constant) ? term->integer() : 1;
  }
  ir::Resource resource{static_cast<ir::ResourceKind>(traits[0]),
                        traits[1] != 0,
                        {},
                        static_cast<ir::TextureShape>(traits[2]),
                        traits[3] != 0,
                        traits[4] != 0,
                        traits[5] != 0,
                        static_cast<uint8_t>(traits[6]),
                        traits[1] == kWriteOnly,
                        static_cast<uint8_t>(traits[7]),
                        static_cast<uint8_t>(traits[8]),
                        model.isCore(type, "__DynamicResource")};
  for (const Type each : type->args) resource.packing = std::max(resource.packing, packingOf(model, each));
  return resource;
}

}  // namespace ombre::sema
