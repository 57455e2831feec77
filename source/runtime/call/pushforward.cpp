#include "runtime/call/pushforward.h"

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

ir::FunctionId addPushforward(ir::Module& module, const wrapper::Wrapper& wrapper) {
  ir::Function function{.name = "pushforward",
                        .parameters = {{"at", wrapper.arguments.type, ir::Passing::In, true},
                                       {"along", wrapper.arguments.type, ir::Passing::In, true}},
                        .result = wrapper.results.type,
                        .differentiableResult = true,
                        .differentiability = ir::Differentiability::Body};
  ir::SourceBuilder b(module, function.body);
  const ir::Value at = b.addParam(wrapper.arguments.type);
  const ir::Value along = b.addParam(wrapper.arguments.type);
  const auto zeroed = [&](const wrapper::Wrapper::Record& record) { return b.varWith(b.zero(record.type)); };
  const wrapper::Wrapper::Addresses records{b.varWith(at), zeroed(wrapper.results), zeroed(wrapper.argumentDerivatives),
                                            zeroed(wrapper.resultDerivatives)};
  copyDerivatives(b, wrapper.arguments.type, b.varWith(along), records.argumentDerivatives, true);
  wrapper.call(b, wrapper::Mode::Forward, records);
  copyDerivatives(b, wrapper.results.type, records.resultDerivatives, records.results, false);
  b.append(ir::Op::Return, ir::kVoid, {b.load(records.results)});
  b.close();
  return module.add(std::move(function));
}

Signature pushforwardSignature(const Signature& original, const std::string& prefix) {
  const auto inField = [](uint32_t field, Leaf leaf) {
    leaf.steps.insert(leaf.steps.begin(), {field, field});
    return leaf;
  };
  Signature signature;
  for (const Leaf& leaf : original.inputs) {
    signature.inputs.push_back(inField(0, leaf));
    if (leaf.differentiable) signature.inputs.emplace_back(inField(1, leaf)).path = prefix + leaf.path;
  }
  for (const Leaf& leaf : original.outputs) {
    if (leaf.differentiable) signature.outputs.push_back(inField(0, leaf));
  }
  return signature;
}

}  // namespace ombre::call
