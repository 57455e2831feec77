#include "harness/shared.h"

#include <fmt/format.h>

#include "ir/builder.h"
#include "ir/reach.h"

namespace ombre::harness {
namespace {

ir::GlobalId addStandIn(ir::Module& module, ir::TypeId element) {
  const ir::TypeId type = module.types.resource({ir::ResourceKind::StructuredBuffer, true}, element);
  return module.globals.add({fmt::format("__shared{}", module.globals.size()), type});
}

ir::Value elementOfGroup(ir::Builder& b, ir::GlobalId buffer) {
  const ir::TypeId type = b.module().globals[buffer].type;
  const ir::TypeId element = b.types()[type].element;
  const ir::Value all = b.append(ir::Op::Contents, b.types().ref(ir::Space::Storage, b.types().array(element, 0)),
                                 {b.append(ir::Op::Load, type, {b.global(buffer)})});
  return b.append(ir::Op::Access, b.types().ref(ir::Space::Storage, element),
                  {all, b.append(ir::Op::GroupId, ir::kU32, {b.u32(0)})});
}

void waitForGroup(ir::Builder& b) {
  b.append(ir::Op::Barrier, ir::kVoid, {b.u32(ir::kSharedMemory | ir::kWaitForGroup)});
}

void inFirstThread(ir::Builder& b, const auto& body) {
  const ir::Value first = b.append(ir::Op::Eq, ir::kBool, {b.append(ir::Op::GroupIndex, ir::kU32, {}), b.u32(0)});
  b.open();
  body();
  const ir::BlockId then = b.close();
  b.open();
  b.appendRegion(ir::Op::If, {&first, 1}, then, b.close());
}

}  // namespace

ir::FunctionId exposeShared(ir::Module& module, ir::FunctionId function, std::vector<SharedStandIn>& standIns) {
  const Table<ir::GlobalId, bool> used = ir::reach(module, function, ir::Follow::Rules).globals;
  for (ir::GlobalId id(0); id.index < used.size(); ++id.index) {
    if (!used[id] || module.globals[id].kind != ir::GlobalKind::Shared) continue;
    const ir::TypeId type = module.globals[id].type;
    const ir::TypeId differential = module.types.differential(type);
    standIns.push_back(
        {id, addStandIn(module, type), differential ? addStandIn(module, differential) : ir::GlobalId()});
  }

  const ir::Function& inner = module[function];
  ir::Function outer{inner.name, inner.loc};
  outer.parameters = inner.parameters;
  outer.result = inner.result;
  outer.differentiableResult = inner.differentiableResult;
  outer.differentiability = ir::Differentiability::Body;
  ir::Builder b(module, outer.body);
  b.origin.loc = inner.loc;
  std::vector<ir::Value> arguments;
  for (const ir::Parameter& each : inner.parameters)
    arguments.push_back(
        b.addParam(each.passing == ir::Passing::In ? each.type : b.types().ref(ir::Space::Local, each.type)));

  inFirstThread(b, [&] {
    for (const SharedStandIn& each : standIns) {
      const ir::TypeId type = module.globals[each.variable].type;
      ir::Value value = b.append(ir::Op::Load, type, {elementOfGroup(b, each.values)});
      if (each.gradients) value = b.append(ir::Op::DiffIn, type, {value, elementOfGroup(b, each.gradients)});
      b.append(ir::Op::Store, ir::kVoid, {b.global(each.variable), value});
    }
  });
  waitForGroup(b);
  const ir::Value result = b.append(ir::Op::Call, inner.result, arguments, function.index);
  waitForGroup(b);
  inFirstThread(b, [&] {
    for (const SharedStandIn& each : standIns) {
      if (!each.gradients) continue;
      const ir::Value value = b.append(ir::Op::Load, module.globals[each.variable].type, {b.global(each.variable)});
      b.append(ir::Op::DiffOut, ir::kVoid, {value, elementOfGroup(b, each.gradients)});
    }
  });
  if (inner.result != ir::kVoid) b.append(ir::Op::Return, ir::kVoid, {result});
  b.close();
  return module.add(std::move(outer));
}

}  // namespace ombre::harness
