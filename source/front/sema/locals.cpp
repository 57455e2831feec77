#include "front/sema/locals.h"

#include "front/sema/constants.h"
#include "front/sema/lambdas.h"

namespace ombre::sema {

Scope::Scope(Context& context, SourceLoc begin, SourceLoc end)
    : begin(begin),
      end(end),
      firstLocal(context.locals.all.size()),
      firstUsing_(context.locals.usings.size()),
      locals_(context.locals),
      current_(locals_.scope, this) {}

Scope::~Scope() {
  locals_.usings.resize(firstUsing_);
  for (; locals_.all.size() > firstLocal; locals_.all.pop_back())
    locals_.byName.find(locals_.all.back()->name)->second.pop_back();
}

void addLocal(Context& context, Decl* local) {
  std::vector<size_t>& namesakes = context.locals.byName[local->name];
  if (!local->name.empty() && !namesakes.empty() && namesakes.back() >= context.locals.scope->firstLocal) {
    Message message{local->loc, fmt::format("`{}` is declared twice; rename one", local->name)};
    context.model().report(std::move(message.note(context.locals.all[namesakes.back()]->loc, "the other is here")));
  }
  local->scopeBegin = context.locals.scope->begin;
  local->scopeEnd = context.locals.scope->end;
  namesakes.push_back(context.locals.all.size());
  context.locals.all.push_back(local);
}

Decl* findLocal(const Context& context, std::string_view name) {
  const auto found = context.locals.byName.find(name);
  return found != context.locals.byName.end() && !found->second.empty() ? context.locals.all[found->second.back()]
                                                                        : nullptr;
}

Expr* useLocal(Context& context, Decl* local, SourceLoc loc) {
  if (local->type == nullptr) throw AlreadyReported();
  if (context.function.decl != nullptr && context.function.decl->parent->isLambda &&
      local->parent != context.function.decl)
    return local->constant != nullptr ? constantOf(context, local->constant, local->type, loc)
                                      : capture(context, local, loc);
  Expr* use = context.make(ExprKind::Local, local->type, loc);
  use->ref.decl = local;
  use->assignable = !local->isConst;
  return use;
}

Expr* useThis(Context& context, SourceLoc loc) {
  Decl* self = findLocal(context, "this");
  if (self != nullptr && context.decl()->is(DeclKind::Field)) context.decl()->usesThis = true;
  return self != nullptr ? useLocal(context, self, loc) : nullptr;
}

}  // namespace ombre::sema
