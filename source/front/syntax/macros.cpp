#include "front/syntax/macros.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"

namespace ombre::syntax {

/// The input, with expansions pushed back in front of it. A macro is busy until its expansion has been read.
class Macros::Stream {
 public:
  explicit Stream(Tokens input) : input_(input) {}

  const Token* peek() const {
    if (!pushed_.empty()) return &pushed_.back();
    return input_.empty() ? nullptr : input_.data();
  }

  Token take() {
    release();
    const Token token = *peek();
    if (pushed_.empty())
      input_ = input_.subspan(1);
    else
      pushed_.pop_back();
    return token;
  }

  void push(Macro& macro, const std::vector<Token>& expansion) {
    macro.busy = true;
    busy_.emplace_back(&macro, pushed_.size());
    pushed_.insert(pushed_.end(), expansion.rbegin(), expansion.rend());
  }

  void release() {
    for (; !busy_.empty() && pushed_.size() <= busy_.back().second; busy_.pop_back()) busy_.back().first->busy = false;
  }

 private:
  Tokens input_;
  std::vector<Token> pushed_;  // Last first.
  std::vector<std::pair<Macro*, size_t>> busy_;
};

Macros::Macros(const SourceMap& sources, Diagnostics& diagnostics, Arena& arena)
    : sources_(sources), diagnostics_(diagnostics), arena_(arena) {
  predefine("__FILE__", "");
  predefine("__LINE__", "");
}

void Macros::predefine(std::string_view name, std::string_view body) { macros_[name] = {lex(body, {})}; }

void Macros::define(Tokens line) {
  const Token name = line[0];
  line = line.subspan(1);
  Macro macro;
  macro.takesArguments = !line.empty() && line[0] == "(" && !line[0].spaced;
  if (macro.takesArguments && !readParameters(macro, line)) {
    diagnostics_.error(name.loc, fmt::format("write the parameters of '{}' as distinct names, with commas between "
                                             "them and ')' after them",
                                             name.text));
    return;
  }
  if (!line.empty() && (line.front() == "##" || line.back() == "##")) {
    diagnostics_.error(name.loc, "'##' cannot start or end a macro; put a token on each side of it");
    return;
  }
  macro.body.assign(line.begin(), line.end());
  const auto old = macros_.find(name.text);
  if (old != macros_.end() && !std::ranges::equal(old->second.body, line, {}, &Token::text, &Token::text))
    diagnostics_.warning(name.loc, "macro-redefinition",
                         fmt::format("'{}' is defined again, differently; #undef it first", name.text));
  macros_[name.text] = std::move(macro);
}

bool Macros::readParameters(Macro& macro, Tokens& line) {
  size_t at = 1;
  const auto accept = [&](std::string_view symbol) { return at < line.size() && line[at] == symbol && ++at > 0; };
  if (!accept(")")) {
    do {
      const bool named = at < line.size() && line[at].isWord();
      const std::string_view name = named ? line[at++].text : "__VA_ARGS__";
      macro.variadic = accept("...");
      if (!(named || macro.variadic) || !macro.parameters.emplace(name, macro.parameters.size()).second) return false;
    } while (!macro.variadic && accept(","));
    if (!accept(")")) return false;
  }
  line = line.subspan(at);
  return true;
}

void Macros::charge(size_t tokens, SourceLoc loc) {
  charged_ += tokens;
  if (charged_ > limits::kTokens)
    throw Refusal(loc, fmt::format("includes and macros take this file past the limit of {} tokens; make them smaller",
                                   limits::kTokens));
}

void Macros::expand(Tokens input, std::vector<Token>& output, uint32_t depth) {
  if (depth > limits::kMacroDepth && !input.empty())
    throw Refusal(input[0].loc, fmt::format("macro calls nest past the limit of {} levels; name some of the inner ones",
                                            limits::kMacroDepth));
  Stream stream(input);
  while (stream.peek() != nullptr) {
    Token token = stream.take();
    const auto found = token.isWord() && !token.painted ? macros_.find(token.text) : macros_.end();
    if (found == macros_.end()) {
      output.push_back(token);
      continue;
    }
    Macro& macro = found->second;
    token.painted = macro.busy;
    if (macro.busy || (macro.takesArguments && (stream.peek() == nullptr || *stream.peek() != "("))) {
      output.push_back(token);
    } else if (token == "__FILE__" || token == "__LINE__") {
      output.push_back(whereabouts(token));
    } else if (const std::optional<Arguments> arguments = readArguments(macro, token, stream)) {
      stream.push(macro, substitute(macro, token, *arguments, depth));
    }
  }
  stream.release();
}

std::optional<Macros::Arguments> Macros::readArguments(const Macro& macro, const Token& name, Stream& stream) {
  if (!macro.takesArguments) return Arguments();
  const size_t wanted = macro.parameters.size();
  Arguments arguments(1);
  stream.take();
  for (int open = 0;;) {
    if (stream.peek() == nullptr) {
      diagnostics_.error(name.loc, fmt::format("the arguments of '{}' never end; close them with ')'", name.text));
      return std::nullopt;
    }
    Token token = stream.take();
    if (open == 0 && token == ")") break;
    charge(1, name.loc);
    open += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    if (const auto inner = macros_.find(token.text); inner != macros_.end() && inner->second.busy) token.painted = true;
    if (open == 0 && token == "," && !(macro.variadic && arguments.size() == wanted))
      arguments.emplace_back();
    else
      arguments.back().push_back(token);
  }
  if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
  if (arguments.size() == wanted) return arguments;
  diagnostics_.error(
      name.loc, fmt::format("macro '{}' takes {} arguments, but is given {}", name.text, wanted, arguments.size()));
  return std::nullopt;
}

std::vector<Token> Macros::substitute(const Macro& macro, const Token& name, const Arguments& arguments,
                                      uint32_t depth) {
  const Tokens body = macro.body;
  const auto parameterAt = [&](size_t at) -> std::optional<size_t> {
    const auto found = at < body.size() ? macro.parameters.find(body[at].text) : macro.parameters.end();
    return found == macro.parameters.end() ? std::nullopt : std::optional(found->second);
  };
  std::vector<Token> output;
  std::vector<std::optional<std::vector<Token>>> expanded(arguments.size());
  size_t operand = 0;  // Where the left side of a `##` would start.
  for (size_t at = 0; at < body.size(); ++at) {
    const bool pasted = body[at] == "##";
    if (pasted) ++at;
    Token own = body[at];
    own.loc = name.loc;
    own.expanded = true;
    own.startsLine = false;
    Tokens piece(&own, 1);
    if (const std::optional<size_t> quoted = own == "#" ? parameterAt(at + 1) : std::nullopt) {
      own = quote(spell(arguments[*quoted]), name.loc);
      ++at;
    } else if (const std::optional<size_t> index = parameterAt(at)) {
      const bool raw = pasted || (at + 1 < body.size() && body[at + 1] == "##");
      if (!raw && !expanded[*index]) expand(arguments[*index], expanded[*index].emplace(), depth + 1);
      piece = raw ? arguments[*index] : *expanded[*index];
    }
    charge(1, name.loc);
    for (const Token& each : piece) charge(1 + each.text.size() / kBytesPerToken, name.loc);
    if (pasted && operand < output.size()) {
      paste(output, piece);
    } else {
      operand = output.size();
      output.insert(output.end(), piece.begin(), piece.end());
      if (!piece.empty()) output[operand].spaced = own.spaced;
    }
  }
  if (!output.empty()) {
    output[0].startsLine = name.startsLine;
    output[0].spaced = name.spaced;
  }
  return output;
}

void Macros::paste(std::vector<Token>& output, Tokens right) {
  if (right.empty()) return;
  const Token left = output.back();
  output.pop_back();
  charge(left.text.size() + right[0].text.size(), left.loc);
  const size_t first = output.size();
  for (Token token : lex(arena_.keepText(fmt::format("{}{}", left.text, right[0].text)), {})) {
    token.loc = left.loc;
    token.expanded = true;
    token.startsLine = false;
    token.spaced = output.size() == first && left.spaced;
    output.push_back(token);
  }
  output.insert(output.end(), right.begin() + 1, right.end());
}

Token Macros::quote(std::string_view text, SourceLoc loc) {
  charge(text.size(), loc);
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c == '\n' ? ' ' : c;
  }
  literal += '"';
  return {.text = arena_.keepText(literal), .loc = loc, .kind = TokenKind::String, .spaced = true, .expanded = true};
}

/// The value of `__FILE__` or `__LINE__`.
Token Macros::whereabouts(const Token& name) {
  const auto [path, number] = sources_.presumed(name.loc);
  if (name == "__FILE__") return quote(path, name.loc);
  Token line = name;
  line.text = arena_.keepText(std::to_string(number));
  line.kind = TokenKind::Number;
  line.expanded = true;
  return line;
}

}  // namespace ombre::syntax
