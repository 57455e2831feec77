#include "runtime/guards/print_format.h"

#include <fmt/printf.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "runtime/arrays/array.h"

namespace ombre::guards {
namespace {

constexpr std::string_view kFloatLetters = "aAeEfFgG";
constexpr std::string_view kIntegerLetters = "diuoxXcps";

bool among(std::string_view letters, char letter) { return letters.find(letter) != std::string_view::npos; }

struct Conversion {
  std::string_view style;  // The percent sign, flags, width and precision.
  char letter;
  size_t length;
};

/// Reads `%[flags][width][.precision][vN][size]letter`. The sizes are bounded, so the text that they ask for is too.
std::optional<Conversion> parseConversion(std::string_view text) {
  size_t at = 1;
  const auto skip = [&](std::string_view letters, size_t most) {
    const size_t start = at;
    while (at < text.size() && at - start < most && among(letters, text[at])) ++at;
    return at > start;
  };
  skip("-+ #0", 5);
  skip("0123456789", 3);
  if (skip(".", 1)) skip("0123456789", 3);
  const std::string_view style = text.substr(0, at);
  if (skip("v", 1)) skip("234", 1);
  skip("hlzL", 2);
  if (!skip(kFloatLetters, 1) && !skip(kIntegerLetters, 1)) return std::nullopt;
  return Conversion{style, text[at - 1], at};
}

std::string renderScalar(Conversion conversion, ScalarType type, std::span<const uint32_t> words) {
  const arrays::Number value =
      arrays::load(type == ScalarType::Float16 ? ScalarType::Float32 : type, std::as_bytes(words).data());
  const auto print = [&](char letter, const auto& what) {
    return fmt::sprintf(std::string(conversion.style) + letter, what);
  };
  if (among(kFloatLetters, conversion.letter)) return print(conversion.letter, static_cast<double>(value));
  if (arrays::isFloat(type) || conversion.letter == 's') return print('s', arrays::toText(type, value));

  const uint64_t bits = words.size() == 2 ? uint64_t{words[1]} << 32 | words[0] : words[0];
  if (conversion.letter == 'c') return print('s', std::string(1, static_cast<char>(bits)));
  if (conversion.letter == 'p') return fmt::format("{:#x}", bits);
  if (!among("di", conversion.letter)) return print(conversion.letter, bits);
  return value > INT64_MAX ? print('u', bits) : print('d', static_cast<int64_t>(value));
}

}  // namespace

size_t PrintSite::words() const {
  size_t sum = 0;
  for (const PrintArgument& argument : arguments) sum += size_t{argument.count} * wordsOf(argument.type);
  return sum;
}

std::string PrintSite::render(std::span<const uint32_t> words) const {
  std::string text;
  auto argument = arguments.begin();
  for (std::string_view rest = format; !rest.empty();) {
    const auto conversion = rest[0] == '%' && argument != arguments.end() ? parseConversion(rest) : std::nullopt;
    if (!conversion) {
      text += rest[0];
      rest.remove_prefix(rest.starts_with("%%") ? 2 : 1);
      continue;
    }
    text += argument->text;
    for (uint32_t i = 0; i < argument->count; ++i) {
      text += i == 0 ? "" : ", ";
      text += renderScalar(*conversion, argument->type, words.first(wordsOf(argument->type)));
      words = words.subspan(wordsOf(argument->type));
    }
    rest.remove_prefix(conversion->length);
    ++argument;
  }
  return text;
}

}  // namespace ombre::guards
