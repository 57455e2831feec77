#pragma once

#include <exception>
#include <string>
#include <vector>

#include "base/source.h"

namespace ombre::oracle {

/// Why a run says nothing about the derivative.
struct Trouble {
  enum class Kind : uint8_t {
    Kink,          // The worlds disagree about a branch, or about the piece of a piecewise operation.
    Domain,        // Vulkan leaves the result undefined.
    PastBuffer,    // An index is beyond the end of a buffer.
    Race,          // Threads share a cell with no barrier between them, or only some reach a barrier.
    UnsetShared,   // groupshared memory is read before it is written.
    TooManySteps,  //
    Unsupported,   // The interpreter cannot run this code at any input.
  };
  Kind kind = Kind::Domain;
  std::string what;              // A clause, such as "an index is out of range".
  std::vector<SourceLoc> trace;  // Where it arose, and then each call around that.
};

/// Ends a run. It never leaves the interpreter.
struct Halt : std::exception {
  Halt(Trouble::Kind kind, std::string what) : trouble{kind, std::move(what)} {}
  Trouble trouble;
};

}  // namespace ombre::oracle
