#include "middle/flatten/flatten.h"

#include <fmt/format.h>

#include "base/diagnostics.h"
#include "base/limits.h"
#include "ir/effects.h"
#include "ir/loops.h"
#include "ir/trace.h"
#include "middle/flatten/flattener.h"

namespace ombre::flatten {

using ir::Op;
using ir::Value;

/// SPIR-V limits nesting, and lavapipe far more so.
constexpr uint32_t kMostNestedExits = 16;

ir::Body flatten(ir::Module& module, ir::FunctionId function, const Watching& watching) {
  BufferPairs pairs;
  ir::Body body;
  Flattener(module, body, watching, pairs).run(function);
  if (pairs.startOver()) Flattener(module, body = {}, watching, pairs).run(function);
  return body;
}

Flattener::Flattener(ir::Module& module, ir::Body& body, const Watching& watching, BufferPairs& pairs)
    : module_(module),
      types_(module.types),
      b_(module, body),
      items_(b_),
      watching_(watching),
      pairs_(pairs),
      openCalls_(module.functions.size()),
      statics_(module.globals.size()) {}

void Flattener::run(ir::FunctionId function) {
  // In Vars, since a backward rule may use them long after the code around it has run.
  for (size_t i = 0; i < module_.globals.size(); ++i) {
    const ir::Global& global = module_.globals[ir::GlobalId(i)];
    b_.origin.loc = global.loc;
    if (global.kind == ir::GlobalKind::Static)
      statics_[ir::GlobalId(i)] = items_.allocate(global.type, Items::Home::Vars);
  }
  for (ir::TypeId type(0); type.index < types_.size(); ++type.index)
    hasOwnSums_ = hasOwnSums_ || (types_[type].kind == ir::Kind::Struct && types_.structOf(type).add);
  b_.origin = {};
  try {
    expand(function, {});
  } catch (Refusal& refusal) {
    ir::noteCalls(module_, b_.origin.frame, refusal.message);
    throw;
  }
}

const FunctionSummary& Flattener::summaryOf(ir::FunctionId id) {
  const ir::Body& body = module_[id].body;
  const auto onlyReads = [&](Value call, size_t argument) {
    return !module_[ir::FunctionId(body[call].imm)].parameters[argument].isWritten();
  };
  return summaries_.try_emplace(id, body, onlyReads).first->second;
}

Item Flattener::expand(ir::FunctionId id, Arguments arguments, ir::Frame::Role role) {
  const ir::Function& function = module_[id];
  // A rule calls its own function once for each order of derivative.
  if (++openCalls_[id] > limits::kDerivativeOrder + 1) {
    throw Refusal(
        b_.origin.loc,
        fmt::format("`{}` needs itself, through a call or a derivative; shaders cannot recurse", function.name));
  }
  if (module_.frames.size() >= limits::kInlinedCalls) {
    throw Refusal(b_.origin.loc, fmt::format("this code passes the limit of {} inlined calls; use loops in place of "
                                             "repeated calls",
                                             limits::kInlinedCalls));
  }
  const ir::Origin site = b_.origin;
  Activation activation{function.body, summaryOf(id), module_.frames.add({id, site, role}),
                        Table<Value, Item>(function.body.insts.size())};
  Activation* const caller = std::exchange(active_, &activation);
  const std::vector<Value>& params = function.body[function.body.entry].params;
  for (size_t i = 0; i < params.size(); ++i) activation.items[params[i]] = arguments[i];
  if (activation.summary.returnsEarly) {
    activation.exits.push_back({function.body.entry, b_.declare(b_.boolean(false))});
    activation.result = items_.allocate(function.result);
  }
  activation.watched = isWatched(function);
  if (activation.watched) watchParameters(function);
  for (const Value each : params) activation.items[each] = remembered(activation.items[each]);
  walk(function.body.entry);
  Item result = activation.summary.returnsEarly ? items_.load(activation.result) : activation.result;
  if (!result.type) result = items_.zero(function.result);
  if (activation.watched) watchWrittenParameters(function);
  active_ = caller;
  b_.origin = site;
  b_.precise = false;
  --openCalls_[id];
  return result;
}

void Flattener::walk(ir::BlockId block) {
  walk(active_->body[block].insts, [] {});
}

/// `atEnd` builds what happens if the instructions all run.
void Flattener::walk(ir::Values insts, Callback<void()> atEnd) {
  const ir::Body& body = active_->body;
  for (size_t i = 0; i < insts.size(); ++i) {
    const ir::Inst& inst = body[insts[i]];
    b_.origin = {inst.origin.loc, active_->frame};
    b_.precise = inst.precise;
    steps_.take(1, inst.origin.loc);
    if (inst.op == Op::Exit) return leave(ir::BlockId(inst.imm));
    if (inst.op == Op::Return) {
      if (inst.operandCount != 0) {
        const Item result = watchReturned(itemOf(body.operand(insts[i], 0)));
        active_->summary.returnsEarly ? items_.store(active_->result, result) : void(active_->result = result);
      }
      return leave(body.entry);
    }
    if (!inst.blocks[0]) {
      active_->items[insts[i]] =
          remembered(active_->watched && watching_.exhaustive ? evaluateWatched(insts[i]) : evaluate(insts[i]));
      continue;
    }
    control(insts[i]);
    if (!b_.isZero(isLeaving())) return walkUnlessLeaving(insts.subspan(i + 1), atEnd);
  }
  atEnd();
}

/// What follows a possible exit is nested in a test. Past some depth, pieces that need nothing of each other stand side
/// by side, each in a test of its own.
void Flattener::walkUnlessLeaving(ir::Values insts, Callback<void()> atEnd) {
  const bool isDeep = ++nestedExits_ > kMostNestedExits;
  do {
    const size_t length = isDeep && !insts.empty() ? active_->summary.pieceLength[insts[0]] : insts.size();
    b_.when(b_.unary(Op::Not, isLeaving()), [&] {
      clearExits();
      walk(insts.first(length), [&] {
        if (length == insts.size()) atEnd();
      });
    });
    insts = insts.subspan(length);
  } while (!insts.empty());
  --nestedExits_;
}

Value Flattener::isLeaving() {
  Value leaving = b_.boolean(false);
  for (const Exit& exit : active_->exits) leaving = b_.binary(Op::Or, leaving, b_.get(exit.taken));
  return leaving;
}

void Flattener::leave(ir::BlockId block) {
  for (const Exit& exit : active_->exits)
    if (exit.block == block) b_.set(exit.taken, b_.boolean(true));
}

void Flattener::clearExits() {
  for (const Exit& exit : active_->exits) b_.set(exit.taken, b_.boolean(false));
}

void Flattener::control(Value value) {
  const ir::Inst& inst = active_->body[value];
  if (inst.op == Op::Loop) return loop(value);
  if (inst.op == Op::If) {
    const Value condition = items_.pack(itemOf(active_->body.operand(value, 0)));
    return b_.branch(
        condition, [&] { walk(inst.blocks[0]); }, [&] { walk(inst.blocks[1]); });
  }
  const bool exited = active_->summary.exited[inst.blocks[0]];
  if (exited) active_->exits.push_back({inst.blocks[0], b_.declare(b_.boolean(false))});
  walk(inst.blocks[0]);
  if (exited) active_->exits.pop_back();
}

void Flattener::loop(Value value) {
  const ir::Block& block = active_->body.block(value);
  const ir::LoopHints hints = ir::LoopHints::unpack(active_->body[value].imm);
  const ir::Origin where = b_.origin;
  const ir::Cell iteration = b_.declare(b_.u32(0));
  const auto iterate = [&] {
    clearExits();
    if (watching_.includes) {
      iterations_.push_back(b_.get(iteration));
      b_.set(iteration, b_.add(iterations_.back(), b_.u32(1)));
    }
    const ir::Cell again = b_.declare(b_.boolean(false));
    walk(block.insts, [&] { b_.set(again, items_.pack(itemOf(block.yields[0]))); });
    if (watching_.includes) iterations_.pop_back();
    b_.origin = where;
    return b_.get(again);
  };
  Value again = b_.boolean(true);
  for (uint32_t done = 0; hints.unroll == ir::Unroll::Force && b_.isNumber(again, 1); ++done) {
    if (++unrolled_ > limits::kAllUnrolledIterations) {
      throw Refusal(where.loc,
                    fmt::format("these loops together pass the limit of {} unrolled iterations; remove a [ForceUnroll]",
                                limits::kAllUnrolledIterations));
    }
    ir::checkUnrolled(done + 1, where.loc);
    again = iterate();
  }
  b_.when(again, [&] { b_.loop(hints, iterate); });
}

Item Flattener::global(ir::GlobalId id) {
  if (module_.globals[id].kind == ir::GlobalKind::Static) {
    const Levels owner = context_.seeingBuffers();
    const ir::Cut loss = owner != 0 ? uses_.lossInInitialiser(id) : ir::Cut::Stated;
    if (loss == ir::Cut::Stated) return statics_[id];
    const Levels levels = loss == ir::Cut::EarlyRule ? owner & context_.reversed : owner;
    return items_.detachPlace(statics_[id], {levels, loss});
  }
  return items_.detachPlace(items_.scalar(b_.global(id)),
                            {static_cast<Levels>(context_.constant & ~context_.unmarked)});
}

Item Flattener::itemOf(Value value) {
  const ir::Inst& inst = active_->body[value];
  Item& item = active_->items[value];
  if (inst.op == Op::Global && context_.levels != 0 && !module_.globals[ir::GlobalId(inst.imm)].length.empty())
    throw Refusal(b_.origin.loc,
                  "a derivative must know the length of each array that it uses, and a specialisation constant decides "
                  "this one's; use `static const`");
  if (inst.op == Op::Global && !item.type) item = global(ir::GlobalId(inst.imm));
  // A constant array is a Var, which only the current block is sure to see.
  if (inst.op == Op::Const && types_.isAggregate(inst.type)) item = items_.zero(inst.type);
  if (inst.op == Op::Const && !item.type) item = items_.scalar(b_.constant({inst.type, inst.imm}));
  return item.kind == Item::Kind::Local && item.type == inst.type ? takeCopy(item) : item;
}

std::vector<Item> Flattener::operandsOf(Value value) {
  std::vector<Item> operands;
  operands.reserve(active_->body[value].operandCount);
  for (const Value operand : active_->body.operands(value)) operands.push_back(itemOf(operand));
  return operands;
}

Item Flattener::componentwise(Value value) {
  const ir::Inst& inst = active_->body[value];
  if (const ir::Kind kind = types_[inst.type].kind; kind == ir::Kind::Struct || kind == ir::Kind::Array) {
    const std::vector<Item> choice = operandsOf(value);
    return items_.select(items_.pack(choice[0]), choice[1], choice[2]);
  }
  std::array<std::span<Leaf>, 3> leaves;
  for (uint32_t k = 0; k < inst.operandCount; ++k) leaves[k] = items_.leavesOf(itemOf(active_->body.operand(value, k)));
  const std::vector<LeafType>& types = items_.shapeOf(inst.type).leaves;
  return items_.fromLeaves(inst.type, [&](size_t i) {
    std::array<Value, 3> operands;
    for (uint32_t k = 0; k < inst.operandCount; ++k) operands[k] = leaves[k][leaves[k].size() == 1 ? 0 : i].value;
    return b_.emit(inst.op, types[i].scalar, ir::Values(operands.data(), inst.operandCount));
  });
}

namespace {

/// Only device memory has addresses to add to. Elsewhere, a pointer to one element of an array moves to another.
Value offset(ir::FlowBuilder& b, Value address, Value count) {
  const ir::Body& body = b.body();
  if (b.types()[b.type(address)].space == ir::Space::Device || body.op(address) != Op::Access)
    return b.binary(Op::Offset, address, count);
  const Value whole = body.operand(address, 0);
  const Value index = body.operand(address, 1);
  if (b.types()[b.types()[b.type(whole)].element].kind == ir::Kind::Struct) return b.binary(Op::Offset, address, count);
  return b.access(whole, b.binary(Op::Add, index, b.emit(Op::Convert, b.type(index), {count})));
}

/// A buffer's contents as another array. After AsBuffer only flat form knows what they are.
Value view(ir::FlowBuilder& b, Value contents, ir::TypeId array) {
  if (b.body().op(contents) == Op::View) contents = b.body().operand(contents, 0);
  if (b.pointee(contents) == array) return contents;
  return b.emit(Op::View, b.types().ref(b.types()[b.type(contents)].space, array), {contents});
}

}  // namespace

/// An operation that flat form has too, on whole values. An Asm gets a local place through a Var of its own.
Item Flattener::opaque(Value value) {
  const ir::Inst& inst = active_->body[value];
  const std::vector<Item> arguments = operandsOf(value);
  std::vector<Value> operands;
  for (const Item& argument : arguments) {
    if (argument.kind == Item::Kind::Data) {
      operands.push_back(items_.pack(argument));
    } else if (inst.op == Op::Asm) {
      operands.push_back(b_.variable(argument.type));
      b_.store(operands.back(), items_.pack(items_.load(argument)));
    } else {
      throw Refusal(b_.origin.loc, "this needs a place in a buffer or in groupshared memory, not a local variable");
    }
  }
  if ((inst.op == Op::Length || inst.op == Op::Stride) && types_[b_.type(operands[0])].space == ir::Space::Device)
    throw Refusal(b_.origin.loc, "a buffer that was made from a pointer has no length; pass the length beside it");
  if (inst.op == Op::Offset) return items_.scalar(offset(b_, operands[0], operands[1]));
  if (inst.op == Op::View) return items_.scalar(view(b_, operands[0], types_[inst.type].element));
  const Value result = b_.emit(inst.op, inst.type, operands, inst.imm);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i].kind == Item::Kind::Local) items_.store(arguments[i], items_.unpack(b_.load(operands[i])));
  return inst.type == ir::kVoid ? Item() : items_.unpack(result);
}

/// After AsBuffer, a buffer's own type may not be the one that the source form gives it, and it may be a pointer.
Item Flattener::contents(const Item& buffer) {
  const Value handle = buffer.leaves[0].value;
  const bool isPointer = types_[b_.type(handle)].kind == ir::Kind::Ref;
  return items_.scalar(isPointer ? handle : b_.emit(Op::Contents, b_.contentsType(handle), {handle}));
}

/// Whether a Var needs no place, since it can stand for the one value that it is given.
bool Flattener::isAlias(Value address) {
  return active_->summary.assignedOnce[address] && !isSummedByRule(types_[active_->body.type(address)].element);
}

void Flattener::assign(Value value) {
  const Value address = active_->body.operand(value, 0);
  Item data = itemOf(active_->body.operand(value, 1));
  if (active_->watched) data = watchAssignment(address, data);
  if (isAlias(address))
    active_->items[address] = items_.alias(data);
  else
    store(itemOf(address), data);
}

Item Flattener::evaluate(Value value) {
  const ir::Body& body = active_->body;
  const ir::Inst& inst = body[value];
  const auto operand = [&](uint32_t index) { return itemOf(body.operand(value, index)); };
  const ir::FunctionId callee(inst.imm);
  switch (inst.op) {
    case Op::Var: return isAlias(value) ? Item() : items_.allocate(types_[inst.type].element);
    case Op::Construct: return items_.construct(inst.type, operandsOf(value));
    case Op::Extract: return items_.part(operand(0), items_.pack(operand(1)));
    case Op::AsBuffer: return operand(0);
    case Op::Contents:
      if (types_[body.type(body.operand(value, 0))].resource.kind != ir::ResourceKind::ByteAddressBuffer)
        return contents(operand(0));
      return items_.scalar(view(b_, items_.pack(contents(operand(0))), types_[inst.type].element));
    case Op::Access:
      if (body.op(body.operand(value, 0)) == Op::Contents && types_[operand(0).type].space == ir::Space::Device)
        return items_.scalar(b_.binary(Op::Offset, items_.pack(operand(0)), items_.pack(operand(1))));
      return items_.access(operand(0), items_.pack(operand(1)));
    case Op::Load: return load(operand(0));
    case Op::Store: assign(value); return {};
    case Op::Watch: return watchPrinted(value);
    case Op::Call: return call(callee, operandsOf(value));
    case Op::CallForward:
      return forwardDerivative(module_.substituted(callee, context_.sweeps() != 0), inst.type, operandsOf(value));
    case Op::CallBackward:
      return backwardDerivative(module_.substituted(callee, true), inst.type, operandsOf(value), inst.imm);
    case Op::Detach: return detach(value);
    case Op::WithGradients:
      pairs_.add(b_, operand(0).leaves[0].value, {operand(1).leaves[0].value, !b_.isZero(operand(2).leaves[0].value)});
      return {};
    case Op::DiffIn: return readWithGradient(operand(0), operand(1));
    case Op::DiffOut: writeGradient(operand(0), operand(1)); return {};
    case Op::DiffStore:
      diffStore(operand(0), operand(1));
      return {};
      // clang-format off
    OMBRE_IR_CASES(ARITHMETIC) OMBRE_IR_CASES(WAVE) return componentwise(value);
    case Op::Offset: case Op::View: case Op::Length: case Op::Stride: case Op::WaveElect: case Op::WaveBallot:
    case Op::Barrier: case Op::Print: case Op::Asm:
    OMBRE_IR_CASES(THREAD_ID) OMBRE_IR_CASES(TEXTURE) OMBRE_IR_CASES(STAGE) return opaque(value);
    OMBRE_IR_CASES(ATOMIC) return atomic(value);
    case Op::If: case Op::Loop: case Op::Scope: case Op::Exit: case Op::Return: case Op::Table: case Op::Copy:
    case Op::Forward: case Op::Reverse: case Op::BackwardRule: case Op::TangentOf: case Op::WithTangent:
    OMBRE_IR_CASES(UNLISTED) break;
      // clang-format on
  }
  throw InternalError(fmt::format("`{}` is no value of source form", ir::info(inst.op).text), inst.origin.loc);
}

}  // namespace ombre::flatten
