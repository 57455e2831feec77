#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "back/spirv/types.h"
#include "ir/module.h"

namespace ombre::spirv {

/// A scalar in SPIR-V, with its type in the IR.
struct Typed {
  Word id = 0;
  ir::TypeId type;
};

/// A loop whose body has been begun and not yet ended.
struct OpenLoop {
  Word header = 0;
  Word again = 0;
  Word exit = 0;
  std::vector<Word> params;
  size_t firstPhi = 0;
};

/// The instructions of one entry point's function, which takes and returns nothing.
class Code {
 public:
  /// If it `demotes`, a discarded fragment goes on as a helper lane.
  Code(Writer& writer, TypeTable& types, const ir::EntryPoint& entry, bool demotes);

  Writer& writer() const { return writer_; }
  TypeTable& types() const { return types_; }
  Word id() const { return id_; }

  Stage stage() const { return entry_.stage; }
  bool demotes() const { return demotes_; }
  /// Throws Refusal in any other stage.
  void requireStage(ir::Stages stages, std::string_view what) const;
  /// For what reads the neighbouring lanes of a quad, which a compute shader has to ask for.
  void requireQuads(std::string_view what);
  /// Each is declared once.
  void addMode(const ir::ExecutionMode& mode);

  /// An instruction that gives a value.
  Word op(spv::Op op, Word type, Words operands);
  Word op(spv::Op op, Word type, WordList operands) { return this->op(op, type, Words(operands)); }
  Word op(spv::Op op, ir::TypeId type, WordList operands) { return this->op(op, types_.value(type), operands); }
  Word glsl(GLSLstd450 function, ir::TypeId type, Words operands);
  Word glsl(GLSLstd450 function, ir::TypeId type, WordList operands) { return glsl(function, type, Words(operands)); }
  /// An instruction that gives none, or whose result is among its operands.
  void add(spv::Op op, WordList first, Words rest = {}) { body_.add(op, first, rest); }

  void label(Word id);
  Word currentLabel() const { return label_; }
  OpenLoop beginLoop(std::span<const Typed> initial, spv::LoopControlMask control = spv::LoopControlMaskNone);
  void leaveUnless(const OpenLoop& loop, Word condition);
  /// Goes round again with the `next` parameters.
  void endLoop(const OpenLoop& loop, Words next);

  /// SPIR-V wants these at the start of the function.
  Stream& variables() { return variables_; }
  /// What follows them, and so is visible everywhere.
  Stream& prologue() { return prologue_; }
  Stream& body() { return body_; }

  void finish();

 private:
  Writer& writer_;
  TypeTable& types_;
  const ir::EntryPoint& entry_;
  bool demotes_;
  std::set<std::string_view> modes_;
  Word id_;
  Word firstLabel_;
  Word label_;
  Word glsl_ = 0;
  Stream variables_;
  Stream prologue_;
  Stream body_;
};

}  // namespace ombre::spirv
