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

/// A function, a constant, a type, or a parameter or field of one, as the source declares it.
struct Declaration {
  enum class Kind : uint8_t { Value, Function, Struct, Interface, TypeParameter };

  std::string name;  // With its namespaces and structs, and dots between.
  Term type;         // A function's result, or a type parameter's bound. Empty where the source names none.
  std::string modifiers;
  std::string value;  // A constant's, or a parameter's default.
  Kind kind = Kind::Value;
  std::string space;  // The namespaces with which `name` begins, each with its dot.
  std::string comment;
  uint32_t line = 0;
  bool isDifferentiable = false;
  bool isKernel = false;  // A [CUDAKernel].
  std::vector<Declaration> generics;
  std::vector<Declaration> parameters;  // Or a struct's fields.
};

/// Of a source that compiles and that has its text or `options.readFile`, and of the files that it imports.
std::vector<Declaration> declarationsOf(const Source& source, const CompileOptions& options);

}  // namespace ombre::wrapper
