#include "front/sema/attributes.h"

#include "base/suggest.h"
#include "front/syntax/vocabulary.h"

namespace ombre::sema {
namespace {

using syntax::Word;

uint8_t bearerOf(const Decl& decl) {
  switch (decl.syntax->kind) {
    case syntax::DeclKind::Function:
    case syntax::DeclKind::Property: return syntax::kFunction;
    // In `[a] struct S {...} s;` and in a `cbuffer`, a type and a variable share their attributes.
    case syntax::DeclKind::Struct:
    case syntax::DeclKind::Enum:
    case syntax::DeclKind::Buffer: return syntax::kType | syntax::kVariable;
    case syntax::DeclKind::Variable: return syntax::kVariable;
    case syntax::DeclKind::Interface: return syntax::kType;
    default: return syntax::kOtherDeclaration;
  }
}

uint8_t bearerOf(const syntax::Stmt& statement) {
  if (statement.kind == syntax::StmtKind::Loop) return syntax::kLoop;
  const bool branches = statement.kind == syntax::StmtKind::If || statement.kind == syntax::StmtKind::Switch;
  return branches ? syntax::kBranch : syntax::kOtherStatement;
}

/// `[a::Name]` is declared as `[__AttributeUsage(...)] struct a_NameAttribute`, or as `NameAttribute` in `a`.
bool isUsersAttribute(const SemanticModel& model, std::string_view name) {
  std::string joined = fmt::format("{}Attribute", name);
  if (model.userDeclares(joined.substr(joined.rfind(':') + 1))) return true;
  for (size_t at = 0; (at = joined.find("::")) != std::string::npos;) joined.replace(at, 2, "_");
  return model.userDeclares(joined);
}

void checkEach(SemanticModel& model, std::span<const syntax::Attribute> attributes, uint8_t bearer) {
  for (const syntax::Attribute& each : attributes) {
    const Word* word = syntax::findAttributeWord(each.name);
    if ((word != nullptr && (word->bearers & bearer) != 0) || isUsersAttribute(model, each.name)) continue;
    if (word != nullptr) {
      model.report(
          {each.loc, fmt::format("{} means nothing here, and is ignored", word->spelling()), "unknown-attribute"});
    } else if (!each.name.starts_with("layout::")) {
      std::vector<std::string_view> names;
      for (const Word& known : syntax::vocabulary())
        if (known.form == Word::Form::Attribute) names.push_back(known.name);
      model.report(
          {each.loc,
           fmt::format("[{}] means nothing{}", each.name, didYouMean(each.name, names, "[{}]", ", and is ignored")),
           "unknown-attribute"});
    }
  }
}

/// Whether `__target_intrinsic` replaces the body of a function when the target is SPIR-V.
bool replacesBody(const syntax::Attribute& intrinsic, const Decl& function) {
  const auto* target = intrinsic.arguments.empty() ? nullptr : intrinsic.arguments[0]->as<syntax::NameExpr>();
  return function.body == nullptr || (target != nullptr && target->name.starts_with("spirv"));
}

}  // namespace

void checkAttributes(SemanticModel& model, const Decl& decl) {
  checkEach(model, decl.syntax->attributes, bearerOf(decl));
  const bool refersToMemory =
      decl.type != nullptr && (decl.type->is(TypeKind::Pointer) || decl.is(DeclKind::Field) ||
                               (decl.type->decl != nullptr && decl.type->decl->marked("__resource")));
  if (decl.has(Modifier::Volatile) && refersToMemory &&
      (!decl.is(DeclKind::Global) || decl.type->is(TypeKind::Pointer))) {
    model.report({decl.loc,
                  "`volatile` is ignored here: it holds only for a global buffer, texture or `groupshared` variable; "
                  "use `Atomic<T>`",
                  "unknown-attribute"});
  }
}

void checkAttributes(SemanticModel& model, const syntax::Stmt& statement) {
  checkEach(model, statement.attributes, bearerOf(statement));
}

void requireSupported(const Decl& decl) {
  if (decl.syntax == nullptr || decl.isBuiltIn()) return;
  for (const syntax::Attribute& each : decl.syntax->attributes) {
    const Word* word = syntax::findAttributeWord(each.name);
    if (word != nullptr && word->treatment == Word::Treatment::Refused) fail(each.loc, "{}", word->refusal());
    if (word == nullptr && each.name.starts_with("layout::"))
      fail(each.loc, "layout({}) is not supported", each.name.substr(each.name.rfind(':') + 1));
    if (each.name == "__target_intrinsic" && replacesBody(each, decl))
      fail(each.loc, "`__target_intrinsic` is not supported for SPIR-V; use `spirv_asm`");
  }
  for (const Decl* each : decl.parameters) requireSupported(*each);
}

}  // namespace ombre::sema
