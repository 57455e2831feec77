#pragma once

#include "driver/driver.h"
#include "inspect/inspect.h"

namespace ombre::inspect {

/// The code under inspection, with one entry point: the user's, or one that calls the function.
class Subject {
 public:
  /// Throws Error.
  explicit Subject(const Request& request);

  const ir::Module& module() const { return program_.lowered->module; }
  const SourceMap& sources() const { return program_.sources; }

  ir::FunctionId function;
  bool isDispatch = false;
  Sweep derivative = Sweep::Primal;
  std::vector<std::string> assignments;  // The request's, and those that it leaves to defaults.
  std::vector<std::string> outputs;      // Buffers of one element, which the host must provide.

 private:
  void read(const Request& request, const std::string& entry);
  void chooseEntryPoint(const Request& request);
  void addCaller(const Request& request);

  driver::Program program_;
};

/// The error for code that does not compile.
Error compileError(const std::vector<Diagnostic>& diagnostics);

}  // namespace ombre::inspect
