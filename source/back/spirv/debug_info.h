#pragma once

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <map>

#include "back/spirv/code.h"
#include "ir/module.h"

namespace ombre::spirv {

/// Writes NonSemantic.Shader.DebugInfo.100. Every call was inlined, so each ir::Frame becomes a function that is
/// inlined at its call. The built-in library is not shown: its code belongs to the line that called it.
class DebugInfo {
 public:
  DebugInfo(Writer& writer, TypeTable& types, const ir::Module& module, const SourceMap& sources);

  void beginEntryPoint(const ir::EntryPoint& entry, Code& code);
  /// The code that follows comes from there.
  void moveTo(ir::Origin origin);
  /// A scalar of a variable has this value, or this derivative, from here on.
  void show(ir::Watched watched, Typed value);

 private:
  using Instruction = NonSemanticShaderDebugInfo100Instructions;
  using RangeId = Id<struct RangeTag>;

  /// A lexical scope that declares a variable.
  struct Range {
    SourceLoc begin;
    SourceLoc end;
    RangeId parent;
  };
  struct Spot {
    Word source = 0;
    Word line = 0;
    Word column = 0;
    bool operator==(const Spot&) const = default;
  };

  /// The same id for the same operands.
  Word declare(Instruction instruction, WordList operands);
  void add(Stream& to, Instruction instruction, WordList operands);
  void findRanges();
  RangeId rangeAt(SourceLoc loc) const;
  ir::Origin inUsersCode(ir::Origin origin) const;
  Word source(const SourceFile& file);
  Spot spot(SourceLoc loc);
  Word function(std::string_view name, SourceLoc loc);
  bool isEntry(ir::FrameId frame) const;
  Word function(ir::FrameId frame);
  Word scope(Word function, RangeId range);
  Word scope(ir::Origin origin) { return scope(function(origin.frame), rangeAt(origin.loc)); }
  Word inlinedAt(ir::FrameId frame);
  Word basicType(ir::TypeId scalar);

  Writer& writer_;
  TypeTable& types_;
  const ir::Module& module_;
  const SourceMap& sources_;
  Word set_;
  Word unit_ = 0;
  Table<RangeId, Range> ranges_;  // In the order of their beginnings.
  std::map<const SourceFile*, Word> files_;
  Table<ir::FrameId, Word> functions_;
  Table<ir::FrameId, Word> calls_;

  const ir::EntryPoint* entry_ = nullptr;
  Code* code_ = nullptr;
  Word entryFunction_ = 0;
  ir::Origin origin_;
  // What the current block has last been told.
  Word label_ = 0;
  std::pair<Word, Word> scope_;
  Spot spot_;
};

}  // namespace ombre::spirv
