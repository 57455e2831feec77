#pragma once

#include "front/sema/context.h"

// Messages about names that lookup does not find.
namespace ombre::sema {

[[noreturn]] void failToFind(Context& context, std::string_view name, SourceLoc loc);
[[noreturn]] void failToFindMember(Context& context, Type type, std::string_view name, SourceLoc loc);
[[noreturn]] void failToFindIn(const Decl& space, std::string_view name, SourceLoc loc);

}  // namespace ombre::sema
