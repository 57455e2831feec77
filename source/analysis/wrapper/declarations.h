#pragma once

#include <string>
#include <vector>

#include "ombre/compiler.h"

namespace ombre::wrapper {

/// A type or another expression, as it is written.
struct Term {
  std::string text;
  /// Of `head<arguments>`. An array is the head `Array`, with its element and its size.
  std::string head;
  std::vector<Term> arguments;
};

/// A function, a method, a constant, or a parameter of either kind, as the source declares it.
struct Declaration {
  std::string name;  // With its namespaces and structs, and dots between.
  Term type;         // A function's result. Empty where the source names none.
  std::string modifiers;
  std::string value;  // A parameter's default.
  std::string comment;
  bool isFunction = false;
  bool isMember = false;
  bool isDifferentiable = false;
  bool isValue = false;  // Of a generic parameter.
  std::vector<Declaration> generics;
  std::vector<Declaration> parameters;
};

/// Of a source that compiles and that has its text or `options.readFile`, and of the files that it imports.
std::vector<Declaration> declarationsOf(const Source& source, const CompileOptions& options);

}  // namespace ombre::wrapper
