#include <algorithm>

#include "base/limits.h"
#include "front/lower/body.h"

namespace ombre::lower {

namespace {

using sema::StmtKind;

/// Each arm of an `if` is nested in the one before, and SPIR-V and drivers allow only so much nesting.
constexpr size_t kMostNestedArms = 16;

/// Whether a debugger would show it. A `static const` is left out, so that a table stays a constant.
bool isInspected(const Decl& local) {
  return !local.name.empty() && local.module != nullptr && !local.isBuiltIn() && !local.has(sema::Modifier::Static);
}

/// Whether it is made of constants alone.
bool isLiteral(const Expr* expr) {
  using enum sema::ExprKind;
  const bool combines = expr->is(Construct) || expr->is(Convert) || expr->is(Operation);
  return combines ? std::ranges::all_of(expr->operands, isLiteral) : expr->is(Constant) || expr->is(Zero);
}

}  // namespace

Places BodyLowering::receiveParameters(const sema::Signature& signature) {
  Places places;
  for (const ir::Parameter& each : function_.parameters) {
    const bool byValue = each.passing == ir::Passing::In;
    const ir::Value received = b_.addParam(byValue ? each.type : b_.types().ref(ir::Space::Local, each.type));
    const sema::Parameter& declared = signature.parameters[places.size()];
    places.push_back({declared.type, received, byValue ? Place::Kind::Value : Place::Kind::Address,
                      cutOf(declared.decl, declared.type, each.differentiable)});
  }
  return places;
}

void BodyLowering::lower(const Instance& instance) {
  decl_ = instance.ref.decl;
  args_ = instance.ref.args;
  signature_ = &owner_.signature(instance);
  // Forward mode looks into a function that has only a backward rule.
  isDifferentiated_ = function_.differentiability == ir::Differentiability::Body || function_.backwardRule;
  b_.origin.loc = decl_->loc;
  b_.precise = decl_->has(sema::Modifier::Precise);
  Places parameters = receiveParameters(*signature_);
  Decl* primal = decl_->parent;
  if (primal->rule(sema::Rule::Forward) == decl_ || primal->rule(sema::Rule::Backward) == decl_) {
    for (size_t i = 0; i < parameters.size(); ++i) parameters[i] = withTags(parameters[i], signature_->parameters[i]);
  }

  Instance inner = instance;
  inner.opaque = false;
  if (!decl_->is(sema::DeclKind::Function)) {
    returnFrom(evaluate(*decl_->value));
  } else if (instance.opaque || !instance.modes.empty() || instance.isDispatched()) {
    returnFrom(invoke(inner, parameters));
  } else if (instance.shape != nullptr) {
    returnFrom(onComponents(instance, parameters));
  } else if (!decl_->intrinsic.empty()) {
    returnFrom(intrinsic(instance, parameters));
  } else if (decl_->body == nullptr) {
    if (decl_->rule(sema::Rule::Forward) == nullptr)
      sema::fail(decl_->loc, "`{}` is used, but has no body", nameOf(*decl_));
  } else if (!decl_->unsupported.empty()) {
    sema::fail(decl_->body->loc, "{}", decl_->unsupported);
  } else {
    for (size_t i = 0; i < parameters.size(); ++i) {
      Decl* declared = signature_->parameters[i].decl;
      if (parameters[i].kind == Place::Kind::Address) {
        locals_[declared] = parameters[i];
      } else {
        bind(declared, parameters[i]);
        // `no_diff` is said of the argument, and not of what the body assigns to its copy.
        if (declared->isAssigned) locals_[declared].detached.reset();
      }
    }
    if (statement(*decl_->body) && !decl_->returnsPlace)
      returnFrom({signature_->result, function_.result == ir::kVoid ? ir::Value() : b_.zero(function_.result)});
  }
  b_.close();
  // slangc leaves these as calls.
  const auto keepsCall = [](const ir::Inst& inst) {
    return inst.op == ir::Op::Asm || inst.op == ir::Op::CallForward || inst.op == ir::Op::CallBackward;
  };
  if (isInlined() && std::ranges::any_of(function_.body.insts, keepsCall))
    function_.differentiability = ir::Differentiability::None;
}

Place BodyLowering::allocate(Decl* local, Type type) {
  if (hasSpecialisedLength(type)) return {type, b_.global(owner_.specialisedArray(*local, type)), Place::Kind::Address};
  ir::VariableId variable;
  if (isInspected(*local))
    variable = b_.module().variables.add(
        {std::string(local->name), types_(type), local->loc, local->scopeBegin, local->scopeEnd});
  return {type, b_.var(types_(type), variable), Place::Kind::Address, cutOf(local, type, true)};
}

void BodyLowering::bind(Decl* local, const Place& initial) {
  // One that never changes keeps the type of what an interface holds, and needs a variable only to be inspected.
  const Type type = local->isAssigned ? closed(local->type) : initial.type;
  const ir::Value first = loadAs(initial, type);

  if (!first || (!local->isAssigned && !isInspected(*local) && !local->has(sema::Modifier::NoDiff))) {
    locals_[local] = {type, first};
  } else {
    store(locals_[local] = allocate(local, type), first);
  }
}

void BodyLowering::declare(const Stmt& stmt) {
  Decl* variable = stmt.variable;
  const sema::Override precise(b_.precise, b_.precise || variable->has(sema::Modifier::Precise));
  const bool isFixed =
      variable->isConst && variable->has(sema::Modifier::Static) && stmt.expr != nullptr && isLiteral(stmt.expr);
  if (const std::optional<Place> kept = isFixed ? table({variable, args_}) : std::nullopt) {
    locals_[variable] = *kept;
  } else if (variable->is(sema::DeclKind::Global)) {
    const ir::GlobalId global = owner_.global({variable, args_});
    const ir::Value guard = b_.global(owner_.guardOf(global));
    branch(
        b_.load(guard), [] {},
        [&] {
          const ir::Value first = value(*stmt.expr);
          b_.store(b_.global(global), first);
          b_.store(guard, b_.boolean(true));
        });
  } else if (hoisted_.contains(variable)) {
    if (stmt.expr != nullptr) store(Place(locals_[variable]), value(*stmt.expr));
  } else if (stmt.expr != nullptr) {
    bind(variable, evaluate(*stmt.expr));
  } else {
    locals_[variable] = allocate(variable, closed(variable->type));
    startRayQueries(locals_[variable].value);
  }
}

void BodyLowering::branch(ir::Value condition, Callback<void()> whenTrue, Callback<void()> whenFalse) {
  if (const std::optional<uint64_t> holds = known(condition)) return *holds != 0 ? whenTrue() : whenFalse();
  b_.branch(condition, whenTrue, whenFalse);
}

bool BodyLowering::ifChain(std::span<const sema::Arm> arms) {
  if (arms.size() <= kMostNestedArms) return nestedArms(arms, {});
  // Too many to nest: they go a group at a time, and the arm that runs leaves past the rest.
  const ir::BlockId chain = b_.open();
  for (size_t first = 0; first < arms.size(); first += kMostNestedArms)
    if (!nestedArms(arms.subspan(first, std::min(kMostNestedArms, arms.size() - first)), chain)) break;
  b_.appendRegion(ir::Op::Scope, {}, b_.close());
  return true;
}

bool BodyLowering::nestedArms(std::span<const sema::Arm> arms, ir::BlockId chain) {
  if (arms.empty()) return true;
  const sema::Arm& arm = arms[0];
  const ir::Value condition = arm.tests.empty() ? b_.boolean(true) : value(*arm.tests[0]);
  if (!arm.tests.empty()) b_.origin.loc = arm.tests[0]->loc;
  bool goesOn = false;
  branch(
      condition,
      [&] {
        goesOn = statements(arm.body);
        if (chain && std::exchange(goesOn, false)) b_.append(ir::Op::Exit, ir::kVoid, {}, chain.index);
      },
      [&] { goesOn = nestedArms(arms.subspan(1), chain) || goesOn; });
  return goesOn;
}

bool BodyLowering::leavable(const Stmt* target, std::unordered_map<const Stmt*, Exit>& exits, Callback<bool()> body) {
  if (target == nullptr) return body();
  exits[target] = {b_.open(), deferred_.size()};
  body();
  b_.origin.loc = target->loc;
  b_.appendRegion(ir::Op::Scope, {}, b_.close());
  return true;
}

void BodyLowering::loop(const Stmt& stmt) {
  const auto condition = [&] { return stmt.expr != nullptr ? value(*stmt.expr) : b_.boolean(true); };
  const int64_t maxIters = stmt.maxIters != nullptr ? integer(stmt.maxIters) : 0;
  if (maxIters < 0) sema::fail(stmt.loc, "[MaxIters] cannot be negative");
  const auto run = [&] {
    b_.open();
    leavable(stmt.isContinued ? &stmt : nullptr, continues_, [&] { return statements(stmt.body); });
    if (stmt.step != nullptr) evaluate(*stmt.step);
    const ir::Value again = condition();
    b_.origin.loc = stmt.loc;
    b_.appendRegion(ir::Op::Loop, {}, b_.close({&again, 1}), {},
                    ir::LoopHints{static_cast<uint32_t>(maxIters), stmt.unroll}.pack());
  };
  branch(stmt.testsAfter ? b_.boolean(true) : condition(), run, [] {});
}

bool BodyLowering::range(const Stmt& stmt) {
  const int64_t begin = integer(stmt.expr->term);
  const int64_t end = integer(stmt.step->term);
  if (end - begin > limits::kUnrolledIterations)
    sema::fail(stmt.loc, "`$for` makes at most {} copies; use `for`", limits::kUnrolledIterations);
  for (int64_t i = begin; i < end; ++i) {
    locals_[stmt.variable] = {stmt.variable->type, b_.i32(i)};
    if (!statements(stmt.body)) return false;
  }
  return true;
}

std::vector<ir::Value> BodyLowering::matchesOf(const Stmt& stmt) {
  const ir::Value selector = value(*stmt.expr);
  std::vector<ir::Value> matches;
  ir::Value any = b_.boolean(false);
  for (const sema::Arm& arm : stmt.arms) {
    ir::Value& match = matches.emplace_back(b_.boolean(false));
    for (const Expr* label : arm.tests) match = either(match, emit(ir::Op::Eq, ir::kBool, {selector, value(*label)}));
    if (!arm.isDefault) any = either(any, match);
  }
  const auto fallback = std::ranges::find_if(stmt.arms, &sema::Arm::isDefault);
  if (fallback != stmt.arms.end()) matches[fallback - stmt.arms.begin()] = emit(ir::Op::Not, ir::kBool, {any});
  return matches;
}

void BodyLowering::switchOn(const Stmt& stmt) {
  const std::vector<ir::Value> matches = matchesOf(stmt);
  // A variable of one case is in scope in those below.
  for (const sema::Arm& arm : stmt.arms) {
    for (const Stmt* each : arm.body) {
      if (each->kind != StmtKind::Declare || !each->variable->is(sema::DeclKind::Local)) continue;
      hoisted_.insert(each->variable);
      locals_[each->variable] = allocate(each->variable, closed(each->variable->type));
    }
  }
  ir::Value fallsIn = b_.boolean(false);
  for (size_t i = 0; i < stmt.arms.size(); ++i) {
    const ir::Value runs = either(fallsIn, matches[i]);
    bool goesOn = false;
    branch(
        runs, [&] { goesOn = statements(stmt.arms[i].body); }, [] {});
    if (known(runs) == 1U && !goesOn) return;
    fallsIn = goesOn ? runs : b_.boolean(false);
  }
}

void BodyLowering::runDeferred(size_t remaining) {
  const sema::Override pending(deferred_, deferred_);
  while (deferred_.size() > remaining) {
    const Stmt* last = deferred_.back();
    deferred_.pop_back();
    statements(last->body);
  }
}

void BodyLowering::returnFrom(const Place& result) {
  ir::Value returned;
  if (decl_->returnsPlace) {
    if (result.kind != Place::Kind::Address)
      sema::fail(b_.origin.loc, "`ref` must return a variable, or a part of one");
    returned = result.value;
  } else if (function_.result != ir::kVoid) {
    returned = loadAs(result, signature_->result);
    if (const std::optional<ir::Marker> why = cutOf(decl_, signature_->result, function_.differentiableResult))
      returned = detach(returned, *why);
  }
  runDeferred(0);
  b_.append(ir::Op::Return, ir::kVoid, {&returned, returned ? 1U : 0U});
}

bool BodyLowering::statements(const sema::Stmts& body) {
  const size_t outside = deferred_.size();
  const bool goesOn = std::ranges::all_of(body, [&](const Stmt* each) { return statement(*each); });
  if (goesOn) runDeferred(outside);
  deferred_.resize(outside);
  return goesOn;
}

bool BodyLowering::statement(const Stmt& stmt) {
  b_.origin.loc = stmt.loc;
  owner_.steps.take(1, stmt.loc);
  return leavable(stmt.isBroken ? &stmt : nullptr, breaks_, [&] {
    switch (stmt.kind) {
      case StmtKind::Block: return statements(stmt.body);
      case StmtKind::Expr: evaluate(*stmt.expr); return true;
      case StmtKind::Declare: declare(stmt); return true;
      case StmtKind::If: return ifChain(stmt.arms);
      case StmtKind::Loop: loop(stmt); return true;
      case StmtKind::Range: return range(stmt);
      case StmtKind::Switch: switchOn(stmt); return true;
      case StmtKind::Defer: deferred_.push_back(&stmt); return true;
      case StmtKind::Return: returnFrom(stmt.expr != nullptr ? evaluate(*stmt.expr) : Place()); return false;
      case StmtKind::Break:
      case StmtKind::Continue: break;
    }
    const Exit exit = (stmt.kind == StmtKind::Break ? breaks_ : continues_).at(stmt.target);
    runDeferred(exit.deferred);
    b_.append(ir::Op::Exit, ir::kVoid, {}, exit.scope.index);
    return false;
  });
}

}  // namespace ombre::lower
