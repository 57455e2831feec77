#pragma once

#include "ir/module.h"

namespace ombre::ir {

/// How a value is expected to vary among the lanes of a subgroup. It is a guess, on which only speed may depend.
enum class Variation : uint8_t { Uniform, Distinct, Unknown };

Table<Value, Variation> guessVariations(const Body& body);

}  // namespace ombre::ir
