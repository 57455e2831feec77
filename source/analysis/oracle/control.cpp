#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/oracle/machine.h"
#include "base/limits.h"

namespace ombre::oracle {

using ir::Op;

Outcome dispatch(const ir::Module& module, const ir::EntryPoint& entry, State& state, const Options& options) {
  return Machine(module, entry, state, options).run();
}

Machine::Machine(const ir::Module& module, const ir::EntryPoint& entry, State& state, const Options& options)
    : module_(module),
      types_(module.types),
      entry_(entry),
      state_(state),
      options_(options),
      shapes_(module.types),
      arithmetic_(options.noiseSeed, options.worlds),
      threadCount_(entry.groupSize[0] * entry.groupSize[1] * entry.groupSize[2]),
      worlds_(options.worlds) {}

Outcome Machine::run() {
  addMemories();
  Threads all(threadCount_);
  std::iota(all.begin(), all.end(), 0);
  try {
    for (group_ = 0; group_ < options_.groups; ++group_) {
      beginGroup();
      enter(entry_.function, std::vector<Arguments>(threadCount_), all,
            options_.differentiated ? Regard::Differentiated : Regard::Still);
    }
  } catch (const Halt& halt) {
    outcome_.trouble = halt.trouble;
    calls_.push_back(at_);
    outcome_.trouble->trace.assign(calls_.rbegin(), calls_.rend());
  }
  state_.memories.resize(shared_.index);
  outcome_.decisions = arithmetic_.decisions();
  outcome_.narrowestFloat = arithmetic_.narrowestFloat();
  return std::move(outcome_);
}

const Plan& Machine::planOf(ir::FunctionId id) {
  const auto [found, isNew] = plans_.try_emplace(id);
  Plan& plan = found->second;
  const ir::Body& body = module_[id].body;
  for (ir::Value value(0); isNew && value.index < body.insts.size(); ++value.index) {
    const ir::Inst& inst = body[value];
    const bool isConstant = inst.op == Op::Const || inst.op == Op::Global;
    plan.sizes.add(shapes_.size(inst.type));
    plan.registers.add(isConstant ? static_cast<uint32_t>(plan.constants.size()) : plan.registerCount);
    plan.variables.add(plan.variableCount);
    if (!isConstant) plan.registerCount += plan.sizes[value];
    if (inst.op == Op::Var) plan.variableCount += shapes_.size(types_[inst.type].element);
    if (inst.op == Op::Global) plan.constants.push_back(addressOf(ir::GlobalId(inst.imm)).as(inst.type));
    if (inst.op == Op::Const) {
      for (const ir::TypeId leaf : shapes_.leaves(inst.type))
        plan.constants.push_back({{leaf, ir::isScalar(inst.type) ? inst.imm : 0}});
    }
    if (uint64_t{plan.registerCount + plan.variableCount} * threadCount_ > limits::kInterpretedScalars * uint64_t{8})
      throw Halt(Trouble::Kind::Unsupported, fmt::format("`{}` holds too much data to interpret", module_[id].name));
  }
  return plan;
}

std::vector<Cells> Machine::call(ir::FunctionId id, std::vector<Arguments> arguments, const Threads& threads,
                                 Regard caller) {
  if (caller == Regard::Still || caller == Regard::Ruled) return enter(id, arguments, threads, caller);
  const bool isMarked = caller == Regard::Differentiated;
  if (isMarked) id = module_.substituted(id, /*isReverse=*/true);
  const ir::Function& callee = module_[id];
  Regard regard = callee.isEntered() ? caller : Regard::Unmarked;
  if (callee.differentiability == ir::Differentiability::Constant) regard = Regard::Still;
  if (callee.hasRule()) regard = Regard::Ruled;
  if (isMarked && callee.hasDerivative() && current_ == options_.watched) record(id, arguments, threads);

  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    if (!callee.parameters[i].saysNoDiff && regard != Regard::Still) continue;
    for (const uint32_t thread : threads) {
      Cells& argument = arguments[thread][i];
      holdStill(argument);
      if (callee.parameters[i].passing != ir::Passing::In)
        argument[0] = Address::of(argument[0]).heldStill().as(argument[0].value.type);
    }
  }
  std::vector<Cells> results = enter(id, arguments, threads, regard);
  if (regard == Regard::Still || (regard == Regard::Ruled && !callee.differentiableResult))
    std::ranges::for_each(results, holdStill);
  return results;
}

std::vector<Cells> Machine::enter(ir::FunctionId id, const std::vector<Arguments>& arguments, Threads threads,
                                  Regard regard) {
  const ir::Function& function = module_[id];
  if (!function.body.entry) throw Halt(Trouble::Kind::Unsupported, fmt::format("`{}` has no body", function.name));
  const Plan& plan = planOf(id);
  Activation frame{function.body, plan, regard, allocate(plan.variableCount).cell};
  frame.registers.resize(size_t{plan.registerCount} * threadCount_);
  frame.results.resize(threadCount_);
  const ir::Block& entry = function.body[function.body.entry];
  for (const uint32_t thread : threads) {
    for (size_t i = 0; i < entry.params.size(); ++i)
      std::ranges::copy(arguments[thread][i], frame.out(entry.params[i], thread).begin());
  }
  const ir::FunctionId caller = std::exchange(current_, id);
  calls_.push_back(at_);
  block(frame, entry, threads);
  calls_.pop_back();
  current_ = caller;
  for (const uint32_t thread : threads) frame.results[thread] = unset(function.result);
  stackTop_ = frame.firstVariable;
  return std::move(frame.results);
}

void Machine::record(ir::FunctionId id, const std::vector<Arguments>& arguments, const Threads& threads) {
  if (callsSeen_[at_]++ >= options_.callsKept) return;
  Call made{id, at_};
  for (const uint32_t thread : threads) {
    Cells& leaves = made.arguments.emplace_back();
    for (size_t i = 0; i < arguments[thread].size(); ++i) {
      const ir::Parameter& parameter = module_[id].parameters[i];
      Cells cells = arguments[thread][i];
      if (parameter.passing != ir::Passing::In) cells = load(Address::of(cells[0]), parameter.type, thread);
      leaves.insert(leaves.end(), cells.begin(), cells.end());
    }
    holdStill(leaves);
  }
  outcome_.calls.push_back(std::move(made));
}

void Machine::spend(uint64_t steps) {
  steps_ += steps;
  if (steps_ > options_.maxSteps)
    throw Halt(Trouble::Kind::TooManySteps, fmt::format("it runs for more than {} steps", options_.maxSteps));
}

void Machine::block(Activation& frame, const ir::Block& it, Threads& threads) {
  if (++depth_ > limits::kInterpretedDepth) throw Halt(Trouble::Kind::Unsupported, "its calls nest too deeply");
  for (auto next = it.insts.begin(); next != it.insts.end() && !threads.empty(); ++next) {
    if (const SourceLoc loc = frame.body[*next].origin.loc) at_ = loc;
    spend(threads.size() * (1 + frame.plan.sizes[*next] / 4));
    step(frame, *next, threads);
  }
  --depth_;
}

namespace {

void rejoin(Threads& threads, const Threads& others) {
  const auto middle = threads.insert(threads.end(), others.begin(), others.end());
  std::inplace_merge(threads.begin(), middle, threads.end());
}

/// Removes, and gives back, the threads in which a bool is false.
Threads splitOff(Activation& frame, ir::Value condition, Threads& threads) {
  Threads others;
  std::erase_if(threads, [&](uint32_t thread) {
    const bool leaves = frame.in(condition, thread)[0].value.bits == 0;
    if (leaves) others.push_back(thread);
    return leaves;
  });
  return others;
}

}  // namespace

void Machine::step(Activation& frame, ir::Value value, Threads& threads) {
  const ir::Inst& inst = frame.body[value];
  switch (inst.op) {
    case Op::If: return branch(frame, value, threads);
    case Op::Loop: return loop(frame, value, threads);
    case Op::Scope:
      block(frame, frame.body.block(value), threads);
      return rejoin(threads, std::exchange(frame.waiting[inst.blocks[0]], {}));
    case Op::Exit: return rejoin(frame.waiting[ir::BlockId(inst.imm)], std::exchange(threads, {}));
    case Op::Return:
      for (const uint32_t thread : std::exchange(threads, {})) {
        if (inst.operandCount == 0) continue;
        const std::span<const Cell> result = frame.operand(value, 0, thread);
        frame.results[thread].assign(result.begin(), result.end());
      }
      return;
    case Op::Call: return callStep(frame, value, threads);
    case Op::CallForward:
    case Op::CallBackward: return derivativeCall(frame, value, threads);
    case Op::Barrier: return barrier(frame.body[frame.body.operand(value, 0)].imm, threads);
    case Op::Print: return;
    default:
      if (!ir::isOpaque(inst.op) && (ir::info(inst.op).effects & ir::kMeets) != 0) return waves(frame, value, threads);
      for (const uint32_t thread : threads) compute(frame, value, thread);
  }
}

void Machine::branch(Activation& frame, ir::Value value, Threads& threads) {
  Threads others = splitOff(frame, frame.body.operand(value, 0), threads);
  block(frame, frame.body.block(value, 0), threads);
  block(frame, frame.body.block(value, 1), others);
  rejoin(threads, others);
}

void Machine::loop(Activation& frame, ir::Value value, Threads& threads) {
  const ir::Block& body = frame.body.block(value);
  Threads looping = std::exchange(threads, {});
  while (!looping.empty()) {
    spend(1);
    block(frame, body, looping);
    rejoin(threads, splitOff(frame, body.yields[0], looping));
  }
}

void Machine::callStep(Activation& frame, ir::Value value, const Threads& threads) {
  std::vector<Arguments> arguments(threadCount_);
  for (const uint32_t thread : threads) {
    for (const ir::Value operand : frame.body.operands(value)) {
      const std::span<const Cell> cells = frame.in(operand, thread);
      arguments[thread].emplace_back(cells.begin(), cells.end());
    }
  }
  std::vector<Cells> results = call(ir::FunctionId(frame.body[value].imm), std::move(arguments), threads, frame.regard);
  for (const uint32_t thread : threads) std::ranges::move(results[thread], frame.out(value, thread).begin());
}

}  // namespace ombre::oracle
