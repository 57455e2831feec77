#pragma once

#include "runtime/call/leaves.h"

namespace ombre::call {

/// Adds a differentiable function that takes the wrapper's record of arguments and another that holds their tangents,
/// and gives a record of results that holds theirs.
ir::FunctionId addPushforward(ir::Module& module, const wrapper::Wrapper& wrapper);
/// Of a wrapper of that function. Leaves keep their paths, and those of tangents get the prefix.
Signature pushforwardSignature(const Signature& original, const std::string& prefix);

}  // namespace ombre::call
