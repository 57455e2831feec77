#include "call/function.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/diagnostics.h"

namespace ombre::call {
namespace {

/// Kernels count in 32 bits.
constexpr size_t kMostScalars = INT32_MAX;

size_t elementsIn(std::span<const size_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
}

Spread spreadOf(const Operand& operand, size_t calls) {
  if (!operand.buffer) return Spread::Absent;
  if (elementsIn(operand.batch) == calls) return Spread::Own;
  return elementsIn(operand.batch) == 1 ? Spread::Shared : Spread::Strided;
}

bool anyTooLarge(const Signature& signature, std::span<const Operand> operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    const size_t inputs = signature.inputs.size();
    const size_t place = i % (inputs + signature.outputs.size());
    const Leaf& leaf = place < inputs ? signature.inputs[place] : signature.outputs[place - inputs];
    if (elementsIn(operands[i].batch) * leaf.count() > kMostScalars) return true;
  }
  return false;
}

/// In elements, and zero along an axis that is broadcast.
void addStrides(std::span<const size_t> batch, size_t rank, std::vector<uint64_t>& table) {
  table.resize(table.size() + rank - batch.size());
  for (size_t axis = 0; axis < batch.size(); ++axis)
    table.push_back(batch[axis] == 1 ? 0 : elementsIn(batch.subspan(axis + 1)));
}

probe::Probe probeOf(ir::Module& module, const probe::Program& program) {
  try {
    return {module, program.lowered().functions[0], {}};
  } catch (const Refusal& refusal) {
    throw Error(Error::Kind::Unsupported, fmt::format("{}: {}", program.where(refusal.message.loc), refusal.what()));
  }
}

}  // namespace

Function::Function(Device device, const std::vector<Source>& sources, const CompileOptions& options,
                   const std::string& name)
    : device_(std::move(device)),
      program_(sources, options, {name}),
      module_(program_.lowered().module),
      probe_(probeOf(module_, program_)) {
  for (const probe::Probe::StandIn& resource : probe_.resources) module_.globals[resource.global].name = resource.path;
  if (definition().result != ir::kVoid && probe::holdsResource(module_.types, definition().result)) {
    throw Error(Error::Kind::Unsupported, fmt::format("'{}' returns a resource, which the host cannot take", name));
  }
  std::vector<ir::Field>& results = module_.types.structOf(probe_.results.type).fields;
  if (definition().result != ir::kVoid && !results.empty() && results.back().type == definition().result)
    results.back().name = "return";
  signature_ = {leavesOf(module_.types, probe_.arguments.type), leavesOf(module_.types, probe_.results.type)};
}

std::vector<std::string> Function::parameterNames() const {
  std::vector<std::string> names;
  for (const ir::Parameter& parameter : definition().parameters) {
    if (parameter.passing != ir::Passing::Out) names.push_back(parameter.name);
  }
  return names;
}

bool Function::differentiable() const {
  const ir::Function& function = definition();
  return function.differentiability != ir::Differentiability::None || function.forwardRule || function.backwardRule ||
         function.primalSubstitute;
}

Function::Dispatch Function::prepare(probe::Mode mode, std::span<const size_t> shape,
                                     std::span<const Operand> operands) {
  const size_t calls = elementsIn(shape);
  Plan plan{mode};
  for (const Operand& operand : operands) {
    plan.operands.push_back(spreadOf(operand, calls));
    if (plan.operands.back() == Spread::Strided) plan.rank = static_cast<uint32_t>(shape.size());
  }
  if (calls > kMostScalars || anyTooLarge(signature_, operands)) {
    throw Error(Error::Kind::Unsupported, "an array of 2^31 numbers or more is too large for one call; split it");
  }

  std::vector<uint64_t> table{calls};
  table.insert(table.end(), shape.begin(), shape.begin() + plan.rank);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].buffer) table.push_back(operands[i].buffer->address());
    if (plan.operands[i] == Spread::Strided) addStrides(operands[i].batch, plan.rank, table);
  }
  const Kernel& kernel = kernelFor(plan);
  const auto groups = static_cast<uint32_t>((calls + kGroupSize - 1) / kGroupSize);
  const uint32_t rows = groups / device_.info().maxGroups[0] + 1;
  return {kernel, Arguments(kernel).set(kTableName, table), {(groups + rows - 1) / rows, rows}};
}

const Kernel& Function::kernelFor(const Plan& plan) {
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(plan); found != kernels_.end()) return found->second;
  if (plan.mode != probe::Mode::Primal && !differentiable()) {
    throw Error(Error::Kind::Usage, fmt::format("'{}' has no derivative; mark it [Differentiable]", definition().name));
  }
  ir::Module module = module_;
  ir::EntryPoint entry = addKernel(module, probe_, signature_, plan, program_.lowered().initialiser);
  entry.name = definition().name;
  const Compilation compilation = program_.build(std::move(module), std::move(entry));
  if (!compilation.ok()) throw Error(Error::Kind::Compilation, render(compilation.diagnostics));
  return kernels_.try_emplace(plan, device_, compilation).first->second;
}

}  // namespace ombre::call
