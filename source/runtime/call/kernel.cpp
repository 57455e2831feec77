#include "runtime/call/kernel.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "ir/host_scalar.h"

namespace ombre::call {
namespace {

using ir::Op;
using ir::Value;
using wrapper::Mode;

/// Every device has room for this many in its push constants.
constexpr uint32_t kMostPushedWords = 16;

ir::GlobalId addTable(ir::Module& module, const Plan& plan) {
  uint32_t words = 1 + plan.rank;
  for (const Spread spread : plan.operands)
    words += (spread != Spread::Absent ? 1 : 0) + (spread == Spread::Strided ? plan.rank : 0);
  // Pushing it saves a descriptor set, but a module has only one such block.
  const auto isPushed = [](const ir::Global& global) { return global.kind == ir::GlobalKind::PushConstant; };
  const bool pushed = words <= kMostPushedWords && std::ranges::none_of(module.globals, isPushed);
  return module.globals.add({kTableName, module.types.array(ir::kU64, words),
                             pushed ? ir::GlobalKind::PushConstant : ir::GlobalKind::Parameter});
}

class MappingKernel {
 public:
  MappingKernel(ir::Module& module, const Signature& signature, const Plan& plan, ir::Body& body)
      : signature_(signature), plan_(plan), table_(addTable(module, plan)), b_(module, body) {}

  void write(const wrapper::Wrapper& wrapper, ir::FunctionId initialiser) {
    if (initialiser) b_.call(initialiser);
    // Groups come in rows, as one axis may not have room for them all.
    const Value group = mulAdd(b_.along(Op::GroupId, 1), b_.along(Op::GroupCount, 0), b_.along(Op::GroupId, 0));
    const Value index = mulAdd(group, b_.u32(kGroupSize), b_.along(Op::GroupThreadId, 0));
    b_.when(b_.append(Op::Lt, ir::kBool, {index, nextSize()}), [&] {
      locateOperands(index);
      call(wrapper);
    });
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

  Value mulAdd(Value a, Value b, Value c) { return b_.binary(Op::Add, b_.binary(Op::Mul, a, b), c); }
  Value nextWord() { return b_.load(b_.access(b_.global(table_), wordsRead_++)); }
  Value nextSize() { return b_.append(Op::Convert, ir::kU32, {nextWord()}); }

  /// What is at one address, as the type of another.
  Value loadFor(Value to, Value from) {
    const ir::TypeId type = b_.pointee(to);
    if (type == b_.pointee(from)) return b_.load(from);
    return b_.append(ir::isScalar(type) && ir::isScalar(b_.pointee(from)) ? Op::Convert : Op::Bitcast, type,
                     {b_.load(from)});
  }

  void locateOperands(Value index) {
    std::vector<Value> coordinates(plan_.rank);
    for (Value& size : coordinates) size = nextSize();
    Value rest = index;
    for (size_t axis = plan_.rank; axis-- > 0;) {
      const Value size = std::exchange(coordinates[axis], b_.binary(Op::Rem, rest, coordinates[axis]));
      rest = b_.binary(Op::Div, rest, size);
    }
    for (const Spread spread : plan_.operands) {
      Located& operand = operands_.emplace_back(Located{spread, {}, spread == Spread::Own ? index : b_.u32(0)});
      if (spread != Spread::Absent) operand.address = nextWord();
      if (spread != Spread::Strided) continue;
      for (const Value coordinate : coordinates) operand.element = mulAdd(coordinate, nextSize(), operand.element);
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
      const ir::TypeId pointer = b_.types().ref(ir::Space::Device, ir::typeOf((leaf.*held)()));
      const auto advanced = [&](Value address, Value count) {
        return b_.append(Op::Offset, pointer, {address, count});
      };
      const Value skipped = b_.binary(Op::Mul, operand.element, b_.u32(elementsIn(leaf.shape)));
      const Value first = advanced(b_.append(Op::Bitcast, pointer, {operand.address}), skipped);
      forEachScalar(b_, leaf, [&](Indices indices) {
        Value offset = b_.u32(0);
        for (size_t axis = 0; axis < indices.size(); ++axis)
          offset = mulAdd(offset, b_.u32(leaf.shape[axis]), indices[axis]);
        move(addressIn(b_, side.record, side.derivative, leaf, indices), advanced(first, offset), operand.spread);
      });
    }
  }

  void fetch(const Side& side) {
    moveAll(side, &Leaf::stored,
            [&](Value inRecord, Value inBuffer, Spread) { b_.store(inRecord, loadFor(inRecord, inBuffer)); });
  }

  void deliver(const Side& side, ScalarType (Leaf::*held)() const) {
    moveAll(side, held, [&](Value inRecord, Value inBuffer, Spread spread) {
      const Value value = loadFor(inBuffer, inRecord);
      const bool alone = spread == Spread::Own;
      b_.append(alone ? Op::Store : Op::AtomicAdd, alone ? ir::kVoid : b_.type(value), {inBuffer, value});
    });
  }

  Value zeroed(const wrapper::Wrapper::Record& record) { return b_.varWith(b_.zero(record.type)); }

  void call(const wrapper::Wrapper& wrapper) {
    const size_t inputCount = signature_.inputs.size();
    const size_t valueCount = inputCount + signature_.outputs.size();
    const Side inputs{signature_.inputs, 0, false, zeroed(wrapper.arguments)};
    const Side outputs{signature_.outputs, inputCount, false, zeroed(wrapper.results)};
    const Side inputDerivatives{signature_.inputs, valueCount, true, zeroed(wrapper.argumentDerivatives)};
    const Side outputDerivatives{signature_.outputs, valueCount + inputCount, true, zeroed(wrapper.resultDerivatives)};
    const bool backward = plan_.mode == Mode::Backward;
    fetch(inputs);
    fetch(backward ? outputDerivatives : inputDerivatives);
    wrapper.call(b_, plan_.mode, {inputs.record, outputs.record, inputDerivatives.record, outputDerivatives.record});
    deliver(outputs, &Leaf::stored);
    deliver(backward ? inputDerivatives : outputDerivatives, backward ? &Leaf::summed : &Leaf::stored);
  }

  const Signature& signature_;
  const Plan& plan_;
  ir::GlobalId table_;
  ir::SourceBuilder b_;
  uint32_t wordsRead_ = 0;
  std::vector<Located> operands_;
};

}  // namespace

ir::EntryPoint addKernel(ir::Module& module, const wrapper::Wrapper& wrapper, const Signature& signature,
                         const Plan& plan, ir::FunctionId initialiser) {
  ir::Function kernel{"call"};
  MappingKernel(module, signature, plan, kernel.body).write(wrapper, initialiser);
  return {"call", module.add(std::move(kernel)), {kGroupSize, 1, 1}};
}

}  // namespace ombre::call
