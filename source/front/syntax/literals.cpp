#include "front/syntax/literals.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

namespace ombre::syntax {
namespace {

bool dropPrefix(std::string_view& number, char letter) {
  const bool found = number.size() > 2 && number[0] == '0' && (number[1] | ' ') == letter;
  if (found) number.remove_prefix(2);
  return found;
}

std::string lowered(std::string_view letters) {
  std::string text(letters);
  for (char& c : text) c |= ' ';
  return text;
}

/// Takes digits off the front of `text`, `most` of them at most.
std::optional<uint64_t> takeDigits(std::string_view& text, int base, size_t most = std::string_view::npos) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + std::min(most, text.size()), value, base);
  text.remove_prefix(end - text.data());
  return error == std::errc() ? std::optional(value) : std::nullopt;
}

void appendUtf8(std::string& text, uint32_t code) {
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  const int more = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  text += static_cast<char>(0xFF80 >> more | code >> 6 * more);
  for (int left = more - 1; left >= 0; --left) text += static_cast<char>(0x80 | (code >> 6 * left & 0x3F));
}

/// Takes what follows a backslash off the front of `rest`.
bool appendEscape(std::string& text, std::string_view& rest) {
  constexpr std::string_view kLetters = "abfnrtv\\'\"?";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"?";
  const char letter = rest[0];
  const bool octal = letter >= '0' && letter <= '7';
  if (!octal) rest.remove_prefix(1);
  if (letter == '\n') return true;
  if (const size_t simple = kLetters.find(letter); simple != std::string_view::npos) {
    text += kMeanings[simple];
    return true;
  }
  const bool unicode = letter == 'u' || letter == 'U';
  if (!octal && !unicode && letter != 'x') return false;
  const bool braced = !octal && rest.starts_with('{');
  if (braced) rest.remove_prefix(1);
  const size_t hexDigits = letter == 'u' && !braced ? 4 : 8;
  const std::optional<uint64_t> code = octal ? takeDigits(rest, 8, 3) : takeDigits(rest, 16, hexDigits);
  if (!code || *code > (unicode ? 0x10FFFF : 0xFF) || (braced && !rest.starts_with('}'))) return false;
  if (braced) rest.remove_prefix(1);
  if (unicode)
    appendUtf8(text, static_cast<uint32_t>(*code));
  else
    text += static_cast<char>(*code);
  return true;
}

}  // namespace

bool isFloatLiteral(std::string_view number) {
  return number.find_first_of(dropPrefix(number, 'x') ? ".pP#" : ".eEfFhH#") != std::string_view::npos;
}

std::optional<IntegerExpr> integerLiteral(std::string_view number, bool negated) {
  int base = number.size() > 1 && number[0] == '0' ? 8 : 10;
  if (dropPrefix(number, 'x'))
    base = 16;
  else if (dropPrefix(number, 'b'))
    base = 2;
  std::string digits(number);
  std::erase(digits, '_');
  number = digits;
  const std::optional<uint64_t> value = takeDigits(number, base);
  std::string width = lowered(number);
  const size_t unsigneds = std::erase(width, 'u');
  const bool wide = width == "ll" || width == "z";
  if (!value || unsigneds > 1 || !(wide || width.empty() || width == "l")) return std::nullopt;

  const uint64_t slack = negated && base == 10 ? 1 : 0;
  IntegerExpr literal;
  literal.value = *value;
  literal.suffixed = !number.empty();
  if (!wide && unsigneds == 0 && *value <= INT32_MAX + slack)
    literal.type = LiteralType::Int;
  else if (!wide && (unsigneds == 1 || base != 10) && *value <= UINT32_MAX)
    literal.type = LiteralType::UInt;
  else
    literal.type = unsigneds == 0 && *value <= INT64_MAX + slack ? LiteralType::Int64 : LiteralType::UInt64;
  return literal;
}

std::optional<FloatExpr> floatLiteral(std::string_view number) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::chars_format format = dropPrefix(number, 'x') ? std::chars_format::hex : std::chars_format::general;
  const std::string_view digits = number;
  FloatExpr literal;
  const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), literal.value, format);
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (error == std::errc::result_out_of_range)
    literal.value = number.find('-') == std::string_view::npos ? kInfinity : 0;
  number.remove_prefix(end - number.data());
  if (number.starts_with("#INF")) {
    literal.value = kInfinity;
    number.remove_prefix(4);
  }
  const std::string suffix = lowered(number);
  literal.suffixed = !suffix.empty();
  if (suffix == "h" || suffix == "hf" || suffix == "fh")
    literal.type = LiteralType::Half;
  else if (suffix == "l" || suffix == "lf" || suffix == "fl")
    literal.type = LiteralType::Double;
  else if (literal.suffixed && suffix != "f")
    return std::nullopt;
  // Rounding twice, by way of a double, could land on the wrong side of a tie.
  float single = 0;
  const bool isDecimalFloat = format != std::chars_format::hex && literal.type == LiteralType::Float;
  if (isDecimalFloat && literal.value != kInfinity && std::from_chars(digits.data(), end, single).ec == std::errc() &&
      single != static_cast<float>(literal.value))
    literal.value = single;
  // Hexadecimal digits that the type has no room for are cut off, not rounded.
  if (format == std::chars_format::hex && literal.type != LiteralType::Double) {
    const int spareBits = literal.type == LiteralType::Half ? 42 : 29;
    literal.value = std::bit_cast<double>(std::bit_cast<uint64_t>(literal.value) >> spareBits << spareBits);
  }
  return literal;
}

std::optional<std::string> quotedText(std::string_view literal) {
  if (literal.starts_with('R')) {
    const size_t open = literal.find('(');
    return std::string(literal.substr(open + 1, literal.size() - 2 * open - 1));
  }
  std::string text;
  for (std::string_view rest = literal.substr(1, literal.size() - 2); !rest.empty();) {
    const char c = rest[0];
    rest.remove_prefix(1);
    if (c != '\\')
      text += c;
    else if (rest.empty() || !appendEscape(text, rest))
      return std::nullopt;
  }
  return text;
}

std::optional<uint32_t> numberedCharacter(std::string_view literal) {
  if (!literal.starts_with("'\\x") && !literal.starts_with("'\\u") && !literal.starts_with("'\\U")) return std::nullopt;
  literal.remove_prefix(3);
  const bool braced = literal.starts_with('{');
  literal.remove_prefix(braced ? 1 : 0);
  const std::optional<uint64_t> code = takeDigits(literal, 16);
  if (!code || *code > UINT32_MAX || literal != (braced ? "}'" : "'")) return std::nullopt;
  return static_cast<uint32_t>(*code);
}

std::optional<uint32_t> onlyCharacter(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (text.size() == 1) return lead;
  if (text.size() != static_cast<size_t>(std::countl_one(lead))) return std::nullopt;
  uint32_t code = lead & (0x7FU >> text.size());
  for (const char c : text.substr(1)) code = code << 6 | (c & 0x3F);
  return code;
}

}  // namespace ombre::syntax
