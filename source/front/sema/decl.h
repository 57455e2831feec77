#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "front/sema/type.h"
#include "front/syntax/tree.h"
#include "ir/function.h"

namespace ombre::sema {

struct Expr;
struct Stmt;
using Decls = std::vector<Decl*>;
using syntax::Modifier;

struct Module {
  std::string_view name;
  bool builtIn = false;
  bool publicByDefault = true;  // So is a module that says nothing about visibility.
  uint32_t languageVersion = 0;
  std::vector<const syntax::File*> files;
  std::vector<const Module*> imports;   // With what those export in turn.
  std::vector<const Module*> exported;  //
  Decls decls;                          // Those of its namespaces, in order.
  std::map<const syntax::Decl*, const Module*> importedBy;

  /// GLSL's operators replace the language's own, as a user's do.
  bool isLikeCore() const { return builtIn && name != "glsl"; }
  bool membersInheritVisibility() const { return languageVersion >= 2026; }
  bool hasTupleSyntax() const { return languageVersion >= 2026; }
  /// Whether `(S)0` means `{}`.
  bool castsZeroToStructs() const { return languageVersion <= 2026; }
};

// clang-format off
enum class DeclKind : uint8_t {
  Namespace, Using, Struct, Interface, Enum, Extension, Alias, AssociatedType, TypeParameter, ValueParameter,
  Enumerator, Field, Global, BufferMember, Local, Function, Property,
  Assumption,  // Not named: it holds constraints that are known to hold in a part of a function.
};
// clang-format on

enum class Visibility : uint8_t { Private, Internal, Public };

/// Declarations are checked when first needed.
enum class Progress : uint8_t { NotBegun, Begun, Done, Failed, Unsupported };

using CustomRules = std::array<Decl*, 3>;  // By Rule.

struct Constraint {
  using Kind = syntax::Constraint::Kind;
  Kind kind = Kind::Conforms;
  Type subject = nullptr;
  Type bound = nullptr;
  bool optional = false;
  bool implicit = false;
};

/// A declaration with an argument for each generic parameter around it, outermost first, and then for its own.
/// Within an interface, `This` counts as its last.
struct DeclRef {
  Decl* decl = nullptr;
  Types args;

  auto operator<=>(const DeclRef&) const = default;
};

struct Parameter {
  Type type = nullptr;
  ir::Passing passing = ir::Passing::In;
  bool noDiff = false;
  Decl* decl = nullptr;  // Null for one that a derivative adds.

  bool writes() const { return passing == ir::Passing::Out || passing == ir::Passing::InOut; }
};

struct Signature {
  std::vector<Parameter> parameters;
  bool hasThis = false;  // As the first parameter.
  Type result = nullptr;
  bool noDiffResult = false;
};

/// Where a bit field lives.
struct Bits {
  Decl* storage = nullptr;
  uint32_t offset = 0;
  uint32_t width = 0;
};

/// What can stand in for a function when it is differentiated.
enum class Rule : uint8_t { Forward, Backward, Substitute };

struct Decl {
  DeclKind kind = DeclKind::Namespace;
  std::string_view name;
  SourceLoc loc;
  uint32_t serial = 0;  // Counts as the source is read, with each include and import where it stands.
  Decl* parent = nullptr;
  Module* module = nullptr;
  const syntax::Decl* syntax = nullptr;  // Null if the compiler made it.
  syntax::Modifiers modifiers;
  Visibility visibility = Visibility::Public;
  Progress header = Progress::NotBegun;      // Its constraints, bases, type and signature.
  Progress definition = Progress::NotBegun;  // Its fields, value or body.

  Decls generics;
  uint32_t firstGeneric = 0;  // How many generic parameters are around it.
  std::vector<Constraint> constraints;

  /// Of a variable or property; what an alias names or an extension extends; the integers under an enum.
  Type type = nullptr;
  /// A generic parameter's default; the value of a constant, where it is known at compile time.
  Type constant = nullptr;
  /// A variable's initialiser, or a parameter's default.
  Expr* value = nullptr;
  /// A generic parameter's place among the arguments of a DeclRef; a field's among the fields.
  uint32_t index = 0;
  bool isPack = false;
  bool isConst = false;
  bool isAssigned = false;  // Of a local: after it is declared.
  bool isLambda = false;    // Of a struct.
  bool usesThis = false;    // Of a field: in its initialiser.
  SourceLoc scopeBegin;     // Of a local.
  SourceLoc scopeEnd;
  Bits bits;
  Decl* buffer = nullptr;     // Of a BufferMember.
  Decl* usedSpace = nullptr;  // Of a Using.
  Decl* definedBy = nullptr;  // Of a prototype or an `extern` declaration, once SemanticModel::definitionOf has looked.
  Decl* captured = nullptr;   // Of a lambda's field: the local that it copies.

  // Types and namespaces.
  TypeKind makes = TypeKind::Struct;
  Types bases;
  uint32_t inheritanceDepth = 0;
  Decls members;
  Decls usings;
  std::map<std::string_view, Decls> names;
  Decls fields;          // What a struct stores: its base, its variables and the words of its bit fields.
  Decl* self = nullptr;  // An interface's `This`; the `this` of a function, or of a struct's field initialisers.

  // Functions.
  Signature signature;
  Decls parameters;  // Without `this`.
  Stmt* body = nullptr;
  Decl* error = nullptr;  // Of a function that throws: a last parameter that no call spells.
  std::string_view intrinsic;
  std::string_view unsupported;  // Why it cannot be used, as when it is for fragment shaders. Its body is then empty.
  bool returnsPlace = false;
  bool differentiable = false;      // Its derivatives may be asked for,
  bool differentiatesBody = false;  // and those for which it has no rule come from its body.
  bool isInlinedEarly = false;      // slangc inlines it before it differentiates the caller.
  CustomRules rules{};              // Each is declared within this function.
  CustomRules libraryRules{};       // Of a built-in: its own, which a user's may replace in `rules`.
  const Decl* calls = nullptr;      // Of such a rule: the user's function,
  bool skipsThis = false;           // and whether that takes no derivative of `this`.

  bool is(DeclKind which) const { return kind == which; }
  bool has(Modifier which) const { return modifiers.has(which); }
  const syntax::Attribute* attribute(std::string_view called) const {
    return syntax != nullptr ? syntax->attribute(called) : nullptr;
  }
  bool marked(std::string_view called) const { return attribute(called) != nullptr; }
  /// How many arguments a DeclRef to it has.
  uint32_t arity() const { return firstGeneric + static_cast<uint32_t>(generics.size()); }
  /// Whether it has a `This`.
  bool isContainer() const { return kind >= DeclKind::Struct && kind <= DeclKind::Extension; }
  bool isCallable() const { return is(DeclKind::Function) || (is(DeclKind::Property) && name == "__subscript"); }
  bool isSpecializationConstant() const {
    return marked("vk::constant_id") || marked("SpecializationConstant") || marked("vk::specialization_constant") ||
           marked("layout::constant_id");
  }
  /// A global that is marked `in` or `out`.
  bool isVarying() const {
    return is(DeclKind::Global) && !isConst && !has(Modifier::Static) && !has(Modifier::Uniform) &&
           (has(Modifier::In) || has(Modifier::Out));
  }
  Decl*& rule(Rule which) { return rules[static_cast<size_t>(which)]; }
  bool isBuiltIn() const { return module != nullptr && module->builtIn; }
  bool isConstructor() const { return name == "__init"; }
  /// The type or namespace that it is a member of, looking through what an accessor gets or sets.
  Decl* owner() const { return isAccessor() ? parent->parent : parent; }
  bool isAccessor() const { return parent->is(DeclKind::Property) || parent->is(DeclKind::Global); }
  bool isRequirement() const { return owner()->is(DeclKind::Interface); }
  std::span<Decl* const> named(std::string_view called) const {
    const auto found = names.find(called);
    return found != names.end() ? found->second : std::span<Decl* const>();
  }
  Decl* first(std::string_view called) const { return named(called).empty() ? nullptr : named(called).front(); }
};

/// The name of the field that holds a struct's base.
constexpr std::string_view kBaseField = "$base";

}  // namespace ombre::sema
