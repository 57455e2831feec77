#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "base/diagnostics.h"
#include "front/syntax/arena.h"
#include "front/syntax/lexer.h"

namespace ombre::syntax {

/// The macros of one file, and their expansion by the rules of C.
class Macros {
 public:
  Macros(const SourceMap& sources, Diagnostics& diagnostics, Arena& arena);

  /// `line` is what follows `#define`, and starts with a word.
  void define(Tokens line);
  /// A macro that comes from outside the source. Its texts must outlive the tokens made from it.
  void predefine(std::string_view name, std::string_view body);
  void undefine(std::string_view name) { macros_.erase(name); }
  bool isDefined(std::string_view name) const { return macros_.contains(name); }

  void expand(Tokens input, std::vector<Token>& output) { expand(input, output, 0); }
  /// Counts work against limits::kTokens.
  void charge(size_t tokens, SourceLoc loc);
  static constexpr size_t kBytesPerToken = 16;  // So that repeating a long comment or string counts too.

 private:
  struct Macro {
    std::vector<Token> body;
    std::unordered_map<std::string_view, size_t> parameters;
    bool takesArguments = false;
    bool variadic = false;
    bool busy = false;
  };
  using Arguments = std::vector<std::vector<Token>>;
  class Stream;

  bool readParameters(Macro& macro, Tokens& line);
  void expand(Tokens input, std::vector<Token>& output, uint32_t depth);
  std::optional<Arguments> readArguments(const Macro& macro, const Token& name, Stream& stream);
  std::vector<Token> substitute(const Macro& macro, const Token& name, const Arguments& arguments, uint32_t depth);
  void paste(std::vector<Token>& output, Tokens right);
  Token quote(std::string_view text, SourceLoc loc);
  Token whereabouts(const Token& name);

  const SourceMap& sources_;
  Diagnostics& diagnostics_;
  Arena& arena_;
  std::unordered_map<std::string_view, Macro> macros_;
  size_t charged_ = 0;
};

}  // namespace ombre::syntax
