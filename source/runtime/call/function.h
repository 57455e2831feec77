#pragma once

#include <map>
#include <mutex>

#include "analysis/wrapper/project.h"
#include "runtime/call/kernel.h"
#include "runtime/call/work.h"

/// Calls any function of a shader, or a derivative of it, over whole arrays.
namespace ombre::call {

/// It makes each kernel when that is first needed, and keeps it. Any thread may use it.
class Function {
 public:
  struct Request {
    wrapper::Mode mode = wrapper::Mode::Primal;
    std::vector<Array> inputs;  // One for each leaf. Their batches broadcast.
    /// The tangent of each input, or the seed of each output. Nothing stands for zero.
    std::vector<std::optional<Array>> derivatives;
    std::vector<bool> wanted;  // Which inputs get a gradient.
  };
  struct Call {
    Kernel kernel;
    /// They lack only the globals, and the resources among the arguments, which go by their paths.
    Arguments arguments;
    Grid groups;
    /// What the dispatch will fill: the outputs and then the tangents of those that have one, or the gradients.
    std::vector<Array> results;
  };

  /// `name` is an expression such as `Layer<16, 24>.apply`, or an overload and its line: `shade:12`.
  Function(Device device, const std::vector<Source>& sources, const CompileOptions& options, const std::string& name);
  /// The function from its inputs, and their tangents, to the tangents of its outputs. The gradients of that are second
  /// derivatives.
  std::unique_ptr<Function> pushforward() const;
  /// In a pushforward, what stands before an input's path to make that of its tangent.
  const std::string& tangentPrefix() const { return tangentPrefix_; }

  /// Of the parameters that take a value.
  std::vector<std::string> parameterNames() const;
  /// Among the outputs the result comes last, with the path `return`.
  const Signature& signature() const { return signature_; }
  /// A kernel that does nothing, but has the parameters that all the others have.
  Kernel prototype();

  Call prepare(Work& work, const Request& request);

 private:
  Function(const Function& original, ir::Module module);
  const ir::Function& definition() const { return module_[project_->lowered().functions[0]]; }
  void requireDifferentiable() const;
  const Kernel& kernelFor(const Plan& plan);

  Device device_;
  std::shared_ptr<const wrapper::Project> project_;
  ir::Module module_;
  wrapper::Wrapper wrapper_;
  std::string tangentPrefix_;
  Signature signature_;
  std::mutex mutex_;
  std::map<Plan, Kernel> kernels_;
};

}  // namespace ombre::call
