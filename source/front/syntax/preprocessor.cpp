#include "front/syntax/preprocessor.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "front/syntax/condition.h"
#include "front/syntax/literals.h"
#include "front/syntax/macros.h"
#include "front/syntax/vocabulary.h"
#include "front/syntax/warning_pragmas.h"

namespace ombre::syntax {
namespace {

class Preprocessor {
 public:
  Preprocessor(const Defines& defines, Files& files, Diagnostics& diagnostics, Arena& arena)
      : files_(files),
        diagnostics_(diagnostics),
        arena_(arena),
        macros_(files.sources(), diagnostics, arena),
        warnings_(files.sources(), diagnostics) {
    macros_.predefine("__SLANG__", "1");
    macros_.predefine("__SLANG_COMPILER__", "1");
    macros_.predefine("__HLSL__", "0");
    macros_.predefine("__HLSL_VERSION", "2018");
    macros_.predefine("__OMBRE__", "1");
    for (const auto& [name, body] : defines) macros_.predefine(name, body);
  }

  Preprocessed run(const SourceFile& source) {
    read(source, source.start);
    flush();
    return std::move(result_);
  }

 private:
  struct Conditional {
    SourceLoc loc;
    bool active = false;
    bool decided = false;  // No later branch can be taken.
    bool inElse = false;
  };
  struct OpenFile {
    const SourceFile* source = nullptr;
    std::vector<Conditional> conditionals;
  };
  /// `#name rest`
  struct Directive {
    Token name;
    Tokens rest;
  };

  std::vector<Conditional>& conditionals() { return open_.back().conditionals; }
  bool isActive() { return conditionals().empty() || conditionals().back().active; }

  void read(const SourceFile& source, SourceLoc from) {
    const std::vector<Token> tokens = lex(source.text, source.start);
    macros_.charge(1 + std::max(tokens.size(), source.text.size() / Macros::kBytesPerToken), from);
    open_.push_back({&source});
    warnings_.jump(from, source.start);
    for (auto at = tokens.begin(); at != tokens.end();) {
      const auto hash =
          std::find_if(at, tokens.end(), [](const Token& each) { return each.startsLine && each == "#"; });
      if (isActive()) pending_.insert(pending_.end(), at, hash);
      if (hash == tokens.end()) break;
      at = std::find_if(hash + 1, tokens.end(), [](const Token& each) { return each.startsLine; });
      if (at != hash + 1) obey({hash[1], {hash + 2, at}});
    }
    for (const Conditional& each : conditionals()) diagnostics_.error(each.loc, "this is never closed; add #endif");
    warnings_.jump(source.at(source.text.size() + 1), from);
    open_.pop_back();
  }

  /// Text waits until the macros are about to change, so that a call's arguments may hold conditionals.
  void flush() {
    if (result_.tokens.empty()) result_.tokens.reserve(pending_.size() + 1);
    macros_.expand(pending_, result_.tokens);
    pending_.clear();
  }

  void obey(const Directive& directive) {
    const Token& name = directive.name;
    diagnostics_.stopIfFull(name.loc);
    if (name == "if" || name == "ifdef" || name == "ifndef") return openConditional(directive);
    if (name == "elif" || name == "else" || name == "endif") return continueConditional(directive);
    if (!isActive()) return;
    if (name == "define" || name == "undef") return changeMacro(directive);
    if (name == "include") return include(directive);
    if (name == "pragma") return pragma(directive);
    if (name == "language" || name == "lang") return setLanguage(directive);
    if (name == "line") return renumber(directive);
    if (name == "extension") return;  // Headers that GLSL shares have it, and a module asks for what it uses.
    if (name == "warning")
      diagnostics_.warning(name.loc, "user-warning", "#warning " + spell(directive.rest));
    else if (name == "error")
      diagnostics_.error(name.loc, "#error " + spell(directive.rest));
    else if (name == "version")
      importGlsl(name.loc);
    else
      diagnostics_.error(name.loc, fmt::format("there is no directive '#{}'; check its spelling", name.text));
  }

  void openConditional(const Directive& directive) {
    const bool reached = isActive();
    const bool taken = reached && holds(directive);
    conditionals().push_back({.loc = directive.name.loc, .active = taken, .decided = taken || !reached});
  }

  void continueConditional(const Directive& directive) {
    const Token& name = directive.name;
    if (conditionals().empty()) {
      diagnostics_.error(name.loc, fmt::format("#{} has no #if before it; add one, or remove this", name.text));
      return;
    }
    if (name == "endif") return conditionals().pop_back();
    Conditional& current = conditionals().back();
    if (current.inElse) diagnostics_.error(name.loc, fmt::format("#{} cannot follow #else; move it up", name.text));
    current.inElse = name == "else";
    current.active = !current.decided && (current.inElse || holds(directive));
    current.decided = current.decided || current.active;
  }

  bool holds(const Directive& directive) {
    if (directive.name == "if" || directive.name == "elif")
      return evaluateCondition(directive.rest, directive.name.loc, macros_, diagnostics_, arena_);
    return namesMacro(directive) && macros_.isDefined(directive.rest[0].text) == (directive.name == "ifdef");
  }

  bool namesMacro(const Directive& directive) {
    if (!directive.rest.empty() && directive.rest[0].isWord()) return true;
    diagnostics_.error(directive.name.loc, fmt::format("write the name of a macro after #{}", directive.name.text));
    return false;
  }

  void changeMacro(const Directive& directive) {
    if (!namesMacro(directive)) return;
    flush();
    if (directive.name == "define")
      macros_.define(directive.rest);
    else
      macros_.undefine(directive.rest[0].text);
  }

  void include(const Directive& directive) {
    std::vector<Token> operand(directive.rest.begin(), directive.rest.end());
    if (!operand.empty() && operand[0].isWord()) macros_.expand(directive.rest, operand = {});
    const SourceLoc loc = operand.empty() ? directive.name.loc : operand[0].loc;
    const bool quoted = operand.size() == 1 && operand[0].kind == TokenKind::String;
    if (!quoted && (operand.size() < 2 || operand.front() != "<" || operand.back() != ">")) {
      diagnostics_.error(loc, "write the name of a file after #include, in quotes");
      return;
    }
    const std::string spelling = spell(operand);
    const std::string name = spelling.substr(1, spelling.size() - 2);
    const SourceFile* source = files_.find(name, *open_.back().source);
    if (source == nullptr)
      throw Refusal(loc, fmt::format("cannot find '{}' to include; check its name, or add its folder with -I", name));
    if (once_.contains(source)) return;
    if (open_.size() > limits::kIncludeDepth)
      throw Refusal(loc, fmt::format("includes nest past the limit of {} levels; if '{}' includes itself, give it "
                                     "'#pragma once'",
                                     limits::kIncludeDepth, name));
    read(*source, loc);
  }

  /// `#line 12 "file"`, or `#line default`.
  void renumber(const Directive& directive) {
    std::vector<Token> operands;
    macros_.expand(directive.rest, operands);
    SourceMap& sources = files_.sources();
    const SourceLoc loc = directive.name.loc;
    if (operands.empty() || (operands.size() == 1 && operands[0] == "default"))
      return sources.renumber(loc, sources.locate(loc).line + 1, open_.back().source->path);
    const std::optional<IntegerExpr> line =
        operands[0].kind == TokenKind::Number ? integerLiteral(operands[0].text, false) : std::nullopt;
    std::optional<std::string> path(sources.presumed(loc).first);
    // GLSL numbers its files.
    if (operands.size() > 1)
      path = operands[1].kind == TokenKind::String ? quotedText(operands[1].text) : std::string(operands[1].text);
    if (line && line->value <= INT32_MAX && path && operands.size() <= 2)
      return sources.renumber(loc, static_cast<uint32_t>(line->value), std::move(*path));
    diagnostics_.error(loc, "write the number of a line after #line, and then perhaps the name of a file in quotes");
  }

  void pragma(const Directive& directive) {
    if (directive.rest.empty()) return;
    const Token& name = directive.rest[0];
    if (name == "once")
      once_.insert(open_.back().source);
    else if (name == "warning")
      warnings_.obey(name, directive.rest.subspan(1));
    else
      diagnostics_.warning(name.loc, "unknown-pragma", fmt::format("#pragma {} is ignored", name.text));
  }

  /// In a file of Slang, that is all that #version does.
  void importGlsl(SourceLoc loc) {
    if (!open_.front().source->path.ends_with(".slang")) {
      diagnostics_.error(loc, "#version belongs to GLSL, which is not supported; write Slang");
      return;
    }
    for (Token each : lex("import glsl;", loc)) {
      each.loc = loc;
      pending_.push_back(each);
    }
  }

  void setLanguage(const Directive& directive) {
    const Tokens rest = directive.rest.subspan(!directive.rest.empty() && directive.rest[0] == "slang" ? 1 : 0);
    result_.languageVersion = rest.size() == 1 ? languageYear(rest[0].text) : 0;
    if (result_.languageVersion == 0)
      diagnostics_.error(directive.name.loc, "this language is not supported; write '#language slang 2026' or 2025");
  }

  Files& files_;
  Diagnostics& diagnostics_;
  Arena& arena_;
  Macros macros_;
  WarningPragmas warnings_;
  std::vector<OpenFile> open_;
  std::unordered_set<const SourceFile*> once_;
  std::vector<Token> pending_;
  Preprocessed result_;
};

}  // namespace

Preprocessed preprocess(const SourceFile& source, const Defines& defines, Files& files, Diagnostics& diagnostics,
                        Arena& arena) {
  return Preprocessor(defines, files, diagnostics, arena).run(source);
}

}  // namespace ombre::syntax
