#include <algorithm>

#include "front/lower/body.h"
#include "front/lower/module.h"
#include "front/sema/constants.h"
#include "front/sema/names.h"

namespace ombre::lower {
namespace {

using sema::Modifier;

struct SystemValue {
  std::string_view semantic;
  ir::Op op;
};

constexpr SystemValue kSystemValues[] = {
    {"sv_dispatchthreadid", ir::Op::DispatchThreadId},
    {"sv_groupthreadid", ir::Op::GroupThreadId},
    {"sv_groupid", ir::Op::GroupId},
    {"sv_groupindex", ir::Op::GroupIndex},
    {"sv_wavelaneindex", ir::Op::LaneIndex},
    {"sv_wavelanecount", ir::Op::LaneCount},
};

std::string_view semanticOf(const Decl& variable) {
  return variable.syntax != nullptr ? variable.syntax->to<syntax::VariableDecl>().semantic : "";
}

/// Whether the device gives a parameter's value, or its fields', rather than the host.
bool isSystemValue(sema::SemanticModel& model, const Decl& variable) {
  const sema::Deeper deeper(model, variable.loc);
  if (variable.has(Modifier::Uniform)) return false;
  if (!semanticOf(variable).empty()) return true;
  return variable.type->is(sema::TypeKind::Struct) &&
         std::ranges::any_of(model.define(variable.type->decl)->fields,
                             [&](const Decl* each) { return isSystemValue(model, *each); });
}

void requireCompute(const Decl& function) {
  const syntax::Attribute* attribute = function.attribute("shader");
  const auto* stage = attribute != nullptr && !attribute->arguments.empty()
                          ? attribute->arguments[0]->as<syntax::StringExpr>()
                          : nullptr;
  if (stage != nullptr && stage->value != "compute")
    sema::fail(attribute->loc, "`{}` shaders are not supported; only compute shaders are", stage->value);
  if (function.signature.hasThis) sema::fail(function.loc, "an entry point cannot be a method; make it static");
  if (!function.signature.result->is(ir::kVoid))
    sema::fail(function.loc, "a compute shader returns nothing; make it `void`");
}

ir::GlobalKind kindOf(const Decl& global) {
  if (global.has(Modifier::GroupShared)) return ir::GlobalKind::Shared;
  if (global.has(Modifier::Static) || global.isConst) return ir::GlobalKind::Static;
  if (global.isSpecializationConstant()) return ir::GlobalKind::SpecConstant;
  const bool isPushed =
      global.marked("vk::push_constant") || global.marked("push_constant") || global.marked("layout::push_constant");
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
  const syntax::Attribute* attribute = function.decl->attribute("numthreads");
  if (attribute == nullptr) attribute = function.decl->attribute("NumThreads");
  if (attribute == nullptr) return;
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

void ModuleLowering::addEntryPoint(const DeclRef& function, const std::string& name) {
  requireCompute(*function.decl);
  ir::EntryPoint entry{.name = name.substr(0, name.find('<'))};
  const ir::FunctionId id = this->function({function}, function.decl->loc);
  for (size_t i = 0; i < module().entryPoints.size(); ++i) {
    if (module().entryPoints[i].name != entry.name) continue;
    if (lowered_.entryFunctions[i] == id) return;
    sema::fail(function.decl->loc, "two entry points are called `{}`; rename one, or compile them one at a time",
               entry.name);
  }
  readGroupSize(function, entry);
  readWaveAttributes(model, function, entry);
  for (Decl* each : function.decl->parameters) {
    const Type type = solver.typeOf({each, function.args});
    if (isSystemValue(model, *each)) {
      entry.parameters.push_back({std::string(each->name), types(type), std::string(semanticOf(*each))});
      continue;
    }
    ir::Global uniform{std::string(each->name),
                       types.stored(type),
                       ir::GlobalKind::EntryParameter,
                       types.placementOf(each, function.args),
                       0,
                       each->loc};
    entry.parameters.push_back({uniform.name, uniform.type, "", module().globals.add(uniform)});
  }
  lowered_.entryFunctions.push_back(id);
  entry.function = module().add({.name = entry.name, .loc = function.decl->loc});
  BodyLowering(*this, module()[entry.function]).lowerEntry(function, entry, lowered_.initialiser);
  module().entryPoints.push_back(std::move(entry));
}

ir::Value BodyLowering::systemValue(const Decl& variable, Type type) {
  std::vector<ir::Value> parts;
  if (type->is(sema::TypeKind::Struct) && !type->decl->isBuiltIn()) {
    for (Decl* each : model_.define(type->decl)->fields)
      parts.push_back(systemValue(*each, solver_.typeOf({each, type->args})));
    return b_.append(ir::Op::Construct, types_(type), parts);
  }
  std::string semantic(semanticOf(variable));
  std::ranges::transform(semantic, semantic.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const auto* found = std::ranges::find(kSystemValues, semantic, &SystemValue::semantic);
  if (found == std::end(kSystemValues)) {
    sema::fail(variable.loc,
               "`{}` needs a semantic that compute shaders have: SV_DispatchThreadID, SV_GroupThreadID, "
               "SV_GroupID or SV_GroupIndex",
               variable.name);
  }
  const bool hasAxes = ir::info(found->op).operands > 0;
  const uint64_t count = type->is(sema::TypeKind::Vector) ? type->args[1]->bits : 1;
  if (!solver_.isNumeric(type) || type->is(sema::TypeKind::Matrix) || count > (hasAxes ? 3 : 1))
    sema::fail(variable.loc, "{} cannot be read as `{}`", semanticOf(variable), spell(type));
  if (!hasAxes) return convert(b_.append(found->op, ir::kU32, {}), types_(type));
  for (uint32_t axis = 0; axis < 3; ++axis) parts.push_back(b_.append(found->op, ir::kU32, {b_.u32(axis)}));
  return convert(b_.append(ir::Op::Construct, b_.types().vector(ir::kU32, 3), parts), types_(type));
}

void BodyLowering::lowerEntry(const DeclRef& function, const ir::EntryPoint& entry, ir::FunctionId initialiser) {
  b_.origin.loc = function.decl->loc;
  b_.append(ir::Op::Call, ir::kVoid, {}, initialiser.index);
  Places arguments;
  for (const ir::EntryParameter& each : entry.parameters) {
    Decl* parameter = function.decl->parameters[arguments.size()];
    const Type type = solver_.typeOf({parameter, function.args});
    if (parameter->has(Modifier::Out) || parameter->has(Modifier::InOut))
      sema::fail(parameter->loc, "a compute shader has no output parameters; write to a buffer");
    arguments.push_back(each.global ? inMemory(type, b_.global(each.global))
                                    : Place{type, systemValue(*parameter, type)});
  }
  invoke({function}, arguments);
  b_.close();
}

}  // namespace ombre::lower
