#include "analysis/oracle/shapes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "base/limits.h"

namespace ombre::oracle {

const Shapes::Shape& Shapes::shape(ir::TypeId type) const {
  if (const auto known = shapes_.find(type); known != shapes_.end()) return known->second;
  Shape made;
  if (types_.isAggregate(type)) {
    for (uint32_t i = 0; i < types_.partCount(type); ++i) {
      if (types_[type].kind == ir::Kind::Struct) made.fieldOffsets.push_back(static_cast<uint32_t>(made.leaves.size()));
      const std::vector<ir::TypeId>& part = leaves(types_.part(type, i));
      made.leaves.insert(made.leaves.end(), part.begin(), part.end());
      if (made.leaves.size() > limits::kInterpretedScalars)
        throw Refusal({}, fmt::format("a value has more scalars than the limit of {}", limits::kInterpretedScalars));
    }
  } else if (type != ir::kVoid) {
    made.leaves = {type};
  }
  return shapes_[type] = std::move(made);
}

uint64_t Shapes::offset(ir::TypeId aggregate, uint64_t index) const {
  const ir::Type& type = types_[aggregate];
  return type.kind == ir::Kind::Struct ? shape(aggregate).fieldOffsets[index] : index * size(type.element);
}

uint32_t Shapes::differentialSize(ir::TypeId type) const {
  const ir::Type& it = types_[type];
  if (it.kind == ir::Kind::Struct) return size(types_.structOf(type).differential);
  return types_.isAggregate(type) ? it.count * differentialSize(it.element) : 1;
}

const std::vector<Link>& Shapes::links(ir::TypeId type) const {
  if (const auto known = links_.find(type); known != links_.end()) return known->second;
  std::vector<Link> made;
  const auto addPart = [&](uint32_t index, uint64_t derivativeOffset) {
    for (const Link link : links(types_.part(type, index))) {
      made.push_back({static_cast<uint32_t>(offset(type, index) + link.primal),
                      static_cast<uint32_t>(derivativeOffset + link.derivative)});
    }
  };
  const ir::Type& it = types_[type];
  if (it.kind == ir::Kind::Struct) {
    const ir::Struct& whole = types_.structOf(type);
    if (types_.hidesDerivatives(type)) {
      throw Refusal(whole.loc, fmt::format("only its own rules know how the Differential of `{}` moves its fields; "
                                           "check a function that makes one from plain numbers",
                                           whole.name));
    }
    for (uint32_t i = 0; whole.differential && !whole.pointerLike && i < whole.fields.size(); ++i)
      if (const auto field = whole.fields[i].derivative) addPart(i, offset(whole.differential, *field));
  } else if (types_.isAggregate(type) && !links(it.element).empty()) {
    for (uint32_t i = 0; i < it.count; ++i) addPart(i, uint64_t{i} * differentialSize(it.element));
  } else if (ir::isFloat(type)) {
    made = {{0, 0}};
  }
  return links_[type] = std::move(made);
}

std::string Shapes::path(ir::TypeId type, uint32_t leaf) const {
  if (!types_.isAggregate(type)) return "";
  const std::vector<uint32_t>& offsets = shape(type).fieldOffsets;
  const size_t index = offsets.empty() ? leaf / size(types_[type].element)
                                       : std::ranges::upper_bound(offsets, leaf) - offsets.begin() - 1;
  return types_.partName(type, index) + path(types_.part(type, index), leaf - offset(type, index));
}

}  // namespace ombre::oracle
