#include <algorithm>
#include <functional>

#include "base/limits.h"
#include "front/sema/solver.h"

namespace ombre::sema {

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
  for (Decl* field : model_.define(type->decl)->fields) result.push_back(typeOf({field, type->args}));
  return result;
}

Layout Solver::layout(Type type, SourceLoc loc, Callback<std::optional<Layout>(Type)> special) {
  std::unordered_map<Type, Layout> known;
  const std::function<Layout(Type)> measure = [&](Type part) {
    if (const auto found = known.find(part); found != known.end()) return found->second;
    const Deeper deeper(model_, loc);
    const std::optional<Layout> given = special(part);
    const Layout whole = given ? *given : layoutFromParts(part, loc, measure);
    if (whole.size >= limits::kBufferTypeBytes)
      fail(loc, "`{}` reaches the limit of {} bytes", spell(part), limits::kBufferTypeBytes);
    return known[part] = whole;
  };
  return measure(type);
}

Layout Solver::layoutFromParts(Type type, SourceLoc loc, Callback<Layout(Type)> measure) {
  switch (type->kind) {
    case TypeKind::Scalar: {
      if (type->scalar == ir::kVoid) return {};
      const uint64_t size = (ir::bitWidth(type->scalar) + 7) / 8;
      return {size, size};
    }
    case TypeKind::Null:
    case TypeKind::Pointer: return {8, 8};
    case TypeKind::Enum: return measure(model_.resolve(type->decl)->type);
    case TypeKind::Vector:
    case TypeKind::Matrix:
    case TypeKind::Array: {
      if (isUnsized(type)) break;
      const Layout element = measure(type->element());
      uint64_t count = 1;
      for (const Type size : TypeSpan(type->args).subspan(1)) count *= size->bits;
      return {count == 0 ? 0 : element.stride() * (count - 1) + element.size, element.alignment};
    }
    case TypeKind::Struct:
      if (type->decl->marked("__resource")) break;
      if (type->decl->definition == Progress::Begun) fail(loc, "the size of `{}` depends on itself", spell(type));
      [[fallthrough]];
    case TypeKind::Tuple:
    case TypeKind::Pack: {
      Layout whole;
      for (const Type each : fieldTypes(type)) whole.append(measure(each));
      return whole;
    }
    default: break;
  }
  fail(loc, "`{}` has no size in bytes", spell(type));
}

}  // namespace ombre::sema
