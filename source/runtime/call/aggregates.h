#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/module.h"

namespace ombre::call {

/// A struct among the parameters, or an array that holds resources. The host gives these part by part.
struct Aggregate {
  std::string name;  // Of the struct, or of the array's elements if those are structs.
  std::vector<std::string> fields;
  bool isList = false;
  /// For a buffer with gradients: the floats of its elements, by their paths there, whose types have no derivative.
  std::vector<std::string> plainFloats;
};

/// Those among the module's shader parameters and these, by their paths without indices.
std::map<std::string, Aggregate> aggregatesOf(ir::Module& module, std::span<const ir::Parameter> parameters);

}  // namespace ombre::call
