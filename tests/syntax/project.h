#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <string>

#include "front/syntax/reader.h"

namespace ombre::syntax {

/// A reader over files in memory.
struct Project {
  std::map<std::string, std::string> files;
  std::vector<std::string> includePaths;
  Defines defines;

  SourceMap sources;
  Diagnostics diagnostics;
  Reader reader{sources, diagnostics, {[this](const std::string& path) { return load(path); }, includePaths, defines}};

  std::optional<std::string> load(const std::string& path) const {
    return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
  }

  const File& parse(std::string text) { return reader.parse("main.slang", std::move(text)); }

  /// The tokens that the parser would see, with a space between each two.
  std::string tokens(std::string text) {
    const std::string expanded = reader.preprocess("main.slang", std::move(text));
    std::string joined;
    for (const Token& token : lex(expanded, {})) joined.append(joined.empty() ? "" : " ").append(token.text);
    return joined;
  }

  /// A line for each message: "line:column text".
  doctest::String messages() const {
    std::string all;
    for (const Message& message : diagnostics.messages()) {
      const Position at = sources.locate(message.loc);
      all += fmt::format("{}:{} {}\n", at.line, at.column, message.text);
    }
    return all.c_str();
  }
};

inline doctest::String messagesOf(std::string text) {
  Project project;
  try {
    project.parse(std::move(text));
  } catch (const Refusal& refusal) {
    project.diagnostics.add(refusal.message);
  }
  return project.messages();
}

inline std::string repeated(std::string_view text, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace ombre::syntax
