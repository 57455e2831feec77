#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"

namespace ombre::syntax {

/// The bytes of the file at a path, or nothing if there is no such file.
using FileLoader = std::function<std::optional<std::string>(const std::string& path)>;

/// Finds source files, and enters each into the source map once, as UTF-8 with plain line feeds.
class Files {
 public:
  Files(SourceMap& sources, Diagnostics& diagnostics, FileLoader load, std::vector<std::string> includePaths);

  /// A file that cannot be read as text is reported, and entered empty.
  const SourceFile& add(std::string path, std::string bytes);
  /// Looks for `name` beside `from`, and then along the include paths.
  const SourceFile* find(std::string name, const SourceFile& from);

  SourceMap& sources() { return sources_; }
  const std::vector<std::string>& pathsRead() const { return pathsRead_; }

 private:
  const SourceFile* open(const std::string& path);

  SourceMap& sources_;
  Diagnostics& diagnostics_;
  FileLoader load_;
  std::vector<std::string> includePaths_;
  std::vector<std::string> pathsRead_;
  std::map<std::string, const SourceFile*> byIdentity_;
  std::map<std::string_view, const SourceFile*> byText_;
};

}  // namespace ombre::syntax
