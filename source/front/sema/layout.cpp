#include <algorithm>
#include <functional>

#include "base/limits.h"
#include "front/sema/solver.h"

namespace ombre::sema {

namespace {

using layout::Footprint;
using layout::Rules;

/// As slangc measures in each named layout. Under std430 it stops at the last member.
constexpr std::pair<std::string_view, Measure> kNamedMeasures[] = {
    {"Std140DataLayout", {Rules::Std140, 4}},  {"Std430DataLayout", {Rules::Std430, 4}},
    {"DefaultDataLayout", {Rules::Scalar, 4}}, {"DefaultPushConstantDataLayout", {Rules::Scalar, 4}},
    {"ScalarDataLayout", {Rules::Scalar, 1}},  {"CDataLayout", {Rules::C, 1}},
};

}  // namespace

Types Solver::fieldTypes(Type type) {
  if (type->is(TypeKind::Tuple)) type = type->element();
  if (type->is(TypeKind::Pack)) return type->args;
  Types result;
  for (Decl* field : model_.define(type->decl)->fields) {
    Type& each = result.emplace_back(typeOf({field, type->args}));
    if (field->has(Modifier::RowMajor)) each = types_.withOrder(each, ir::MatrixOrder::RowMajor);
    if (field->has(Modifier::ColumnMajor)) each = types_.withOrder(each, ir::MatrixOrder::ColumnMajor);
  }
  return result;
}

Footprint Solver::footprint(TypeSpan arguments, SourceLoc loc) {
  const auto isNamed = [&](const auto& each) { return model_.isCore(arguments.back(), each.first); };
  const auto* named = std::ranges::find_if(kNamedMeasures, isNamed);
  if (arguments.size() > 1 && named == std::end(kNamedMeasures))
    fail(loc, "`{}` is not a layout; use one such as Std430DataLayout", spell(arguments[1]));
  const Measure measure = arguments.size() > 1 ? named->second : Measure();
  const Footprint whole = footprint(arguments[0], loc, measure, [](Type) { return std::nullopt; });
  return {measure.rules == Rules::Std430 ? whole.size - whole.tail : whole.size, whole.alignment};
}

Footprint Solver::footprint(Type type, SourceLoc loc, Measure measure,
                            Callback<std::optional<Footprint>(Type)> special) {
  std::unordered_map<Type, Footprint> known;
  const std::function<Footprint(Type)> ofPart = [&](Type part) {
    if (const auto found = known.find(part); found != known.end()) return found->second;
    const Deeper deeper(model_, loc);
    const std::optional<Footprint> given = special(part);
    const Footprint whole = given ? *given : footprintFromParts(part, loc, measure, ofPart);
    if (whole.size >= limits::kBufferTypeBytes)
      fail(loc, "`{}` reaches the limit of {} bytes", spell(part), limits::kBufferTypeBytes);
    return known[part] = whole;
  };
  return ofPart(type);
}

Footprint Solver::footprintFromParts(Type type, SourceLoc loc, Measure measure, Callback<Footprint(Type)> ofPart) {
  switch (type->kind) {
    case TypeKind::Scalar:
      if (type->scalar == ir::kVoid) return {};
      return layout::ofScalar(type->scalar == ir::kBool ? measure.boolBytes : ir::bitWidth(type->scalar) / 8);
    case TypeKind::Null:
    case TypeKind::Pointer: return layout::ofScalar(layout::kPointerBytes);
    case TypeKind::Enum: return ofPart(model_.resolve(type->decl)->type);
    case TypeKind::Vector: return layout::ofVector(ofPart(type->element()).size, type->args[1]->bits, measure.rules);
    case TypeKind::Matrix: {
      const bool byColumns =
          (orderOf(type) == ir::MatrixOrder::Default ? measure.order : orderOf(type)) == ir::MatrixOrder::ColumnMajor;
      const Footprint stored =
          layout::ofVector(ofPart(type->element()).size, type->args[byColumns ? 1 : 2]->bits, measure.rules);
      return layout::ofArray(stored, type->args[byColumns ? 2 : 1]->bits, measure.rules);
    }
    case TypeKind::Array:
      if (isUnsized(type)) break;
      return layout::ofArray(ofPart(type->element()), type->args[1]->bits, measure.rules);
    case TypeKind::Struct:
      if (type->decl->marked("__resource")) break;
      if (type->decl->definition == Progress::Begun) fail(loc, "the size of `{}` depends on itself", spell(type));
      [[fallthrough]];
    case TypeKind::Tuple:
    case TypeKind::Pack: {
      layout::StructPacker packer(measure.rules);
      for (const Type each : fieldTypes(type)) packer.add(ofPart(each));
      return packer.whole();
    }
    default: break;
  }
  fail(loc, "`{}` has no size in bytes", spell(type));
}

}  // namespace ombre::sema
