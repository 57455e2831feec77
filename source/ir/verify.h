#pragma once

#include "ir/module.h"

namespace ombre::ir {

/// The two forms that op.h describes.
enum class Form : uint8_t { Source, Flat };

/// Throws InternalError, with an excerpt, for the first instruction that breaks the rules of op.h.
void verify(const Module& module, const Body& body, Form form);
/// Verifies every function in source form, and against its signature.
void verify(const Module& module);

}  // namespace ombre::ir
