#pragma once

#include <string>

#include "ombre/compiler.h"

namespace ombre::test {

/// Any text must give a valid module or a diagnostic of the user's. Says what it gave instead, or nothing.
inline std::string faultIn(const std::string& text, const std::string& path, const FileReader& readFile) {
  const Compilation result = compile({{path, text}}, {.readFile = readFile, .verify = true});
  bool refused = false;
  for (const Diagnostic& each : result.diagnostics) {
    if (each.message.starts_with("internal error")) return render({each});
    refused = refused || each.severity == Severity::Error;
  }
  return refused == result.ok() ? "there must be either a module or an error" : "";
}

}  // namespace ombre::test
