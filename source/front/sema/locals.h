#pragma once

#include "front/sema/context.h"

// A function's variables and their scopes.
namespace ombre::sema {

/// The locals that are declared while it lasts.
class Scope {
 public:
  Scope(Context& context, SourceLoc begin, SourceLoc end);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  const SourceLoc begin;
  const SourceLoc end;
  const size_t firstLocal;

 private:
  const size_t firstUsing_;
  Locals& locals_;
  Override<const Scope*> current_;
};

void addLocal(Context& context, Decl* local);
Decl* findLocal(const Context& context, std::string_view name);
Expr* useLocal(Context& context, Decl* local, SourceLoc loc);
Expr* useThis(Context& context, SourceLoc loc);

}  // namespace ombre::sema
