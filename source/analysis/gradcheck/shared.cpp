#include "analysis/gradcheck/shared.h"

#include <fmt/format.h>

#include "analysis/wrapper/wrapper.h"
#include "ir/reach.h"

namespace ombre::gradcheck {
namespace {

ir::GlobalId addStandIn(ir::Module& module, ir::TypeId element) {
  return element ? wrapper::addBuffer(module, fmt::format("__shared{}", module.globals.size()), element)
                 : ir::GlobalId();
}

ir::Value elementOfGroup(ir::SourceBuilder& b, ir::GlobalId buffer) {
  return wrapper::elementOf(b, buffer, b.along(ir::Op::GroupId, 0));
}

void waitForGroup(ir::SourceBuilder& b) {
  b.append(ir::Op::Barrier, ir::kVoid, {b.u32(ir::kSharedMemory | ir::kWaitForGroup)});
}

void inFirstThread(ir::SourceBuilder& b, Callback<void()> body) {
  b.when(b.append(ir::Op::Eq, ir::kBool, {b.append(ir::Op::GroupIndex, ir::kU32, {}), b.u32(0)}), body);
}

}  // namespace

ir::FunctionId exposeShared(ir::Module& module, ir::FunctionId function, std::vector<SharedStandIn>& standIns) {
  const Table<ir::GlobalId, bool> used = ir::reach(module, function, ir::Follow::Rules).globals;
  for (ir::GlobalId id(0); id.index < used.size(); ++id.index) {
    if (!used[id] || module.globals[id].kind != ir::GlobalKind::Shared) continue;
    const ir::TypeId type = module.globals[id].type;
    standIns.push_back({id, addStandIn(module, type), addStandIn(module, module.types.differential(type))});
  }

  const ir::Function& inner = module[function];
  ir::Function outer{inner.name, inner.loc};
  outer.parameters = inner.parameters;
  outer.result = inner.result;
  outer.differentiableResult = inner.differentiableResult;
  outer.differentiability = ir::Differentiability::Body;
  ir::SourceBuilder b(module, outer.body);
  b.origin.loc = inner.loc;
  std::vector<ir::Value> arguments;
  for (const ir::Parameter& each : inner.parameters)
    arguments.push_back(
        b.addParam(each.passing == ir::Passing::In ? each.type : b.types().ref(ir::Space::Local, each.type)));

  inFirstThread(b, [&] {
    for (const SharedStandIn& each : standIns) {
      ir::Value value = b.load(elementOfGroup(b, each.values));
      if (each.gradients) value = b.append(ir::Op::DiffIn, b.type(value), {value, elementOfGroup(b, each.gradients)});
      b.store(b.global(each.variable), value);
    }
  });
  waitForGroup(b);
  const ir::Value result = b.call(function, arguments);
  waitForGroup(b);
  inFirstThread(b, [&] {
    for (const SharedStandIn& each : standIns) {
      if (each.gradients)
        b.append(ir::Op::DiffOut, ir::kVoid, {b.load(b.global(each.variable)), elementOfGroup(b, each.gradients)});
    }
  });
  if (inner.result != ir::kVoid) b.append(ir::Op::Return, ir::kVoid, {result});
  b.close();
  return module.add(std::move(outer));
}

}  // namespace ombre::gradcheck
