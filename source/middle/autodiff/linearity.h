#pragma once

#include "ir/module.h"
#include "ir/spread.h"

namespace ombre::autodiff {

/// The terms that a value in a custom rule may have, as ir::Marks. Zero has neither.
enum Terms : uint8_t { kFixedTerm = 1, kLinearTerm = 2 };

/// Those of an instruction's result, or none if it is not linear. A test for zero passes: rules skip work by it.
std::optional<uint8_t> termsOfResult(const ir::Body& body, ir::Value value, const ir::Marks& terms);

/// Reverse mode differentiates a forward rule by its tangents, at zero. So this refuses a rule that is not linear in
/// them, and makes its tests for zero fail.
void prepareForwardRules(const ir::Module& module, ir::Body& body);

}  // namespace ombre::autodiff
