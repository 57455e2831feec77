#pragma once

#include "front/sema/context.h"

// How a type meets the requirements of its interfaces.
namespace ombre::sema {

using Forwarding = Callback<Expr*(Context& inside, const Exprs& parameters)>;

/// A function with a requirement's signature that does what the conforming type has for it.
Decl* witnessOf(SemanticModel& model, const DeclRef& requirement);
/// A function that casts the one concrete type to the other.
Decl* castFunction(SemanticModel& model, Type from, Type to, SourceLoc loc);
/// A function within `parent` whose one statement `forward` makes from its parameters. Null if that gives null.
Decl* makeForwarder(Context& context, Decl* parent, std::string_view name, SourceLoc loc, Signature signature,
                    const Forwarding& forward);
/// Whether this container has all that its interfaces require.
void checkRequirements(Context& context);

}  // namespace ombre::sema
