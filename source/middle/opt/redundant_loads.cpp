// Redundant load elimination. The builder reuses loads from memory that cannot change, and this does so for groupshared
// memory and writable buffers, where nothing between two loads may write what they read.
//
//   %a = load %p; if %c { %b = load %p; exp %b }   ->   %a = load %p; if %c { exp %a }
//
// No load is reused across the start of a loop, so one that waits for another thread goes on reading.

#include <unordered_map>

#include "ir/effects.h"
#include "ir/rewriter.h"
#include "middle/opt/accesses.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;
using Earlier = std::unordered_map<Value, Value>;

/// The load that each redundant one repeats.
Earlier findRedundant(const ir::Module& module, const ir::Body& body) {
  std::vector<Value> loads;
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::Load && ir::effectsOf(module, body, value) == ir::kReads &&
        ir::spaceOf(module.types, body, body.operand(value, 0)) != ir::Space::Local)
      loads.push_back(value);
  });
  if (loads.size() < 2) return {};
  const ir::Nesting nesting(body);
  const Accesses accesses(module, body, nesting);
  Earlier earlier, byAddress;
  for (const Value load : loads) {
    const Value address = body.operand(load, 0);
    const auto stateAt = [&](Value at) {
      return std::pair(nesting.loopAround(nesting.blockOf(at)), accesses.writesBefore(address, nesting.position(at)));
    };
    Value& first = byAddress[address];
    if (first && nesting.contains(nesting.blockOf(first), load) && stateAt(first) == stateAt(load))
      earlier[load] = first;
    else
      first = load;
  }
  return earlier;
}

class LoadReuser : public ir::Rewriter {
 public:
  LoadReuser(Mapping& mapping, const Earlier& earlier) : Rewriter(mapping), earlier_(earlier) {}

 private:
  void rewrite(Value value) override {
    const auto found = old.op(value) == Op::Load ? earlier_.find(value) : earlier_.end();
    found == earlier_.end() ? copy(value) : bind(value, map(found->second));
  }

  const Earlier& earlier_;
};

}  // namespace

std::optional<ir::Body> removeRedundantLoads(ir::Module& module, const ir::Body& body) {
  const Earlier earlier = findRedundant(module, body);
  return earlier.empty() ? std::nullopt : std::optional(ir::rewriteWith<LoadReuser>(module, body, earlier));
}

}  // namespace ombre::opt
