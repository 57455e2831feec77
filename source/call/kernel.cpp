#include "call/kernel.h"

#include <functional>
#include <utility>

namespace ombre::call {
namespace {

using ir::Op;
using ir::Value;
using probe::Mode;

uint32_t tableSize(const Plan& plan) {
  uint32_t size = 1 + plan.rank;
  for (const Spread spread : plan.operands)
    size += (spread != Spread::Absent ? 1 : 0) + (spread == Spread::Strided ? plan.rank : 0);
  return size;
}

class MappingKernel {
 public:
  MappingKernel(ir::Module& module, const Signature& signature, const Plan& plan, ir::Body& body)
      : signature_(signature),
        plan_(plan),
        table_(module.globals.add({kTableName, module.types.array(ir::kU64, tableSize(plan))})),
        b_(module, body) {}

  void write(const probe::Probe& probe, ir::FunctionId initialiser) {
    if (initialiser) b_.append(Op::Call, ir::kVoid, {}, initialiser.index);
    // Groups come in rows, as one axis may not have room for them all.
    const auto along = [&](Op op, uint32_t axis) { return b_.append(op, ir::kU32, {b_.u32(axis)}); };
    const Value group = mulAdd(along(Op::GroupId, 1), along(Op::GroupCount, 0), along(Op::GroupId, 0));
    const Value index = mulAdd(group, b_.u32(kGroupSize), along(Op::GroupThreadId, 0));
    const Value wanted = b_.append(Op::Lt, ir::kBool, {index, nextSize()});
    b_.open();
    locateOperands(index);
    call(probe);
    const ir::BlockId then = b_.close();
    b_.open();
    b_.appendRegion(Op::If, {&wanted, 1}, then, b_.close());
    b_.close();
  }

 private:
  struct Located {
    Spread spread = Spread::Absent;
    Value address;
    Value element;
  };
  /// Gets the address of a scalar in the record, and in the operand's buffer.
  using Move = std::function<void(Value inRecord, Value inBuffer, Spread)>;

  Value mulAdd(Value a, Value b, Value c) {
    return b_.append(Op::Add, ir::kU32, {b_.append(Op::Mul, ir::kU32, {a, b}), c});
  }
  Value access(Value address, uint32_t index) {
    return b_.append(Op::Access, b_.accessType(address, b_.i32(index)), {address, b_.i32(index)});
  }
  Value load(Value address) { return b_.append(Op::Load, b_.pointee(address), {address}); }
  Value nextWord() { return load(access(b_.global(table_), wordsRead_++)); }
  Value nextSize() { return b_.append(Op::Convert, ir::kU32, {nextWord()}); }

  /// What is at one address, as the type of another.
  Value loadFor(Value to, Value from) {
    const ir::TypeId type = b_.pointee(to);
    if (type == b_.pointee(from)) return load(from);
    return b_.append(ir::isScalar(type) && ir::isScalar(b_.pointee(from)) ? Op::Convert : Op::Bitcast, type,
                     {load(from)});
  }

  void locateOperands(Value index) {
    std::vector<Value> coordinates(plan_.rank);
    for (Value& size : coordinates) size = nextSize();
    Value rest = index;
    for (size_t axis = plan_.rank; axis-- > 0;) {
      const Value size = std::exchange(coordinates[axis], b_.append(Op::Rem, ir::kU32, {rest, coordinates[axis]}));
      rest = b_.append(Op::Div, ir::kU32, {rest, size});
    }
    for (const Spread spread : plan_.operands) {
      Located& operand = operands_.emplace_back(Located{spread, {}, spread == Spread::Own ? index : b_.u32(0)});
      if (spread != Spread::Absent) operand.address = nextWord();
      if (spread != Spread::Strided) continue;
      for (const Value coordinate : coordinates) operand.element = mulAdd(coordinate, nextSize(), operand.element);
    }
  }

  void forEachScalar(Value address, std::span<const Leaf::Step> steps, bool derivative,
                     const std::function<void(Value)>& visit) {
    if (steps.empty()) return visit(address);
    const std::optional<uint32_t> field = derivative ? steps[0].derivativeField : steps[0].field;
    for (uint32_t i = 0; i < steps[0].count; ++i) {
      forEachScalar(access(address, field.value_or(i)), steps.subspan(1), derivative, visit);
    }
  }

  /// One record, and the operands that go with it.
  struct Side {
    const std::vector<Leaf>& leaves;
    size_t firstOperand;
    bool derivative;
    Value record;
  };

  void moveAll(const Side& side, ScalarType (Leaf::*held)() const, const Move& move) {
    for (size_t i = 0; i < side.leaves.size(); ++i) {
      const Leaf& leaf = side.leaves[i];
      const Located& operand = operands_[side.firstOperand + i];
      if (operand.spread == Spread::Absent) continue;
      const ir::TypeId pointer = b_.types().ref(ir::Space::Device, irType((leaf.*held)()));
      const Value skipped = b_.append(Op::Mul, ir::kU32, {operand.element, b_.u32(leaf.count())});
      const Value first = b_.append(Op::Offset, pointer, {b_.append(Op::Bitcast, pointer, {operand.address}), skipped});
      uint32_t offset = 0;
      forEachScalar(side.record, leaf.steps, side.derivative, [&](Value inRecord) {
        move(inRecord, b_.append(Op::Offset, pointer, {first, b_.u32(offset++)}), operand.spread);
      });
    }
  }

  void fetch(const Side& side) {
    moveAll(side, &Leaf::stored, [&](Value inRecord, Value inBuffer, Spread) {
      b_.append(Op::Store, ir::kVoid, {inRecord, loadFor(inRecord, inBuffer)});
    });
  }

  void deliver(const Side& side, ScalarType (Leaf::*held)() const) {
    moveAll(side, held, [&](Value inRecord, Value inBuffer, Spread spread) {
      const Value value = loadFor(inBuffer, inRecord);
      const bool alone = spread == Spread::Own;
      b_.append(alone ? Op::Store : Op::AtomicAdd, alone ? ir::kVoid : b_.type(value), {inBuffer, value});
    });
  }

  Value zeroed(const probe::Probe::Record& record) {
    const Value variable = b_.var(record.type);
    b_.append(Op::Store, ir::kVoid, {variable, b_.zero(record.type)});
    return variable;
  }

  void call(const probe::Probe& probe) {
    const size_t inputCount = signature_.inputs.size();
    const size_t valueCount = inputCount + signature_.outputs.size();
    const Side inputs{signature_.inputs, 0, false, zeroed(probe.arguments)};
    const Side outputs{signature_.outputs, inputCount, false, zeroed(probe.results)};
    const Side inputDerivatives{signature_.inputs, valueCount, true, zeroed(probe.argumentDerivatives)};
    const Side outputDerivatives{signature_.outputs, valueCount + inputCount, true, zeroed(probe.resultDerivatives)};
    const bool backward = plan_.mode == Mode::Backward;
    fetch(inputs);
    fetch(backward ? outputDerivatives : inputDerivatives);
    probe.call(b_, plan_.mode, {inputs.record, outputs.record, inputDerivatives.record, outputDerivatives.record});
    deliver(outputs, &Leaf::stored);
    deliver(backward ? inputDerivatives : outputDerivatives, backward ? &Leaf::summed : &Leaf::stored);
  }

  const Signature& signature_;
  const Plan& plan_;
  ir::GlobalId table_;
  ir::Builder b_;
  uint32_t wordsRead_ = 0;
  std::vector<Located> operands_;
};

}  // namespace

ir::EntryPoint addKernel(ir::Module& module, const probe::Probe& probe, const Signature& signature, const Plan& plan,
                         ir::FunctionId initialiser) {
  ir::Function kernel{"call"};
  MappingKernel(module, signature, plan, kernel.body).write(probe, initialiser);
  return {"call", module.add(std::move(kernel)), {kGroupSize, 1, 1}};
}

}  // namespace ombre::call
