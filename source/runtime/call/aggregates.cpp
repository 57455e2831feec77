#include "runtime/call/aggregates.h"

#include "runtime/arrays/array.h"
#include "runtime/call/leaves.h"

namespace ombre::call {
namespace {

void addAggregates(ir::Types& types, const std::string& path, ir::TypeId id, std::map<std::string, Aggregate>& found) {
  const ir::Type& type = types[id];
  if (type.kind == ir::Kind::Array && wrapper::holdsResource(types, id)) found[path].isList = true;
  if (type.kind == ir::Kind::Array || (type.kind == ir::Kind::Resource && type.resource.isBlock()))
    return addAggregates(types, path, type.element, found);
  if (type.kind != ir::Kind::Struct) return;
  Aggregate& aggregate = found[path] = {.name = types.structOf(id).name, .isList = found[path].isList};
  for (const ir::Field& field : types.structOf(id).fields) {
    aggregate.fields.push_back(field.name);
    addAggregates(types, path + "." + field.name, field.type, found);
    if (field.name != "gradients" || types[field.type].kind != ir::Kind::Resource) continue;
    for (const Leaf& leaf : leavesOf(types, types[field.type].element))
      if (arrays::isFloat(leaf.scalar) && !leaf.differentiable && !leaf.detached)
        aggregate.plainFloats.push_back(leaf.path);
  }
}

}  // namespace

std::map<std::string, Aggregate> aggregatesOf(ir::Module& module, std::span<const ir::Parameter> parameters) {
  std::map<std::string, Aggregate> found;
  for (const ir::Global& global : module.globals)
    if (global.kind == ir::GlobalKind::Parameter || global.kind == ir::GlobalKind::PushConstant)
      addAggregates(module.types, global.name, global.type, found);
  for (const ir::Parameter& parameter : parameters) addAggregates(module.types, parameter.name, parameter.type, found);
  return found;
}

}  // namespace ombre::call
