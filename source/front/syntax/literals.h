#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "front/syntax/tree.h"

// The values of literal tokens. Each function gives nothing for a spelling that is malformed or out of range.

namespace ombre::syntax {

bool isFloatLiteral(std::string_view number);
/// The least integer of a signed type can only be written `negated`, after a minus.
std::optional<IntegerExpr> integerLiteral(std::string_view number, bool negated);
std::optional<FloatExpr> floatLiteral(std::string_view number);
/// What stands between the quotes of a string or character literal.
std::optional<std::string> quotedText(std::string_view literal);
/// The code of the one byte, or the one UTF-8 character, that `text` holds.
std::optional<uint32_t> onlyCharacter(std::string_view text);
/// The number in a literal such as `'\x{75bcd15}'`, which need not be that of any character.
std::optional<uint32_t> numberedCharacter(std::string_view literal);

}  // namespace ombre::syntax
