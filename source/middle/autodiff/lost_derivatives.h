#pragma once

#include <functional>

#include "base/diagnostics.h"
#include "ir/module.h"

namespace ombre::autodiff {

/// Finds, in each innermost derivative, the places where a derivative stops though the source does not say so. Such a
/// place matters if a value that depends on an input arrives there, and an output depends on what leaves. That is an
/// error, unless slangc accepts the code and stops the derivative too: then it is the warning `lost-derivative`.
///
///   float square(float v) { return v * v; }
///   [Differentiable] float f(float x) { return square(x) + x; }      an error: the call is on the way from x
///   [Differentiable] float g(float x) { return square(x) > 1 ? x : 0; }   nothing: a comparison stops it anyway
void reportLostDerivatives(const ir::Module& module, const ir::Body& body, const std::function<void(Message)>& report);

}  // namespace ombre::autodiff
