#include "runtime/call/function.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/watch/print_adjoints.h"
#include "base/diagnostics.h"
#include "driver/derived_kernel.h"
#include "ir/reach.h"
#include "runtime/call/bounds.h"
#include "runtime/call/derived.h"
#include "runtime/call/half_sums.h"
#include "runtime/call/partial_sums.h"
#include "runtime/call/replay.h"

namespace ombre::call {
namespace {

using wrapper::Mode;

wrapper::Project projectFor(const std::vector<Source>& sources, const CompileOptions& options, const std::string& name,
                            Function::Role role) {
  if (role == Function::Role::EntryPoint) return wrapper::Project::named(sources, options, {.entryPoints = {name}});
  const size_t beforeDigits = name.find_last_not_of("0123456789");
  if (beforeDigits == std::string::npos || name[beforeDigits] != ':')
    return wrapper::Project::named(sources, options, {.functions = {name}});
  wrapper::Project project = wrapper::Project::matching(sources, options, {name});
  if (project.lowered().functions.size() == 1) return project;
  throw Error(Error::Kind::Usage, fmt::format("'{}' fits several functions", name));
}

/// An entry point's uniforms are push constants, of which a device may have only 128 bytes, and the shapes of a few
/// tensors take more. So those that come with resources go with the globals instead.
void unpushLargeUniforms(ir::Module& module) {
  std::erase_if(module.entryPoints[0].parameters, [&](const ir::EntryParameter& it) {
    const auto isNamesake = [&](const ir::Global& global) { return global.name == it.name; };
    const bool moves = it.global && module.types.isAggregate(it.type) &&
                       wrapper::holdsResource(module.types, it.type) &&
                       std::ranges::count_if(module.globals, isNamesake) == 1;
    if (moves) module.globals[it.global].kind = ir::GlobalKind::Parameter;
    return moves;
  });
}

bool holdsPointers(const ir::Types& types) {
  for (ir::TypeId id(0); id.index < types.size(); ++id.index)
    if (types[id].kind == ir::Kind::Ref && types[id].space == ir::Space::Device) return true;
  return false;
}

ir::Body emptyBody(ir::Module& module) {
  ir::Body body;
  ir::Builder(module, body).close();
  return body;
}

}  // namespace

Function::Function(Device device, const std::vector<Source>& sources, const CompileOptions& options,
                   const std::string& name, Role role, bool checksBounds, Warn warn)
    : device_(std::move(device)),
      project_(std::make_shared<wrapper::Project>(projectFor(sources, options, name, role))),
      id_(role == Role::Mapped ? project_->lowered().functions[0] : project_->lowered().entryFunctions[0]),
      module_(project_->lowered().module),
      aggregates_(aggregatesOf(module_, definition().parameters)),
      layout_(options.layout),
      checksBounds_(checksBounds),
      warn_(std::move(warn)),
      hasPointers_(holdsPointers(module_.types)) {
  for (const ir::FunctionId each : ir::reach(module_, id_, ir::Follow::Rules).functions) {
    hasRules_ = hasRules_ || module_[each].hasRule() || module_[each].primalSubstitute;
    hasBackwardRules_ = hasBackwardRules_ || module_[each].backwardRule;
  }
  if (role == Role::EntryPoint) {
    unpushLargeUniforms(module_);
    return;
  }
  try {
    wrapper_.emplace(module_, id_, wrapper::WrapperOptions{project_->lowered().initialiser});
  } catch (const Refusal& refusal) {
    throw Error(Error::Kind::Unsupported, fmt::format("{}: {}", project_->where(refusal.message.loc), refusal.what()));
  }
  for (const wrapper::Wrapper::StandIn& resource : wrapper_->resources)
    module_.globals[resource.global].name = resource.path;
  if (definition().result != ir::kVoid && wrapper::holdsResource(module_.types, definition().result)) {
    throw Error(Error::Kind::Unsupported, fmt::format("'{}' returns a resource, which the host cannot take", name));
  }
  std::vector<ir::Field>& results = module_.types.structOf(wrapper_->results.type).fields;
  if (definition().result != ir::kVoid && !results.empty() && results.back().type == definition().result)
    results.back().name = "return";
  signature_ = signatureOf(module_.types, *wrapper_);
  signature_.asksPlace = std::ranges::count(module_.globals, kPlaceName, &ir::Global::name) > 0;
}

Function::Function(const Function& original, Mode mode, std::set<std::string> buffers)
    : device_(original.device_),
      project_(original.project_),
      id_(original.id_),
      module_(original.module_),
      aggregates_(original.aggregates_),
      layout_(original.layout_),
      wrapper_(std::in_place, module_, addDerived(module_, *original.wrapper_, mode),
               wrapper::WrapperOptions{project_->lowered().initialiser}),
      prefix_("d" + (original.prefix_.empty() ? "/" : original.prefix_)),
      signature_(derivedSignature(original.signature_, mode, prefix_)),
      tangents_(original.tangents_),
      warn_(original.warn_),
      hasPointers_(original.hasPointers_),
      hasRules_(original.hasRules_),
      hasBackwardRules_(original.hasBackwardRules_) {
  tangents_.push_back({prefix_, std::move(buffers)});
}

std::unique_ptr<Function> Function::derived(Mode mode, std::set<std::string> buffers) const {
  requireDifferentiable();
  if (!wrapper_) throw Error(Error::Kind::Usage, "an entry point has no second derivative; call it as a function");
  return std::unique_ptr<Function>(new Function(*this, mode, std::move(buffers)));
}

std::vector<std::string> Function::parameterNames() const {
  std::vector<std::string> names;
  for (const ir::Parameter& parameter : definition().parameters) {
    if (parameter.passing != ir::Passing::Out) names.push_back(parameter.name);
  }
  return names;
}

void Function::requireDifferentiable() const {
  if (hasDerivative()) return;
  throw Error(Error::Kind::Usage, fmt::format("'{}' has no derivative; mark it [Differentiable]", definition().name));
}

void Function::requireGroup(const Plan& plan) {
  const Footprint& needs = footprint(hasRules_ ? plan.mode : Mode::Primal);
  if (!plan.group.empty() || !(needs.cooperates || needs.asksGroupSize)) return;
  throw Error(Error::Kind::Usage,
              fmt::format("the threads of '{}' work together in groups, so it needs their shape; call it through "
                          "in_groups(...)",
                          definition().name));
}

Launch Function::prepare(Work& work, const Request& request, Grid threads) {
  if (!wrapper_) return {compiledFor(planFor(request)), threads};
  Operands operands(work, signature_, request);
  const Compiled& compiled = compiledFor(operands.plan);
  return {compiled, device_, std::move(operands)};
}

bool Function::threadsMeet() const { return ir::reach(module_, id_, ir::Follow::Rules).cooperates; }

bool Function::hasGroupSize() const { return !wrapper_ && module_.entryPoints[0].saysGroupSize; }

ir::EntryPoint Function::entryPointIn(ir::Module& module, Mode mode) const {
  ir::EntryPoint entry = module.entryPoints[0];
  if (mode != Mode::Primal)
    driver::differentiate(module, entry,
                          mode == Mode::Forward ? KernelDerivative::Forward : KernelDerivative::Backward);
  return entry;
}

Kernel Function::build(ir::Module module, ir::EntryPoint entry, const driver::Instrumentation& instrumentation) const {
  if (wrapper_) entry.name = definition().name;
  const Compilation compilation = project_->build(std::move(module), std::move(entry), instrumentation);
  if (!compilation.ok()) throw wrapper::compileError(compilation.diagnostics);
  for (const Diagnostic& diagnostic : compilation.diagnostics)
    if (diagnostic.severity == Severity::Warning) warn_(diagnostic);
  return {device_, compilation, {}, hasPointers_ ? Kernel::Pointers::Guarded : Kernel::Pointers::Trusted};
}

/// A function is looked at within the wrapper's own kernel, where every pointer is the user's.
const Function::Survey& Function::surveyed(Mode mode) {
  const std::lock_guard lock(mutex_);
  if (const auto found = surveys_.find(mode); found != surveys_.end()) return found->second;
  if (mode != Mode::Primal) requireDifferentiable();
  ir::Module module = module_;
  ir::EntryPoint entry = wrapper_ ? wrapper_->addKernelTo(module, mode) : entryPointIn(module, mode);
  Footprint footprint;
  driver::Instrumentation surveying;
  surveying.rewrite = [&](ir::Module& flat, const ir::Body& body) {
    footprint = footprintOf(flat, body);
    return emptyBody(flat);
  };
  Kernel prototype = build(std::move(module), std::move(entry), surveying);
  return surveys_.try_emplace(mode, Survey{std::move(prototype), std::move(footprint)}).first->second;
}

const Compiled& Function::compiledFor(const Plan& plan) {
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(plan); found != kernels_.end()) return found->second;
  if (plan.mode != Mode::Primal) requireDifferentiable();
  if (wrapper_) requireGroup(plan);
  const Paths& written = footprint(Mode::Primal).written;
  ir::Module module = module_;
  ir::EntryPoint entry = wrapper_ ? addKernel(module, *wrapper_, signature_, plan, project_->lowered().initialiser)
                                  : entryPointIn(module, plan.mode);
  if (!plan.group.empty()) entry.groupSize = groupSizeOf(plan);
  std::vector<SpreadSum> sums;
  std::set<std::string> widened;
  const auto rewrite = [&](ir::Module& flat, ir::Body body) {
    if (plan.replays) prepareReplay(flat, body, written);
    if (checksBounds_ && !plan.replays) body = checkBounds(flat, body, project_->sources());
    if (plan.mode == Mode::Backward) sums = spreadSums(flat, body);
    return flat.sites.size() == 0 ? body : watch::printAdjoints(flat, body, project_->sources(), {}, false);
  };
  const auto prepare = [&](ir::Module& flat, ir::Body body) {
    for (size_t i = 0; i < tangents_.size(); ++i)
      if (!tangents_[i].buffers.empty()) body = addTangents(flat, body, tangents_[i], tangents_.size() - i);
    return plan.constantBuffers.empty() ? body : holdConstant(flat, body, plan.constantBuffers);
  };
  driver::Instrumentation instrumentation{{}, rewrite, prepare, {}};
  if (plan.mode == Mode::Backward) {
    instrumentation.adapt = [&](ir::Module& flat, ir::Body body) {
      widenHalfSums(flat, body, layout_, widened);
      return body;
    };
  }
  Kernel kernel = build(std::move(module), std::move(entry), instrumentation);
  return kernels_.try_emplace(plan, Compiled{std::move(kernel), std::move(sums), std::move(widened)}).first->second;
}

}  // namespace ombre::call
