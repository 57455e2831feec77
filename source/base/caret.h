#pragma once

#include <string>
#include <string_view>

// Lines of source as a terminal shows them, with a caret under one place.

namespace ombre {

/// With its tabs expanded, and without the control characters that would move a terminal's cursor.
std::string printable(std::string_view line);

/// In characters.
size_t widthOf(std::string_view text);

/// Where a character begins, counting from 0. Past the last, it is the size of the text.
size_t byteOfCharacter(std::string_view text, size_t character);

/// How many characters of the printable line come before the one at that byte.
inline size_t caretColumn(std::string_view line, size_t byte) { return widthOf(printable(line.substr(0, byte))); }

}  // namespace ombre
