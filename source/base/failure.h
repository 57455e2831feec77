#pragma once

#include <string_view>

namespace ombre {

/// A printf whose format starts with this is how generated code tells our own runtime that its results are wrong.
/// The rest of the format is the error's text.
constexpr std::string_view kFailureMark =
    "\x01"
    "failure: ";

}  // namespace ombre
