#include "back/spirv/debug_info.h"

#include <algorithm>

#include "back/spirv/arithmetic.h"
#include "ir/mangle.h"

namespace ombre::spirv {
namespace {

constexpr Word kDwarfVersion = 5;
constexpr Word kSlangLanguage = 11;
constexpr size_t kSourcePieceBytes = 250'000;  // A little less than one OpString holds.

/// Takes as much as one string holds, in whole characters.
std::string_view takePiece(std::string_view& text) {
  size_t size = std::min(text.size(), kSourcePieceBytes);
  while (size > 1 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  const std::string_view piece = text.substr(0, size);
  text.remove_prefix(size);
  return piece;
}

}  // namespace

DebugInfo::DebugInfo(Writer& writer, TypeTable& types, const ir::Module& module, const SourceMap& sources)
    : writer_(writer),
      types_(types),
      module_(module),
      sources_(sources),
      set_(writer.import("NonSemantic.Shader.DebugInfo.100")),
      functions_(module.frames.size()),
      calls_(module.frames.size()) {
  findRanges();
  unit_ = declare(NonSemanticShaderDebugInfo100DebugCompilationUnit,
                  {types_.u32(NonSemanticShaderDebugInfo100Version), types_.u32(kDwarfVersion), spot({}).source,
                   types_.u32(kSlangLanguage)});
}

Word DebugInfo::declare(Instruction instruction, WordList operands) {
  std::vector<Word> words{set_, instruction};
  std::ranges::copy(operands, std::back_inserter(words));
  return writer_.constant(spv::OpExtInst, types_.value(ir::kVoid), words);
}

void DebugInfo::add(Stream& to, Instruction instruction, WordList operands) {
  to.add(spv::OpExtInst, {types_.value(ir::kVoid), writer_.newId(), set_, instruction}, operands);
}

void DebugInfo::findRanges() {
  std::set<std::pair<SourceLoc, int64_t>> sorted;  // An outer range comes before those within it.
  for (const ir::Variable& each : module_.variables)
    if (each.scopeEnd && sources_.isUsers(each.scopeBegin))
      sorted.emplace(each.scopeBegin, -int64_t{each.scopeEnd.index});
  for (const auto& [begin, end] : sorted) ranges_.add({begin, SourceLoc(-end), rangeAt(begin)});
}

DebugInfo::RangeId DebugInfo::rangeAt(SourceLoc loc) const {
  const auto before = std::ranges::upper_bound(ranges_, loc, {}, &Range::begin) - ranges_.begin();
  RangeId range = before > 0 ? RangeId(before - 1) : RangeId();
  while (range && ranges_[range].end < loc) range = ranges_[range].parent;
  return range;
}

ir::Origin DebugInfo::inUsersCode(ir::Origin origin) const {
  while (origin.frame && !sources_.isUsers(origin.loc)) origin = module_.frames[origin.frame].call;
  return origin;
}

Word DebugInfo::source(const SourceFile& file) {
  Word& id = files_[&file];
  if (id != 0) return id;
  std::string_view text = file.text;
  const Word path = writer_.string(file.path);
  id = declare(NonSemanticShaderDebugInfo100DebugSource, {path, writer_.string(takePiece(text))});
  while (!text.empty()) {
    add(writer_[Section::Declarations], NonSemanticShaderDebugInfo100DebugSourceContinued,
        {writer_.string(takePiece(text))});
  }
  return id;
}

/// What has no place is put at the start of the first file.
DebugInfo::Spot DebugInfo::spot(SourceLoc loc) {
  const Position at = sources_.locate(loc ? loc : SourceLoc(0));
  return {source(*at.file), types_.u32(at.line), types_.u32(at.column)};
}

Word DebugInfo::function(std::string_view name, SourceLoc loc) {
  const Word flags = types_.u32(0);
  const Word type = declare(NonSemanticShaderDebugInfo100DebugTypeFunction, {flags, types_.value(ir::kVoid)});
  const Word text = writer_.string(name);
  const Spot at = spot(loc);
  return declare(NonSemanticShaderDebugInfo100DebugFunction,
                 {text, type, at.source, at.line, at.column, unit_, text, flags, at.line});
}

/// The function that fetches an entry point's arguments and the user's function are shown as one.
bool DebugInfo::isEntry(ir::FrameId frame) const {
  if (!frame) return true;
  const ir::Frame& it = module_.frames[frame];
  return it.role == ir::Frame::Role::Call &&
         (it.function == entry_->function || module_[it.function].name == entry_->name) && isEntry(it.call.frame);
}

Word DebugInfo::function(ir::FrameId frame) {
  if (isEntry(frame)) return entryFunction_;
  Word& id = functions_[frame];
  if (id == 0) id = function(ir::frameName(module_, frame), module_[module_.frames[frame].function].loc);
  return id;
}

Word DebugInfo::scope(Word function, RangeId range) {
  if (!range) return function;
  const Word parent = scope(function, ranges_[range].parent);
  const Spot at = spot(ranges_[range].begin);
  return declare(NonSemanticShaderDebugInfo100DebugLexicalBlock, {at.source, at.line, at.column, parent});
}

Word DebugInfo::inlinedAt(ir::FrameId frame) {
  if (isEntry(frame)) return 0;
  if (calls_[frame] != 0) return calls_[frame];
  const ir::Origin call = inUsersCode(module_.frames[frame].call);
  const Word line = spot(call.loc).line;
  const Word caller = scope(call);
  const Word outer = inlinedAt(call.frame);
  constexpr Instruction kInlinedAt = NonSemanticShaderDebugInfo100DebugInlinedAt;
  return calls_[frame] = outer != 0 ? declare(kInlinedAt, {line, caller, outer}) : declare(kInlinedAt, {line, caller});
}

void DebugInfo::beginEntryPoint(const ir::EntryPoint& entry, Code& code) {
  entry_ = &entry;
  code_ = &code;
  entryFunction_ = function(entry.name, module_[entry.function].loc);
  add(code.prologue(), NonSemanticShaderDebugInfo100DebugScope, {entryFunction_});
  add(code.prologue(), NonSemanticShaderDebugInfo100DebugFunctionDefinition, {entryFunction_, code.id()});
}

void DebugInfo::moveTo(ir::Origin origin) {
  origin_ = inUsersCode(origin);
  const bool isNewBlock = std::exchange(label_, code_->currentLabel()) != code_->currentLabel();
  const Word inside = scope(origin_);
  const Word call = inlinedAt(origin_.frame);
  if (std::exchange(scope_, {inside, call}) != std::pair(inside, call) || isNewBlock) {
    constexpr Instruction kScope = NonSemanticShaderDebugInfo100DebugScope;
    call != 0 ? add(code_->body(), kScope, {inside, call}) : add(code_->body(), kScope, {inside});
  }
  const Spot at = spot(origin_.loc);
  if (std::exchange(spot_, at) != at || isNewBlock)
    add(code_->body(), NonSemanticShaderDebugInfo100DebugLine, {at.source, at.line, at.line, at.column, at.column});
}

Word DebugInfo::basicType(ir::TypeId scalar) {
  const Word encoding = byClass(scalar, NonSemanticShaderDebugInfo100Float, NonSemanticShaderDebugInfo100Signed,
                                NonSemanticShaderDebugInfo100Unsigned, NonSemanticShaderDebugInfo100Boolean);
  return declare(NonSemanticShaderDebugInfo100DebugTypeBasic,
                 {writer_.string(ir::slangName(ir::hostScalar(scalar))),
                  types_.u32(scalar == ir::kBool ? 32 : ir::bitWidth(scalar)), types_.u32(encoding), types_.u32(0)});
}

// An adjoint is in its pullback's scope, so it can have the variable's own name. A tangent is beside its value.
void DebugInfo::show(ir::Watched watched, Typed value) {
  const ir::Site& site = module_.sites[watched.site];
  if (site.kind > ir::Site::Kind::Result || site.name.empty() || !ir::isScalar(value.type)) return;
  const SourceLoc declared = site.variable ? module_.variables[site.variable].loc : SourceLoc();
  const SourceLoc ofFunction = module_[origin_.frame ? module_.frames[origin_.frame].function : entry_->function].loc;
  const Word parent = scope(function(origin_.frame), declared ? rangeAt(declared) : RangeId());
  const Word name = writer_.string(site.name + site.path + (watched.what == ir::Watched::What::Tangent ? "'" : ""));
  const Word type = basicType(value.type);
  const Spot at = spot(declared ? declared : ofFunction);
  const Word variable = declare(
      NonSemanticShaderDebugInfo100DebugLocalVariable,
      {name, type, at.source, at.line, at.column, parent, types_.u32(NonSemanticShaderDebugInfo100FlagIsLocal)});
  add(code_->body(), NonSemanticShaderDebugInfo100DebugValue,
      {variable, value.id, declare(NonSemanticShaderDebugInfo100DebugExpression, {})});
}

}  // namespace ombre::spirv
