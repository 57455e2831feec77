#include "base/caret.h"

#include <algorithm>
#include <cctype>

namespace ombre {
namespace {

bool startsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

std::string printable(std::string_view line) {
  constexpr size_t kTabWidth = 4;
  std::string text;
  size_t width = 0;
  for (const char each : line) {
    const size_t count = each == '\t' ? kTabWidth - width % kTabWidth : 1;
    text.append(count, std::iscntrl(static_cast<unsigned char>(each)) != 0 ? ' ' : each);
    width += startsCharacter(each) ? count : 0;
  }
  return text;
}

size_t widthOf(std::string_view text) { return std::ranges::count_if(text, startsCharacter); }

size_t byteOfCharacter(std::string_view text, size_t character) {
  const auto isIt = [&](char byte) { return startsCharacter(byte) && character-- == 0; };
  return std::ranges::find_if(text, isIt) - text.begin();
}

}  // namespace ombre
