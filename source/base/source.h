#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/id.h"

namespace ombre {

/// A byte of some source file: the files of one SourceMap share one range of offsets.
using SourceLoc = Id<struct SourceLocTag>;

struct SourceFile {
  std::string path;
  std::string text;
  SourceLoc start;

  /// Whether it is a piece of the built-in library.
  bool isBuiltIn() const { return path.starts_with("<built-in"); }
  SourceLoc at(size_t offset) const { return SourceLoc(start.index + offset); }
};

/// A location as people read it. Lines and columns count from 1, and columns count characters.
struct Position {
  const SourceFile* file = nullptr;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string_view lineText;
};

/// What `#pragma warning` makes of a warning.
enum class WarningAction : uint8_t { Default, Disable, Error };

/// Owns the text of every file of one compilation.
class SourceMap {
 public:
  const SourceFile& add(std::string path, std::string text);
  /// A location that names nothing gives a position without a file.
  Position locate(SourceLoc loc) const;
  /// The path and line that messages give, which `#line` may have changed.
  std::pair<std::string_view, uint32_t> presumed(SourceLoc loc) const;
  /// `#line`: the line after that of `directive` is called `line` of `path`.
  void renumber(SourceLoc directive, uint32_t line, std::string path);
  /// `#pragma warning`, for a stretch of one file. A later rule overrides an earlier one.
  void addWarningRule(SourceLoc begin, SourceLoc end, std::string warning, WarningAction action);
  WarningAction actionFor(std::string_view warning, SourceLoc loc) const;
  /// Whether it is in a file of the user's own.
  bool isUsers(SourceLoc loc) const;
  const std::deque<SourceFile>& files() const { return files_; }

 private:
  /// Offsets in one file, so that locating costs the same however long the line is.
  struct Index {
    std::vector<uint32_t> lineStarts;     // And where one more line would start.
    std::vector<uint32_t> continuations;  // The bytes of UTF-8 that start no character.

    void fill(std::string_view text);
  };

  struct Renumbering {
    std::string path;
    uint32_t line;
  };
  struct WarningRule {
    SourceLoc begin;
    SourceLoc end;
    std::string warning;
    WarningAction action;
  };

  /// The place in `files_` of the one that holds a location.
  std::optional<size_t> fileOf(SourceLoc loc) const;

  std::deque<SourceFile> files_;
  mutable std::deque<Index> indices_;  // Filled when a file is first located.
  std::map<SourceLoc, Renumbering> renumberings_;
  std::vector<WarningRule> warningRules_;
  uint32_t end_ = 0;
};

}  // namespace ombre
