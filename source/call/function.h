#pragma once

#include <map>
#include <mutex>

#include "call/kernel.h"
#include "ombre/runtime.h"
#include "probe/program.h"

/// Calls any function of a shader, or a derivative of it, over whole arrays.
namespace ombre::call {

/// An array on the device whose shape is `batch` and then its leaf's.
struct Operand {
  std::optional<Buffer> buffer;
  std::vector<size_t> batch;
};

/// It makes each kernel when that is first needed, and keeps it. Any thread may use it.
class Function {
 public:
  struct Dispatch {
    Kernel kernel;
    /// They lack only the globals, and the resources among the arguments, which go by their paths.
    Arguments arguments;
    Grid groups;
  };

  /// `name` is an expression such as `Layer<16, 24>.apply`.
  Function(Device device, const std::vector<Source>& sources, const CompileOptions& options, const std::string& name);

  /// Of the parameters that take a value.
  std::vector<std::string> parameterNames() const;
  /// Among the outputs the result comes last, with the path `return`.
  const Signature& signature() const { return signature_; }
  bool differentiable() const;

  /// The operands are in the order of Plan, and must last until the dispatch has run. Their batches broadcast to
  /// `shape`. A gradient is added to, unless each call has its own.
  Dispatch prepare(probe::Mode mode, std::span<const size_t> shape, std::span<const Operand> operands);

 private:
  const ir::Function& definition() const { return module_[program_.lowered().functions[0]]; }
  const Kernel& kernelFor(const Plan& plan);

  Device device_;
  probe::Program program_;
  ir::Module module_;
  probe::Probe probe_;
  Signature signature_;
  std::mutex mutex_;
  std::map<Plan, Kernel> kernels_;
};

}  // namespace ombre::call
