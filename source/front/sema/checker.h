#pragma once

#include "base/callback.h"
#include "front/sema/solver.h"

namespace ombre::sema {

/// How one overload fits a call.
struct Match {
  const Candidate* candidate = nullptr;
  DeclRef ref;
  Signature signature;  // With the generic arguments put in.
  Exprs arguments;      // One for each parameter from `firstParameter`, but for those left to their defaults.
  size_t firstParameter = 0;
  Type shape = nullptr;
  Cost cost = cost::kImpossible;
  std::string problem;  // Why it does not fit, where that was asked for.
};

/// The syntax that makes a value of a named type.
enum class Construction : uint8_t { Call, Cast, Braces };

/// Turns the syntax within one declaration into types and checked trees. It gives up on an error by throwing, and
/// takes up again at the next operand, statement or declaration.
class Checker : public Solver {
 public:
  Checker(SemanticModel& model, Decl* context) : Solver(model, context) {}

  // headers.cpp
  void checkHeader();
  // definitions.cpp
  void checkDefinition();
  // requirements.cpp
  /// Whether this container has all that its interfaces require.
  void checkRequirements();
  /// A function with a requirement's signature that does what the conforming type has for it.
  static Decl* witness(SemanticModel& model, const DeclRef& requirement);
  /// A function that casts the one concrete type to the other.
  static Decl* conversion(SemanticModel& model, Type from, Type to, SourceLoc loc);
  // rules.cpp
  /// Hands this function to the one that its `[...DerivativeOf]` attribute names.
  void attachAsRule();

  // names.cpp
  Meaning meaning(const syntax::Expr& source);
  /// The one function that an expression names.
  DeclRef namedFunction(const Meaning& meaning);
  // types.cpp
  Type type(const syntax::Expr& source);
  void requireConstraints(const DeclRef& ref, SourceLoc loc);
  /// What a struct of the library's stands for, if it is a resource.
  std::optional<ir::Resource> resourceOf(Type type);
  // constants.cpp
  Type constant(const syntax::Expr& source);
  Type requireTerm(const Expr* expr);
  /// The value of an expression here, given the generic arguments of this declaration.
  int64_t integer(const syntax::Expr& source, TypeSpan args = {});

 private:
  /// A `catch`: to throw is to fill `variable` and leave `block`.
  struct Handler {
    Decl* variable;
    Stmt* block;
    const Handler* outer;
  };
  struct JumpTarget {
    Stmt* statement;
    std::string_view label;
    bool takesPlainBreak;
    const JumpTarget* outer;
  };
  /// What belongs to the innermost function or lambda.
  struct FunctionState {
    Decl* decl = nullptr;
    const JumpTarget* target = nullptr;
    const Handler* handler = nullptr;
    bool inTry = false;
    bool inDefer = false;
  };
  /// An `expand`. Over a pack whose length is known, its pattern is checked once for each element.
  struct Expansion {
    Types packs;
    size_t element = 0;
    std::optional<size_t> length;
  };
  /// The locals that are declared while it lasts.
  class Scope {
   public:
    Scope(Checker& checker, SourceLoc begin, SourceLoc end);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    const SourceLoc begin;
    const SourceLoc end;
    const size_t firstLocal;

   private:
    Checker& checker_;
    Override<const Scope*> current_;
  };
  /// The elements of braces that are yet to be used.
  using Cursor = std::span<Expr* const>;
  using Forwarding = Callback<Expr*(Checker& inside, Exprs parameters)>;

  // headers.cpp
  void checkBounds();
  void checkWhere();
  void addConstraint(Constraint constraint, SourceLoc loc);
  void checkBases(syntax::List<syntax::Expr> bases);
  void checkEnumHeader();
  void checkVariableHeader();
  Decls checkParameters(syntax::List<syntax::VariableDecl> parameters);
  void checkFunctionHeader();
  void inferArraySizes();
  void makeSignature(Type result);

  // definitions.cpp
  void checkFields();
  void checkEnumerator();
  void checkInitialiser();
  void checkBody();
  /// The same, but a body that needs what is not supported is refused only if it is used.
  void checkBodyIfSupported();
  [[noreturn]] void failAsUnsupported(SourceLoc loc, std::string text) const;
  Stmts initialiseFields(Decl* constructor);
  void checkVariable(Decl* variable, const syntax::VariableDecl& source);

  // requirements.cpp
  Decl* forwarder(std::string_view name, SourceLoc loc, Signature signature, const Forwarding& forward);
  Decl* makeWitness(const DeclRef& requirement);
  Expr* satisfy(const DeclRef& requirement, Exprs parameters, SourceLoc loc);
  void checkRequirement(DeclRef requirement);

  // rules.cpp
  void checkRules();
  Decl* makeRule(Rule rule, SourceLoc loc, Callback<Meaning(Checker& inside)> name);
  Expr* callRule(Meaning rule, Exprs parameters);

  // names.cpp
  /// Given the arguments of a call, these may leave out functions that cannot take them.
  Meaning lookUp(std::string_view name, SourceLoc loc, bool global = false, const Exprs& arguments = {});
  Candidates findOutward(std::string_view name, Decl* from, const Exprs& arguments);
  Candidates findIn(Decl* space, std::string_view name, const Exprs& arguments = {});
  Candidates findUsed(Decls usings, std::string_view name);
  Meaning interpret(Meaning meaning);
  Expr* useVariable(const Candidate& variable, const Meaning& meaning);
  Expr* useGlobal(const DeclRef& ref, const Meaning& meaning);
  Meaning memberOf(const Meaning& base, std::string_view name, SourceLoc loc);
  Meaning memberOf(Expr* base, std::string_view name, SourceLoc loc);
  Candidates visibleMembers(Type type, std::string_view name, SourceLoc loc);
  [[noreturn]] void failToFind(std::string_view name, SourceLoc loc);
  [[noreturn]] void failToFindMember(Type type, std::string_view name, SourceLoc loc);
  void refuseBindless(Type type, SourceLoc loc) const;
  void addLocal(Decl* local);
  Decl* findLocal(std::string_view name) const;
  Expr* useLocal(Decl* local, SourceLoc loc);
  Expr* useThis(SourceLoc loc);

  // types.cpp
  Type asType(const Meaning& meaning);
  Type genericArgument(const syntax::Expr& source);
  Meaning applyGeneric(const syntax::GenericExpr& source);
  /// Gives the explicit arguments to the parameters of `decl`. False if they are too many or of the wrong sort.
  bool bindExplicit(Decl* decl, TypeSpan arguments, Bindings& bindings);
  Type instantiate(const Candidate& generic, const Meaning& meaning);
  Type arrayOf(Type element, const syntax::IndexExpr& source);
  Type functionType(const syntax::FunctionTypeExpr& source);

  // constants.cpp
  /// Null unless it is known at compile time.
  Type termOf(const Expr* expr);
  Type termOfConversion(Type term, ir::TypeId from, ir::TypeId to);
  Type termOfOperation(const Expr* expr, ir::Op op, ir::TypeId scalar);
  Type termOfCall(const Expr* call);
  Type termOfPart(const Expr* part);
  /// The IR's type of a scalar or an enum; none for any other.
  ir::TypeId scalarUnder(Type type);
  Expr* constantOf(Type term, Type type, SourceLoc loc);
  Expr* literal(const syntax::Expr& source);
  Expr* measure(const syntax::KeywordExpr& source);

  // expressions.cpp
  Expr* make(ExprKind kind, Type type, SourceLoc loc, Exprs operands = {});
  Expr* value(const syntax::Expr& source);
  Expr* asValue(const Meaning& meaning);
  /// Checks every one, though some fail.
  Exprs values(syntax::List<syntax::Expr> sources);
  Meaning compound(const syntax::Expr& source);
  Meaning invocation(const syntax::CallExpr& source);
  Meaning cast(const syntax::CastExpr& source);
  Meaning binaryOrConjunction(const syntax::BinaryExpr& source);
  Meaning keyword(const syntax::KeywordExpr& source);
  Meaning tuple(const syntax::TupleExpr& source);
  Expr* conditional(const syntax::ConditionalExpr& source);
  Expr* typeTest(const syntax::TypeTestExpr& source);
  Expr* condition(const syntax::Expr& source);
  /// Evaluates `value` once, for all that `use` makes of it. With `Alias` it stays a place.
  Expr* bindOnce(ExprKind how, Expr* value, Callback<Expr*(Expr* bound)> use);

  // places.cpp
  Expr* field(Expr* base, Decl* decl, SourceLoc loc);
  Expr* field(Expr* base, std::string_view name) { return field(base, base->type->decl->first(name), base->loc); }
  Expr* element(Expr* base, size_t index);
  Expr* swizzle(Expr* base, std::string_view letters, SourceLoc loc);
  Expr* subscript(Expr* base, Exprs indices, SourceLoc loc);
  Expr* index(Expr* base, Expr* position, SourceLoc loc);
  Expr* access(DeclRef property, Exprs arguments, SourceLoc loc);
  bool isWritable(Type handle);
  Expr* dereference(Expr* base, SourceLoc loc);
  Expr* addressOf(Expr* place, SourceLoc loc);
  Expr* upcast(Expr* derived, Type base);
  void requireAssignable(Expr* place);
  Expr* assign(Expr* place, Expr* value, SourceLoc loc);

  // packs.cpp
  Meaning each(const syntax::KeywordExpr& source);
  Meaning expand(const syntax::KeywordExpr& source);
  std::optional<Meaning> packQuery(const syntax::CallExpr& source);
  Expr* gather(std::span<Expr* const> elements, SourceLoc loc);

  // operators.cpp
  Expr* unary(syntax::Operator op, Expr* operand, SourceLoc loc);
  Expr* binary(syntax::Operator op, Expr* left, Expr* right, SourceLoc loc);
  Expr* assignment(const syntax::AssignExpr& source);
  Expr* increment(syntax::Operator op, Expr* place, SourceLoc loc);
  Expr* overloadedOperator(std::string_view name, const Exprs& operands, SourceLoc loc, bool postfix = false);
  Expr* numericBinary(syntax::Operator op, Expr* left, Expr* right, SourceLoc loc);
  Expr* otherBinary(syntax::Operator op, Expr* left, Expr* right, SourceLoc loc);
  Expr* operation(ir::Op op, Type type, SourceLoc loc, Exprs operands);

  // shortlist.cpp
  static constexpr size_t kMostCandidatesShown = 6;
  /// Whether the first argument converts to no struct of the user's but its own.
  bool startsWithExactType(const Exprs& arguments);
  bool cannotTake(const Decl& function, bool hasReceiver, const Exprs& arguments);
  Decls shortlist(std::span<Decl* const> all, const Exprs& arguments);

  // overloads.cpp
  Match match(const Candidate& candidate, const Meaning& callee, const Exprs& arguments, bool explain = false);
  bool arrange(Match& match, const Exprs& arguments);
  void inferFromArgument(Type pattern, const Expr* argument, Bindings& bindings);
  Cost argumentCost(Expr* argument, const Parameter& parameter);
  bool isAsSpecific(const Match& a, const Match& b);
  int compare(const Match& a, const Match& b);
  std::optional<Match> bestMatch(const Meaning& callee, const Exprs& arguments);
  [[noreturn]] void failToMatch(const Meaning& callee, const Exprs& arguments);

  // calls.cpp
  Expr* call(const syntax::CallExpr& source);
  Expr* call(const Meaning& callee, const Exprs& arguments);
  /// Null if no overload fits.
  Expr* tryCall(const Meaning& callee, const Exprs& arguments);
  Expr* apply(const Match& match, const Meaning& callee);
  Expr* pass(Expr* argument, const Parameter& parameter);
  Expr* passReceiver(const Match& match, const Meaning& callee);
  /// A texel has no address, so `InterlockedAdd(texture[at], x)` is `texture.InterlockedAdd(at, x)`. Null for
  /// any other call.
  Expr* texelAtomic(const Match& match, SourceLoc loc);
  Expr* propagateError(Expr* call, Type error);
  Meaning derivative(Meaning function, Mode mode, SourceLoc loc);

  // conversions.cpp
  Cost costOf(Expr* value, Type to);
  Expr* coerce(Expr* value, Type to);
  /// A conversion that is known to be possible.
  Expr* convert(Expr* value, Type to);
  Expr* toOptional(Expr* value, Type optional);
  /// Null unless the language itself casts the one to the other.
  Expr* builtInCast(Expr* value, Type to);
  Expr* constructNumber(Type type, const Exprs& arguments, SourceLoc loc, Construction how);

  // construction.cpp
  Expr* construct(Type type, const Exprs& arguments, SourceLoc loc, Construction how);
  Expr* constructGeneric(const Meaning& generic, const Exprs& arguments);
  Expr* constructStruct(Type type, const Exprs& arguments, SourceLoc loc, Construction how);
  Meaning constructorsOf(Type type, SourceLoc loc);
  Expr* readElement(Type type, Cursor& cursor, SourceLoc loc);
  Expr* readAggregate(Type type, Cursor& cursor, SourceLoc loc);
  Expr* readAll(Type type, const Exprs& elements, SourceLoc loc);
  Expr* assemble(Type type, const std::map<Decl*, Expr*>& given, SourceLoc loc);
  Expr* defaultValue(Type type, SourceLoc loc);
  bool needsInitialising(Type type);
  /// The type of a variable whose initialiser gives its array's size.
  Type sizedBy(Type declared, Expr* value);

  // lambdas.cpp
  Expr* lambda(const syntax::LambdaExpr& source);
  Expr* functionValue(const Meaning& function);
  /// A lambda that converts what another gives to the result of the `IFunc`.
  Expr* adaptLambda(Expr* lambda, Type function);
  Decl* declareFunctor(std::string_view name, SourceLoc loc);
  Expr* finishFunctor(Decl* functor, Decl* method);
  Expr* capture(Decl* local, SourceLoc loc);

  // assembly.cpp
  Expr* assembly(const syntax::AsmExpr& source);
  ir::AsmOperand assemblyOperand(const syntax::AsmOperand& source, Assembly& assembly, Exprs& operands);

  // statements.cpp
  Stmt* make(StmtKind kind, SourceLoc loc, Expr* expr = nullptr, Stmts body = {});
  /// Appends what a statement comes to, or reports it.
  void statement(const syntax::Stmt& source, Stmts& into);
  Stmts scoped(const syntax::Stmt& source);
  Stmt* check(const syntax::Stmt& source);
  void declareLocal(const syntax::Decl& source, Stmts& into);
  Stmt* declaration(Decl* local, Expr* value);
  Stmt* block(syntax::List<syntax::Stmt> statements, const syntax::Stmt& source, bool takesPlainBreak = false);
  Stmt* ifChain(std::span<const syntax::Branch> branches, const syntax::Stmt* otherwise);
  Stmt* ifLet(std::span<const syntax::Branch> branches, const syntax::Stmt* otherwise);
  Stmt* loop(const syntax::LoopStmt& source);
  Stmt* range(const syntax::RangeStmt& source);
  Stmt* switchOn(const syntax::SwitchStmt& source);
  Stmt* targetSwitch(const syntax::TargetSwitchStmt& source);

  // jumps.cpp
  Stmt* breakOut(Stmt* target, SourceLoc loc);
  Stmt* breakOrContinue(const syntax::Stmt& source);
  Stmt* returning(Expr* value, SourceLoc loc);
  Stmt* throwing(Expr* error, SourceLoc loc);
  Stmt* catching(const syntax::CatchStmt& source);

  FunctionState function_;
  Expansion* expansion_ = nullptr;
  bool defersUnsupported_ = false;
  const Scope* scope_ = nullptr;
  Decls locals_;
  Decls localUsings_;
  std::unordered_map<std::string_view, std::vector<size_t>> localsByName_;
};

}  // namespace ombre::sema
