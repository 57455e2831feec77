#include "ir/type.h"

#include <fmt/format.h>

namespace ombre::ir {

Types::Types() {
  for (uint32_t kind = 0; kind <= kF64.index; ++kind) types_.push_back({static_cast<Kind>(kind)});
}

TypeId Types::intern(const Type& type) {
  const auto [at, isNew] = ids_.try_emplace(type, TypeId(types_.size()));
  if (isNew) types_.push_back(type);
  return at->second;
}

TypeId Types::addStruct(Struct definition) {
  structs_.push_back(std::move(definition));
  return intern({Kind::Struct, {}, static_cast<uint32_t>(structs_.size() - 1)});
}

uint32_t Types::partCount(TypeId id) const {
  return (*this)[id].kind == Kind::Struct ? static_cast<uint32_t>(structOf(id).fields.size()) : (*this)[id].count;
}

TypeId Types::part(TypeId id, uint64_t index) const {
  return (*this)[id].kind == Kind::Struct ? structOf(id).fields[index].type : (*this)[id].element;
}

std::string Types::partName(TypeId id, uint64_t index) const {
  if ((*this)[id].kind == Kind::Struct) return "." + structOf(id).fields[index].name;
  if ((*this)[id].kind == Kind::Vector && index < 4) return {'.', "xyzw"[index]};
  return fmt::format("[{}]", index);
}

TypeId Types::scalarOf(TypeId id) const {
  const Type& type = (*this)[id];
  return type.kind == Kind::Vector || type.kind == Kind::Matrix ? scalarOf(type.element) : id;
}

TypeId Types::withScalar(TypeId shape, TypeId scalar) {
  const Type& type = (*this)[shape];
  if (type.kind != Kind::Vector && type.kind != Kind::Matrix) return scalar;
  return intern({type.kind, withScalar(type.element, scalar), type.count});
}

TypeId Types::differential(TypeId id) {
  const Type& type = (*this)[id];
  if (type.kind == Kind::Struct) return structOf(id).differential;
  if (type.kind != Kind::Array) return isFloat(scalarOf(id)) ? id : TypeId();
  const TypeId element = differential(type.element);
  return element ? array(element, type.count) : TypeId();
}

bool Types::hidesDerivatives(TypeId id) const {
  if ((*this)[id].kind != Kind::Struct || !structOf(id).zero) return false;
  // Beside the derivatives of its fields, a type that is its own differential has only what is `no_diff`.
  const auto hasDerivative = [](const Field& field) { return field.derivative.has_value(); };
  return structOf(id).differential != id || std::ranges::none_of(structOf(id).fields, hasDerivative);
}

bool Types::isPointerLike(TypeId id) const {
  while ((*this)[id].kind == Kind::Array) id = (*this)[id].element;
  return (*this)[id].kind == Kind::Struct && structOf(id).pointerLike;
}

}  // namespace ombre::ir
