#include <algorithm>

#include "analysis/oracle/machine.h"
#include "base/limits.h"
#include "ir/reach.h"

namespace ombre::oracle {
namespace {

/// Each derivative divides the rounding error by its step, so inner steps are long, and the stencil's order makes up.
constexpr double kInnerStep = 0x1p-10;

}  // namespace

/// One CallForward or CallBackward. It runs the callee once, in more worlds, and takes differences across the new ones.
/// Forward mode moves along the tangents. Backward mode moves each input in turn, and weighs the outputs by their
/// seeds.
class NestedDerivative {
 public:
  NestedDerivative(Machine& machine, Activation& frame, ir::Value value, const Threads& threads)
      : machine_(machine),
        shapes_(machine.shapes_),
        frame_(frame),
        value_(value),
        threads_(threads),
        id_(frame.body[value].imm),
        callee_(machine.module_[id_]),
        forward_(frame.body.op(value) == ir::Op::CallForward),
        coupled_(ir::reach(machine.module_, id_, ir::Follow::Primal).cooperates),
        outerWorlds_(machine.worlds_),
        work_(machine.threadCount_) {}

  void run() {
    const uint32_t stackTop = machine_.stackTop_;
    for (const ir::Parameter& parameter : callee_.parameters)
      homes_.push_back(machine_.allocate(shapes_.size(parameter.type)));
    for (const uint32_t thread : threads_) gather(thread);
    widen();
    std::vector<Arguments> arguments(work_.size());
    for (const uint32_t thread : threads_) arguments[thread] = displaced(thread);

    ++machine_.nesting_;
    std::vector<Cells> results = machine_.call(id_, std::move(arguments), threads_, Regard::Differentiated);
    --machine_.nesting_;

    for (const uint32_t thread : threads_) collect(thread, std::move(results[thread]));
    for (const uint32_t thread : threads_) forward_ ? scatterTangents(thread) : scatterAdjoints(thread);
    machine_.worlds_ = outerWorlds_;
    machine_.stackTop_ = stackTop;
    for (size_t id = machine_.shared_.index; id < machine_.state_.memories.size(); ++id)
      narrow(machine_.state_.memories[MemoryId(id)].cells);
  }

 private:
  /// A parameter, or the result, in one thread.
  struct Slot {
    ir::TypeId type;
    bool isInput = false;  // These two say whether it has a derivative on the way in, and on the way out.
    bool isOutput = false;
    Address pair;  // Where the caller's pair is, if it is passed by reference.
    Cells before;
    Cells after;
    Cells derivative;  // The tangent going in, or the seed of what comes out.
  };

  void gather(uint32_t thread) {
    uint32_t operand = 0;
    const auto next = [&] {
      const std::span<const Cell> cells = frame_.operand(value_, operand++, thread);
      return Cells(cells.begin(), cells.end());
    };
    for (const ir::Parameter& parameter : callee_.parameters) {
      Slot& slot = work_[thread].emplace_back(Slot{parameter.type});
      const bool isOut = parameter.passing == ir::Passing::Out;
      if (!parameter.differentiable) {
        slot.before = isOut && !forward_ ? machine_.unset(parameter.type) : next();
        continue;
      }
      if (machine_.types_.isPointerLike(parameter.type) && parameter.passing != ir::Passing::In)
        throw Halt(Trouble::Kind::Unsupported, "a nested derivative takes a differentiable pointer by reference");
      slot.isInput = !isOut;
      slot.isOutput = parameter.passing != ir::Passing::In && parameter.passing != ir::Passing::ConstRef;
      if (isOut && !forward_) {
        slot.before = machine_.unset(parameter.type);
        slot.derivative = next();
        continue;
      }
      const ir::Type& given = machine_.types_[frame_.body.type(frame_.body.operand(value_, operand))];
      slot.before = next();
      if (given.kind == ir::Kind::Ref) {
        slot.pair = Address::of(slot.before[0]);
        slot.before = machine_.load(slot.pair, given.element, thread);
      }
      slot.derivative.assign(slot.before.begin() + shapes_.size(slot.type), slot.before.end());
      slot.before.resize(shapes_.size(slot.type));
    }
    Slot& result = work_[thread].emplace_back(Slot{callee_.result});
    result.isOutput = callee_.differentiableResult;
    if (result.isOutput && machine_.types_.isPointerLike(result.type))
      throw Halt(Trouble::Kind::Unsupported, "a nested derivative returns a differentiable pointer");
    if (result.isOutput && !forward_) result.derivative = next();
  }

  /// Calls `visit(slot, link)` for each float of a thread's that has a derivative on the way in, or on the way out.
  void eachLeaf(uint32_t thread, bool Slot::*way, const auto& visit) {
    for (Slot& slot : work_[thread])
      for (const Link link : slot.*way ? std::span(shapes_.links(slot.type)) : std::span<const Link>())
        visit(slot, link);
  }

  void widen() {
    double largest = 0;
    for (const uint32_t thread : threads_) {
      inputCount_ = 0;
      eachLeaf(thread, &Slot::isInput, [&](const Slot& slot, Link link) {
        ++inputCount_;
        if (forward_) largest = std::max(largest, std::abs(slot.derivative[link.derivative].value.asFloat()));
      });
    }
    step_ = kInnerStep / std::max(largest, 1.0);
    const size_t directions = forward_ ? 1 : inputCount_ * (coupled_ ? work_.size() : 1);
    machine_.worlds_ = outerWorlds_ * worldCount(directions);
    if (machine_.worlds_ > limits::kInterpretedWorlds)
      throw Halt(Trouble::Kind::Unsupported, "its nested derivatives have too many inputs");
  }

  /// Threads that cannot see each other share their directions.
  size_t firstDirection(uint32_t thread) const { return coupled_ && !forward_ ? thread * inputCount_ : 0; }

  Arguments displaced(uint32_t thread) {
    for (Slot& slot : work_[thread]) slot.after = slot.before;
    size_t direction = firstDirection(thread);
    eachLeaf(thread, &Slot::isInput, [&](Slot& slot, Link link) {
      Cell& cell = slot.after[link.primal];
      std::vector<double> shifts(machine_.worlds_);
      for (size_t world = 0; world < shifts.size(); ++world) shifts[world] = cell.shift(world);
      for (size_t outer = 0; outer < outerWorlds_; ++outer) {
        const double step = forward_ ? step_ * slot.derivative[link.derivative].in(outer) : step_;
        for (size_t point = 0; point < kStencil.size(); ++point)
          shifts[outer + outerWorlds_ * worldOf(direction, point)] += kStencil[point] * step;
      }
      cell.setShifts(std::move(shifts));
      direction += forward_ ? 0 : 1;
    });
    Arguments arguments;
    for (size_t i = 0; i < callee_.parameters.size(); ++i) {
      arguments.push_back(work_[thread][i].after);
      if (!isCopied(callee_.parameters[i])) continue;
      machine_.store(homes_[i], arguments.back(), thread);
      arguments.back() = {homes_[i].as(ir::kVoid)};
    }
    return arguments;
  }

  /// Whether the callee gets the address of a copy, and not the caller's own argument.
  bool isCopied(const ir::Parameter& parameter) const {
    if (parameter.passing == ir::Passing::In) return false;
    const bool changes = parameter.passing == ir::Passing::Out || parameter.passing == ir::Passing::InOut;
    return parameter.differentiable || (changes && !forward_);
  }

  void collect(uint32_t thread, Cells result) {
    for (size_t i = 0; i < callee_.parameters.size(); ++i) {
      Slot& slot = work_[thread][i];
      if (slot.isOutput) slot.after = machine_.load(homes_[i], slot.type, thread);
    }
    work_[thread].back().after = std::move(result);
  }

  double slopeOf(const Cell& output, size_t direction, size_t outer) const {
    if (!std::isfinite(output.value.asFloat()) && !output.isUnset())
      throw Halt(Trouble::Kind::Domain, "a nested derivative is taken of what is not a finite number");
    const Slope found = slope(output, direction, outerWorlds_, outer);
    if (found.doubt > 1e-3 * (std::abs(found.value) + kInnerStep))
      throw Halt(Trouble::Kind::Kink, "a nested derivative is taken too near a singularity");
    return found.value / step_;
  }

  /// Makes a cell from its value in each of the outer worlds.
  Cell cellOf(ir::TypeId type, const auto& valueIn) const {
    Cell cell = Cell::ofFloat(type, valueIn(0));
    std::vector<double> shifts(outerWorlds_);
    for (size_t outer = 1; outer < outerWorlds_; ++outer) shifts[outer] = valueIn(outer) - cell.value.asFloat();
    if (outerWorlds_ > 1) cell.setShifts(std::move(shifts));
    return cell;
  }

  void narrow(std::span<Cell> cells) const {
    for (Cell& cell : cells)
      if (cell.worlds() > outerWorlds_) cell.setShifts({cell.shifts->data(), cell.shifts->data() + outerWorlds_});
  }

  void giveResult(uint32_t thread, const Cells& cells) {
    const std::span<Cell> out = frame_.out(value_, thread);
    std::copy_n(cells.begin(), out.size(), out.begin());
    narrow(out);
  }

  static void clear(Cells& cells) {
    for (Cell& cell : cells) cell = {{cell.value.type, 0}};
  }

  void scatterTangents(uint32_t thread) {
    Slot& result = work_[thread].back();
    if (result.isOutput) result.derivative = machine_.unset(machine_.types_.part(frame_.body.type(value_), 1));
    for (Slot& slot : work_[thread]) clear(slot.derivative);
    eachLeaf(thread, &Slot::isOutput, [&](Slot& slot, Link link) {
      Cell& tangent = slot.derivative[link.derivative];
      tangent = cellOf(tangent.value.type, [&](size_t outer) { return slopeOf(slot.after[link.primal], 0, outer); });
    });
    for (Slot& slot : work_[thread]) {
      slot.after.insert(slot.after.end(), slot.derivative.begin(), slot.derivative.end());
      if (slot.isOutput && &slot != &result) machine_.store(slot.pair, slot.after, thread);
    }
    giveResult(thread, result.after);
  }

  void scatterAdjoints(uint32_t thread) {
    size_t direction = firstDirection(thread);
    const auto adjointIn = [&](size_t outer) {
      double sum = 0;
      for (const uint32_t other : coupled_ ? std::span(threads_) : std::span<const uint32_t>(&thread, 1)) {
        eachLeaf(other, &Slot::isOutput, [&](const Slot& slot, Link link) {
          sum += slot.derivative[link.derivative].in(outer)*slopeOf(slot.after[link.primal], direction, outer);
        });
      }
      return sum;
    };
    for (const Slot& slot : work_[thread]) {
      if (!slot.isInput || !slot.pair.memory) continue;
      Cells adjoint = slot.derivative;
      clear(adjoint);
      for (const Link link : shapes_.links(slot.type)) {
        adjoint[link.derivative] = cellOf(adjoint[link.derivative].value.type, adjointIn);
        ++direction;
      }
      machine_.store(slot.pair + slot.before.size(), adjoint, thread);
    }
    giveResult(thread, work_[thread].back().after);
  }

  Machine& machine_;
  const Shapes& shapes_;
  Activation& frame_;
  ir::Value value_;
  const Threads& threads_;
  ir::FunctionId id_;
  const ir::Function& callee_;
  bool forward_;
  bool coupled_;
  size_t outerWorlds_;
  std::vector<std::vector<Slot>> work_;  // By thread: the parameters, and then the result.
  std::vector<Address> homes_;
  size_t inputCount_ = 0;
  double step_ = kInnerStep;
};

void Machine::derivativeCall(Activation& frame, ir::Value value, const Threads& threads) {
  NestedDerivative(*this, frame, value, threads).run();
}

}  // namespace ombre::oracle
