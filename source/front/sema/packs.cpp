#include "front/sema/packs.h"

#include <algorithm>

#include "front/sema/constants.h"
#include "front/sema/names.h"
#include "front/sema/places.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

constexpr std::pair<std::string_view, Query> kPackQueries[] = {{"__first", Query::First},
                                                               {"__last", Query::Last},
                                                               {"__trimFirst", Query::TrimFirst},
                                                               {"__trimLast", Query::TrimLast}};

Type packOf(Type type) { return type->is(TypeKind::Tuple) ? type->element() : type; }

}  // namespace

Meaning checkEach(Context& context, const syntax::KeywordExpr& source) {
  Expansion* expansion = context.expansion;
  if (expansion == nullptr) fail(source.loc, "`each` belongs within an `expand`");
  const Meaning operand = meaningOf(context, *source.operand);
  const Type pack = packOf(operand.value != nullptr ? operand.value->type : asType(context, operand));
  if (!isPack(pack)) fail(source.loc, "`each` needs a pack or a tuple, not `{}`", spell(pack));

  if (pack->is(TypeKind::Pack) && !pack->args.empty() && std::ranges::none_of(pack->args, isPack)) {
    if (expansion->length.value_or(pack->args.size()) != pack->args.size())
      fail(source.loc, "packs that are expanded together differ in length");
    expansion->length = pack->args.size();
    if (operand.value == nullptr) return {.type = pack->args[expansion->element]};
    return {.value = elementOf(context, operand.value, expansion->element)};
  }
  expansion->packs.push_back(pack);
  if (operand.value == nullptr) return {.type = context.types().each(pack)};
  Expr* part = context.make(ExprKind::Each, context.types().each(pack), source.loc, {operand.value});
  part->assignable = operand.value->assignable;
  return {.value = part};
}

Meaning checkExpand(Context& context, const syntax::KeywordExpr& source) {
  Expansion expansion;
  const Override current(context.expansion, &expansion);
  const Meaning pattern = meaningOf(context, *source.operand);
  if (expansion.length.has_value() == !expansion.packs.empty())
    fail(source.loc, "`expand` needs an `each`, and all of them over generic packs or all over known ones");

  if (expansion.length) {
    Exprs values;
    Types types;
    for (Meaning each = pattern;; each = meaningOf(context, *source.operand)) {
      types.push_back(each.value != nullptr ? values.emplace_back(each.value)->type : asType(context, each));
      if (++expansion.element == expansion.length) break;
    }
    if (values.empty()) return {.type = context.types().pack(types)};
    return {.value = context.make(ExprKind::Construct, context.types().pack(types), source.loc, std::move(values))};
  }
  if (pattern.value == nullptr) return {.type = context.types().expand(asType(context, pattern), expansion.packs)};
  Expr* pack = context.make(ExprKind::Expand, context.types().expand(pattern.value->type, expansion.packs), source.loc,
                            {pattern.value});
  pack->term = context.types().expand(context.voidType(), expansion.packs);
  return {.value = pack};
}

std::optional<Meaning> packQuery(Context& context, const syntax::CallExpr& source) {
  const auto* name = source.callee->as<syntax::NameExpr>();
  if (name == nullptr || source.arguments.size() != 1) return {};

  const auto* found = std::ranges::find(kPackQueries, name->name, [](const auto& each) { return each.first; });
  if (found == std::end(kPackQueries)) return {};

  const Query which = found->second;
  const Meaning operand = meaningOf(context, *source.arguments[0]);
  const Type whole = operand.value != nullptr ? operand.value->type : asType(context, operand);
  if (!isPack(packOf(whole))) fail(source.loc, "`{}` needs a pack or a tuple, not `{}`", name->name, spell(whole));
  Type part = context.query(which, {packOf(whole)});
  if (whole->is(TypeKind::Tuple) && isPack(part)) part = context.types().make(TypeKind::Tuple, {part});
  if (operand.value == nullptr) return Meaning{.type = part};
  if (operand.value->is(ExprKind::Constant) && whole->is(TypeKind::Expand)) {
    const Type term = context.query(which, {operand.value->term});
    return Meaning{
        .value = constantOf(context, term,
                            isPack(term) ? context.types().expand(whole->element(), {&term, 1}) : whole->element(),
                            source.loc)};
  }
  Expr* slice = context.make(ExprKind::Slice, part, source.loc, {operand.value});
  slice->index = static_cast<uint32_t>(which);
  return Meaning{.value = slice};
}

Expr* gather(Context& context, std::span<Expr* const> elements, SourceLoc loc) {
  if (elements.size() == 1 && isPack(elements[0]->type)) return elements[0];
  Types types;
  for (const Expr* each : elements) types.push_back(each->type);
  Expr* pack = context.make(ExprKind::Construct, context.types().pack(types), loc, {elements.begin(), elements.end()});
  pack->assignable = std::ranges::all_of(elements, &Expr::assignable);
  return pack;
}

}  // namespace ombre::sema
