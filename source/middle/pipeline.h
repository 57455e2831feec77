#pragma once

#include <functional>
#include <string_view>

#include "base/diagnostics.h"
#include "ir/module.h"
#include "middle/flatten/flatten.h"
#include "middle/opt/target.h"

namespace ombre::middle {

struct Options {
  opt::Target target;
  uint32_t localBytes = 0;       // What tapes should keep a thread's arrays within.
  bool reportsFailures = false;  // The host is our runtime, which wants to hear of an outrun tape.
  flatten::Watching watching;
  /// Gets a message for each pullback, whose notes say what it stores and what it recomputes.
  std::function<void(Message)> reportTape;
  /// Gets the errors and warnings after which a pass can go on.
  std::function<void(Message)> report = [](const Message&) {};
  /// May change the flat code before its derivatives are taken.
  std::function<ir::Body(ir::Module&, const ir::Body&)> prepare;
  /// And once they are taken, before its atomics are merged.
  std::function<ir::Body(ir::Module&, const ir::Body&)> adapt;
  /// Sees the code after each pass, to verify or print it.
  std::function<void(std::string_view pass, const ir::Body&)> observe;
};

/// Turns an entry point into one optimised function in flat form, with its derivatives taken. Throws Refusal.
ir::Body compile(ir::Module& module, const ir::EntryPoint& entry, const Options& options);

}  // namespace ombre::middle
