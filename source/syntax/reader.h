#pragma once

#include <functional>
#include <map>
#include <memory_resource>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/diagnostics.h"
#include "syntax/tree.h"

namespace ombre::syntax {

/// The bytes of the file at a path, or nothing if there is no such file.
using FileLoader = std::function<std::optional<std::string>(const std::string& path)>;

struct Options {
  FileLoader load;  // Without one, no file is found.
  std::vector<std::string> includePaths;
  std::vector<std::pair<std::string, std::string>> defines;  // Seen by every file, imported ones too.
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
  List<Decl> parseBuiltIn(std::string path, std::string text);
  /// The text that the parser would see, for -E.
  std::string preprocess(std::string path, std::string text);

  /// The paths given and loaded so far, each once, for -depfile.
  const std::vector<std::string>& filesRead() const { return filesRead_; }

 private:
  friend class Preprocessor;

  const SourceFile& add(std::string path, std::string text);
  /// Looks for `name` beside `from`, and then along the include paths.
  const SourceFile* find(std::string_view name, const SourceFile& from);
  const File& parse(const SourceFile& source);

  SourceMap& sources_;
  Diagnostics& diagnostics_;
  Options options_;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<std::string> filesRead_;
  std::map<std::string, const SourceFile*> loaded_;  // By normalised path.
  std::map<const SourceFile*, const File*> trees_;
};

}  // namespace ombre::syntax
