#pragma once

#include <vector>

#include "ir/module.h"

namespace ombre::ir {

enum class Follow : uint8_t {
  Primal,  // Calls, and primal substitutes.
  Rules,   // Custom derivatives too.
};

/// All that a function may run or touch.
struct Reach {
  std::vector<FunctionId> functions;  // Itself first.
  Table<GlobalId, bool> globals;
  bool cooperates = false;  // Threads meet: in a wave operation, at a barrier, or in groupshared memory.
  bool nests = false;       // It takes a derivative.
};

/// The function that an instruction calls or differentiates, if any.
FunctionId calleeOf(const Inst& inst);

Reach reach(const Module& module, FunctionId from, Follow follow);

}  // namespace ombre::ir
