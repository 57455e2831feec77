#pragma once

#include <map>
#include <mutex>

#include "analysis/wrapper/project.h"
#include "runtime/call/aggregates.h"
#include "runtime/call/diff_buffers.h"
#include "runtime/call/launch.h"

/// Calls any function or entry point of a shader, or a derivative of it, over whole arrays.
namespace ombre::call {

/// It makes each kernel when that is first needed, and keeps it. Any thread may use it.
class Function {
 public:
  enum class Role : uint8_t {
    Mapped,      // Each thread makes one call, on its own element of the arguments.
    EntryPoint,  // Its signature is empty, as it takes everything by name.
  };

  /// Gets the warnings that come only with a kernel, such as those of lost derivatives. What it throws ends the call.
  using Warn = std::function<void(const Diagnostic&)>;

  /// `name` is an expression such as `Layer<16, 24>.apply`, or an overload and its line: `shade:12`.
  Function(Device device, const std::vector<Source>& sources, const CompileOptions& options, const std::string& name,
           Role role, bool checksBounds, Warn warn);
  /// Its pushforward or pullback: see addDerived. A pushforward takes tangents for those DiffBuffers too.
  std::unique_ptr<Function> derived(wrapper::Mode mode, std::set<std::string> buffers) const;
  /// In such a function, what stands before a path to make that of its tangent or seed.
  const std::string& prefix() const { return prefix_; }

  /// Of the parameters that take a value.
  std::vector<std::string> parameterNames() const;
  const std::map<std::string, Aggregate>& aggregates() const { return aggregates_; }
  /// Among the outputs the result comes last, with the path `return`.
  const Signature& signature() const { return signature_; }
  bool hasDerivative() const { return definition().hasDerivative(); }
  /// Whether a derivative may run code that the function does not, and whether that may be a backward rule.
  bool hasRules() const { return hasRules_; }
  /// Whether a call can see others: in a wave operation, at a barrier, or in groupshared memory.
  bool threadsMeet() const;
  bool hasBackwardRules() const { return hasBackwardRules_; }
  /// Whether the shader has pointers of its own, which are guarded and so cannot reach borrowed memory.
  bool hasPointers() const { return hasPointers_; }
  /// Whether it is an entry point whose [numthreads] asks for more than one thread.
  bool hasGroupSize() const;
  /// A kernel that does nothing, but has the parameters that all the others have.
  const Kernel& prototype() { return surveyed(wrapper::Mode::Primal).prototype; }
  const Footprint& footprint(wrapper::Mode mode) { return surveyed(mode).footprint; }

  /// `threads` is for an entry point.
  Launch prepare(Work& work, const Request& request, Grid threads);

 private:
  struct Survey {
    Kernel prototype;
    Footprint footprint;
  };

  Function(const Function& original, wrapper::Mode mode, std::set<std::string> buffers);
  const ir::Function& definition() const { return module_[id_]; }
  void requireDifferentiable() const;
  void requireGroup(const Plan& plan);
  ir::EntryPoint entryPointIn(ir::Module& module, wrapper::Mode mode) const;
  Kernel build(ir::Module module, ir::EntryPoint entry, const driver::Instrumentation& instrumentation) const;
  const Survey& surveyed(wrapper::Mode mode);
  const Compiled& compiledFor(const Plan& plan);

  Device device_;
  std::shared_ptr<const wrapper::Project> project_;
  ir::FunctionId id_;  // The user's, even in a derived function.
  ir::Module module_;
  std::map<std::string, Aggregate> aggregates_;
  LayoutOptions layout_;
  bool checksBounds_ = false;                // See checkBounds.
  std::optional<wrapper::Wrapper> wrapper_;  // None for an entry point.
  std::string prefix_;
  Signature signature_;
  std::vector<BufferTangents> tangents_;  // For each time that it was derived, the first one first.
  Warn warn_;
  bool hasPointers_ = false;
  bool hasRules_ = false;
  bool hasBackwardRules_ = false;
  std::recursive_mutex mutex_;
  std::map<wrapper::Mode, Survey> surveys_;
  std::map<Plan, Compiled> kernels_;
};

}  // namespace ombre::call
