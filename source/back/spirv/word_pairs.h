#pragma once

#include "back/spirv/code.h"

namespace ombre::spirv {

/// The IR takes a pointer or a double apart, and puts one together, through a 64-bit integer, which a device may lack.
/// Where a body has such integers and no others, each can be a pair of words.
bool onlyPairsWords(const ir::Body& body);

/// In such a body, whether an instruction gives or takes one of them.
bool involvesPair(const ir::Body& body, ir::Value value);

/// That instruction. A constant among the `operands` needs no id.
Word onPairs(Code& code, const ir::Body& body, ir::Value value, Words operands);

}  // namespace ombre::spirv
