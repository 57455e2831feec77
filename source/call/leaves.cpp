#include "call/leaves.h"

#include <numeric>

namespace ombre::call {
namespace {

static_assert(irType(ScalarType::UInt32) == ir::kU32 && irType(ScalarType::Float64) == ir::kF64);

void addLeaves(const ir::Types& types, ir::TypeId type, Leaf leaf, std::vector<Leaf>& leaves) {
  if (types[type].kind == ir::Kind::Struct) {
    const std::vector<ir::Field>& fields = types.structOf(type).fields;
    for (uint32_t i = 0; i < fields.size(); ++i) {
      Leaf inner = leaf;
      inner.path.push_back(fields[i].name);
      inner.steps.push_back({i, fields[i].derivative});
      inner.differentiable = leaf.differentiable && fields[i].derivative;
      addLeaves(types, fields[i].type, std::move(inner), leaves);
    }
  } else if (types.isAggregate(type)) {
    leaf.shape.push_back(types.partCount(type));
    leaf.steps.push_back({.count = types.partCount(type)});
    addLeaves(types, types.part(type, 0), std::move(leaf), leaves);
  } else {
    leaf.pointer = !ir::isScalar(type);
    leaf.scalar = leaf.pointer ? ScalarType::UInt64 : static_cast<ScalarType>(type.index - ir::kBool.index);
    leaf.differentiable = leaf.differentiable && ir::isFloat(type);
    leaves.push_back(std::move(leaf));
  }
}

}  // namespace

size_t Leaf::count() const { return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()); }

std::vector<Leaf> leavesOf(const ir::Types& types, ir::TypeId record) {
  std::vector<Leaf> leaves;
  addLeaves(types, record, {}, leaves);
  return leaves;
}

}  // namespace ombre::call
