#include <algorithm>

#include "front/sema/model.h"

namespace ombre::sema {
namespace {

bool mentionsVisibility(syntax::List<syntax::Decl> decls) {
  return std::ranges::any_of(decls, [](const syntax::Decl* decl) {
    const syntax::Modifiers modifiers = decl->modifiers;
    if (modifiers.has(Modifier::Public) || modifiers.has(Modifier::Private) || modifiers.has(Modifier::Internal))
      return true;
    if (const auto* space = decl->as<syntax::NamespaceDecl>()) return mentionsVisibility(space->members);
    if (const auto* type = decl->as<syntax::StructDecl>()) return mentionsVisibility(type->members);
    return decl->kind == syntax::DeclKind::Module;
  });
}

/// One inside a namespace holds for the whole module, as any other does.
std::vector<const syntax::ImportDecl*> importsIn(const syntax::Decl& decl) {
  if (const auto* imported = decl.as<syntax::ImportDecl>(); imported != nullptr && !imported->includes)
    return {imported};
  std::vector<const syntax::ImportDecl*> found;
  if (const auto* space = decl.as<syntax::NamespaceDecl>())
    for (const syntax::Decl* member : space->members) std::ranges::copy(importsIn(*member), std::back_inserter(found));
  return found;
}

void addOnce(std::vector<const Module*>& modules, const Module& module) {
  if (std::ranges::count(modules, &module) > 0) return;
  modules.push_back(&module);
  for (const Module* each : module.exported) addOnce(modules, *each);
}

}  // namespace

void SemanticModel::load(Module& module, std::span<const syntax::File* const> files) {
  const Deeper deeper(*this, files.empty() ? SourceLoc() : files.front()->source->start);
  loading_.push_back(&module);
  for (const syntax::File* file : files) addFile(module, *file);
  for (size_t i = 0; i < module.files.size(); ++i) addIncludedFiles(module, *module.files[i]);
  for (const syntax::File* file : module.files) {
    if (mentionsVisibility(file->decls)) module.publicByDefault = false;
    module.languageVersion = std::max(module.languageVersion, file->languageVersion);
  }
  for (const syntax::File* file : module.files) {
    for (const syntax::Decl* decl : file->decls) {
      attempt([&] {
        for (const syntax::ImportDecl* each : importsIn(*decl)) import(module, *each, *file);
        if (decl->kind != syntax::DeclKind::Import) declare(*decl, root_, &module);
      });
    }
  }
  loading_.pop_back();
}

void SemanticModel::addFile(Module& module, const syntax::File& file) {
  if (moduleOfFile_.emplace(&file, &module).second) module.files.push_back(&file);
}

void SemanticModel::addIncludedFiles(Module& module, const syntax::File& file) {
  for (const syntax::Decl* decl : file.decls) {
    const auto* included = decl->as<syntax::ImportDecl>();
    if (included == nullptr || !included->includes) continue;
    if (const syntax::File* part = reader_.import(*included, file)) {
      addFile(module, *part);
    } else {
      report(
          {decl->loc, fmt::format("cannot find the file `{}`; check its name, or add its folder with -I", decl->name)});
    }
  }
}

void SemanticModel::import(Module& module, const syntax::ImportDecl& decl, const syntax::File& from) {
  const syntax::File* file = reader_.import(decl, from);
  const bool builtIn = file == nullptr;
  if (builtIn) file = library_.module(decl.name);
  if (file == nullptr)
    fail(decl.loc, "cannot find the module `{}`; check its name, or add its folder with -I", decl.name);

  if (!moduleOfFile_.contains(file))
    load(modules_.emplace_back(Module{.name = decl.name, .builtIn = builtIn}), {&file, 1});
  const Module* imported = moduleOfFile_[file];
  if (imported == &module) return;
  addOnce(module.imports, *imported);
  module.importedBy[&decl] = imported;
  if (decl.modifiers.has(Modifier::Exported)) addOnce(module.exported, *imported);
  // SlangPy lets the parts of a program import the file that it loads.
  if (imported != loading_.front() && std::ranges::count(loading_, imported) > 0)
    fail(decl.loc, "`{}` imports this module in turn; move what both need to a third", decl.name);
}

}  // namespace ombre::sema
