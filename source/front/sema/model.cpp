#include "front/sema/model.h"

#include <algorithm>

#include "base/limits.h"
#include "front/sema/definitions.h"
#include "front/sema/headers.h"
#include "front/sema/lint.h"
#include "front/sema/requirements.h"
#include "front/sema/rules.h"
#include "front/sema/types.h"

namespace ombre::sema {
namespace {

void checkWithin(SemanticModel& model, Decl* decl, void (*check)(Context&)) {
  Context context(model, decl);
  check(context);
}

}  // namespace

Deeper::Deeper(SemanticModel& model, SourceLoc loc) : Override(model.depth, model.depth + 1) {
  if (model.depth > limits::kDefinitionDepth) {
    fail(loc, "this depends on a chain of more than {} definitions; one may be defined in terms of itself",
         limits::kDefinitionDepth);
  }
}

std::string nameOf(const Decl& decl) {
  if (decl.is(DeclKind::Extension)) return decl.type != nullptr ? spell(decl.type) : "extension";
  if (decl.parent == nullptr || decl.is(DeclKind::Local) ||
      decl.parent->name.empty() != decl.parent->is(DeclKind::Extension))
    return std::string(decl.name);
  return fmt::format("{}.{}", nameOf(*decl.parent), decl.name);
}

std::string spell(std::string_view name, const Signature& signature) {
  constexpr std::string_view kPassings[] = {"", "out ", "inout ", "__ref ", "__constref "};
  std::vector<std::string> parameters;
  for (const Parameter& each : std::span(signature.parameters).subspan(signature.hasThis ? 1 : 0))
    parameters.push_back(fmt::format("{}{}", kPassings[static_cast<size_t>(each.passing)], spell(each.type)));
  return fmt::format("{} {}({})", spell(signature.result), name, fmt::join(parameters, ", "));
}

std::string spell(const Constraint& broken) {
  constexpr std::string_view kRelations[] = {"does not conform to", "is not", "does not convert to"};
  if (broken.kind == Constraint::Kind::NonEmpty) return "the pack is empty";
  return fmt::format("`{}` {} `{}`", spell(broken.subject), kRelations[static_cast<size_t>(broken.kind)],
                     spell(broken.bound));
}

void requireValue(const Decl& constant, SourceLoc use) {
  if (constant.value != nullptr) return;
  fail(use, "`{}` has no value; give it one{}", constant.name,
       constant.has(Modifier::Extern) ? ", or `export` it from a module" : "");
}

void requireLinked(Type term, SourceLoc use) {
  if (term->is(TypeKind::Parameter) && term->decl->is(DeclKind::Global) && !term->decl->isSpecializationConstant())
    requireValue(*term->decl, use);
  for (const Type each : term->generic ? TypeSpan(term->args) : TypeSpan()) requireLinked(each, use);
}

SemanticModel::SemanticModel(syntax::Reader& reader, Diagnostics& diagnostics)
    : reader_(reader), diagnostics_(diagnostics), library_(reader), modules_(2) {
  modules_[0].builtIn = true;
  coreRoot_ = &decls_.emplace_back(Decl{.module = &modules_.front()});
  root_ = &decls_.emplace_back(Decl{.module = &mainModule()});
  mainScope_ = synthesise(DeclKind::Assumption, "", root_, {});
  nowhere_ = synthesise(DeclKind::Assumption, "", root_, {});
  nowhere_->module = nullptr;
}

void SemanticModel::report(Message message) {
  diagnostics_.stopIfFull(message.loc);
  if (reported_.emplace(message.loc, message.text).second) diagnostics_.add(std::move(message));
}

const syntax::Expr& SemanticModel::parseExpression(std::string_view what, const std::string& text) {
  const size_t errors = diagnostics_.errorCount();
  const syntax::List<syntax::Decl> decls =
      reader_.parseBuiltIn(std::string(what), fmt::format("typealias X =\n{}\n;", text)).decls;
  if (diagnostics_.errorCount() > errors) throw AlreadyReported();
  if (decls.size() != 1 || decls[0]->as<syntax::AliasDecl>() == nullptr) fail({}, "`{}` is not a name", text);
  return *decls[0]->to<syntax::AliasDecl>().type;
}

template <class Work>
Decl* SemanticModel::advance(Decl* decl, Progress& progress, Work work) {
  if (progress == Progress::NotBegun) {
    const Deeper deeper(*this, decl->loc);
    progress = Progress::Begun;
    try {
      progress = attempt([&] { placingFaults([&] { return decl->loc; }, work); }) ? Progress::Done : Progress::Failed;
    } catch (const Unsupported& cause) {
      progress = Progress::Unsupported;
      unsupported_.emplace(&progress, cause);
    }
  }
  if (progress == Progress::Unsupported) throw Unsupported(unsupported_.at(&progress));
  if (progress == Progress::Failed) throw AlreadyReported();
  return decl;
}

Decl* SemanticModel::resolve(Decl* decl) {
  if (decl->header == Progress::Done) return decl;
  return advance(decl, decl->header, [&] {
    if (decl->parent->isContainer() || decl->parent->is(DeclKind::Property)) resolve(decl->parent);
    // What conforms to what is not settled while these are open.
    const bool constrains = decl->isContainer() || decl->is(DeclKind::AssociatedType) || !decl->generics.empty() ||
                            !decl->syntax->constraints.empty();
    const Override open(openHeaders_, openHeaders_ + (constrains ? 1 : 0));
    checkWithin(*this, decl, checkHeader);
  });
}

Decl* SemanticModel::define(Decl* decl) {
  return advance(resolve(decl), decl->definition, [&] { checkWithin(*this, decl, checkDefinition); });
}

Decl* SemanticModel::definitionOf(Decl* decl) {
  if (decl->module == nullptr || decl->syntax == nullptr) return decl;
  if (decl->isBuiltIn() && !decl->has(Modifier::Extern)) return decl;
  const auto isPrototype = [](const Decl* each) {
    return each->is(DeclKind::Function) && each->syntax->to<syntax::FunctionDecl>().body == nullptr;
  };
  if (!decl->has(Modifier::Extern) && !isPrototype(decl)) return decl;
  if (decl->definedBy != nullptr) return decl->definedBy;

  const auto declaresTheSame = [&](Decl* other) {
    if (!decl->is(DeclKind::Function)) return other->has(Modifier::Export);
    if (!other->is(DeclKind::Function) || isPrototype(other) || other->arity() != decl->arity()) return false;
    const Signature own = Solver(*this, other).substitute(resolve(decl)->signature, ownArguments(other));
    return std::ranges::equal(own.parameters, resolve(other)->signature.parameters, {}, &Parameter::type,
                              &Parameter::type);
  };
  decl->definedBy = decl;
  for (Decl* other : (decl->isBuiltIn() ? root_ : decl->parent)->named(decl->name))
    if (other != decl && !other->has(Modifier::Extern) && declaresTheSame(other)) decl->definedBy = other;
  return decl->definedBy;
}

void SemanticModel::requireConstraints(DeclRef ref, Decl* context, SourceLoc loc) {
  if (context->module != nullptr && !context->isBuiltIn()) obligations_.push_back({std::move(ref), context, loc});
}

void SemanticModel::checkObligations() {
  while (!obligations_.empty()) {
    for (const Obligation& each : std::exchange(obligations_, {})) {
      Context context(*this, each.context);
      attemptIfSupported([&] { sema::requireConstraints(context, each.ref, each.loc); });
    }
  }
}

void SemanticModel::checkAll(Decl* decl) {
  if (!attemptIfSupported([&] { resolve(decl); })) return;
  if (!isResolvingHeader()) checkObligations();
  attemptIfSupported([&] { define(decl); });
  if (decl->is(DeclKind::Function)) return;
  for (Decl* member : Decls(decl->members)) checkAll(member);
  if (decl->isContainer() && decl->syntax != nullptr)
    attemptIfSupported([&] { checkWithin(*this, decl, checkRequirements); });
}

void SemanticModel::check(std::span<const syntax::File* const> files) {
  load(mainModule(), files);

  // Whether a function is differentiable may be said elsewhere, so that is settled before any body is looked at.
  for (size_t i = 0, count = decls_.size(); i < count; ++i) {  // NOLINT(modernize-loop-convert): it grows
    Decl* decl = &decls_[i];
    if (decl->is(DeclKind::Function) && decl->syntax != nullptr)
      attemptIfSupported([&] { checkWithin(*this, decl, attachAsRule); });
  }
  for (Module& module : modules_) {
    if (module.builtIn) continue;
    for (Decl* decl : module.decls) checkAll(decl);
  }
  checkObligations();
  Linter linter(*this);
  for (size_t i = 0, count = decls_.size(); i < count; ++i)  // NOLINT(modernize-loop-convert): it grows
    if (!decls_[i].isBuiltIn()) attemptIfSupported([&] { linter.visit(&decls_[i]); });
}

}  // namespace ombre::sema
