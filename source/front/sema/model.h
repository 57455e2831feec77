#pragma once

#include <fmt/format.h>

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "base/diagnostics.h"
#include "front/library/library.h"
#include "front/sema/meaning.h"
#include "front/sema/tree.h"

namespace ombre::sema {

/// Thrown in place of a Refusal where the cause has had its message.
struct AlreadyReported : std::exception {};

/// Thrown for what Slang has and Ombre does not. It passes each attempt, up to the declaration that needs it, and
/// becomes an error only if an entry point reaches that.
struct Unsupported : std::exception {
  Unsupported(SourceLoc loc, std::string text) : message{loc, std::move(text)} {}
  Message message;
};

/// Gives up on the expression, statement or declaration at hand.
template <class... Args>
[[noreturn]] void fail(SourceLoc loc, fmt::format_string<Args...> text, Args&&... args) {
  throw Refusal(loc, fmt::format(text, std::forward<Args>(args)...));
}

/// Gives a variable another value until the end of the scope.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};

/// Every declaration of one compilation. The user's are all checked; the library's only when something names them.
class SemanticModel {
 public:
  SemanticModel(syntax::Reader& reader, Diagnostics& diagnostics);

  /// Declares `files` as one module, with all that they import, and checks everything.
  void check(std::span<const syntax::File* const> files);
  /// Checks one declaration, and its members.
  void checkAll(Decl* decl);
  Module& mainModule() { return modules_[1]; }
  /// The library, the main module, and the others as they are first imported.
  std::deque<Module>& modules() { return modules_; }
  /// A place among the main module's declarations, from which to look names up.
  Decl* mainScope() { return mainScope_; }
  /// A place in no module, from which every member is visible.
  Decl* nowhere() { return nowhere_; }
  /// Reads an expression that a flag or a caller gave.
  const syntax::Expr& parseExpression(std::string_view what, const std::string& text);

  // Messages.
  /// Runs `work`, and reports it if that gives up.
  template <class Work>
  bool attempt(Work&& work) {
    try {
      work();
      return true;
    } catch (const Refusal& refusal) {
      report(refusal.message);
      ++failures;
    } catch (const AlreadyReported&) {
      ++failures;
    }
    return false;
  }
  /// The same, but what is not supported gives up without a message.
  template <class Work>
  bool attemptIfSupported(Work&& work) {
    try {
      return attempt(work);
    } catch (const Unsupported&) {
      return false;
    }
  }
  void report(Message message);
  const syntax::Dialect& dialect() const { return reader_.dialect(); }
  bool hasErrors() const { return diagnostics_.errorCount() > 0; }

  // declarations.cpp
  Decl* declare(const syntax::Decl& source, Decl* parent, Module* module);
  /// A declaration of the compiler's own, which needs no checking and which no name finds yet.
  Decl* synthesise(DeclKind kind, std::string_view name, Decl* parent, SourceLoc loc, Type type = nullptr);
  void addMember(Decl* parent, Decl* member);
  /// The library's declarations of a name.
  const Decls& core(std::string_view name);
  Decl* coreDecl(std::string_view name) { return core(name).at(0); }
  Type coreType(std::string_view name, Types args = {}) { return types.nominal(coreDecl(name), std::move(args)); }
  Type pointerTo(Type pointee, AddressSpace space = AddressSpace::Device);
  bool isCore(Type type, std::string_view name) const;
  /// The extensions that have a member of this name, and the library's that add an interface of this name.
  const Decls& extensionsWith(std::string_view name);
  const Decls& conformingExtensions() const { return conformingExtensions_; }
  bool hasImplicitConstructors() const { return hasImplicitConstructors_; }
  bool userDeclares(std::string_view name) const { return userNames_.contains(name); }
  size_t timesUserDeclares(std::string_view name) const { return userDeclares(name) ? userNames_.at(name) : 0; }
  /// The declaration whose members a type has, or null.
  Decl* declOf(Type type);
  /// Its generic parameters as arguments, and with `inside` those that its members have.
  Types ownArguments(Decl* decl, bool inside = false);
  /// What `This` means in a container.
  Type selfType(Decl* container);

  // model.cpp
  /// Checks the header if that has not begun.
  Decl* resolve(Decl* decl);
  /// Likewise a struct's fields, a variable's value or a function's body.
  Decl* define(Decl* decl);
  /// What a prototype or an `extern` declaration stands for; any other declaration as it is.
  Decl* definitionOf(Decl* decl);
  bool isResolvingHeader() const { return openHeaders_ > 0; }
  /// Checks later that the arguments meet the constraints, since what they conform to may not be known yet.
  void requireConstraints(DeclRef ref, Decl* context, SourceLoc loc);

  Expr* add(Expr expr) { return &exprs_.emplace_back(std::move(expr)); }
  Stmt* add(Stmt stmt) { return &stmts_.emplace_back(std::move(stmt)); }
  const Assembly* add(Assembly assembly) { return &assemblies_.emplace_back(std::move(assembly)); }
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  TypeTable types;
  /// What Solver has worked out, by type and by the declaration whose constraints were assumed.
  std::map<std::pair<Type, Decl*>, Types> supertypes;
  std::map<DeclRef, Decl*> witnesses;
  std::unordered_map<Type, bool> initialisedTypes;
  /// Lists of overloads, known by their first and their length, by the struct that they take first.
  std::map<std::pair<Decl*, size_t>, std::unordered_map<Type, Decls>> overloads;
  /// How many attempts have given up.
  size_t failures = 0;
  /// How many questions wait for the answer to another.
  uint32_t depth = 0;

 private:
  struct Obligation {
    DeclRef ref;
    Decl* context;
    SourceLoc loc;
  };

  // modules.cpp
  void load(Module& module, std::span<const syntax::File* const> files);
  void addFile(Module& module, const syntax::File& file);
  void addIncludedFiles(Module& module, const syntax::File& file);
  void import(Module& module, const syntax::ImportDecl& decl, const syntax::File& from);

  Decl* create(DeclKind kind, const syntax::Decl& source, Decl* parent, Module* module);
  Decl* declareNamespace(const syntax::NamespaceDecl& source, Decl* parent, Module* module);
  Decl* declareBuffer(const syntax::BufferDecl& source, Decl* parent, Module* module);
  void declareMembers(Decl* container, syntax::List<syntax::Decl> members);
  void indexExtension(Decl* extension);
  template <class Work>
  Decl* advance(Decl* decl, Progress& progress, Work work);

  void checkObligations();

  syntax::Reader& reader_;
  Diagnostics& diagnostics_;
  library::Library library_;
  std::set<std::pair<SourceLoc, std::string>> reported_;

  std::deque<Module> modules_;  // The library is the first.
  std::map<const syntax::File*, Module*> moduleOfFile_;
  std::vector<Module*> loading_;
  Decl* root_ = nullptr;  // The namespaces of all modules are one tree.
  Decl* coreRoot_ = nullptr;
  Decl* mainScope_ = nullptr;
  Decl* nowhere_ = nullptr;
  std::unordered_map<std::string, Decls> core_;
  std::unordered_map<const syntax::Decl*, Decl*> coreExtensions_;
  std::unordered_map<std::string, Decls> extensions_;
  Decls conformingExtensions_;
  std::unordered_map<std::string_view, size_t> userNames_;
  std::vector<Obligation> obligations_;
  std::map<const Progress*, Unsupported> unsupported_;  // Why each is Progress::Unsupported.
  uint32_t openHeaders_ = 0;
  bool hasImplicitConstructors_ = false;  // Of the user's.

  std::deque<Decl> decls_;
  std::deque<Expr> exprs_;
  std::deque<Stmt> stmts_;
  std::deque<Assembly> assemblies_;
  std::deque<std::string> texts_;
};

/// Counts one more question that waits for another, and refuses past the limit.
class Deeper : Override<uint32_t> {
 public:
  Deeper(SemanticModel& model, SourceLoc loc);
};

/// As messages name it: `Layer.apply`.
std::string nameOf(const Decl& decl);
/// As it would be declared, without `this`.
std::string spell(std::string_view name, const Signature& signature);
/// Says that it does not hold.
std::string spell(const Constraint& broken);
/// Refuses a constant that has no initialiser.
void requireValue(const Decl& constant, SourceLoc use);
/// Refuses a type or term that names an `extern` constant which nothing exports.
void requireLinked(Type term, SourceLoc use);
/// Whether an interface's member does for types that lack their own.
bool hasDefault(const Decl& requirement);

}  // namespace ombre::sema
