#pragma once

#include "runtime/call/leaves.h"

// A derivative as a differentiable function of its own, whose derivatives are of the second order.
//
//   mode      takes                                  gives
//   Forward   the arguments, and their tangents      the tangents of the results
//   Backward  the arguments, and the results' seeds  the gradients of the arguments

namespace ombre::call {

/// Each of its parameters, and its result, is one of the wrapper's two records of values.
ir::FunctionId addDerived(ir::Module& module, const wrapper::Wrapper& wrapper, wrapper::Mode mode);
/// Of a wrapper of that function. Leaves keep their paths, and the tangents or seeds that it takes get the prefix.
Signature derivedSignature(const Signature& original, wrapper::Mode mode, const std::string& prefix);

}  // namespace ombre::call
