#include "runtime/call/leaves.h"

#include <numeric>

#include "ir/host_scalar.h"

namespace ombre::call {
namespace {

/// Drivers take long over long code.
constexpr size_t kMostUnrolledScalars = 32;

bool differsByField(const ir::Types& types, ir::TypeId type) {
  const ir::TypeId differential = types.structOf(type).differential;
  return differential && types[differential].kind == ir::Kind::Struct;
}

std::optional<ScalarType> numbersIn(const ir::Types& types, ir::TypeId type) {
  while (types[type].kind == ir::Kind::Array) type = types[type].element;
  type = types.scalarOf(type);
  return ir::isScalar(type) && type != ir::kVoid && type != ir::kBool ? std::optional(ir::hostScalar(type))
                                                                      : std::nullopt;
}

void addLeaves(ir::Types& types, ir::TypeId type, Leaf leaf, std::vector<Leaf>& leaves) {
  if (types[type].kind == ir::Kind::Struct) {
    const std::vector<ir::Field>& fields = types.structOf(type).fields;
    for (uint32_t i = 0; i < fields.size(); ++i) {
      Leaf inner = leaf;
      inner.path += (leaf.path.empty() ? "" : ".") + fields[i].name;
      inner.steps.push_back({i, fields[i].derivative});
      inner.differentiable = leaf.differentiable && fields[i].derivative;
      if (leaf.differentiable && !inner.differentiable)
        inner.detached = differsByField(types, type) && fields[i].saysNoDiff;
      addLeaves(types, fields[i].type, std::move(inner), leaves);
    }
  } else if (types.isAggregate(type)) {
    leaf.shape.push_back(types.partCount(type));
    leaf.vector = types[type].kind == ir::Kind::Vector;
    leaf.steps.emplace_back();
    addLeaves(types, types.part(type, 0), std::move(leaf), leaves);
  } else {
    leaf.pointer = !ir::isScalar(type);
    if (leaf.pointer) leaf.pointee = numbersIn(types, types[type].element);
    leaf.scalar = leaf.pointer ? ScalarType::UInt64 : ir::hostScalar(type);
    leaf.differentiable = leaf.differentiable && ir::isFloat(type);
    leaves.push_back(std::move(leaf));
  }
}

void visitParts(ir::SourceBuilder& b, std::span<const size_t> shape, std::vector<ir::Value>& indices,
                Callback<void(Indices)> visit) {
  if (shape.empty()) return visit(indices);
  const auto visitPart = [&](ir::Value index) {
    indices.push_back(index);
    visitParts(b, shape.subspan(1), indices, visit);
    indices.pop_back();
  };
  if (elementsIn(shape) <= kMostUnrolledScalars) {
    for (size_t i = 0; i < shape[0]; ++i) visitPart(b.u32(i));
    return;
  }
  const ir::Value counter = b.varWith(b.u32(0));
  b.open();
  visitPart(b.load(counter));
  b.store(counter, b.binary(ir::Op::Add, b.load(counter), b.u32(1)));
  const ir::Value again = b.append(ir::Op::Lt, ir::kBool, {b.load(counter), b.u32(shape[0])});
  b.appendRegion(ir::Op::Loop, {}, b.close({&again, 1}));
}

}  // namespace

size_t elementsIn(std::span<const size_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
}

std::vector<Leaf> leavesOf(ir::Types& types, ir::TypeId record) {
  std::vector<Leaf> leaves;
  addLeaves(types, record, {}, leaves);
  return leaves;
}

Signature signatureOf(ir::Types& types, const wrapper::Wrapper& wrapper) {
  return {leavesOf(types, wrapper.arguments.type), leavesOf(types, wrapper.results.type)};
}

void forEachScalar(ir::SourceBuilder& b, const Leaf& leaf, Callback<void(Indices)> visit) {
  std::vector<ir::Value> indices;
  visitParts(b, leaf.shape, indices, visit);
}

ir::Value addressIn(ir::SourceBuilder& b, ir::Value record, bool ofDerivatives, const Leaf& leaf, Indices indices) {
  auto index = indices.begin();
  for (const Leaf::Step& step : leaf.steps) {
    const std::optional<uint32_t> field = ofDerivatives ? step.derivativeField : step.field;
    record = field ? b.access(record, *field) : b.access(record, *index++);
  }
  return record;
}

}  // namespace ombre::call
