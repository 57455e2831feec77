#include "ir/reach.h"

namespace ombre::ir {

FunctionId calleeOf(const Inst& inst) {
  const bool calls = inst.op == Op::Call || inst.op == Op::CallForward || inst.op == Op::CallBackward;
  return calls ? FunctionId(inst.imm) : FunctionId();
}

Reach reach(const Module& module, FunctionId from, Follow follow) {
  Reach found{.globals = Table<GlobalId, bool>(module.globals.size())};
  Table<FunctionId, bool> seen(module.functions.size());
  const auto add = [&](FunctionId id) {
    if (!id || seen[id]) return;
    seen[id] = true;
    found.functions.push_back(id);
  };
  add(from);
  for (size_t next = 0; next < found.functions.size(); ++next) {
    const Function& function = module[found.functions[next]];
    add(function.primalSubstitute);
    if (follow == Follow::Rules) {
      add(function.forwardRule);
      add(function.backwardRule);
    }
    for (const Inst& inst : function.body.insts) {
      const FunctionId callee = calleeOf(inst);
      add(callee);
      found.nests |= callee && inst.op != Op::Call;
      found.cooperates |= !isOpaque(inst.op) && (info(inst.op).effects & kMeets) != 0;
      if (inst.op != Op::Global) continue;
      found.globals[GlobalId(inst.imm)] = true;
      found.cooperates |= module.globals[GlobalId(inst.imm)].kind == GlobalKind::Shared;
    }
  }
  return found;
}

}  // namespace ombre::ir
