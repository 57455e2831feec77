#include "ir/mangle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "ir/text.h"

namespace ombre::ir {
namespace {

constexpr std::string_view kManglePrefix = "_O";

bool isLetterOrDigit(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }
bool isOfName(char c) { return c == '_' || isLetterOrDigit(c); }

/// FNV-1a, which unlike std::hash is the same everywhere.
uint32_t signatureHash(const Module& module, const Function& function) {
  uint32_t hash = 0x811C9DC5;
  for (const Parameter& parameter : function.parameters)
    for (const char each : print(module, parameter.type) + ",") hash = (hash ^ static_cast<uint8_t>(each)) * 0x01000193;
  return hash;
}

bool skip(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::string_view takeWhile(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<std::string> numberSet(std::string_view& text, std::string_view letter) {
  if (!skip(text, letter)) return std::nullopt;
  std::string numbers;
  for (const char each : takeWhile(text, "0123456789n")) numbers += each == 'n' ? ", " : std::string(1, each);
  return "{" + numbers + "}";
}

std::optional<std::string> unescapedName(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    auto byte = static_cast<uint8_t>(text[0]);
    size_t length = byte == '_' ? 2 : 1;
    if (byte == '_' && !text.starts_with("__")) {
      length = 3;
      if (text.size() < length || std::from_chars(&text[1], &text[2] + 1, byte, 16).ptr != &text[2] + 1 || byte < ' ')
        return std::nullopt;
    }
    name += static_cast<char>(byte);
    text.remove_prefix(length);
  }
  return name;
}

/// Nothing unless all of `word` is a mangled name.
std::optional<std::string> inWords(std::string_view word) {
  if (!skip(word, kManglePrefix)) return std::nullopt;
  std::string before;
  std::string after;
  for (bool isPullback = false; (isPullback = skip(word, "B")) || skip(word, "F");) {
    const std::optional<std::string> parameters = numberSet(word, "p");
    const std::optional<std::string> results = numberSet(word, "r");
    if (!parameters || !results) return std::nullopt;
    const bool isInner = !before.empty();
    before += fmt::format("{}{} of ", isInner ? "(" : "", isPullback ? "pullback" : "pushforward");
    after.insert(
        0, fmt::format(" with respect to parameters {} and results {}{}", *parameters, *results, isInner ? ")" : ""));
  }
  if (before.empty() || !skip(word, "h") || takeWhile(word, "0123456789abcdef").empty() || !skip(word, "_"))
    return std::nullopt;
  const std::optional<std::string> name = unescapedName(word);
  return name ? std::optional(before + *name + after) : std::nullopt;
}

}  // namespace

std::string frameName(const Module& module, FrameId frame) {
  const Function& function = module[module.frames[frame].function];
  std::string name(kManglePrefix);
  for (; frame && module.frames[frame].role >= Frame::Role::Pushforward; frame = module.frames[frame].primal) {
    const Frame& it = module.frames[frame];
    name += fmt::format("{}p{}r{}", it.role == Frame::Role::Pullback ? 'B' : 'F', fmt::join(it.parameters, "n"),
                        fmt::join(it.results, "n"));
  }
  if (name == kManglePrefix) return function.name;
  name += fmt::format("h{:08x}_", signatureHash(module, function));
  for (const char each : function.name)
    name +=
        isOfName(each) ? std::string(each == '_' ? 2 : 1, each) : fmt::format("_{:02X}", static_cast<uint8_t>(each));
  return name;
}

std::string demangle(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = std::ranges::find_if_not(text, isOfName) - text.begin();
    const std::string_view word = text.substr(0, std::max<size_t>(length, 1));
    result += inWords(word).value_or(std::string(word));
    text.remove_prefix(word.size());
  }
  return result;
}

}  // namespace ombre::ir
