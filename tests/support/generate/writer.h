#pragma once

#include <optional>
#include <random>

#include "support/generate/grammar.h"
#include "support/generate/random_program.h"

namespace ombre::generate {

/// Writes one program, drawing each choice in a fixed order.
class Writer {
 public:
  explicit Writer(uint64_t seed) : random_(seed) {}
  RandomProgram program();

 private:
  struct Variable {
    std::string name;
    char sort = 'f';
    bool writable = true;
    bool uniform = false;  // All threads agree on it.
  };
  struct Parameter {
    std::string name;
    char sort = 'f';
    std::string_view passing;  // With a space after it: `inout `, `out `, `no_diff `, or nothing.

    bool isWritten() const { return passing.ends_with("out "); }
  };
  /// Each also takes `int n, int lane`, and returns a float.
  struct Function {
    std::string name;
    std::vector<Parameter> parameters;
    uint32_t features = 0;
    bool pure = false;  // It has a true derivative and no effects, so a rule or a nested derivative may call it.
    int trips = 1;
  };
  /// What holds at one place in a function.
  struct Context {
    uint32_t features = 0;
    std::vector<Variable> variables;
    std::vector<std::string> exits;  // The statements that may leave from here.
    int trips = 1;                   // How often the loops around it may get here.
    int depth = 0;
    bool pure = false;
  };

  // expressions.cpp
  int between(int low, int high) { return low + static_cast<int>(random_() % static_cast<uint64_t>(high - low + 1)); }
  bool chance(int percent) { return between(0, 99) < percent; }
  const auto& oneOf(const auto& items) {
    return items[static_cast<size_t>(between(0, static_cast<int>(items.size()) - 1))];
  }
  bool has(uint32_t features) const { return (here_.features & features) == features; }
  /// The one whose weight is drawn, among those that the features here allow.
  template <class T>
  const T& pick(std::span<const T> choices);
  /// Gives nothing if the pattern assigns to a type of which there is no variable.
  std::optional<Node> tryFill(std::string_view pattern, char sort, int depth);
  Node fill(std::string_view pattern, char sort = 0) { return tryFill(pattern, sort, 2).value(); }
  std::optional<Node> hole(char letter, int depth);
  Node expression(char sort, int depth);
  Node constant(char sort);
  Node uniformInteger();
  Node index(int count);
  std::optional<Node> place(char sort, bool writable);
  Node partOf(const std::string& name, char from, char to);
  const Sort& variableSort();
  std::string fresh(std::string_view stem) { return std::string(stem) + std::to_string(names_++); }

  // statements.cpp
  Node block(int statements);
  Node nested(const Context& inside);
  std::optional<Node> statement();
  Node declaration(const Sort& sort);
  std::optional<Node> copy();
  std::optional<Node> exit();
  Node branch();
  Node choice();
  std::optional<Node> loop();
  std::string loopAttribute(int limit, bool isConstant);
  Context divergent() const;

  // functions.cpp
  Function define(std::string name, uint32_t features, bool pure, int statements);
  Node total();
  void addRuleFor(const Function& function);
  const Function* callee(bool pure);
  Node counts(const Function& function);
  std::optional<Node> call();
  std::optional<Node> derivativeCall();

  std::mt19937_64 random_;
  RandomProgram program_;
  std::vector<Function> functions_;
  Context here_;
  bool boundedLoops_ = false;  // Every loop has a [MaxIters] that it keeps to.
  bool indexing_ = false;      // An index within an index is a constant.
  int budget_ = 0;             // Of statements, in this function.
  int mostTrips_ = 1;          // Likewise.
  int names_ = 0;
};

}  // namespace ombre::generate
