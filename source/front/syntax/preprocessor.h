#pragma once

#include <string>
#include <utility>
#include <vector>

#include "front/syntax/arena.h"
#include "front/syntax/files.h"
#include "front/syntax/lexer.h"

namespace ombre::syntax {

/// Macros from outside the source: each a name and a body.
using Defines = std::vector<std::pair<std::string, std::string>>;

struct Preprocessed {
  std::vector<Token> tokens;
  uint32_t languageVersion = 0;
};

/// Obeys the directives of `source` and expands its macros. The tokens may point into `defines` and `arena`.
Preprocessed preprocess(const SourceFile& source, const Defines& defines, Files& files, Diagnostics& diagnostics,
                        Arena& arena);

}  // namespace ombre::syntax
