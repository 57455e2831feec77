#pragma once

#include "ir/module.h"

namespace ombre::test {

/// Puts each pure instruction just before its first use, and orders the operands of commutative ones. Bodies that
/// differ only in the order in which they were built then print alike.
void canonicalise(const ir::Module& module, ir::Body& body);

}  // namespace ombre::test
