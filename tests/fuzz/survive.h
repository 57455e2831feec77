#pragma once

#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string>

#include "ombrec/command.h"

namespace ombre::test {

inline std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

/// The options that a test case runs with. Flags that ombrec would refuse count for nothing.
inline CompileOptions optionsOfCase(const std::string& text) {
  constexpr std::string_view kMark = "//! flags ";
  std::vector<std::string> flags{"case.slang"};
  if (text.find("computeMain") != std::string::npos) flags.insert(flags.end(), {"-entry", "computeMain"});
  for (size_t at = text.find(kMark); at != std::string::npos; at = text.find(kMark, at)) {
    at += kMark.size();
    for (std::string& word : wordsOf(text.substr(at, text.find('\n', at) - at))) flags.push_back(std::move(word));
  }
  try {
    return ombrec::parseCommand(std::move(flags)).options;
  } catch (const std::invalid_argument&) {
    return {};
  }
}

inline Compilation compileCase(const std::string& text, const std::string& path, const FileReader& readFile = {}) {
  CompileOptions options = optionsOfCase(text);
  options.readFile = readFile;
  options.verify = true;
  return compile({{path, text}}, options);
}

/// Any text must give a valid module or a diagnostic of the user's. Says what it gave instead, or nothing.
inline std::string faultIn(const Compilation& result) {
  if (result.ok()) toJson(result.reflection);
  bool refused = false;
  for (const Diagnostic& each : result.diagnostics) {
    std::string rendered = render({each});
    if (each.message.starts_with("internal error")) return rendered;
    refused = refused || each.severity == Severity::Error;
  }
  return refused == result.ok() ? "there must be either a module or an error" : "";
}

}  // namespace ombre::test
