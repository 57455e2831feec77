#pragma once

#include <functional>
#include <span>

#include "analysis/inspect/inspection.h"

namespace ombre::inspect {

/// What to show. An empty list leaves out nothing.
struct Filter {
  std::vector<std::string> functions;
  std::vector<std::string> variables;  // Or parts of them, such as `ray.origin`.
  Iterations iterations;               // Of the outermost loops.
};

/// A function runs by itself, once, unless it is a plain entry point or `dispatches` is set.
struct Request {
  Source source;
  CompileOptions compile;
  std::string function;
  /// Each of these is NAME=VALUE. The derivatives that are not given are 0, or 1 if none is.
  std::vector<std::string> arguments;
  std::vector<std::string> adjoints;
  std::vector<std::string> tangents;
  bool forward = false;

  bool dispatches = false;
  std::string entry;                    // By default, the one that calls the function.
  std::optional<watch::Thread> thread;  // By default, the one with the first NaN or infinity, or else the first.

  Filter filter;
  bool onlyTrail = false;
};

/// How the caller sets up a run. Each run starts from fresh buffers.
struct Host {
  Device device;
  std::function<Arguments(const Kernel&, std::span<const std::string> assignments)> bind;
  std::function<Grid(const Arguments&)> groups;  // Of a dispatch.
};

/// Throws Error.
Inspection inspect(const Request& request, const Host& host);

}  // namespace ombre::inspect
