#include <algorithm>

#include "front/sema/checker.h"

namespace ombre::sema {
namespace {

constexpr std::pair<std::string_view, Query> kPackQueries[] = {{"__first", Query::First},
                                                               {"__last", Query::Last},
                                                               {"__trimFirst", Query::TrimFirst},
                                                               {"__trimLast", Query::TrimLast}};

Type packOf(Type type) { return type->is(TypeKind::Tuple) ? type->element() : type; }

}  // namespace

Meaning Checker::each(const syntax::KeywordExpr& source) {
  Expansion* expansion = expansion_;
  if (expansion == nullptr) fail(source.loc, "`each` belongs within an `expand`");
  const Meaning operand = meaning(*source.operand);
  const Type pack = packOf(operand.value != nullptr ? operand.value->type : asType(operand));
  if (!isPack(pack)) fail(source.loc, "`each` needs a pack or a tuple, not `{}`", spell(pack));

  if (pack->is(TypeKind::Pack) && !pack->args.empty() && std::ranges::none_of(pack->args, isPack)) {
    if (expansion->length.value_or(pack->args.size()) != pack->args.size())
      fail(source.loc, "packs that are expanded together differ in length");
    expansion->length = pack->args.size();
    if (operand.value == nullptr) return {.type = pack->args[expansion->element]};
    return {.value = element(operand.value, expansion->element)};
  }
  expansion->packs.push_back(pack);
  if (operand.value == nullptr) return {.type = types_.each(pack)};
  Expr* part = make(ExprKind::Each, types_.each(pack), source.loc, {operand.value});
  part->assignable = operand.value->assignable;
  return {.value = part};
}

Meaning Checker::expand(const syntax::KeywordExpr& source) {
  Expansion expansion;
  const Override current(expansion_, &expansion);
  const Meaning pattern = meaning(*source.operand);
  if (expansion.length.has_value() == !expansion.packs.empty())
    fail(source.loc, "`expand` needs an `each`, and all of them over generic packs or all over known ones");

  if (expansion.length) {
    Exprs values;
    Types types;
    for (Meaning each = pattern;; each = meaning(*source.operand)) {
      types.push_back(each.value != nullptr ? values.emplace_back(each.value)->type : asType(each));
      if (++expansion.element == expansion.length) break;
    }
    if (values.empty()) return {.type = types_.pack(types)};
    return {.value = make(ExprKind::Construct, types_.pack(types), source.loc, std::move(values))};
  }
  if (pattern.value == nullptr) return {.type = types_.expand(asType(pattern), expansion.packs)};
  Expr* pack = make(ExprKind::Expand, types_.expand(pattern.value->type, expansion.packs), source.loc, {pattern.value});
  pack->term = types_.expand(voidType(), expansion.packs);
  return {.value = pack};
}

std::optional<Meaning> Checker::packQuery(const syntax::CallExpr& source) {
  const auto* name = source.callee->as<syntax::NameExpr>();
  if (name == nullptr || source.arguments.size() != 1) return {};

  const auto* found = std::ranges::find(kPackQueries, name->name, [](const auto& each) { return each.first; });
  if (found == std::end(kPackQueries)) return {};

  const Query which = found->second;
  const Meaning operand = meaning(*source.arguments[0]);
  const Type whole = operand.value != nullptr ? operand.value->type : asType(operand);
  if (!isPack(packOf(whole))) fail(source.loc, "`{}` needs a pack or a tuple, not `{}`", name->name, spell(whole));
  Type part = query(which, {packOf(whole)});
  if (whole->is(TypeKind::Tuple) && isPack(part)) part = types_.make(TypeKind::Tuple, {part});
  if (operand.value == nullptr) return Meaning{.type = part};
  if (operand.value->is(ExprKind::Constant) && whole->is(TypeKind::Expand)) {
    const Type term = query(which, {operand.value->term});
    return Meaning{.value =
                       constantOf(term, isPack(term) ? types_.expand(whole->element(), {&term, 1}) : whole->element(),
                                  source.loc)};
  }
  Expr* slice = make(ExprKind::Slice, part, source.loc, {operand.value});
  slice->index = static_cast<uint32_t>(which);
  return Meaning{.value = slice};
}

Expr* Checker::gather(std::span<Expr* const> elements, SourceLoc loc) {
  if (elements.size() == 1 && isPack(elements[0]->type)) return elements[0];
  Types types;
  for (const Expr* each : elements) types.push_back(each->type);
  Expr* pack = make(ExprKind::Construct, types_.pack(types), loc, {elements.begin(), elements.end()});
  pack->assignable = std::ranges::all_of(elements, &Expr::assignable);
  return pack;
}

}  // namespace ombre::sema
