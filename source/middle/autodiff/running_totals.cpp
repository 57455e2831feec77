#include "middle/autodiff/running_totals.h"

#include <algorithm>
#include <map>
#include <set>

#include "ir/effects.h"
#include "ir/rewriter.h"
#include "middle/autodiff/must_store.h"

namespace ombre::autodiff {
namespace {

using ir::Op;
using ir::Value;

constexpr size_t kMostStores = 32;  // To one buffer. Each is compared with the others.

/// For each Loop, its DiffStores that always go to the same place.
using Totals = std::map<Value, std::vector<Value>>;

uint64_t memoryOfAccess(const ir::Module& module, const ir::Body& body, Value access) {
  return ir::memoryOf(module.types, body, body.operand(access, 0));
}

/// Sees through the parameters that Loops never change.
Value sourceOf(const ir::Body& body, const ir::Nesting& nesting, Value value) {
  while (body.op(value) == Op::Param) {
    const Value loop = nesting.ownerOf(nesting.blockOf(value));
    if (!ir::LoopFacts(body, loop).isInvariant(body[value].imm)) break;
    value = body.operand(loop, body[value].imm);
  }
  return value;
}

class TotalFinder {
 public:
  TotalFinder(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting, Value reverse, Totals& totals)
      : module_(module), body_(body), nesting_(nesting), reverse_(reverse), totals_(totals) {}

  void run() {
    const ir::BlockId block = body_[reverse_].blocks[0];
    std::set<uint64_t> read;
    ir::forEachInst(body_, block, [&](Value value) {
      if (body_.op(value) == Op::Load) read.insert(memoryOfAccess(module_, body_, value));
    });
    ir::forEachInst(body_, block, [&](Value value) {
      if (body_.op(value) == Op::Loop && !nesting_.isDeferred(value, block)) examine(value, read);
    });
  }

 private:
  bool isFixedIn(ir::BlockId block, Value value, std::set<Value>& seen) const {
    value = sourceOf(body_, nesting_, value);
    if (!nesting_.contains(block, value) || !seen.insert(value).second) return true;
    const Op op = body_.op(value);
    const bool isPlain = ir::isArithmetic(op) || op == Op::Access || op == Op::Contents || op == Op::Extract ||
                         (op == Op::Load && ir::effectsOf(module_, body_, value) == ir::kPure);
    return isPlain &&
           std::ranges::all_of(body_.operands(value), [&](Value each) { return isFixedIn(block, each, seen); });
  }

  bool isTotal(Value loop, Value write) const {
    const Value address = body_.operand(write, 0);
    const uint32_t level = ir::DerivativeOf::unpack(body_[reverse_].imm).level;
    std::set<Value> seen;
    return body_.op(write) == Op::DiffStore && !addsTo(body_, write) && !taken_.contains(write) &&
           ir::Marker::unpack(body_[write].imm).level == level &&
           ir::aliasingSpaceOf(module_.types, body_, address) == ir::Space::Storage &&
           isFixedIn(body_[loop].blocks[0], address, seen);
  }

  /// Other threads and backward rules must not see the buffer while the sweep is within the Loop.
  void examine(Value loop, const std::set<uint64_t>& read) {
    std::map<uint64_t, std::vector<Value>> touches;
    bool isUnbounded = !boundOf(body_, loop).proven, waits = false;
    ir::forEachWithin(body_, loop, [&](Value value) {
      const Op op = body_.op(value);
      isUnbounded = isUnbounded || (op == Op::Loop && !boundOf(body_, value).proven);
      waits = waits || op == Op::Barrier;
      if (op == Op::DiffStore || op == Op::Store || ir::isAtomic(op) ||
          (op == Op::Load && nesting_.isDeferred(value, body_[loop].blocks[0])))
        touches[memoryOfAccess(module_, body_, value)].push_back(value);
    });
    if (!isUnbounded || waits) return;
    for (const auto& [memory, writes] : touches) {
      if (!read.contains(memory) || writes.size() > kMostStores ||
          !std::ranges::all_of(writes, [&](Value write) { return isTotal(loop, write); }))
        continue;
      taken_.insert(writes.begin(), writes.end());
      totals_[loop].insert(totals_[loop].end(), writes.begin(), writes.end());
    }
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  Value reverse_;
  Totals& totals_;
  std::set<Value> taken_;  // By a Loop further out.
};

class TotalSinker : public ir::Rewriter {
 public:
  TotalSinker(Mapping& mapping, const ir::Nesting& nesting, const Totals& totals)
      : Rewriter(mapping), nesting_(nesting), totals_(totals) {}

 private:
  struct Total {
    Value loop;
    ir::Cell isStored, original;  // What the place held before the Loop.
  };

  void rewrite(Value value) override {
    if (open_.contains(value)) return storeInLoop(value);
    const auto found = totals_.find(value);
    if (found == totals_.end()) return copy(value);
    for (const Value store : found->second)
      open_[store] = {value, b.declare(b.boolean(false)), b.declare(b.zero(old.type(old.operand(store, 1))))};
    copy(value);
    for (const Value store : found->second) storeAfterLoop(store);
  }

  /// The address of a store, where its own instructions may not have run.
  Value addressOf(Value store) {
    std::map<Value, Value> made;
    return remake(old[open_.at(store).loop].blocks[0], old.operand(store, 0), made);
  }

  Value remake(ir::BlockId block, Value value, std::map<Value, Value>& made) {
    value = sourceOf(old, nesting_, value);
    if (!nesting_.contains(block, value)) return map(value);
    if (made.contains(value)) return made[value];
    std::vector<Value> operands;
    for (const Value each : old.operands(value)) operands.push_back(remake(block, each, made));
    return made[value] = b.emit(old.op(value), old.type(value), operands, old[value].imm);
  }

  /// Of two addresses in one buffer.
  Value areEqual(Value one, Value other) {
    std::array<std::vector<Value>, 2> paths;
    ir::forEachIndex(b.body(), one, [&](Value index) { paths[0].push_back(index); });
    ir::forEachIndex(b.body(), other, [&](Value index) { paths[1].push_back(index); });
    Value equal = b.boolean(paths[0].size() == paths[1].size());
    for (size_t i = 0; i < paths[0].size() && !b.isZero(equal); ++i)
      equal = b.binary(Op::And, equal,
                       b.compare(Op::Eq, b.convert(ir::kU32, paths[0][i]), b.convert(ir::kU32, paths[1][i])));
    return equal;
  }

  void storeInLoop(Value store) {
    const Total& total = open_.at(store);
    const Value address = map(old.operand(store, 0));
    b.when(b.unary(Op::Not, b.get(total.isStored)), [&] {
      b.set(total.original, b.load(address));
      for (const Value other : totals_.at(total.loop)) {
        if (other == store || old.type(old.operand(other, 0)) != old.type(old.operand(store, 0)) ||
            memoryOfAccess(b.module(), old, other) != memoryOfAccess(b.module(), old, store))
          continue;
        const Total& earlier = open_.at(other);
        b.when(b.get(earlier.isStored), [&] {
          b.set(total.original,
                b.select(areEqual(address, addressOf(other)), b.get(earlier.original), b.get(total.original)));
        });
      }
    });
    b.set(total.isStored, b.boolean(true));
    b.store(address, map(old.operand(store, 1)));
  }

  void storeAfterLoop(Value store) {
    const Total& total = open_.at(store);
    standAt(store);
    b.when(b.get(total.isStored), [&] {
      const Value address = addressOf(store), last = b.load(address);
      b.store(address, b.get(total.original));
      b.emit(Op::DiffStore, old.type(store), {address, last}, old[store].imm);
    });
  }

  const ir::Nesting& nesting_;
  const Totals& totals_;
  std::map<Value, Total> open_;
};

}  // namespace

std::optional<ir::Body> takeBackTotalsOnce(ir::Module& module, const ir::Body& body) {
  if (std::ranges::find(body.insts, Op::DiffStore, &ir::Inst::op) == body.insts.end()) return std::nullopt;
  const ir::Nesting nesting(body);
  Totals totals;
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::Reverse && body.isZero(body.operand(value, 0)) && isInnermostDerivative(body, value))
      TotalFinder(module, body, nesting, value, totals).run();
  });
  if (totals.empty()) return std::nullopt;
  return ir::rewriteWith<TotalSinker>(module, body, nesting, totals);
}

}  // namespace ombre::autodiff
