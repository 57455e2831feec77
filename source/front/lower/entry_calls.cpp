// The function that a device starts: it fetches the arguments, calls the user's function and hands on what that gives.

#include "front/lower/body.h"
#include "front/lower/stages.h"

namespace ombre::lower {

using Rate = ir::Varying::Rate;

/// As a handle, if `type` is one of the library's names for a stage's arrays.
Place BodyLowering::varying(ir::VaryingId id, Type type) {
  const ir::Varying& it = b_.module().varyings[id];
  if (b_.types()[types_(type)].kind == ir::Kind::Resource)
    return {type, b_.append(ir::Op::Varying, types_(type), {}, id.index)};
  const bool isWritten =
      it.kind == VaryingKind::Output || it.kind == VaryingKind::RayPayload || it.kind == VaryingKind::CallableData;
  const ir::TypeId address = b_.types().ref(isWritten ? ir::Space::Storage : ir::Space::Uniform, it.type);
  return {type, b_.append(ir::Op::Varying, address, {}, id.index), Place::Kind::Address};
}

/// The ids of threads are operations, so that the middle knows how they vary.
ir::Value BodyLowering::groupInput(ir::Value address, const std::string& semantic, Stage stage) {
  const ir::TypeId type = b_.pointee(address);
  if (b_.types()[type].kind == ir::Kind::Struct && semantic.empty()) {
    return build(type, [&](uint32_t i) {
      return groupInput(b_.access(address, i), b_.types().structOf(type).fields[i].placement.semantic, stage);
    });
  }
  const ir::SystemValue* found = ir::findSystemValue(ir::Semantic::parse(semantic).name, stage, ir::Direction::In);
  const bool isNumbers = ir::isScalar(type) || b_.types()[type].kind == ir::Kind::Vector;
  if (found == nullptr || !found->op || !isNumbers || b_.types()[type].count > found->components)
    return b_.load(address);
  if (found->components == 1) return convert(b_.append(*found->op, ir::kU32, {}), type);
  const ir::Value axes = build(b_.types().vector(ir::kU32, 3), [&](uint32_t i) { return b_.along(*found->op, i); });
  return convert(axes, type);
}

/// Gives the function's result.
Place BodyLowering::callStage(const DeclRef& function, std::span<const ir::EntryParameter> parameters, Stage stage) {
  Places arguments;
  Copies outputs;
  for (const ir::EntryParameter& each : parameters) {
    Decl* parameter = function.decl->parameters[arguments.size()];
    const Type type = solver_.typeOf({parameter, function.args});
    b_.origin.loc = parameter->loc;
    if (each.global) {
      arguments.push_back(inMemory(type, b_.global(each.global)));
      continue;
    }
    const ir::Varying& last = b_.module().varyings[each.varyings.back()];
    Place& argument = arguments.emplace_back(varying(each.varyings.front(), type));
    if (last.kind == VaryingKind::Input && ir::isIn(stage, ir::kGroupStages)) {
      argument = {type, groupInput(argument.value, each.semantic, stage)};
    } else if (last.kind == VaryingKind::Output && last.rate <= Rate::Patch) {
      // In a variable, so that the function can read it and a derivative can pass through it.
      const Place copy = temporary(type);
      if (each.varyings.size() > 1) store(copy, load(argument));
      outputs.emplace_back(varying(each.varyings.back(), type), copy);
      argument = copy;
    } else if (last.kind == VaryingKind::Output && argument.kind == Place::Kind::Address &&
               !parameter->has(sema::Modifier::Out)) {
      sema::fail(parameter->loc, "`{}` is an output; mark it `out`", parameter->name);
    }
  }
  b_.origin.loc = function.decl->loc;
  Place result = invoke({function}, arguments);
  copyBack(outputs);
  return result;
}

void BodyLowering::lowerEntry(const DeclRef& function, const ir::EntryPoint& entry, const PatchFunction& patch,
                              ir::FunctionId initialiser) {
  b_.origin.loc = function.decl->loc;
  const std::span parameters(entry.parameters);
  const size_t own = function.decl->parameters.size();
  Copies outputs;
  for (size_t i = own; i < parameters.size(); ++i) {
    Decl* variable = owner_.varyingGlobals[i - own];
    const Type type = solver_.typeOf({variable});
    const Place global = inMemory(type, b_.global(owner_.global({variable})));
    const Place passed = varying(parameters[i].varyings[0], type);
    if (variable->has(sema::Modifier::Out))
      outputs.emplace_back(passed, global);
    else
      store(global, entry.stage == Stage::Compute ? groupInput(passed.value, parameters[i].semantic, entry.stage)
                                                  : load(passed));
  }
  b_.append(ir::Op::Call, ir::kVoid, {}, initialiser.index);
  const Place result = callStage(function, parameters.first(own), entry.stage);
  copyBack(outputs);
  if (entry.stage != Stage::Hull) {
    if (entry.result) store(varying(entry.result, result.type), load(result));
    b_.close();
    return;
  }
  // Each thread makes one control point. Once all have, the first makes the patch's constants.
  const ir::Value point = load(varying(patch.controlPoint, model_.types.scalar(ir::kU32)));
  if (entry.result) b_.store(b_.access(varying(entry.result, result.type).value, point), load(result));
  b_.append(ir::Op::Barrier, ir::kVoid, {b_.u32(ir::kWaitForGroup)});
  b_.when(b_.append(ir::Op::Eq, ir::kBool, {point, b_.u32(0)}), [&] {
    const Place constants = callStage(patch.function, patch.parameters, entry.stage);
    if (patch.result) store(varying(patch.result, constants.type), load(constants));
  });
  b_.close();
}

}  // namespace ombre::lower
