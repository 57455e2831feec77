#include "front/lower/module.h"

#include <algorithm>

#include "base/limits.h"
#include "front/lower/body.h"
#include "front/lower/parameter_order.h"
#include "front/lower/stages.h"
#include "front/sema/attributes.h"
#include "front/sema/requirements.h"

namespace ombre::lower {
namespace {

using sema::DeclKind;
using sema::Modifier;

constexpr size_t kMostCallsShown = 8;

/// As users would write it: `Layer<16, 24>.apply`.
std::string qualifiedName(sema::Solver& solver, const Decl& decl, sema::TypeSpan args) {
  if (decl.is(DeclKind::Extension)) return spell(solver.substitute(decl.type, args));
  std::string name(decl.name);
  if (!decl.generics.empty()) name += fmt::format("<{}>", spell(args.subspan(decl.firstGeneric, decl.generics.size())));
  const bool isNested = decl.parent->is(DeclKind::Extension) || !decl.parent->name.empty();
  return isNested ? fmt::format("{}.{}", qualifiedName(solver, *decl.parent, args), name) : name;
}

/// The call that is all a rule does, if it passes the parameters on untouched.
const sema::Expr* onlyCallOf(const Decl& rule) {
  const sema::Expr* call = rule.body->expr;
  if (!call->is(sema::ExprKind::Call) || call->type != rule.signature.result) return nullptr;
  const auto isParameter = [](const sema::Expr* argument, const sema::Parameter& parameter) {
    return argument->is(sema::ExprKind::Local) && argument->ref.decl == parameter.decl;
  };
  return std::ranges::equal(call->operands, rule.signature.parameters, isParameter) ? call : nullptr;
}

void addDifferentiable(sema::Decls& functions, const sema::Decls& decls) {
  for (Decl* each : decls) {
    if (each->arity() > 0 || each->syntax == nullptr || each->is(DeclKind::Interface)) continue;
    if (!each->is(DeclKind::Function)) addDifferentiable(functions, each->members);
    if (each->is(DeclKind::Function) && each->differentiable && each->body != nullptr) functions.push_back(each);
  }
}

bool canBeEntryPoint(const Decl& decl) {
  return decl.is(DeclKind::Function) && decl.body != nullptr && decl.arity() == 0;
}

/// The struct that an interface of the library names by `[__from_host(Name)]`, with the same generic arguments.
Type typeFromHost(sema::SemanticModel& model, Type interface) {
  if (!interface->is(sema::TypeKind::Interface) || !interface->decl->isBuiltIn() ||
      !interface->decl->marked("__from_host"))
    return nullptr;
  const syntax::Expr& name = *interface->decl->syntax->attribute("__from_host")->arguments[0];
  return model.types.nominal(interface->decl->parent->named(name.to<syntax::NameExpr>().name)[0], interface->args);
}

}  // namespace

bool canRefine(const Instance& callee, const sema::Parameter& parameter) {
  const Decl& decl = *callee.ref.decl;
  const bool isFixed = parameter.passing == ir::Passing::In && parameter.decl != nullptr && !parameter.decl->isAssigned;
  return decl.body != nullptr && !callee.hasRules() && callee.modes.empty() && isInterface(parameter.type) && isFixed;
}

Instance ModuleLowering::resolve(Instance instance) {
  Decl*& decl = instance.ref.decl;
  if (instance.isDispatched() && dynamicRoot(instance.ref.args[decl->owner()->arity()]) == nullptr)
    instance.ref = {sema::witnessOf(model, instance.ref)};
  if (!decl->isRequirement()) instance.direct = false;
  if (hasCudaKernel && decl->isBuiltIn() && decl->name == "pow") decl = model.coreDecl("__powOfCuda");
  // A prototype may be what names the rules.
  decl = model.define(model.definitionOf(model.define(decl)));
  return instance;
}

const sema::Signature& ModuleLowering::signature(const Instance& instance) {
  if (const auto known = signatures_.find(instance); known != signatures_.end()) return known->second;
  Decl* decl = instance.ref.decl;
  sema::Signature made{.result = decl->type};
  if (decl->is(DeclKind::Function)) {
    made = solver.derivedSignature(decl, instance.modes, instance.shape);
    // What is differentiated follows from the declaration, but the library's generics pass on whatever they are given.
    const bool hasDerivativeRule =
        decl->rule(sema::Rule::Forward) != nullptr || decl->rule(sema::Rule::Backward) != nullptr;
    if (decl->differentiable && decl->arity() > 0 && (hasDerivativeRule || !decl->isBuiltIn())) {
      sema::Solver declared(model, decl);
      for (sema::Parameter& each : made.parameters)
        each.noDiff = declared.differentiability(each) == sema::Differentiable::No;
      made.noDiffResult = declared.resultDifferentiability(made) == sema::Differentiable::No;
    }
  }
  made = solver.substitute(std::move(made), instance.ref.args);
  for (size_t i = 0; i < instance.refined.size(); ++i) {
    sema::Parameter& parameter = made.parameters[i];
    if (instance.refined[i] == nullptr) continue;
    parameter.noDiff = solver.differentiability(parameter) == sema::Differentiable::No;
    parameter.type = instance.refined[i];
  }
  return signatures_[instance] = std::move(made);
}

ir::Function ModuleLowering::declare(const Instance& instance) {
  const Decl& decl = *instance.ref.decl;
  sema::requireSupported(decl);
  const sema::Signature& declared = signature(instance);
  const bool differentiable = decl.differentiable && !instance.opaque;
  ir::Function function{
      .name = qualifiedName(solver, decl, instance.ref.args), .loc = decl.loc, .result = types(declared.result)};
  for (const sema::Mode mode : instance.modes)
    function.name = fmt::format("{}_diff({})", mode == sema::Mode::Forward ? "fwd" : "bwd", function.name);
  for (const sema::Parameter& each : declared.parameters) {
    if (each.passing == ir::Passing::In) refuseSpecialisedLength(each.type, decl.loc);
    const bool carries = differentiable && solver.differentiability(each) != sema::Differentiable::No;
    const bool isNamed = each.decl != nullptr;
    function.parameters.push_back({isNamed ? std::string(each.decl->name) : "", types(each.type), each.passing, carries,
                                   isNamed ? each.decl->loc : decl.loc,
                                   isNamed && each.decl->has(sema::Modifier::NoDiff)});
  }
  if (decl.returnsPlace) function.result = module().types.ref(ir::Space::Local, function.result);
  function.differentiableResult =
      differentiable && !decl.returnsPlace && solver.resultDifferentiability(declared) != sema::Differentiable::No;
  const bool isWrapper = instance.shape != nullptr || !instance.modes.empty() || instance.isDispatched();
  if (differentiable && (decl.differentiatesBody || isWrapper))
    function.differentiability = ir::Differentiability::Body;
  else if (instance.opaque || (differentiable && !instance.hasRules()))
    function.differentiability = ir::Differentiability::Constant;
  else if (!differentiable && decl.isInlinedEarly)
    function.differentiability = ir::Differentiability::Inlined;
  function.resultSaysNoDiff = decl.has(sema::Modifier::NoDiff);
  function.isBuiltIn = decl.isBuiltIn();
  function.skipsThis = decl.skipsThis;
  if (decl.is(DeclKind::Function) && decl.syntax != nullptr && !isWrapper && !instance.opaque) {
    if (const syntax::BlockStmt* body = decl.syntax->to<syntax::FunctionDecl>().body) function.end = body->end;
  }
  return function;
}

ir::FunctionId ModuleLowering::function(Instance instance, SourceLoc use) {
  instance = resolve(std::move(instance));
  if (const auto known = functions_.find(instance); known != functions_.end()) return known->second;
  const uint32_t depth = (current_ != nullptr ? current_->depth : 0) + (instance.ref.args.empty() ? 0 : 1);
  if (depth > limits::kDefinitionDepth)
    sema::fail(use, "generics instantiate each other more than {} deep here; one may be doing so without end",
               limits::kDefinitionDepth);
  if (functions_.size() >= limits::kInstances)
    sema::fail(use, "this needs more than {} instances of functions; a generic may be instantiating itself without end",
               limits::kInstances);
  const ir::FunctionId id = module().add(declare(instance));
  pending_.push_back({&functions_.emplace(std::move(instance), id).first->first, id, use, current_, depth});
  return id;
}

void ModuleLowering::addRules(const Instance& instance, ir::FunctionId id) {
  if (instance.shape != nullptr || !instance.modes.empty() || instance.opaque || instance.isDispatched()) return;
  ir::Function& made = module()[id];
  const std::array slots{&made.forwardRule, &made.backwardRule, &made.primalSubstitute};
  for (size_t i = 0; i < slots.size(); ++i) {
    Decl* rule = instance.rules()[i];
    if (rule == nullptr) continue;
    Instance target{{rule, instance.ref.args}};
    for (const sema::Parameter& each : signature(instance).parameters) {
      if (each.type->is(sema::TypeKind::Pack) && !each.noDiff &&
          solver.differentiability(each.type) != sema::Differentiable::No)
        sema::fail(rule->loc, "rules for functions with a pack of differentiable parameters are not supported");
    }
    if (const sema::Expr* call = onlyCallOf(*rule)) {
      const Instance called = resolve({{call->ref.decl, solver.substitute(call->ref.args, instance.ref.args)}});
      const auto isAlike = [&](const sema::Parameter& a, const sema::Parameter& b) {
        return a.type == b.type && a.passing == b.passing && !types.hasTags(a.type);
      };
      if (call->modes.empty() && call->shape == nullptr &&
          std::ranges::equal(signature(called).parameters, signature(target).parameters, isAlike))
        target = called;
    }
    *slots[i] = function(std::move(target), rule->loc);
  }
}

ir::GlobalId ModuleLowering::global(const DeclRef& ref) {
  if (const auto known = globals_.find(ref); known != globals_.end()) return known->second;
  if (const Type type = solver.typeOf(ref); hasSpecialisedLength(type)) {
    const ir::GlobalId array = specialisedArray(*model.define(ref.decl), type);
    return globals_[ref] = array;
  }
  const ir::GlobalId id = globals_[ref] = module().globals.add(describeGlobal(ref));
  if (module().globals[id].kind != ir::GlobalKind::Static) return id;
  if (ref.decl->isVarying() && ref.decl->has(Modifier::In)) return id;  // Each entry point fills it first of all.
  // A static variable in a function gets its value where control first reaches it.
  const bool waits = ref.decl->parent->is(DeclKind::Function) && !ref.decl->isConst;
  const bool hasValue = model.define(ref.decl)->value != nullptr && !waits;
  statics_.push_back({id, hasValue ? function({ref}, ref.decl->loc) : ir::FunctionId(), ref.decl->serial});
  return id;
}

ir::GlobalId ModuleLowering::guardOf(ir::GlobalId variable) {
  ir::GlobalId& guard = guards_[variable];
  if (!guard) {
    guard = module().globals.add({module().globals[variable].name + "_ready", ir::kBool, ir::GlobalKind::Static});
    statics_.push_back({guard});
  }
  return guard;
}

void ModuleLowering::lowerBodies() {
  for (size_t i = 0; i < pending_.size() && !model.hasErrors(); ++i) {
    current_ = &pending_[i];
    BodyLowering body(*this, module()[current_->function]);
    try {
      placingFaults([&] { return body.location(); },
                    [&] {
                      addRules(*current_->instance, current_->function);
                      body.lower(*current_->instance);
                    });
      steps.take(module()[current_->function].body.insts.size(), current_->use);
    } catch (Refusal& refusal) {
      // What is wrong in a generic, or in the library, is wrong for the arguments of some call.
      for (const Pending* each = current_; each != nullptr && refusal.message.notes.size() < kMostCallsShown;
           each = each->user) {
        const Decl& decl = *each->instance->ref.decl;
        if (decl.arity() == 0 && decl.syntax != nullptr && !decl.isBuiltIn()) break;
        refusal.message.note(each->use, fmt::format("in this use of `{}`", module()[each->function].name));
      }
      throw;
    }
  }
}

void ModuleLowering::listGenericInstances() {
  for (const Pending& each : pending_) {
    const Instance& instance = *each.instance;
    const Decl& decl = *instance.ref.decl;
    const bool isPlain = instance == Instance{instance.ref} && !instance.ref.args.empty() && !instance.isDispatched();
    const bool isWritten = decl.syntax != nullptr && decl.body != nullptr && !decl.parent->isLambda;
    if (isPlain && isWritten && decl.differentiable && decl.module == &model.mainModule())
      lowered_.functions.push_back(each.function);
  }
}

void ModuleLowering::addRequested(const DeclRef& ref, SourceLoc use) {
  Instance instance = resolve({ref});
  const std::vector<sema::Parameter>& parameters = signature(instance).parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!isInterface(parameters[i].type)) continue;
    if (const Type given = typeFromHost(model, parameters[i].type);
        given != nullptr && canRefine(instance, parameters[i])) {
      instance.refined.resize(parameters.size());
      instance.refined[i] = given;
    } else {
      conformers.admitAll(parameters[i].type);  // Its caller is the host, which may put any type into it.
    }
  }
  lowered_.functions.push_back(function(std::move(instance), use));
}

Lowered ModuleLowering::run(const Request& request) {
  rowMajor = request.rowMajor;
  byteRules = request.byteRules;
  lowered_.initialiser = module().add({.name = "statics"});
  for (Decl* decl : globalsInBindingOrder(model.mainModule())) {
    const bool isParameter = !decl->isConst && !decl->has(Modifier::Static) && !decl->has(Modifier::GroupShared);
    if (decl->isVarying()) varyingGlobals.push_back(decl);
    if (isParameter && model.definitionOf(decl) == decl) global({decl});
  }
  for (const std::string& name : request.entryPoints) {
    const auto asked = request.stages.find(name.substr(0, name.find('<')));
    addEntryPoint(namedFunction(name, "entry point"), name,
                  asked != request.stages.end() ? std::optional(asked->second) : std::nullopt);
  }
  const sema::Decls& decls = model.mainModule().decls;
  const auto addMarked = [&](std::string_view mark) {
    for (Decl* decl : sema::Decls(decls))
      if (canBeEntryPoint(*decl) && stageAttribute(*decl, mark) != nullptr)
        addEntryPoint({decl}, std::string(decl->name));
  };
  if (request.entryPoints.empty()) addMarked("shader");
  if (request.needsEntryPoint && module().entryPoints.empty()) addMarked("numthreads");

  for (const std::string& name : request.functions) addRequested(namedFunction(name, "function"), {});
  sema::Decls differentiable;
  if (request.differentiableFunctions) addDifferentiable(differentiable, decls);
  for (Decl* each : differentiable) addRequested({each}, each->loc);

  lowerBodies();
  if (model.hasErrors()) throw sema::AlreadyReported();
  if (request.differentiableFunctions) listGenericInstances();
  lowerInitialiser();
  rejectRecursion();
  return std::move(lowered_);
}

}  // namespace ombre::lower
