#pragma once

#include "ir/module.h"

namespace ombre::autodiff {

/// Declares an array before its branch, where a Loop uses it beside another. A sweep of the branch
/// would otherwise run that Loop again for the one, after the other has changed.
void hoistArraysOutOfBranches(const ir::Module& module, ir::Body& body);

}  // namespace ombre::autodiff
