#pragma once

#include "analysis/inspect/inspect.h"
#include "analysis/wrapper/project.h"

namespace ombre::inspect {

/// The code under inspection, with one entry point: the user's, or one that calls the function.
class Subject {
 public:
  /// Throws Error.
  explicit Subject(const Request& request);

  const ir::Module& module() const { return module_; }
  const SourceMap& sources() const { return project_.sources(); }

  ir::FunctionId function;
  bool isDispatch = false;
  Sweep derivative = Sweep::Primal;
  std::vector<std::string> assignments;  // The request's, and those that it leaves to defaults.
  std::vector<std::string> outputs;      // Buffers of one element, which the host must provide.

 private:
  void chooseEntryPoint(const Request& request);
  void addCaller(const Request& request);

  wrapper::Project project_;
  ir::Module module_;
};

}  // namespace ombre::inspect
