#pragma once

#include "call/leaves.h"

namespace ombre::call {

constexpr const char* kTangentPrefix = "d/";

/// Adds a differentiable function that takes the probe's record of arguments and another that holds their tangents,
/// and gives a record of results that holds theirs.
ir::FunctionId addPushforward(ir::Module& module, const probe::Probe& probe);
/// Of a probe of that function, with the paths that the leaves have in the original.
Signature pushforwardSignature(const ir::Types& types, const probe::Probe& probe);

}  // namespace ombre::call
