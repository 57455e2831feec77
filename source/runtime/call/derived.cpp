#include "runtime/call/derived.h"

namespace ombre::call {
namespace {

/// Between a record of values and one of their derivatives, in either direction.
void copyDerivatives(ir::SourceBuilder& b, ir::TypeId record, ir::Value from, ir::Value to, bool toDerivatives) {
  for (const Leaf& leaf : leavesOf(b.types(), record)) {
    if (!leaf.differentiable) continue;
    forEachScalar(b, leaf, [&](Indices indices) {
      const ir::Value value = b.load(addressIn(b, from, !toDerivatives, leaf, indices));
      b.store(addressIn(b, to, toDerivatives, leaf, indices), value);
    });
  }
}

}  // namespace

ir::FunctionId addDerived(ir::Module& module, const wrapper::Wrapper& wrapper, wrapper::Mode mode) {
  const bool forward = mode == wrapper::Mode::Forward;
  const ir::TypeId taken = forward ? wrapper.arguments.type : wrapper.results.type;
  const ir::TypeId given = forward ? wrapper.results.type : wrapper.arguments.type;
  ir::Function function{
      .name = forward ? "pushforward" : "pullback",
      .parameters = {{"at", wrapper.arguments.type, ir::Passing::In, true}, {"along", taken, ir::Passing::In, true}},
      .result = given,
      .differentiableResult = true,
      .differentiability = ir::Differentiability::Body};
  ir::SourceBuilder b(module, function.body);
  const ir::Value at = b.addParam(wrapper.arguments.type);
  const ir::Value along = b.addParam(taken);
  const auto zeroed = [&](ir::TypeId type) { return b.varWith(b.zero(type)); };
  const wrapper::Wrapper::Addresses records{b.varWith(at), zeroed(wrapper.results.type),
                                            zeroed(wrapper.argumentDerivatives.type),
                                            zeroed(wrapper.resultDerivatives.type)};
  copyDerivatives(b, taken, b.varWith(along), forward ? records.argumentDerivatives : records.resultDerivatives, true);
  wrapper.call(b, mode, records);
  const ir::Value result = zeroed(given);
  copyDerivatives(b, given, forward ? records.resultDerivatives : records.argumentDerivatives, result, false);
  b.append(ir::Op::Return, ir::kVoid, {b.load(result)});
  b.close();
  return module.add(std::move(function));
}

Signature derivedSignature(const Signature& original, wrapper::Mode mode, const std::string& prefix) {
  const bool forward = mode == wrapper::Mode::Forward;
  const auto inField = [](uint32_t field, Leaf leaf) {
    leaf.steps.insert(leaf.steps.begin(), {field, field});
    return leaf;
  };
  Signature signature{.asksPlace = original.asksPlace};
  for (const Leaf& leaf : original.inputs) signature.inputs.push_back(inField(0, leaf));
  for (const Leaf& leaf : forward ? original.inputs : original.outputs) {
    if (leaf.differentiable) signature.inputs.emplace_back(inField(1, leaf)).path = prefix + leaf.path;
  }
  for (const Leaf& leaf : forward ? original.outputs : original.inputs) {
    if (leaf.differentiable) signature.outputs.push_back(inField(0, leaf));
  }
  return signature;
}

}  // namespace ombre::call
