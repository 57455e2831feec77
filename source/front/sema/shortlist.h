#pragma once

#include "front/sema/context.h"

// Long lists of overloads differ in the struct that they take first. These tests spare matching most of such a list.
namespace ombre::sema {

constexpr size_t kMostCandidatesShown = 6;

bool cannotTake(Context& context, const Decl& function, bool hasReceiver, const Exprs& arguments);
Decls shortlist(Context& context, std::span<Decl* const> all, const Exprs& arguments);

}  // namespace ombre::sema
