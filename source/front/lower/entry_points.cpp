#include <algorithm>

#include "front/lower/body.h"
#include "front/lower/module.h"
#include "front/lower/stages.h"
#include "front/sema/constants.h"
#include "front/sema/names.h"

namespace ombre::lower {
namespace {

using sema::Modifier;

ir::GlobalKind kindOf(const Decl& global) {
  if (global.has(Modifier::GroupShared)) return ir::GlobalKind::Shared;
  if (global.has(Modifier::Static) || global.isConst || global.isVarying()) return ir::GlobalKind::Static;
  if (global.isSpecializationConstant()) return ir::GlobalKind::SpecConstant;
  const bool isPushed = global.marked("vk::push_constant") || global.marked("push_constant") ||
                        global.marked("layout::push_constant") || isShaderRecord(global);
  return isPushed ? ir::GlobalKind::PushConstant : ir::GlobalKind::Parameter;
}

void readWaveAttributes(sema::SemanticModel& model, const DeclRef& function, ir::EntryPoint& entry) {
  entry.maximallyReconverges = function.decl->marked("MaximallyReconverges");
  const syntax::Attribute* attribute = function.decl->attribute("WaveSize");
  if (attribute == nullptr) return;
  const int64_t lanes = attribute->arguments.size() == 1
                            ? integerWithin(model, function.decl, *attribute->arguments[0], function.args)
                            : 0;
  if (lanes < 4 || lanes > 128 || (lanes & (lanes - 1)) != 0)
    sema::fail(attribute->loc, "[WaveSize] takes one of 4, 8, 16, 32, 64 and 128");
  entry.waveSize = static_cast<uint32_t>(lanes);
}

}  // namespace

ir::Global ModuleLowering::describeGlobal(const DeclRef& ref) {
  Decl* decl = ref.decl;
  const Type type = solver.typeOf(ref);
  ir::Global global{std::string(decl->name), {}, kindOf(*decl), types.placementOf(decl, ref.args), 0, decl->loc};
  global.type = global.space() == ir::Space::Uniform ? types.stored(type) : types(type);
  if (global.space() != ir::Space::Uniform && isUnsized(type))
    sema::fail(decl->loc, "the array `{}` needs a size", decl->name);
  global.isVolatile = decl->has(Modifier::Volatile);
  if (global.kind == ir::GlobalKind::SpecConstant) {
    if (!ir::isScalar(global.type))
      sema::fail(decl->loc, "a specialisation constant must be a scalar, not `{}`", spell(type));
    if (const sema::Expr* value = model.define(decl)->value) {
      sema::Context context(model, decl);
      global.initial = valueOf(requireTerm(context, value), global.type).bits;
    }
  }
  return global;
}

DeclRef ModuleLowering::namedFunction(const std::string& name, std::string_view role) {
  sema::Context context(model, model.mainScope());
  try {
    sema::Meaning found = meaningOf(context, model.parseExpression(role, name));
    const auto isPlain = [](const sema::Candidate& each) {
      return !each.ref.decl->marked("numthreads") && !each.ref.decl->marked("shader");
    };
    if (role == "entry point" && !std::ranges::all_of(found.candidates, isPlain))
      std::erase_if(found.candidates, isPlain);
    return sema::namedFunction(context, found);
  } catch (const Refusal& refusal) {
    sema::fail({}, "cannot use `{}` as the {}: {}", name, role, refusal.message.text);
  }
}

void ModuleLowering::readGroupSize(const DeclRef& function, ir::EntryPoint& entry) {
  const syntax::Attribute* attribute = stageAttribute(*function.decl, "NumThreads");
  if (attribute == nullptr) return;
  entry.saysGroupSize = true;
  if (attribute->arguments.size() > entry.groupSize.size())
    sema::fail(attribute->loc, "[numthreads] takes up to three sizes");
  sema::Context context(model, function.decl);
  for (size_t axis = 0; axis < attribute->arguments.size(); ++axis) {
    const syntax::Expr& source = *attribute->arguments[axis];
    const sema::Expr* named = meaningOf(context, source).value;
    int64_t size = 0;
    if (named != nullptr && named->is(sema::ExprKind::Global) && named->ref.decl->isSpecializationConstant()) {
      entry.groupSizeConstants[axis] = global(named->ref);
      size = std::max<int64_t>(1, static_cast<int64_t>(module().globals[entry.groupSizeConstants[axis]].initial));
    } else {
      size = checkInteger(context, source, function.args);
    }
    if (size < 1 || size > INT32_MAX) sema::fail(source.loc, "a work group's size must be at least 1, not {}", size);
    entry.groupSize[axis] = static_cast<uint32_t>(size);
  }
}

void ModuleLowering::addEntryPoint(const DeclRef& function, const std::string& name, std::optional<Stage> stage) {
  if (function.decl->signature.hasThis)
    sema::fail(function.decl->loc, "an entry point cannot be a method; make it static");
  ir::EntryPoint entry{.name = name.substr(0, name.find('<')), .stage = stageOf(*function.decl, stage)};
  const ir::FunctionId id = this->function({function}, function.decl->loc);
  for (size_t i = 0; i < module().entryPoints.size(); ++i) {
    if (module().entryPoints[i].name != entry.name) continue;
    if (lowered_.entryFunctions[i] == id) return;
    sema::fail(function.decl->loc, "two entry points are called `{}`; rename one, or compile them one at a time",
               entry.name);
  }
  hasCudaKernel = hasCudaKernel || function.decl->marked("CUDAKernel") || function.decl->marked("CudaKernel");
  readWaveAttributes(model, function, entry);
  if (ir::isIn(entry.stage, ir::kGroupStages)) readGroupSize(function, entry);
  readModes(model, function, entry);
  entry.attributes = types.userAttributesOf(function.decl, function.args);
  for (Decl* each : function.decl->parameters) entry.parameters.push_back(describeParameter(each, function, entry));
  for (Decl* each : varyingGlobals) entry.parameters.push_back(describeVaryingGlobal(each, entry));
  addDefaultPrimitive(entry);
  const bool isHull = entry.stage == Stage::Hull;
  entry.result = addResult(*this, function, entry, isHull ? ir::Varying::Rate::Vertex : ir::Varying::Rate::Invocation);
  const PatchFunction patch = isHull ? describePatchFunction(function, entry) : PatchFunction();
  lowered_.entryFunctions.push_back(id);
  entry.function = module().add({.name = entry.name, .loc = function.decl->loc});
  BodyLowering(*this, module()[entry.function]).lowerEntry(function, entry, patch, lowered_.initialiser);
  module().entryPoints.push_back(std::move(entry));
}

ir::EntryParameter ModuleLowering::describeParameter(Decl* parameter, const DeclRef& function, ir::EntryPoint& entry) {
  const Type type = solver.typeOf({parameter, function.args});
  const std::string name(parameter->name);
  ir::Placement placement = types.placementOf(parameter, function.args);
  if (!isUniformParameter(*this, parameter, type, entry.stage))
    return {name, types(type), placement.semantic, {}, addVaryings(*this, parameter, function.args, entry)};
  if (parameter->has(Modifier::Out) || parameter->has(Modifier::InOut))
    sema::fail(parameter->loc, "a uniform parameter cannot be an output; write to a buffer");
  const ir::Global uniform{name, types.stored(type), ir::GlobalKind::EntryParameter, std::move(placement),
                           0,    parameter->loc};
  return {name, uniform.type, "", module().globals.add(uniform)};
}

ir::EntryParameter ModuleLowering::describeVaryingGlobal(Decl* variable, ir::EntryPoint& entry) {
  if (!ir::isIn(entry.stage, ir::setOf(Stage::Vertex, Stage::Fragment, Stage::Compute)))
    sema::fail(variable->loc, "a {} shader has no global inputs or outputs; make `{}` a parameter",
               ir::info(entry.stage).name, variable->name);
  if (model.define(variable)->value != nullptr && variable->has(Modifier::In))
    sema::fail(variable->loc, "the input `{}` cannot have an initialiser", variable->name);
  return {std::string(variable->name),
          types(solver.typeOf({variable})),
          types.placementOf(variable, {}).semantic,
          {},
          addVaryings(*this, variable, {}, entry)};
}

/// Its patches and its uniforms are the hull shader's own.
PatchFunction ModuleLowering::describePatchFunction(const DeclRef& hull, ir::EntryPoint& entry) {
  const syntax::Attribute& attribute = *stageAttribute(*hull.decl, "patchconstantfunc");
  sema::Context context(model, hull.decl);
  PatchFunction patch{sema::namedFunction(context, lookUp(context, textIn(attribute), attribute.loc))};
  patch.controlPoint =
      addVarying(module(), entry,
                 {.name = "controlPoint", .type = ir::kU32, .placement = {.semantic = "SV_OutputControlPointID"}});
  for (Decl* each : patch.function.decl->parameters) {
    const Type type = solver.typeOf({each, patch.function.args});
    const auto same = std::ranges::find(entry.parameters, types(type), &ir::EntryParameter::type);
    if (model.isCore(type, "OutputPatch")) {
      const ir::TypeId points = module().types.array(types(type->args[0]), static_cast<uint32_t>(type->args[1]->bits));
      if (!entry.result || module().varyings[entry.result].type != points)
        sema::fail(each->loc, "`{}` must hold the control points that `{}` makes", each->name, entry.name);
      patch.parameters.push_back({.varyings = {entry.result}});
    } else if (model.isCore(type, "InputPatch") && same != entry.parameters.end()) {
      patch.parameters.push_back(*same);
    } else if (isUniformParameter(*this, each, type, entry.stage)) {
      const auto named = std::ranges::find(entry.parameters, each->name, &ir::EntryParameter::name);
      if (named == entry.parameters.end() || !named->global || named->type != types.stored(type))
        sema::fail(each->loc, "`{}` needs a uniform parameter `{}` of this type too", entry.name, each->name);
      patch.parameters.push_back(*named);
    } else {
      patch.parameters.push_back(describeParameter(each, patch.function, entry));
    }
  }
  patch.result = addResult(*this, patch.function, entry, ir::Varying::Rate::Patch);
  return patch;
}

}  // namespace ombre::lower
