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

bool isSum(const Signature& signature, const Plan& plan, size_t operand) {
  const size_t first = signature.inputs.size() + signature.outputs.size();
  return plan.mode == Mode::Backward && operand >= first && operand < first + signature.inputs.size() &&
         (plan.operands[operand] == Spread::Shared || plan.operands[operand] == Spread::Strided);
}

ir::GlobalId addTable(ir::Module& module, const Signature& signature, const Plan& plan) {
  std::vector<ir::TypeId> words(1 + plan.rank, ir::kU64);
  for (size_t i = 0; i < plan.operands.size(); ++i) {
    const bool summed = isSum(signature, plan, i);
    // Lanes add up their terms first only behind a pointer that is a parameter.
    if (summed) {
      const Leaf& leaf = signature.inputs[i - signature.inputs.size() - signature.outputs.size()];
      words.push_back(module.types.ref(ir::Space::Device, ir::typeOf(leaf.summed())));
    }
    const Spread spread = plan.operands[i];
    words.insert(words.end(), (spread != Spread::Absent ? 1 : 0) + (spread == Spread::Strided ? plan.rank : 0),
                 ir::kU64);
  }
  ir::Struct table{"Table"};
  for (const ir::TypeId word : words) table.fields.push_back({"word" + std::to_string(table.fields.size()), word});
  // Pushing it saves a descriptor set, but a module has only one such block.
  const auto isPushed = [](const ir::Global& global) { return global.kind == ir::GlobalKind::PushConstant; };
  const bool pushed = words.size() <= kMostPushedWords && std::ranges::none_of(module.globals, isPushed);
  return module.globals.add({kTableName, module.types.addStruct(std::move(table)),
                             pushed ? ir::GlobalKind::PushConstant : ir::GlobalKind::Parameter});
}

class MappingKernel {
 public:
  MappingKernel(ir::Module& module, const Signature& signature, const Plan& plan, ir::Body& body)
      : signature_(signature), plan_(plan), table_(addTable(module, signature, plan)), b_(module, body) {}

  void write(const wrapper::Wrapper& wrapper, ir::FunctionId initialiser) {
    if (initialiser) b_.call(initialiser);
    // Groups come in rows, as one axis may not have room for them all.
    const Value group = mulAdd(b_.along(Op::GroupId, 1), b_.along(Op::GroupCount, 0), b_.along(Op::GroupId, 0));
    const bool grouped = !plan_.group.empty();
    const Value first = b_.binary(Op::Mul, group, b_.u32(grouped ? elementsIn(plan_.group) : kGroupSize));
    const Value index = grouped ? first : b_.binary(Op::Add, first, b_.along(Op::GroupThreadId, 0));
    b_.when(b_.append(Op::Lt, ir::kBool, {index, nextSize()}), [&] {
      locateOperands(group, locateCall(group, index));
      if (signature_.asksPlace) tellPlace();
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
  Value as(ir::TypeId type, Value word) { return b_.type(word) == type ? word : b_.append(Op::Bitcast, type, {word}); }
  Value narrowed(Value word) { return b_.append(Op::Convert, ir::kU32, {word}); }
  Value nextSize() { return narrowed(nextWord()); }

  /// What is at one address, as the type of another.
  Value loadFor(Value to, Value from) {
    const ir::TypeId type = b_.pointee(to);
    if (type == b_.pointee(from)) return b_.load(from);
    return b_.append(ir::isScalar(type) && ir::isScalar(b_.pointee(from)) ? Op::Convert : Op::Bitcast, type,
                     {b_.load(from)});
  }

  /// Finds the call's place on each axis, and gives its number among all the calls.
  Value locateCall(Value group, Value index) {
    const bool grouped = !plan_.group.empty();
    for (uint32_t axis = 0; axis < plan_.rank; ++axis) sizes_.push_back(nextSize());
    coordinates_.resize(plan_.rank);
    Value rest = grouped ? group : index;
    for (uint32_t fromEnd = 0; fromEnd < plan_.rank; ++fromEnd) {
      const uint32_t axis = plan_.rank - 1 - fromEnd;
      const bool tiled = fromEnd < plan_.group.size();
      const Value tile = b_.u32(tiled ? groupSizeOf(plan_)[fromEnd] : 1);
      const Value count = b_.binary(Op::Div, sizes_[axis], tile);
      const Value within = tiled ? b_.along(Op::GroupThreadId, fromEnd) : b_.u32(0);
      coordinates_[axis] = mulAdd(b_.binary(Op::Rem, rest, count), tile, within);
      rest = b_.binary(Op::Div, rest, count);
    }
    if (!grouped) return index;
    index = b_.u32(0);
    for (uint32_t axis = 0; axis < plan_.rank; ++axis) index = mulAdd(index, sizes_[axis], coordinates_[axis]);
    return index;
  }

  void tellPlace() {
    const auto address = [&](const char* name) {
      const auto& globals = b_.module().globals;
      return b_.global(ir::GlobalId(std::ranges::find(globals, name, &ir::Global::name) - globals.begin()));
    };
    const auto set = [&](Value place, Value value) { b_.store(place, b_.append(Op::Convert, ir::kI32, {value})); };
    const uint32_t room = b_.types()[b_.pointee(address(kPlaceName))].count;
    if (plan_.rank > room) throw Error(Error::Kind::Usage, "CallShapeInfo has up to " + std::to_string(room) + " axes");
    set(address(kRankName), b_.u32(plan_.rank));
    for (uint32_t axis = 0; axis < plan_.rank; ++axis) set(b_.access(address(kPlaceName), axis), coordinates_[axis]);
    const auto isGroupSize = [](const ir::Global& it) { return it.name == kGroupSizeName; };
    if (std::ranges::none_of(b_.module().globals, isGroupSize)) return;
    for (uint32_t fromEnd = 0; fromEnd < std::min<size_t>(plan_.group.size(), plan_.rank); ++fromEnd)
      set(b_.access(address(kGroupSizeName), plan_.rank - 1 - fromEnd), b_.u32(groupSizeOf(plan_)[fromEnd]));
  }

  void locateOperands(Value group, Value index) {
    for (const Spread spread : plan_.operands) {
      const bool hasOwn = spread == Spread::Own || spread == Spread::Added;
      Located& operand = operands_.emplace_back(Located{spread, {}, hasOwn ? index : b_.u32(0)});
      if (spread != Spread::Absent) operand.address = nextWord();
      Value term = b_.u32(0);  // The call's number among those that share its element.
      for (uint32_t axis = 0; spread == Spread::Strided && axis < plan_.rank; ++axis) {
        const Value stride = nextSize();
        operand.element = mulAdd(coordinates_[axis], stride, operand.element);
        const Value isBroadcast = b_.append(Op::Eq, ir::kBool, {stride, b_.u32(0)});
        term = b_.append(Op::Select, ir::kU32, {isBroadcast, mulAdd(term, sizes_[axis], coordinates_[axis]), term});
      }
      if (!isSum(signature_, plan_, operands_.size() - 1)) continue;
      const Value word = nextWord();
      const Value run = spread == Spread::Shared ? group : b_.binary(Op::Div, term, b_.u32(kGroupSize));
      const Value copy = b_.binary(Op::Rem, run, narrowed(word));
      operand.element = mulAdd(copy, narrowed(b_.binary(Op::Shr, word, b_.u32(32))), operand.element);
    }
  }

  /// A vector has the last axis first, as a thread's id does.
  Value gridValue(const Leaf& leaf, Value startsAndSteps, Indices indices) {
    const size_t axes = elementsIn(leaf.shape);
    const size_t part = indices.empty() ? 0 : b_.body()[indices[0]].imm;
    const size_t axis = leaf.vector ? axes - 1 - part : part;
    const ir::TypeId pointer = b_.types().ref(ir::Space::Device, ir::kI32);
    const Value first = as(pointer, startsAndSteps);
    const auto read = [&](size_t index) { return b_.load(b_.append(Op::Offset, pointer, {first, b_.u32(index)})); };
    const Value place = b_.append(Op::Convert, ir::kI32, {coordinates_[plan_.rank - axes + axis]});
    const Value start = read(2 * axis);
    return b_.append(Op::Convert, ir::typeOf(leaf.scalar), {mulAdd(place, read(2 * axis + 1), start)});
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
      if (operand.spread == Spread::Grid) {
        forEachScalar(b_, leaf, [&](Indices indices) {
          const Value value = gridValue(leaf, operand.address, indices);
          b_.store(addressIn(b_, side.record, false, leaf, indices), value);
        });
      }
      if (operand.spread == Spread::Absent || operand.spread == Spread::Grid) continue;
      const ir::TypeId pointer = b_.types().ref(ir::Space::Device, ir::typeOf((leaf.*held)()));
      const auto advanced = [&](Value address, Value count) {
        return b_.append(Op::Offset, pointer, {address, count});
      };
      const Value skipped = b_.binary(Op::Mul, operand.element, b_.u32(elementsIn(leaf.shape)));
      const Value first = advanced(as(pointer, operand.address), skipped);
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
  std::vector<Value> sizes_;
  std::vector<Value> coordinates_;
  std::vector<Located> operands_;
};

}  // namespace

/// The last axis of the calls is a group's x.
std::array<uint32_t, 3> groupSizeOf(const Plan& plan) {
  std::array<uint32_t, 3> size{plan.group.empty() ? kGroupSize : 1, 1, 1};
  std::ranges::reverse_copy(plan.group, size.begin());
  return size;
}

ir::EntryPoint addKernel(ir::Module& module, const wrapper::Wrapper& wrapper, const Signature& signature,
                         const Plan& plan, ir::FunctionId initialiser) {
  ir::Function kernel{"call"};
  MappingKernel(module, signature, plan, kernel.body).write(wrapper, initialiser);
  return {"call", module.add(std::move(kernel)), groupSizeOf(plan)};
}

}  // namespace ombre::call
