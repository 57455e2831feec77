#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "front/syntax/arena.h"
#include "front/syntax/files.h"
#include "front/syntax/preprocessor.h"
#include "front/syntax/tree.h"

namespace ombre::syntax {

/// See ombre::LanguageOptions.
struct Dialect {
  uint32_t version = 0;
  bool shortCircuit = true;
  bool unscopedEnums = false;
  bool zeroInitialise = false;
  std::vector<std::string> capabilities;  // The cases that `__target_switch` prefers.
};

struct Options {
  FileLoader load;  // Without one, no file is found.
  std::vector<std::string> includePaths;
  Defines defines;  // Seen by every file, imported ones too.
  Dialect dialect;
};

/// Turns the files of one compilation into trees, which live as long as it does.
/// Errors go to the diagnostics, and a tree comes back regardless. Only a limit throws a Refusal.
class Reader {
 public:
  Reader(SourceMap& sources, Diagnostics& diagnostics, Options options);

  /// Preprocesses and parses. Later imports of `path` give the same tree.
  const File& parse(std::string path, std::string text);
  /// The file that an `import` or `__include` in `from` names, parsed once. Null, with no message, if there is none.
  const File* import(const ImportDecl& decl, const File& from);
  /// Parses text of the built-in library, which needs no preprocessing.
  const File& parseBuiltIn(std::string path, std::string text);
  /// The text that the parser would see, for -E.
  std::string preprocess(std::string path, std::string text);

  /// The paths given and loaded so far, each once, for -depfile.
  const std::vector<std::string>& filesRead() const { return files_.pathsRead(); }
  const Dialect& dialect() const { return dialect_; }

 private:
  const File& parse(const SourceFile& source);

  Diagnostics& diagnostics_;
  Files files_;
  Defines defines_;
  Dialect dialect_;
  Arena arena_;
  std::map<const SourceFile*, const File*> trees_;
};

}  // namespace ombre::syntax
