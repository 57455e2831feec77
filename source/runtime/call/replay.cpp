#include "runtime/call/replay.h"

#include <algorithm>
#include <map>

#include "base/failure.h"
#include "ir/effects.h"
#include "ir/trace.h"
#include "middle/opt/passes.h"

namespace ombre::call {
namespace {

using ir::Op;
using ir::Value;

void dropPrints(const ir::Module& module, ir::Body& body) {
  const Tracer tracer(module, body);
  const auto isRepeat = [&](Value value) {
    return body.op(value) == Op::Print && !module.strings[body[value].imm].starts_with(kFailureMark) &&
           !tracer.isInBackwardRule(value);
  };
  for (ir::Block& block : body.blocks) std::erase_if(block.insts, isRepeat);
}

/// Walks back from the derivative's own writes. One that the call made too counts only if something reads it.
void refuseRaces(const ir::Module& module, const ir::Body& body, const Paths& written) {
  const Tracer tracer(module, body);
  const ir::Dependence& dependence = tracer.dependence();
  const auto isRepeated = [&](Value value) {
    const Paths paths = tracer.touchedBy(value);
    return !paths.empty() && std::ranges::includes(written, paths) && !tracer.isInBackwardRule(value);
  };
  Table<Value, uint8_t> needed(body.insts.size());
  std::vector<Value> pending;
  const auto need = [&](Value value) {
    if (value && std::exchange(needed[value], 1) == 0) pending.push_back(value);
  };
  const auto needResult = [&](Value value) {
    if (ir::isAtomic(body.op(value)) && body.op(value) != Op::AtomicLoad && isRepeated(value)) {
      throw ir::refusalAt(module, body[value].origin,
                          "the derivative depends on the result of this atomic operation, and threads may reach it in "
                          "another order when the derivative runs; take such results in an earlier call, and pass "
                          "them in");
    }
    need(value);
  };
  std::map<std::string, std::vector<Value>> repeatedWrites;
  for (const Value effect : dependence.effects()) {
    if (!isRepeated(effect)) {
      need(effect);
      continue;
    }
    for (const std::string& path : tracer.touchedBy(effect)) repeatedWrites[path].push_back(effect);
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    dependence.forEachNeed(value, needResult);
    if (const ir::BlockId block = dependence.nesting().blockOf(value)) need(dependence.nesting().ownerOf(block));
    if ((ir::effectsOf(module, body, value) & ir::kReads) == 0) continue;
    for (const std::string& path : tracer.touchedBy(value))
      for (const Value write : std::exchange(repeatedWrites[path], {})) need(write);
  }
}

}  // namespace

void prepareReplay(const ir::Module& module, ir::Body& body, const Paths& written) {
  dropPrints(module, body);
  opt::removeDeadCode(module, body);
  if (!written.empty()) refuseRaces(module, body, written);
}

}  // namespace ombre::call
