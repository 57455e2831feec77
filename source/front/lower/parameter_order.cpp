#include "front/lower/parameter_order.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

namespace ombre::lower {
namespace {

using Scope = std::vector<const syntax::Decl*>;

/// All but the namespaces themselves.
Scope declarationsOf(const sema::Module& module) {
  const auto append = [](Scope& scope, syntax::List<syntax::Decl> decls) {
    scope.insert(scope.end(), decls.begin(), decls.end());
  };
  Scope all;
  std::deque<Scope> scopes(1);
  if (!module.files.empty()) append(scopes[0], module.files[0]->decls);
  for (size_t i = 0; i < scopes.size(); ++i) {
    std::map<std::string_view, Scope*> opened;
    for (const syntax::Decl* decl : scopes[i]) {
      if (const auto* space = decl->as<syntax::NamespaceDecl>()) {
        Scope*& inner = opened[space->name];
        if (inner == nullptr) inner = &scopes.emplace_back();
        append(*inner, space->members);
      } else {
        all.push_back(decl);
      }
    }
    for (size_t file = 1; i == 0 && file < module.files.size(); ++file)
      append(scopes.emplace_back(), module.files[file]->decls);
  }
  return all;
}

}  // namespace

sema::Decls globalsInBindingOrder(const sema::Module& main) {
  sema::Decls ordered;
  std::vector<const sema::Module*> modules{&main};
  for (size_t i = 0; i < modules.size(); ++i) {
    const sema::Module& module = *modules[i];
    std::unordered_map<const syntax::Decl*, sema::Decl*> globals;
    for (sema::Decl* each : module.decls)
      if (each->is(sema::DeclKind::Global)) globals.emplace(each->syntax, each);
    for (const syntax::Decl* each : declarationsOf(module)) {
      if (const auto global = globals.find(each); global != globals.end()) ordered.push_back(global->second);
      const auto imported = module.importedBy.find(each);
      if (imported != module.importedBy.end() && !imported->second->builtIn &&
          std::ranges::count(modules, imported->second) == 0)
        modules.push_back(imported->second);
    }
  }
  return ordered;
}

}  // namespace ombre::lower
