#include "driver/derived_kernel.h"

#include <fmt/format.h>

#include "base/diagnostics.h"
#include "ir/builder.h"

namespace ombre::driver {
namespace {

/// The last thing that an entry point's function calls is the user's.
const ir::Function& usersFunction(const ir::Module& module, const ir::Function& wrapper) {
  const ir::Function* callee = &wrapper;
  for (const ir::Value each : wrapper.body[wrapper.body.entry].insts)
    if (wrapper.body.op(each) == ir::Op::Call) callee = &module[ir::FunctionId(wrapper.body[each].imm)];
  return *callee;
}

}  // namespace

void differentiate(ir::Module& module, ir::EntryPoint& entry, KernelDerivative derivative) {
  ir::Function& primal = module[entry.function];
  const ir::Function& users = usersFunction(module, primal);
  if (!users.hasDerivative())
    throw Refusal(users.loc, fmt::format("`{}` has no derivative to compile; mark it [Differentiable]", entry.name));
  primal.differentiability = ir::Differentiability::Body;

  ir::Function kernel{.name = primal.name, .loc = primal.loc};
  ir::Builder builder(module, kernel.body);
  builder.origin.loc = primal.loc;
  const ir::Op call = derivative == KernelDerivative::Forward ? ir::Op::CallForward : ir::Op::CallBackward;
  builder.append(call, ir::kVoid, {}, entry.function.index | (call == ir::Op::CallBackward ? ir::kRunsBody : 0));
  builder.close();
  entry.function = module.add(std::move(kernel));
}

}  // namespace ombre::driver
