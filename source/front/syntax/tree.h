#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/source.h"

// The syntax tree. Nodes are plain data in a Reader's arena and never change. Types are expressions.
// A pointer is null only where a comment says "optional". What could not be parsed is left out, or is an ErrorExpr.

namespace ombre::syntax {

struct Expr;
struct Stmt;
struct Decl;
struct VariableDecl;
struct FunctionDecl;

template <class T>
using List = std::span<const T* const>;

/// The root of a family of nodes: switch on `kind` and `to` the node's type, or ask with `as`.
template <class Kind>
struct Node {
  Kind kind{};
  SourceLoc loc;

  template <class T>
  const T* as() const {
    return kind == T::kKind ? &to<T>() : nullptr;
  }
  template <class T>
  const T& to() const {
    if constexpr (requires { T::kKind; }) assert(kind == T::kKind);
    return static_cast<const T&>(*this);
  }
};

template <class Family, auto Kind>
struct NodeOf : Family {
  static constexpr auto kKind = Kind;
};

// clang-format off
/// X(name, spelling)
#define OMBRE_SYNTAX_MODIFIERS(X)                                                                                     \
  X(Static, "static")     X(Const, "const")         X(Uniform, "uniform")     X(GroupShared, "groupshared")           \
  X(In, "in")             X(Out, "out")             X(InOut, "inout")         X(Ref, "__ref")                         \
  X(ConstRef, "__constref")                         X(NoDiff, "no_diff")      X(Constexpr, "constexpr")               \
  X(Public, "public")     X(Private, "private")     X(Internal, "internal")   X(Exported, "__exported")               \
  X(Extern, "extern")     X(Export, "export")       X(Inline, "inline")       X(Override, "override")                 \
  X(RowMajor, "row_major")                          X(ColumnMajor, "column_major")                                    \
  X(Precise, "precise")   X(Volatile, "volatile")   X(Coherent, "globallycoherent")                                   \
  X(Unorm, "unorm")       X(Snorm, "snorm")         X(Dyn, "dyn")                                                     \
  X(Prefix, "__prefix")   X(Postfix, "__postfix")

/// These say how a value passes between stages. They are common words, so they are modifiers only in front of a type.
#define OMBRE_SYNTAX_STAGE_MODIFIERS(X)                                                                               \
  X(NoInterpolation, "nointerpolation")             X(NoPerspective, "noperspective")   X(Linear, "linear")           \
  X(Sample, "sample")     X(Centroid, "centroid")   X(PerVertex, "pervertex")                                         \
  X(Point, "point")       X(Line, "line")           X(Triangle, "triangle")                                           \
  X(LineAdjacency, "lineadj")                       X(TriangleAdjacency, "triangleadj")                               \
  X(Vertices, "vertices") X(Indices, "indices")     X(Primitives, "primitives")         X(Payload, "payload")
// clang-format on

enum class Modifier : uint8_t {
#define OMBRE_SYNTAX_ENUMERATOR(name, spelling) name,
  OMBRE_SYNTAX_MODIFIERS(OMBRE_SYNTAX_ENUMERATOR) OMBRE_SYNTAX_STAGE_MODIFIERS(OMBRE_SYNTAX_ENUMERATOR)
#undef OMBRE_SYNTAX_ENUMERATOR
};

/// A set of keywords. `in out` is InOut alone.
struct Modifiers {
  uint64_t bits = 0;

  bool has(Modifier which) const { return (bits >> static_cast<uint32_t>(which) & 1U) != 0; }
  void add(Modifier which) { bits |= uint64_t{1} << static_cast<uint32_t>(which); }
};

/// `[name(arguments)]` or `[[vk::name(arguments)]]`, whose name is "vk::name", as is that of `[vk_name]`.
/// Keywords with arguments are attributes too: `__intrinsic_op(add)`, `: register(t0, space1)`, `: packoffset(c1.y)`.
/// Each item of `layout(binding = 1, std430)` is one: "layout::binding" with its value, "layout::std430" with none.
struct Attribute {
  SourceLoc loc;
  std::string_view name;
  List<Expr> arguments;
};

inline const Attribute* findAttribute(std::span<const Attribute> attributes, std::string_view name) {
  for (const Attribute& each : attributes)
    if (each.name == name) return &each;
  return nullptr;
}

// Expressions and types.

// clang-format off
enum class ExprKind : uint8_t {
  Error, Integer, Float, Bool, String, Null, None, Name, Member, Generic, Call, Index, Unary, Binary, Assign,
  Conditional, Cast, TypeTest, Keyword, Tuple, Braces, Lambda, Asm, PointerType, ModifiedType, FunctionType,
};

enum class Operator : uint8_t {
  Add, Sub, Mul, Div, Rem, Shl, Shr, BitAnd, BitOr, BitXor, And, Or, Eq, Ne, Lt, Le, Gt, Ge, Comma,
  Plus, Neg, Not, BitNot, Deref, AddressOf, PreIncrement, PreDecrement, PostIncrement, PostDecrement,
  None,  // Of a plain assignment.
};
// clang-format on

/// "+" for Add and Plus, and so on.
std::string_view spelling(Operator op);
/// The name of the functions that overload `op`, such as "operator+", or "operator+=" if `assigning`.
std::string_view functionName(Operator op, bool assigning = false);

/// The location of an operator, a call or a member is that of its own token, not of its first operand.
struct Expr : Node<ExprKind> {};

/// Stands where an error has been reported.
struct ErrorExpr : NodeOf<Expr, ExprKind::Error> {};

enum class LiteralType : uint8_t { Int, UInt, Int64, UInt64, Half, Float, Double };

/// Also a character. The type follows from the suffix and the size of the value.
struct IntegerExpr : NodeOf<Expr, ExprKind::Integer> {
  uint64_t value = 0;
  LiteralType type = LiteralType::Int;
  bool suffixed = false;
};

struct FloatExpr : NodeOf<Expr, ExprKind::Float> {
  double value = 0;  // Not yet rounded to the type.
  LiteralType type = LiteralType::Float;
  bool suffixed = false;
};

struct BoolExpr : NodeOf<Expr, ExprKind::Bool> {
  bool value = false;
};

struct StringExpr : NodeOf<Expr, ExprKind::String> {
  std::string_view value;  // With escapes resolved and neighbours joined.
};

struct NullExpr : NodeOf<Expr, ExprKind::Null> {};
struct NoneExpr : NodeOf<Expr, ExprKind::None> {};

/// Also `this`, `This`, `void` and `operator+`. `unsigned int` is the name "uint".
struct NameExpr : NodeOf<Expr, ExprKind::Name> {
  std::string_view name;
  bool global = false;  // ::name
};

/// `base.name` or `base::name`. `base->name` is a member of a Deref.
struct MemberExpr : NodeOf<Expr, ExprKind::Member> {
  const Expr* base = nullptr;
  std::string_view name;
};

/// `base<arguments>`
struct GenericExpr : NodeOf<Expr, ExprKind::Generic> {
  const Expr* base = nullptr;
  List<Expr> arguments;
};

struct CallExpr : NodeOf<Expr, ExprKind::Call> {
  const Expr* callee = nullptr;
  List<Expr> arguments;
};

/// `base[indices]`, or an array type, unsized without indices. `int a[2][3]` has the type `int[3][2]`.
struct IndexExpr : NodeOf<Expr, ExprKind::Index> {
  const Expr* base = nullptr;
  List<Expr> indices;
};

struct UnaryExpr : NodeOf<Expr, ExprKind::Unary> {
  Operator op = Operator::None;
  const Expr* operand = nullptr;
};

/// Also `IFoo & IBar`, and the comma operator.
struct BinaryExpr : NodeOf<Expr, ExprKind::Binary> {
  Operator op = Operator::None;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};

/// `target = value`, or `target op= value`.
struct AssignExpr : NodeOf<Expr, ExprKind::Assign> {
  Operator op = Operator::None;
  const Expr* target = nullptr;
  const Expr* value = nullptr;
};

struct ConditionalExpr : NodeOf<Expr, ExprKind::Conditional> {
  const Expr* condition = nullptr;
  const Expr* whenTrue = nullptr;
  const Expr* whenFalse = nullptr;
};

/// `(type) operand`
struct CastExpr : NodeOf<Expr, ExprKind::Cast> {
  const Expr* type = nullptr;
  const Expr* operand = nullptr;
};

/// `operand is type`, or `operand as type`.
struct TypeTestExpr : NodeOf<Expr, ExprKind::TypeTest> {
  bool converts = false;  // `as`
  const Expr* operand = nullptr;
  const Expr* type = nullptr;
};

enum class Keyword : uint8_t { FwdDiff, BwdDiff, NoDiff, SizeOf, AlignOf, CountOf, Each, Expand, Try };

/// `fwd_diff(operand)`, `no_diff operand`, `sizeof(operand)` and their like.
struct KeywordExpr : NodeOf<Expr, ExprKind::Keyword> {
  Keyword keyword = Keyword::FwdDiff;
  const Expr* operand = nullptr;
  const Expr* layout = nullptr;  // Optional: the second argument of sizeof and alignof.
};

/// `(a, b)`: in Slang 2026 a tuple, and before it the comma operator. Brackets round one expression leave no node.
struct TupleExpr : NodeOf<Expr, ExprKind::Tuple> {
  List<Expr> elements;
};

/// `{a, b}`
struct BracesExpr : NodeOf<Expr, ExprKind::Braces> {
  List<Expr> elements;
};

/// `(int x) => x + 1`. The body is a block, which for an expression holds one return.
struct LambdaExpr : NodeOf<Expr, ExprKind::Lambda> {
  const FunctionDecl* function = nullptr;
};

struct AsmOperand {
  enum class Kind : uint8_t {
    Word,       // An opcode, an enumerant, `result`, `glsl450` or `__truncate`: `text`.
    Id,         // %text
    Literal,    // `expr` is an integer, a float or a string.
    Value,      // $expr
    Type,       // $$expr
    Address,    // &expr
    Immediate,  // !expr: a constant, as a literal word.
    BuiltIn,    // builtin(text : expr)
    Function,   // text(expr), such as __sampledType(T).
  };
  Kind kind = Kind::Word;
  SourceLoc loc;
  std::string_view text;
  const Expr* expr = nullptr;
  bool joined = false;  // Follows a `|`: one word with the operand before it.
};

/// `result : type = opcode operands;` or `result = opcode operands;` or `opcode operands;`
struct AsmInstruction {
  AsmOperand opcode;
  const AsmOperand* result = nullptr;  // Optional.
  const AsmOperand* type = nullptr;    // Optional.
  std::span<const AsmOperand> operands;
};

/// `spirv_asm { ... }`
struct AsmExpr : NodeOf<Expr, ExprKind::Asm> {
  std::span<const AsmInstruction> instructions;
};

/// `pointee*`
struct PointerTypeExpr : NodeOf<Expr, ExprKind::PointerType> {
  const Expr* pointee = nullptr;
};

/// `no_diff float` or `unorm float4` where no declaration takes the modifiers: in a generic argument, say.
struct ModifiedTypeExpr : NodeOf<Expr, ExprKind::ModifiedType> {
  Modifiers modifiers;
  const Expr* type = nullptr;
};

/// `functype(parameters) -> result`
struct FunctionTypeExpr : NodeOf<Expr, ExprKind::FunctionType> {
  List<Expr> parameters;
  const Expr* result = nullptr;
};

// Statements.

// clang-format off
enum class StmtKind : uint8_t {
  Block, Expr, Decl, If, Loop, Range, Switch, TargetSwitch, Break, Continue, Return, Discard, Defer, Throw, Catch,
};
// clang-format on

struct Stmt : Node<StmtKind> {
  std::span<const Attribute> attributes;
  std::string_view label;
};

/// Also the empty statement.
struct BlockStmt : NodeOf<Stmt, StmtKind::Block> {
  List<Stmt> statements;
  SourceLoc end;
};

struct ExprStmt : NodeOf<Stmt, StmtKind::Expr> {
  const Expr* expr = nullptr;
};

/// `int a, b;` declares two, which share the node of their type.
struct DeclStmt : NodeOf<Stmt, StmtKind::Decl> {
  List<Decl> decls;
};

/// `if (condition)`, or `if (let binding = condition)`.
struct Branch {
  SourceLoc loc;
  std::string_view binding;
  const Expr* condition = nullptr;
  const Stmt* body = nullptr;
};

/// A chain of `else if` is one node, so that its length costs no depth.
struct IfStmt : NodeOf<Stmt, StmtKind::If> {
  std::span<const Branch> branches;
  const Stmt* otherwise = nullptr;  // Optional.
};

/// `for`, `while` and `do`.
struct LoopStmt : NodeOf<Stmt, StmtKind::Loop> {
  const Stmt* init = nullptr;       // Optional.
  const Expr* condition = nullptr;  // Optional.
  const Expr* step = nullptr;       // Optional.
  const Stmt* body = nullptr;
  bool testsAfter = false;  // `do`
};

/// `$for (counter in Range(begin, end)) body`: a copy of the body for each value of a constant.
struct RangeStmt : NodeOf<Stmt, StmtKind::Range> {
  const VariableDecl* counter = nullptr;  // A `let` without a type or a value.
  const Expr* begin = nullptr;            // Optional.
  const Expr* end = nullptr;
  const Stmt* body = nullptr;
};

/// A run of labels and the statements up to the next label. Statements before the first label are a case without any.
struct Case {
  SourceLoc loc;
  List<Expr> values;
  bool isDefault = false;
  List<Stmt> statements;
};

struct SwitchStmt : NodeOf<Stmt, StmtKind::Switch> {
  const Expr* selector = nullptr;
  std::span<const Case> cases;
};

/// `__target_switch`, or `__stage_switch`. The values of its cases are names.
struct TargetSwitchStmt : NodeOf<Stmt, StmtKind::TargetSwitch> {
  bool ofStage = false;
  std::span<const Case> cases;
};

struct BreakStmt : NodeOf<Stmt, StmtKind::Break> {
  std::string_view target;  // A label, or empty.
};

struct ContinueStmt : NodeOf<Stmt, StmtKind::Continue> {};

/// `__intrinsic_asm "text";` is the return of a call to a function of that name, which nothing declares.
struct ReturnStmt : NodeOf<Stmt, StmtKind::Return> {
  const Expr* value = nullptr;  // Optional.
};

struct DiscardStmt : NodeOf<Stmt, StmtKind::Discard> {};

struct DeferStmt : NodeOf<Stmt, StmtKind::Defer> {
  const Stmt* body = nullptr;
};

struct ThrowStmt : NodeOf<Stmt, StmtKind::Throw> {
  const Expr* value = nullptr;
};

/// `do body catch (error) handler`. Further handlers wrap this node as their body.
struct CatchStmt : NodeOf<Stmt, StmtKind::Catch> {
  const Stmt* body = nullptr;
  const VariableDecl* error = nullptr;  // Optional.
  const Stmt* handler = nullptr;
};

// Declarations.

// clang-format off
enum class DeclKind : uint8_t {
  Module, Import, Namespace, Using, Struct, Interface, Extension, Enum, Alias, AssociatedType, GenericParameter,
  Variable, Function, Property, Buffer,
};
// clang-format on

struct GenericParameterDecl;

/// One requirement of a `where` clause. `T : IFoo, IBar` makes two.
struct Constraint {
  enum class Kind : uint8_t {
    Conforms,  // subject : bound
    Equals,    // subject == bound
    Converts,  // bound(subject), perhaps followed by `implicit`
    NonEmpty,  // nonempty(subject), without a bound
  };
  Kind kind = Kind::Conforms;
  SourceLoc loc;
  const Expr* subject = nullptr;
  const Expr* bound = nullptr;
  bool optional = false;
  bool implicit = false;
};

/// `loc` is where the name stands.
struct Decl : Node<DeclKind> {
  std::string_view name;
  Modifiers modifiers;
  std::span<const Attribute> attributes;
  List<GenericParameterDecl> generics;  // From `name<...>`, `extension<...>` or `__generic<...>`.
  std::span<const Constraint> constraints;
  SourceLoc end;  // Just past its last token, unless it is a parameter, an enumerator or an accessor.

  const Attribute* attribute(std::string_view called) const { return findAttribute(attributes, called); }
};

/// `module name;` or `implementing name;`
struct ModuleDecl : NodeOf<Decl, DeclKind::Module> {
  bool implementing = false;
};

/// `import a.b_c;`, `import "a/b.slang";` or `__include a;`. The name has a slash for each dot of the first form.
struct ImportDecl : NodeOf<Decl, DeclKind::Import> {
  bool quoted = false;
  bool includes = false;
};

/// `namespace a.b` is one within another.
struct NamespaceDecl : NodeOf<Decl, DeclKind::Namespace> {
  List<Decl> members;
};

/// `using target;` or `using namespace target;`
struct UsingDecl : NodeOf<Decl, DeclKind::Using> {
  const Expr* target = nullptr;
};

struct ContainerDecl : Decl {
  List<Expr> bases;
  List<Decl> members;
};

/// Also `class`. `struct { ... } a;` gets a name that no source can spell, and is followed by its variables.
struct StructDecl : NodeOf<ContainerDecl, DeclKind::Struct> {
  bool hasBody = true;          // Not so in `extern struct A : IFoo;`
  const Expr* alias = nullptr;  // Optional: `export struct A : IFoo = B;`
};

struct InterfaceDecl : NodeOf<ContainerDecl, DeclKind::Interface> {};

/// Has no name.
struct ExtensionDecl : NodeOf<ContainerDecl, DeclKind::Extension> {
  const Expr* target = nullptr;
};

/// Its members are VariableDecls without a type. Its bases may include its underlying type.
struct EnumDecl : NodeOf<ContainerDecl, DeclKind::Enum> {
  bool isClass = false;
};

/// `typealias` and `typedef`.
struct AliasDecl : NodeOf<Decl, DeclKind::Alias> {
  const Expr* type = nullptr;
};

struct AssociatedTypeDecl : NodeOf<Decl, DeclKind::AssociatedType> {
  List<Expr> bases;
};

/// `T : IFoo = A`, `each T`, `let N : int = 1` or `int N`. Among a file's declarations, a `type_param`.
struct GenericParameterDecl : NodeOf<Decl, DeclKind::GenericParameter> {
  bool isValue = false;
  bool isPack = false;
  const Expr* type = nullptr;          // Optional: a value's type, or a type's bound.
  const Expr* defaultValue = nullptr;  // Optional.
};

/// A global, a field, a local, a parameter or an enumerator.
struct VariableDecl : NodeOf<Decl, DeclKind::Variable> {
  const Expr* type = nullptr;   // Optional after `let` and `var`.
  const Expr* value = nullptr;  // Optional.
  bool isLet = false;
  std::string_view semantic;
  const Expr* bitWidth = nullptr;  // Optional.
};

/// A constructor is named "__init", an operator "operator+" or "operator()", an accessor "get", "set" or "ref".
/// Modifiers before the result type, such as no_diff, are the declaration's.
struct FunctionDecl : NodeOf<Decl, DeclKind::Function> {
  List<VariableDecl> parameters;
  const Expr* result = nullptr;     // Optional for constructors, accessors, lambdas and `func`.
  const Expr* throws = nullptr;     // Optional.
  const BlockStmt* body = nullptr;  // Optional.
  std::string_view semantic;
};

/// A property, or a subscript, which is named "__subscript". Without a list of accessors it has one bodiless `get`.
struct PropertyDecl : NodeOf<Decl, DeclKind::Property> {
  List<VariableDecl> parameters;
  const Expr* type = nullptr;
  List<FunctionDecl> accessors;
};

/// `cbuffer Name : register(b0) { members }`
struct BufferDecl : NodeOf<ContainerDecl, DeclKind::Buffer> {
  std::string_view instance;  // With one, as in `cbuffer B { ... } b;`, the members are reached through it.
};

/// A source file, with what it `#include`s.
struct File {
  const SourceFile* source = nullptr;
  List<Decl> decls;
  uint32_t languageVersion = 0;  // The year of its `#language slang`, if it has one.
};

}  // namespace ombre::syntax
