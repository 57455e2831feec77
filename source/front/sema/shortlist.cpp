#include "front/sema/shortlist.h"

#include <algorithm>

namespace ombre::sema {
namespace {

bool isUsersStruct(Type type) { return type->is(TypeKind::Struct) && !type->generic && !type->decl->isBuiltIn(); }

/// The user's struct that a function takes first, or null.
Type firstStruct(const Decl& function, bool hasReceiver) {
  if (function.header != Progress::Done || !function.isCallable()) return nullptr;
  const std::vector<Parameter>& parameters = function.signature.parameters;
  const size_t first = hasReceiver && function.signature.hasThis ? 1 : 0;
  return first < parameters.size() && isUsersStruct(parameters[first].type) ? parameters[first].type : nullptr;
}

/// Whether the first argument converts to no struct of the user's but its own.
bool startsWithExactType(Context& context, const Exprs& arguments) {
  if (arguments.empty() || context.model().hasImplicitConstructors()) return false;
  const Type given = arguments[0]->type;
  if (isUsersStruct(given)) return given->decl->header == Progress::Done && given->decl->bases.empty();
  return !given->generic && context.isNumeric(given);
}

}  // namespace

bool cannotTake(Context& context, const Decl& function, bool hasReceiver, const Exprs& arguments) {
  const Type wanted = firstStruct(function, hasReceiver);
  return wanted != nullptr && startsWithExactType(context, arguments) && wanted != arguments[0]->type;
}

Decls shortlist(Context& context, std::span<Decl* const> all, const Exprs& arguments) {
  if (all.size() <= kMostCandidatesShown || !startsWithExactType(context, arguments)) return {all.begin(), all.end()};
  std::unordered_map<Type, Decls>& byStruct = context.model().overloads[{all[0], all.size()}];
  if (byStruct.empty()) {
    const auto isUnchecked = [](const Decl* each) { return each->header != Progress::Done; };
    if (std::ranges::any_of(all, isUnchecked)) return {all.begin(), all.end()};
    // The first few stay, for the message if nothing fits.
    for (size_t i = 0; i < all.size(); ++i)
      byStruct[i < kMostCandidatesShown ? nullptr : firstStruct(*all[i], false)].push_back(all[i]);
  }
  Decls listed;
  std::ranges::merge(byStruct[nullptr], byStruct[arguments[0]->type], std::back_inserter(listed), {}, &Decl::serial,
                     &Decl::serial);
  return listed;
}

}  // namespace ombre::sema
