#pragma once

#include <optional>

#include "analysis/oracle/memory.h"
#include "analysis/oracle/trouble.h"

// Runs source-form IR with every float in float64. It is the oracle for all that comes after `lower`, so it shares no
// code with those passes and knows no derivative rule: CallForward and CallBackward are finite differences too.

namespace ombre::oracle {

struct Options {
  uint32_t groups = 1;
  uint32_t subgroupSize = 8;
  uint64_t maxSteps = 20'000'000;
  /// Runs the code as a derivative sees it: shifts stop where derivatives do, and primal substitutes stand in.
  bool differentiated = false;
  size_t worlds = 1;                  // How many shifts the cells of the state have.
  std::optional<uint32_t> noiseSeed;  // See Arithmetic.
  ir::FunctionId watched;             // The outcome lists this function's differentiated calls,
  uint32_t callsKept = 0;             // and so many from each place in it.
};

struct Call {
  ir::FunctionId callee;
  SourceLoc loc;
  /// For each thread that made it, the leaves of all its arguments. Those passed by reference are loaded.
  std::vector<Cells> arguments;
};

struct Outcome {
  std::optional<Trouble> trouble;
  uint64_t decisions = 0;
  ir::TypeId narrowestFloat = ir::kF64;
  std::vector<Call> calls;
};

/// Runs whole work groups along x, one after another, and leaves in `state` what they wrote.
Outcome dispatch(const ir::Module& module, const ir::EntryPoint& entry, State& state, const Options& options = {});

/// What DispatchThreadId, GroupThreadId, GroupId or GroupIndex gives in one thread of such a dispatch.
uint32_t threadId(ir::Op which, uint64_t axis, const std::array<uint32_t, 3>& size, uint32_t group, uint32_t thread);

}  // namespace ombre::oracle
