#pragma once

#include <unordered_map>

#include "analysis/oracle/arithmetic.h"
#include "analysis/oracle/oracle.h"
#include "analysis/oracle/shapes.h"

namespace ombre::oracle {

/// The threads of a group that run an instruction together, in rising order. A group moves in lockstep.
using Threads = std::vector<uint32_t>;

/// How a function's code treats shifts.
enum class Regard : uint8_t {
  Still,           // It is not differentiated, so nothing that it makes is shifted.
  Differentiated,  // Shifts stop where the source says so, and nowhere else.
  Unmarked,        // Likewise, though the compiler takes no derivative here, and so uses no substitute.
  Ruled,           // A custom rule stands for it, and claims its true derivative: nothing stops a shift.
};

/// Where a function's values and variables live.
struct Plan {
  Table<ir::Value, uint32_t> registers;  // Or a place among the constants.
  Table<ir::Value, uint32_t> sizes;
  Table<ir::Value, uint32_t> variables;
  Cells constants;
  uint32_t registerCount = 0;
  uint32_t variableCount = 0;
};

/// One call, by some threads.
struct Activation {
  const ir::Body& body;
  const Plan& plan;
  Regard regard;
  uint32_t firstVariable;
  Cells registers;
  std::vector<Cells> results;                        // By thread.
  std::unordered_map<ir::BlockId, Threads> waiting;  // At the end of each Scope.

  /// Where an instruction's result goes.
  std::span<Cell> out(ir::Value value, uint32_t thread) {
    return {registers.data() + size_t{thread} * plan.registerCount + plan.registers[value], plan.sizes[value]};
  }
  std::span<const Cell> in(ir::Value value, uint32_t thread) {
    if (body.op(value) != ir::Op::Const && body.op(value) != ir::Op::Global) return out(value, thread);
    return {plan.constants.data() + plan.registers[value], plan.sizes[value]};
  }
  std::span<const Cell> operand(ir::Value value, uint32_t index, uint32_t thread) {
    return in(body.operand(value, index), thread);
  }
};

/// The arguments of one thread's call.
using Arguments = std::vector<Cells>;

class Machine {
 public:
  Machine(const ir::Module& module, const ir::EntryPoint& entry, State& state, const Options& options);
  Outcome run();

 private:
  friend class NestedDerivative;

  enum class Touch : uint8_t { Read, Write, Atomic };
  /// Who has touched a cell since the last barrier.
  struct Touches {
    uint32_t thread = 0;
    bool byOthers = false;
    uint8_t kinds = 0;
  };

  // control.cpp
  const Plan& planOf(ir::FunctionId id);
  /// Arguments and results are indexed by thread.
  std::vector<Cells> call(ir::FunctionId id, std::vector<Arguments> arguments, const Threads& threads, Regard caller);
  std::vector<Cells> enter(ir::FunctionId id, const std::vector<Arguments>& arguments, Threads threads, Regard regard);
  void record(ir::FunctionId id, const std::vector<Arguments>& arguments, const Threads& threads);
  void block(Activation& frame, const ir::Block& it, Threads& threads);
  void step(Activation& frame, ir::Value value, Threads& threads);
  void branch(Activation& frame, ir::Value value, Threads& threads);
  void loop(Activation& frame, ir::Value value, Threads& threads);
  void callStep(Activation& frame, ir::Value value, const Threads& threads);
  void spend(uint64_t steps);

  // data.cpp
  void compute(Activation& frame, ir::Value value, uint32_t thread);
  void transfer(Activation& frame, ir::Value value, uint32_t thread);
  void componentwise(Activation& frame, ir::Value value, uint32_t thread);
  Cell scalar(Activation& frame, ir::Value value, uint32_t thread);
  uint64_t partOffset(ir::TypeId aggregate, const Cell& index) const;
  uint32_t builtin(ir::Op op, uint64_t axis, uint32_t thread) const;

  // storage.cpp
  void beginGroup();
  void addMemories();
  Address addressOf(ir::GlobalId id) const;
  /// Room on every thread's stack, until `stackTop_` is put back.
  Address allocate(uint32_t cells);
  Cells unset(ir::TypeId type) const;
  std::span<Cell> reach(Address at, size_t count, uint32_t thread, Touch touch);
  void noteTouch(Address at, uint32_t thread, Touch touch);
  void load(Address at, ir::TypeId type, uint32_t thread, std::span<Cell> into, Touch touch = Touch::Read);
  Cells load(Address at, ir::TypeId type, uint32_t thread);
  void store(Address at, std::span<const Cell> cells, uint32_t thread, Touch touch = Touch::Write);
  void atomic(Activation& frame, ir::Value value, uint32_t thread);

  // gradients.cpp
  enum class Exchange : uint8_t { Read, Write, Add };
  void exchangeDerivative(Activation& frame, ir::Value value, uint32_t thread);
  void exchange(Exchange how, Address gradient, ir::TypeId type, std::span<Cell> cells, uint32_t thread);
  /// For an access to a DiffBuffer's `values`. Any other memory is left alone.
  void exchangeBeside(Exchange how, Address values, ir::TypeId type, std::span<Cell> cells, uint32_t thread);
  void markTakenBack(Address at, size_t count);

  // wave.cpp
  void waves(Activation& frame, ir::Value value, const Threads& threads);
  void wave(Activation& frame, ir::Value value, std::span<const uint32_t> lanes);
  Cell acrossLanes(Activation& frame, ir::Value value, std::span<const uint32_t> lanes, size_t lane, size_t leaf);
  void barrier(uint64_t bits, const Threads& threads);

  // assembly.cpp
  void assembly(Activation& frame, ir::Value value, uint32_t thread);
  static void stageOperation(Activation& frame, ir::Value value, uint32_t thread);

  // texture.cpp
  void texture(Activation& frame, ir::Value value, uint32_t thread);

  // nested.cpp
  void derivativeCall(Activation& frame, ir::Value value, const Threads& threads);

  const ir::Module& module_;
  const ir::Types& types_;
  const ir::EntryPoint& entry_;
  State& state_;
  Options options_;
  Shapes shapes_;
  Arithmetic arithmetic_;
  std::unordered_map<ir::FunctionId, Plan> plans_;
  Outcome outcome_;

  uint32_t threadCount_;
  uint32_t group_ = 0;
  size_t worlds_;
  uint64_t steps_ = 0;
  uint32_t depth_ = 0;  // Of blocks, through all calls.
  ir::FunctionId current_;
  uint32_t nesting_ = 0;  // Of derivatives.
  SourceLoc at_;
  std::vector<SourceLoc> calls_;  // That led there.
  std::unordered_map<SourceLoc, uint32_t> callsSeen_;

  /// The machine's own memories follow the state's: the group's, and then each thread's statics and stack.
  MemoryId shared_;
  MemoryId local_;  // The first thread's. In an address it means whichever thread uses it.
  Table<ir::GlobalId, uint32_t> globalOffsets_;
  uint32_t stackTop_ = 0;
  std::unordered_map<uint64_t, Touches> touches_;
  std::unordered_map<MemoryId, std::pair<Address, Address>> diffBuffers_;  // The values and the gradients of each.
};

/// Makes cells the same in all worlds.
inline void holdStill(std::span<Cell> cells) {
  for (Cell& cell : cells) cell.shifts = nullptr;
}

}  // namespace ombre::oracle
