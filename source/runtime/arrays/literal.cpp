#include "runtime/arrays/literal.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "runtime/arrays/npy.h"

namespace ombre::arrays {
namespace {

struct Word {
  Number value;
  bool whole;
};

Word parseWord(std::string_view word) {
  if (word == "true" || word == "True") return {1, true};
  if (word == "false" || word == "False") return {0, true};
  std::string_view digits = word;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  const char* const end = digits.data() + digits.size();
  const auto accepted = [&](std::from_chars_result result, std::string_view suffixes) {
    return result.ec == std::errc() &&
           std::string_view(result.ptr, end).find_first_not_of(suffixes) == std::string::npos;
  };

  uint64_t whole = 0;
  if (accepted(std::from_chars(digits.data() + (hexadecimal ? 2 : 0), end, whole, hexadecimal ? 16 : 10), "uUlL")) {
    const auto size = static_cast<Number>(whole);
    return {negative ? -size : size, true};
  }
  double real = 0;
  if (!digits.starts_with('-') && accepted(std::from_chars(digits.data(), end, real), "fFhHlL")) {
    return {negative ? -real : real, false};
  }
  throw Error(Error::Kind::Usage, fmt::format("'{}' is not a number; give numbers such as 1,2.5 or a .npy file", word));
}

ScalarType typeToHold(const std::vector<Word>& words) {
  const auto allWithin = [&](Number least, Number most) {
    return std::ranges::all_of(words,
                               [&](Word word) { return word.whole && word.value >= least && word.value <= most; });
  };
  if (allWithin(INT64_MIN, INT64_MAX)) return ScalarType::Int64;
  return allWithin(0, UINT64_MAX) ? ScalarType::UInt64 : ScalarType::Float64;
}

}  // namespace

Array parseLiteral(std::string_view text) {
  constexpr std::string_view kBetween = " \t\r\n,[]{}()";
  for (size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',', comma + 1)) {
    const size_t before = text.substr(0, comma).find_last_not_of(" \t");
    if (before == std::string_view::npos || std::string_view(",[{(\r\n").find(text[before]) != std::string_view::npos)
      throw Error(Error::Kind::Usage, "a value is missing before a comma");
  }
  std::vector<Word> words;
  for (size_t at = text.find_first_not_of(kBetween); at < text.size(); at = text.find_first_not_of(kBetween, at)) {
    const std::string_view word = text.substr(at, text.find_first_of(kBetween, at) - at);
    words.push_back(parseWord(word));
    at += word.size();
  }
  if (words.empty()) throw Error(Error::Kind::Usage, "there is no value; give numbers such as 1,2.5 or a .npy file");

  Array array = Array::zeros(typeToHold(words), {words.size()});
  for (size_t i = 0; i < words.size(); ++i) array.set(i, words[i].value);
  return array;
}

bool namesFile(std::string_view text) {
  return text.ends_with(".npy") || text.ends_with(".NPY") || text.ends_with(".npz");
}

Array readValue(const std::string& text) { return namesFile(text) ? readNpy(text) : parseLiteral(text); }

Assignment parseAssignment(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw Error(Error::Kind::Usage, fmt::format("'{}' should have the form NAME=VALUE", text));
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

}  // namespace ombre::arrays
