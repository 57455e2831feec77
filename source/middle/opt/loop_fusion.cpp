// Loop fusion, and the same for branches. Regions that take the same course and repeat each other's work run as one,
// and value numbering then computes what they share once. A call and the forward sweep of its derivative are such
// twins, and so are the columns of a Jacobian.
//
//   loop (%i, %x) { %w = sin %i; %x * %w }        loop (%i, %x, %y) {
//   loop (%j, %y) { %v = sin %j; %y * %v }   ->     %w = sin %i; %x * %w; %y * %w }
//
// It needs all derivatives to have been taken. fusion_candidates.h decides what may be fused.

#include "ir/rewriter.h"
#include "middle/opt/fusion_candidates.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Value;

class Fuser : public ir::Rewriter {
 public:
  Fuser(Mapping& mapping, const Twinning& twinning) : Rewriter(mapping), twinning_(twinning) {}

 private:
  void rewrite(Value value) override {
    if (twinning_.moved[value]) return;
    if (!old[value].blocks[0]) return copyOnce(value);
    const auto found = twinning_.byFirst.find(value);
    if (found == twinning_.byFirst.end()) return fuse({&value, 1});
    for (const Value early : found->second.prelude) {
      standAt(early);
      copyOnce(early);
    }
    standAt(value);
    fuse(found->second.regions);
  }

  void copyOnce(Value value) {
    if (!atHand_.contains(twinning_.numbers[value])) copy(value);
    share(value);
  }

  /// Binds a value to the first of its number, which may be itself.
  void share(Value value) {
    const auto [first, isNew] = atHand_.try_emplace(twinning_.numbers[value], value);
    isNew ? numbersMade_.push_back(first->first) : bind(value, map(first->second));
  }

  void fuse(ir::Values regions) {
    std::vector<Cells> results;
    for (const Value region : regions) results.push_back(declareResults(region));
    const auto runAll = [&](int side) {
      const size_t outside = numbersMade_.size();
      for (size_t i = 0; i < regions.size() && old.op(regions[i]) == ir::Op::Loop; ++i) {
        bindParams(regions[i], ir::LoopFacts(old, regions[i]), results[i]);
        for (const Value param : old.block(regions[i]).params) share(param);
      }
      for (const Value region : regions) Rewriter::rewrite(old[region].blocks[side]);
      for (size_t i = 0; i < regions.size(); ++i) yield(old[regions[i]].blocks[side], results[i]);
      for (; numbersMade_.size() > outside; numbersMade_.pop_back()) atHand_.erase(numbersMade_.back());
    };
    if (old.op(regions[0]) == ir::Op::If) {
      b.branch(
          map(old.operand(regions[0], 0)), [&] { runAll(0); }, [&] { runAll(1); });
    } else {
      b.loop(ir::LoopHints::unpack(old[regions[0]].imm), [&] {
        runAll(0);
        return map(old.block(regions[0]).yields[0]);
      });
    }
    for (size_t i = 0; i < regions.size(); ++i) {
      bindResults(regions[i], results[i]);
      for (size_t k = 0; k < results[i].size(); ++k) share(ir::Body::result(regions[i], k));
    }
  }

  const Twinning& twinning_;
  std::unordered_map<uint32_t, Value> atHand_;
  std::vector<uint32_t> numbersMade_;
};

}  // namespace

std::optional<ir::Body> fuseLoops(ir::Module& module, const ir::Body& body) {
  const std::optional<Twinning> twinning = findTwins(module, body);
  return twinning ? std::optional(ir::rewriteWith<Fuser>(module, body, *twinning)) : std::nullopt;
}

}  // namespace ombre::opt
