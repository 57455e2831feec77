#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "front/syntax/arena.h"
#include "front/syntax/cursor.h"
#include "front/syntax/tree.h"

namespace ombre::syntax {

/// Recursive descent with no backtracking. Each function parses what it is named after, from the current token.
class Parser : Cursor {
 public:
  Parser(std::vector<Token> tokens, Diagnostics& diagnostics, Arena& arena);

  List<Decl> wholeFile();
  const Expr* wholeExpression();

 private:
  using Decls = std::vector<const Decl*>;
  /// What a name was last declared as. Only a hint for `(a) - b` and `a < b > (c)`: it knows nothing of other files.
  enum class Meaning : uint8_t { Unknown, Value, Type, GenericFunction };

  /// When it ends, its generic parameters are forgotten, and the names that it hid get their meanings back.
  class Scope {
   public:
    explicit Scope(Parser& parser) : parser_(parser), outerHidden_(parser.hidden_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Parser& parser_;
    size_t outerHidden_;
  };

  /// While it lives, what is parsed lies `levels` deeper in the tree. Bounds the recursion of every later phase too.
  class Nested {
   public:
    explicit Nested(Parser& parser, uint32_t levels = 1);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested();
    /// All that was parsed since it was made becomes the child of a new node.
    void wrap();

   private:
    void check() const;

    Parser& parser_;
    uint32_t outerDepth_;
    uint32_t outerDeepest_;
  };

  template <class T>
  T& make(SourceLoc loc, const T& value = T()) {
    T& node = arena_.keep(value);
    node.kind = T::kKind;
    node.loc = loc;
    return node;
  }
  /// Items with commas between them and perhaps after them, up to and with `closer`.
  template <class Parse>
  auto listUntil(std::string_view closer, Parse parse) {
    std::vector<decltype(std::invoke(parse, *this))> items;
    while (!at(closer)) {
      items.push_back(std::invoke(parse, *this));
      if (!accept(",")) break;
    }
    expect(closer);
    return arena_.keepAll(items);
  }
  /// Runs `parse` on one statement or declaration, and says whether it was sound. If not, moves past it.
  template <class Parse>
  bool recovering(Parse parse) {
    const size_t start = position();
    try {
      parse();
      return true;
    } catch (const SyntaxError&) {
      skipFaulty(start);
      return false;
    }
  }

  // parser.cpp
  void skipFaulty(size_t start);
  bool blockGoesOn(SourceLoc opener);

  // parse_lookahead.cpp
  void noteTypeNames();
  Meaning meaningOf(std::string_view name) const;
  size_t pastType(size_t ahead) const;
  size_t pastStars(size_t ahead) const;
  bool startsOperand(size_t ahead) const;
  bool atGenericArguments() const;
  bool atPrefixKeyword() const;
  bool atPointerSuffix() const;
  bool atCast() const;
  bool atLocalDeclaration() const;

  // parse_expression.cpp
  const Expr* expression();
  const Expr* assignment();
  const Expr* conditional();
  const Expr* binary(int weakest);
  const Expr* unary();
  const Expr* postfix();
  const Expr* primary();
  const Expr* wordExpression();
  const Expr* keywordExpression(Keyword keyword);
  const Expr* bracketed();
  const Expr* lambda();
  const Expr* number(bool negated = false);
  const Expr* quoted();
  const Expr* name();
  const Expr* member(const Expr* base);
  const Expr* index(const Expr* base);
  const Expr* call(const Expr* callee);
  List<Expr> expressionsUntil(std::string_view closer);
  std::string_view wordOrOperator(std::string_view what);
  const Expr* makeName(SourceLoc loc, std::string_view name);
  const Expr* makeUnary(SourceLoc loc, Operator op, const Expr* operand);
  const Expr* makeBinary(SourceLoc loc, Operator op, const Expr* left, const Expr* right);

  // parse_type.cpp
  const Expr* type();
  const Expr* singleType();
  const Expr* namedType();
  const Expr* functionType();
  const Expr* pointerTo(const Expr* pointee);
  const Expr* typeOrValue();
  const Expr* genericArgument();
  const Expr* genericArguments(const Expr* base);
  const Expr* arraySuffixes(const Expr* element);
  const Expr* typeOf(Decl& decl);
  List<Expr> bases();
  void genericParameters(Decl& decl);
  const GenericParameterDecl* genericParameter();
  void whereClauses(Decl& decl);

  // parse_modifiers.cpp
  bool atModifier(size_t ahead = 0) const;
  void keywordModifier(Modifiers& modifiers);
  void attributeList(std::vector<Attribute>& attributes);
  void layoutItems(std::vector<Attribute>& attributes);
  Attribute attributeNamed(SourceLoc loc, std::string_view name);
  Decl prefix(std::span<const Attribute> earlier = {});
  std::string_view semantics(Decl& decl);
  void addAttribute(Decl& decl, const Attribute& attribute);

  // parse_asm.cpp
  const Expr* assembly();
  AsmInstruction asmInstruction();
  AsmOperand asmOperand();

  // parse_statement.cpp
  const Stmt* statement();
  Stmt& bareStatement(std::span<const Attribute> attributes);
  Stmt* keywordStatement();
  void addStatement(std::vector<const Stmt*>& statements);
  BlockStmt& block();
  Stmt& simpleStatement(std::span<const Attribute> attributes = {});
  Stmt& ifStatement(SourceLoc loc);
  Stmt& forStatement(SourceLoc loc);
  Stmt& whileStatement(SourceLoc loc);
  Stmt& doStatement(SourceLoc loc);
  Stmt& catchClauses(const Stmt* body);
  Stmt& rangeStatement(SourceLoc loc);
  Stmt& switchStatement(SourceLoc loc);
  Stmt& targetSwitch(SourceLoc loc);
  Stmt& breakStatement(SourceLoc loc);
  Stmt& returnStatement(SourceLoc loc);
  Stmt& intrinsicAsm(SourceLoc loc);
  std::span<const Case> cases();
  const Expr* condition();

  // parse_declaration.cpp
  void declaration(Decls& decls, std::span<const Attribute> attributes = {});
  void declarationProper(const Decl& head, Decls& decls);
  const Decl* placeholderFor(const Decl& lost);
  List<Decl> members();
  Decl* keywordDeclaration(const Decl& head);
  Decl& moduleDeclaration(const Decl& head);
  Decl& importDeclaration(const Decl& head);
  Decl& namespaceDeclaration(const Decl& head);
  Decl& usingDeclaration(const Decl& head);
  Decl& interfaceDeclaration(const Decl& head);
  Decl& extensionDeclaration(const Decl& head);
  Decl& aliasDeclaration(const Decl& head);
  Decl& associatedType(const Decl& head);
  Decl& globalGenericParameter(const Decl& head);
  Decl& bufferDeclaration(const Decl& head);
  Decl& structDeclaration(const Decl& head);
  Decl& enumDeclaration(const Decl& head);
  const Decl* enumerator();
  void typeName(Decl& decl);
  std::string_view modulePath();

  // parse_declarator.cpp
  void typedDeclaration(Decl head, Decls& decls);
  void variables(const Decl& head, const Expr* type, Decls& decls);
  const Expr* declarator(Decl& decl, const Expr* type, Meaning meaning);
  void variableTail(VariableDecl& variable);
  Decl& modernVariable(const Decl& head);
  const VariableDecl* parameter();
  List<VariableDecl> parameters();
  Decl& function(FunctionDecl& function);
  Decl& modernFunction(const Decl& head);
  Decl& functionExtension(const Decl& head);
  Decl& constructor(const Decl& head);
  Decl& property(const Decl& head);
  Decl& subscript(const Decl& head);
  List<FunctionDecl> accessors();
  void declareName(Decl& decl, Meaning meaning);

  /// A declaration with the modifiers, attributes and generic parameters of `head`.
  template <class T>
  T& declare(const Decl& head) {
    T decl;
    static_cast<Decl&>(decl) = head;
    return make(previous().loc, decl);
  }

  Arena& arena_;
  std::unordered_map<std::string_view, Meaning> meanings_;
  std::vector<std::pair<Meaning*, Meaning>> hidden_;  // What the open scopes will restore.
  const Decl* named_ = nullptr;                       // What the current declaration has named first.
  uint32_t depth_ = 0;
  uint32_t deepest_ = 0;
  bool hasPacks_ = false;  // A generic parameter has been declared with `each`.
  bool inAngles_ = false;  // A `>` would close generic arguments.
};

}  // namespace ombre::syntax
