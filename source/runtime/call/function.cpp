#include "runtime/call/function.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "runtime/arrays/array.h"
#include "runtime/call/broadcast.h"
#include "runtime/call/pushforward.h"

namespace ombre::call {
namespace {

using wrapper::Mode;

/// Kernels count in 32 bits.
constexpr size_t kMostScalars = INT32_MAX;

void requireCountable(std::span<const size_t> shape) {
  double count = 1;
  for (const size_t size : shape) count *= static_cast<double>(size);
  if (count <= kMostScalars) return;
  throw Error(
      Error::Kind::Unsupported,
      fmt::format("the shape {} has 2^31 numbers or more, too many for one call; split it", arrays::shapeText(shape)));
}

/// Gathers a dispatch's operands in the order of Plan, and makes those that it fills.
class Operands {
 public:
  Operands(Work& work, Mode mode, Shape calls) : plan{mode}, work_(work), calls_(std::move(calls)) {
    requireCountable(calls_);
  }

  size_t callCount() const { return elementsIn(calls_); }
  void skip(size_t count = 1) { plan.operands.insert(plan.operands.end(), count, Spread::Absent); }

  void add(const Leaf& leaf, const Array& array) {
    requireCountable(array.shape);
    const Batching batch = batchOf(leaf, array);
    words_.push_back(work_.addressOf(array.buffer));
    if (elementsIn(batch) == callCount()) return plan.operands.push_back(Spread::Own);
    if (elementsIn(batch) == 1) return plan.operands.push_back(Spread::Shared);
    plan.operands.push_back(Spread::Strided);
    plan.rank = static_cast<uint32_t>(calls_.size());
    words_.resize(words_.size() + calls_.size() - batch.size());
    for (size_t axis = 0; axis < batch.size(); ++axis)
      words_.push_back(batch[axis] == 1 ? 0 : elementsIn(batch.subspan(axis + 1)));
  }

  void addDerivatives(std::span<const Leaf> leaves, std::span<const std::optional<Array>> given) {
    for (size_t i = 0; i < leaves.size(); ++i) {
      const bool there = leaves[i].differentiable && i < given.size() && given[i];
      if (there) requireDerivativeFits(leaves[i], *given[i], calls_);
      there ? add(leaves[i], *given[i]) : skip();
    }
  }

  void makeResult(const Leaf& leaf) { make(leaf, leaf.stored(), calls_); }
  void makeGradient(const Leaf& leaf, const Array& input) { make(leaf, leaf.summed(), batchOf(leaf, input)); }

  /// See kTableName.
  std::vector<uint64_t> table() const {
    std::vector<uint64_t> table{callCount()};
    table.insert(table.end(), calls_.begin(), calls_.begin() + plan.rank);
    table.insert(table.end(), words_.begin(), words_.end());
    return table;
  }

  Plan plan;
  std::vector<Array> made;

 private:
  void make(const Leaf& leaf, ScalarType scalar, Batching batch) {
    Shape shape = shapeOf(leaf, batch);
    requireCountable(shape);
    const bool summed = elementsIn(batch) != callCount();
    made.push_back({work_.allocate(elementsIn(shape) * arrays::sizeOf(scalar), summed), std::move(shape)});
    add(leaf, made.back());
  }

  Work& work_;
  Shape calls_;
  std::vector<uint64_t> words_;
};

Operands operandsOf(Work& work, const Signature& signature, const Function::Request& request) {
  const auto& [inputs, outputs] = signature;
  Operands operands(work, request.mode, broadcast(inputs, request.inputs));
  for (size_t i = 0; i < inputs.size(); ++i) operands.add(inputs[i], request.inputs[i]);
  if (request.mode == Mode::Backward) {
    operands.skip(outputs.size());
    for (size_t i = 0; i < inputs.size(); ++i)
      request.wanted[i] ? operands.makeGradient(inputs[i], request.inputs[i]) : operands.skip();
    operands.addDerivatives(outputs, request.derivatives);
    return operands;
  }
  for (const Leaf& leaf : outputs) operands.makeResult(leaf);
  operands.addDerivatives(inputs, request.derivatives);
  const bool forward = request.mode == Mode::Forward;
  for (const Leaf& leaf : outputs) (forward && leaf.differentiable) ? operands.makeResult(leaf) : operands.skip();
  return operands;
}

wrapper::Project projectFor(const std::vector<Source>& sources, const CompileOptions& options,
                            const std::string& name) {
  const size_t beforeDigits = name.find_last_not_of("0123456789");
  if (beforeDigits == std::string::npos || name[beforeDigits] != ':') return {sources, options, {name}};
  wrapper::Project project = wrapper::Project::matching(sources, options, {name});
  if (project.lowered().functions.size() == 1) return project;
  throw Error(Error::Kind::Usage, fmt::format("'{}' fits several functions", name));
}

wrapper::Wrapper wrapperOf(ir::Module& module, const wrapper::Project& project) {
  try {
    return {module, project.lowered().functions[0], {}};
  } catch (const Refusal& refusal) {
    throw Error(Error::Kind::Unsupported, fmt::format("{}: {}", project.where(refusal.message.loc), refusal.what()));
  }
}

}  // namespace

Function::Function(Device device, const std::vector<Source>& sources, const CompileOptions& options,
                   const std::string& name)
    : device_(std::move(device)),
      project_(std::make_shared<wrapper::Project>(projectFor(sources, options, name))),
      module_(project_->lowered().module),
      wrapper_(wrapperOf(module_, *project_)) {
  for (const wrapper::Wrapper::StandIn& resource : wrapper_.resources)
    module_.globals[resource.global].name = resource.path;
  if (definition().result != ir::kVoid && wrapper::holdsResource(module_.types, definition().result)) {
    throw Error(Error::Kind::Unsupported, fmt::format("'{}' returns a resource, which the host cannot take", name));
  }
  std::vector<ir::Field>& results = module_.types.structOf(wrapper_.results.type).fields;
  if (definition().result != ir::kVoid && !results.empty() && results.back().type == definition().result)
    results.back().name = "return";
  signature_ = signatureOf(module_.types, wrapper_);
}

Function::Function(const Function& original, ir::Module module)
    : device_(original.device_),
      project_(original.project_),
      module_(std::move(module)),
      wrapper_(module_, addPushforward(module_, original.wrapper_), {}),
      tangentPrefix_("d" + (original.tangentPrefix_.empty() ? "/" : original.tangentPrefix_)),
      signature_(pushforwardSignature(original.signature_, tangentPrefix_)) {}

std::unique_ptr<Function> Function::pushforward() const {
  requireDifferentiable();
  return std::unique_ptr<Function>(new Function(*this, module_));
}

std::vector<std::string> Function::parameterNames() const {
  std::vector<std::string> names;
  for (const ir::Parameter& parameter : definition().parameters) {
    if (parameter.passing != ir::Passing::Out) names.push_back(parameter.name);
  }
  return names;
}

void Function::requireDifferentiable() const {
  if (definition().hasDerivative()) return;
  throw Error(Error::Kind::Usage, fmt::format("'{}' has no derivative; mark it [Differentiable]", definition().name));
}

Kernel Function::prototype() {
  const size_t operands = 2 * (signature_.inputs.size() + signature_.outputs.size());
  return kernelFor({.operands = std::vector(operands, Spread::Absent)});
}

Function::Call Function::prepare(Work& work, const Request& request) {
  Operands operands = operandsOf(work, signature_, request);
  const Kernel& kernel = kernelFor(operands.plan);
  const auto groups = static_cast<uint32_t>((operands.callCount() + kGroupSize - 1) / kGroupSize);
  const uint32_t rows = groups / device_.info().maxGroups[0] + 1;
  return {kernel,
          Arguments(kernel).set(kTableName, operands.table()),
          {(groups + rows - 1) / rows, rows},
          std::move(operands.made)};
}

const Kernel& Function::kernelFor(const Plan& plan) {
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(plan); found != kernels_.end()) return found->second;
  if (plan.mode != Mode::Primal) requireDifferentiable();
  ir::Module module = module_;
  ir::EntryPoint entry = addKernel(module, wrapper_, signature_, plan, project_->lowered().initialiser);
  entry.name = definition().name;
  const Compilation compilation = project_->build(std::move(module), std::move(entry));
  if (!compilation.ok()) throw wrapper::compileError(compilation.diagnostics);
  return kernels_.try_emplace(plan, device_, compilation).first->second;
}

}  // namespace ombre::call
