#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "base/layout_rules.h"
#include "front/syntax/reader.h"
#include "ir/module.h"

namespace ombre::lower {

/// What to make of a program. Only what these reach is lowered, but every function of the user's is checked.
struct Request {
  /// With none named, every function of the given files that is marked [shader("...")], if there is one.
  std::vector<std::string> entryPoints;
  /// Expressions that each name one function, such as `loss` or `Layer<16, 24>.apply`.
  std::vector<std::string> functions;
  /// Adds every differentiable function and method of the given files: of a generic one, each instance that is used.
  bool differentiableFunctions = false;
  /// `Type:Interface` or `Type:Interface=id`.
  std::vector<std::string> conformances;
  /// If no entry point is named or marked, takes every function with [numthreads].
  bool needsEntryPoint = false;
  /// Of the `entryPoints` that are not marked with one.
  std::map<std::string, Stage> stages;
  /// The order, in byte-address buffers, of the matrices that have none of their own.
  bool rowMajor = false;
  /// Of what is loaded from and stored to byte-address buffers.
  layout::Rules byteRules = layout::Rules::Scalar;
};

struct Lowered {
  ir::Module module;
  /// The user's function behind each of `module.entryPoints`.
  std::vector<ir::FunctionId> entryFunctions;
  /// Those of `Request::functions` in order, and then the differentiable ones.
  std::vector<ir::FunctionId> functions;
  /// Takes nothing and gives the Static globals their first values. Each entry point calls it.
  ir::FunctionId initialiser;
};

/// The whole front end: checks `files` and what they import, and makes IR in source form.
/// Gives nothing if `diagnostics` holds an error by then, the parser's included.
std::optional<Lowered> compile(syntax::Reader& reader, std::span<const syntax::File* const> files,
                               const Request& request, Diagnostics& diagnostics);

}  // namespace ombre::lower
