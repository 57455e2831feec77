#pragma once

#include <string>
#include <string_view>

#include "runtime/arrays/array.h"

namespace ombre::arrays {

/// `3`, `-0.5f`, `0xff`, `true`, `nan`, or a list of them with commas or spaces between. Brackets or braces may group
/// them, and the result is flat. It holds 64-bit integers if all are whole, else doubles.
Array parseLiteral(std::string_view text);

/// Whether the text ends in `.npy`.
bool namesFile(std::string_view text);
/// The file that the text names, or else the literal.
Array readValue(const std::string& text);

struct Assignment {
  std::string name;
  std::string value;
};

/// Splits `NAME=VALUE`.
Assignment parseAssignment(std::string_view text);

}  // namespace ombre::arrays
