#include "middle/flatten/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "base/limits.h"

namespace ombre::flatten {
namespace {

void checkSize(uint64_t scalars, SourceLoc use) {
  if (scalars <= limits::kLocalElements) return;
  throw Refusal(use, fmt::format("this value passes the limit of {} elements in one variable; keep it in a buffer",
                                 limits::kLocalElements));
}

}  // namespace

void Shapes::addCarriers(const ir::Struct& owner, ir::TypeId part, bool isWhole, Shape& shape, SourceLoc use) const {
  if (ir::isFloat(part)) {
    shape.leaves.push_back({part});
  } else if (ir::isScalar(part) && owner.add) {
    shape.leaves.insert(shape.leaves.end(), (ir::bitWidth(part) + kCarriedBits - 1) / kCarriedBits, {ir::kF32});
  }
  checkSize(shape.leaves.size(), use);
  for (uint32_t i = 0; types_.isAggregate(part) && i < types_.partCount(part); ++i)
    if (!isWhole || !owner.hasFieldFor(i)) addCarriers(owner, types_.part(part, i), false, shape, use);
}

bool Shapes::holdsOwnDifferential(ir::TypeId type, bool summed) {
  if (types_[type].kind == ir::Kind::Array) return holdsOwnDifferential(types_[type].element, summed);
  if (types_[type].kind != ir::Kind::Struct) return false;
  auto& known = holdsOwnDifferential_.at(summed ? 1 : 0);
  if (const auto found = known.find(type); found != known.end()) return found->second;
  const ir::Struct& definition = types_.structOf(type);
  const bool holds = (summed ? definition.add : definition.zero) ||
                     std::ranges::any_of(definition.fields, [&](const ir::Field& field) {
                       return holdsOwnDifferential(field.type, summed);
                     });
  return known[type] = holds;
}

Shape Shapes::ofStruct(const ir::Struct& definition, SourceLoc use) {
  Shape shape;
  const auto append = [&](const ir::Struct& from) {
    for (const ir::Field& field : from.fields) {
      const std::vector<LeafType>& leaves = of(field.type, use).leaves;
      shape.leaves.insert(shape.leaves.end(), leaves.begin(), leaves.end());
      if (&from == &definition && shape.fieldStarts.size() <= from.fields.size())
        shape.fieldStarts.push_back(static_cast<uint32_t>(shape.leaves.size()));
      checkSize(shape.leaves.size(), use);
    }
  };
  shape.fieldStarts.push_back(0);
  append(definition);
  if (definition.pointerLike) append(types_.structOf(definition.differential));
  if (definition.zero) {
    addCarriers(definition, definition.differential, true, shape, use);
    shape.leaves.push_back({ir::kF32});
  }
  return shape;
}

const Shape& Shapes::of(ir::TypeId type, SourceLoc use) {
  if (const auto known = shapes_.find(type); known != shapes_.end()) return known->second;
  const ir::Type& parts = types_[type];
  Shape shape;
  switch (parts.kind) {
    case ir::Kind::Void: break;
    case ir::Kind::Struct: shape = ofStruct(types_.structOf(type), use); break;
    case ir::Kind::Vector:
    case ir::Kind::Matrix:
      shape.leaves.assign(parts.count * of(parts.element, use).leaves.size(), {types_.scalarOf(type)});
      break;
    case ir::Kind::Array:
      for (const LeafType& leaf : of(parts.element, use).leaves) {
        const uint64_t count = uint64_t{std::max(leaf.count, 1U)} * std::max(parts.count, 1U);
        checkSize(count, use);
        shape.leaves.push_back({leaf.scalar, static_cast<uint32_t>(count)});
      }
      break;
    default: shape.leaves.push_back({type});
  }
  return shapes_.emplace(type, std::move(shape)).first->second;
}

bool Shapes::hasArray(ir::TypeId type) {
  if (types_[type].kind != ir::Kind::Struct) return types_[type].kind == ir::Kind::Array;
  if (const auto known = hasArray_.find(type); known != hasArray_.end()) return known->second;
  const auto& fields = types_.structOf(type).fields;
  return hasArray_[type] = std::ranges::any_of(fields, [&](const ir::Field& field) { return hasArray(field.type); });
}

}  // namespace ombre::flatten
