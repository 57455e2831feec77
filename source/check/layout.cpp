#include <algorithm>

#include "check/solver.h"

namespace ombre::check {

uint64_t Layout::append(Layout part) {
  const uint64_t offset = Layout{size, part.alignment}.stride();
  size = offset + part.size;
  alignment = std::max(alignment, part.alignment);
  return offset;
}

Types Solver::fieldTypes(Type type) {
  if (type->is(TypeKind::Tuple)) type = type->element();
  if (type->is(TypeKind::Pack)) return type->args;
  Types result;
  for (Decl* field : program_.define(type->decl)->fields) result.push_back(typeOf({field, type->args}));
  return result;
}

Layout Solver::layout(Type type, SourceLoc loc, Callback<std::optional<Layout>(Type)> special) {
  const Deeper deeper(program_, loc);
  if (const std::optional<Layout> given = special(type)) return *given;
  switch (type->kind) {
    case TypeKind::Scalar: {
      if (type->scalar == ir::kVoid) return {};
      const uint64_t size = (ir::bitWidth(type->scalar) + 7) / 8;
      return {size, size};
    }
    case TypeKind::Null:
    case TypeKind::Pointer: return {8, 8};
    case TypeKind::Enum: return layout(program_.resolve(type->decl)->type, loc, special);
    case TypeKind::Vector:
    case TypeKind::Matrix:
    case TypeKind::Array: {
      if (isUnsized(type)) break;
      const Layout element = layout(type->element(), loc, special);
      uint64_t count = 1;
      for (const Type size : TypeSpan(type->args).subspan(1)) count *= size->bits;
      return {count == 0 ? 0 : element.stride() * (count - 1) + element.size, element.alignment};
    }
    case TypeKind::Struct:
      if (type->decl->marked("__resource")) break;
      [[fallthrough]];
    case TypeKind::Tuple:
    case TypeKind::Pack: {
      Layout whole;
      for (const Type each : fieldTypes(type)) whole.append(layout(each, loc, special));
      return whole;
    }
    default: break;
  }
  fail(loc, "`{}` has no size in bytes", spell(type));
}

}  // namespace ombre::check
