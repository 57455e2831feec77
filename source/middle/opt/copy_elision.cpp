// Copy elision. Arrays are values in Slang, so assignments and calls copy them. Two arrays share one Var where the copy
// is a snapshot that its source does not leave while it is read, or where the source exists only to fill it.
//
//   %a = var; %b = var; copy %b, %a; load %b[i]   ->   %a = var; load %a[i]
//
// It needs flat form as `flatten` makes it, and leaves no Copy: those that are needed become loops.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

class CopyElider : public ir::Rewriter {
 public:
  explicit CopyElider(Mapping& mapping) : Rewriter(mapping), nesting_(old) {
    std::vector<Value> copies;
    ir::forEachInst(old, old.entry, [&](Value value) {
      if (old.op(value) == Op::Copy) copies.push_back(value);
      if (!ir::isArithmetic(old.op(value)) && old.op(value) != Op::Access) noteUses(value);
    });
    for (const Value copy : copies) tryToElide(copy);
  }

 private:
  struct Use {
    Value inst;
    bool writes;
  };
  using Uses = std::vector<Use>;

  void noteUses(Value value) {
    const ir::Values operands = old.operands(value);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (types[old.type(operands[i])].kind != ir::Kind::Ref) continue;
      const bool reads = old.op(value) == Op::Load || (old.op(value) == Op::Copy && i == 1);
      if (const Value var = ir::varOf(old, operands[i])) uses_[var].push_back({value, !reads});
    }
  }

  Value shared(Value var) const {
    for (auto found = mergedInto_.find(var); found != mergedInto_.end(); found = mergedInto_.find(var))
      var = found->second;
    return var;
  }

  /// Whether `to` is a snapshot that `from` does not move away from while it is read.
  bool isStillSnapshot(Value copy, Value to, Value from) {
    const ir::BlockId block = nesting_.blockOf(copy);
    if (nesting_.blockOf(to) != block) return false;
    uint32_t first = nesting_.position(copy), last = first;
    for (const Use& use : uses_[to]) {
      if (use.inst == copy) continue;
      if (use.writes) return false;
      last = std::max(last, nesting_.position(use.inst));
      nesting_.forEachLoop(use.inst, block,
                           [&](Value loop) { last = std::max(last, nesting_.end(old[loop].blocks[0])); });
      if (!nesting_.isDeferred(use.inst, block)) continue;
      last = UINT32_MAX;
      nesting_.forEachLoop(copy, nesting_.blockOf(from), [&](Value loop) { first = nesting_.position(loop); });
    }
    return std::ranges::none_of(uses_[from], [&](const Use& use) {
      const uint32_t at = nesting_.position(use.inst);
      return use.writes && ((at > first && at <= last) || (last == UINT32_MAX && isPutOff(use, from)));
    });
  }

  /// Whether `from` exists only to fill `to`, which nothing touches meanwhile.
  bool isMove(Value copy, Value to, Value from) {
    const ir::BlockId block = nesting_.blockOf(copy);
    if (nesting_.blockOf(from) != block) return false;
    for (ir::BlockId at = block; at != nesting_.blockOf(to); at = nesting_.parentOf(at))
      if (const Op op = old.op(nesting_.ownerOf(at)); op != Op::If && op != Op::Loop) return false;
    const uint32_t last = nesting_.position(copy);
    uint32_t first = last;
    for (const Use& use : uses_[from]) {
      if (nesting_.position(use.inst) > last || isPutOff(use, from)) return false;
      first = std::min(first, nesting_.position(use.inst));
    }
    // A use in a loop comes round again, so the whole loop counts.
    for (const Use& use : uses_[from])
      nesting_.forEachLoop(use.inst, block, [&](Value loop) { first = std::min(first, nesting_.position(loop)); });
    return std::ranges::none_of(uses_[to], [&](const Use& use) {
      const uint32_t at = nesting_.position(use.inst);
      return (at >= first && at < last) || (at < last && isPutOff(use, to));
    });
  }

  /// Whether the use happens in a reverse sweep, later than it stands.
  bool isPutOff(const Use& use, Value var) const {
    return old.op(use.inst) == Op::DiffIn || old.op(use.inst) == Op::DiffOut ||
           nesting_.isDeferred(use.inst, nesting_.blockOf(var));
  }

  void tryToElide(Value copy) {
    const Value to = shared(old.operand(copy, 0)), from = shared(old.operand(copy, 1));
    if (to == from) return;
    Value kept = from;
    if (!isStillSnapshot(copy, to, from)) {
      if (!isMove(copy, to, from)) return;
      if (nesting_.position(to) < nesting_.position(from)) kept = to;
    }
    const Value dropped = kept == to ? from : to;
    mergedInto_[dropped] = kept;
    Uses& uses = uses_[kept];
    uses.insert(uses.end(), uses_[dropped].begin(), uses_[dropped].end());
    std::erase_if(uses, [&](const Use& use) { return use.inst == copy; });
  }

  void rewrite(Value value) override {
    if (old.op(value) == Op::Var) {
      // The Var that is kept may be declared after the one that gives way to it.
      const Value kept = shared(value);
      if (made_.insert(kept).second) copy(kept);
      return bind(value, map(kept));
    }
    if (old.op(value) != Op::Copy) return copy(value);
    const Value to = map(old.operand(value, 0)), from = map(old.operand(value, 1));
    if (to == from) return;
    b.repeat(ir::elementCount(types, b.body(), to),
             [&](Value at) { b.store(b.access(to, at), b.load(b.access(from, at))); });
  }

  ir::Nesting nesting_;
  std::unordered_map<Value, Uses> uses_;
  std::unordered_map<Value, Value> mergedInto_;
  std::unordered_set<Value> made_;
};

}  // namespace

ir::Body elideCopies(ir::Module& module, const ir::Body& body) { return ir::rewriteWith<CopyElider>(module, body); }

}  // namespace ombre::opt
