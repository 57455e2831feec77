#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/watch/log.h"
#include "ombre/runtime.h"

// What one run showed, in the terms of its source.

namespace ombre::inspect {

struct Location {
  std::string file;  // Empty if there is none.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string lineText;
  size_t byte = 0;  // In that.
};

/// Of each loop around a place, its callers' too, from the outermost in.
using Iterations = std::vector<uint32_t>;

/// One scalar, at one time that it was set.
struct Reading {
  std::string path;  // From the variable: `.lights[2].power.x`.
  Iterations iterations;
  ir::Scalar value;
  std::optional<ir::Scalar> tangent;
  std::optional<ir::Scalar> adjoint;
};

/// All the times that one line set one name.
struct Series {
  std::string name;
  Location at;
  std::vector<Reading> readings;
};

/// A place where a derivative came in and none went out.
struct Stop {
  std::string cause;                 // `detach`, `no_diff`, or an operation or function.
  std::optional<uint32_t> argument;  // The one that got nothing, where others got something. It counts from 0.
  bool isTangent = false;
  Location at;
  ir::Scalar largest;  // Of the derivatives that were lost.
  std::vector<Iterations> iterations;
};

/// The calls of one function from one place.
struct Call {
  std::string function;
  bool isRule = false;
  std::string caller;  // Empty for an outermost one.
  Location calledAt;
  Location begin;
  std::vector<std::string> lines;  // Of the function, from `begin` on.
  std::vector<Series> series;
  std::vector<Stop> stops;
};

enum class Sweep : uint8_t { Primal, Forward, Reverse };

/// The way of a NaN or an infinity.
struct Trail {
  struct Frame {
    std::string function;
    std::string role;  // Empty for a plain call.
    Location at;       // None within the built-in library.
  };

  watch::Thread thread{};
  uint32_t threads = 0;  // How many have a NaN or an infinity.
  Sweep sweep = Sweep::Primal;
  std::string operation;  // As the IR names it.
  std::vector<ir::Scalar> operands;
  ir::Scalar result;
  std::string formula;       // The three in words: `1 / 0 = inf`.
  std::vector<Frame> stack;  // From the innermost out.
  std::string destination;
  Location destinationAt;
  ir::Scalar arrivesAs;
  bool escapes = true;  // Otherwise it got only as far as a variable.
};

struct Inspection {
  std::string function;
  bool isDispatch = false;
  Sweep derivative = Sweep::Primal;     // Which one was taken of the function, when it is run by itself.
  std::optional<watch::Thread> thread;  // The one of the dispatch that was followed.
  std::vector<Call> calls;              // Each before its callees.
  uint32_t dropped = 0;                 // Values and derivatives that the log had no room for.
  Printed printed;
  std::optional<Trail> trail;
};

/// None within the built-in library.
Location locate(const SourceMap& sources, SourceLoc loc);
/// Whether it is a NaN or an infinity.
bool isFaulty(const std::optional<ir::Scalar>& scalar);

/// With the digits that its type deserves.
std::string toText(ir::Scalar scalar);
std::string toText(const watch::Thread& thread);

}  // namespace ombre::inspect
