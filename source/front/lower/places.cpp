#include <algorithm>

#include "front/lower/body.h"

namespace ombre::lower {

using sema::TypeKind;

Place BodyLowering::inMemory(Type type, ir::Value address) {
  return {.type = type, .value = address, .kind = Place::Kind::Address, .stored = b_.pointee(address) != types_(type)};
}

Place BodyLowering::temporary(Type type) {
  refuseSpecialisedLength(type, b_.origin.loc);
  return type->is(ir::kVoid) ? Place{type} : Place{type, b_.var(types_(type)), Place::Kind::Address};
}

Place BodyLowering::part(const Place& whole, ir::Value index, Type type) {
  Place result{.type = type,
               .value = whole.value,
               .kind = whole.kind,
               .detached = whole.detached,
               .refusesDerivative = whole.refusesDerivative};
  if (TypeLowering::isTransparent(whole.type)) {
    result = whole;
    result.type = type;
  } else if (type->is(ir::kVoid)) {
    return {type};
  } else if (whole.type->is(TypeKind::Array) && whole.type->args[1] == model_.types.integer(0)) {
    return {type, b_.zero(types_(type))};
  } else if (whole.kind == Place::Kind::Value) {
    result.value = b_.append(ir::Op::Extract, types_(type), {whole.value, index});
  } else if (whole.kind == Place::Kind::Address) {
    result.value = b_.access(whole.value, index);
    result.stored = whole.stored && b_.pointee(result.value) != types_(type);
  } else if (whole.kind == Place::Kind::Swizzle && known(index) && *known(index) < whole.expr->components.size()) {
    result = component(whole, *known(index), whole.operands[0]);
    if (whole.detached) result.detached = whole.detached;
  } else {
    result.kind = Place::Kind::Part;
    result.value = index;
    result.operands = {whole};
  }
  return result;
}

Place BodyLowering::field(const Expr& expr, Type type) {
  const Place whole = evaluate(*expr.operand());
  Place place = part(whole, b_.u32(expr.index), type);
  if (whole.type->is(TypeKind::Struct) && whole.type->decl->marked("__values_and_gradients") && expr.index <= 1 &&
      !decl_->isBuiltIn()) {
    const auto half = [&](uint32_t i) { return load(part(whole, b_.u32(i), solver_.fieldTypes(whole.type)[i])); };
    b_.append(ir::Op::WithGradients, ir::kVoid, {half(0), half(1), b_.boolean(expr.index == 1)});
  }
  if (type->is(ir::kVoid) || !types_.mayHaveDerivative(types_(type))) return place;
  // A shader parameter has no derivative to lose.
  if (place.kind == Place::Kind::Address && b_.types()[b_.type(place.value)].space == ir::Space::Uniform) return place;
  const bool saysNoDiff = expr.ref.decl != nullptr && expr.ref.decl->has(sema::Modifier::NoDiff);
  const bool wasKept = !place.detached;
  if (saysNoDiff) {
    place.detached = ir::Marker{};
  } else if (wasKept && isDifferentiated_ && !decl_->isBuiltIn() && sema::Solver(model_, decl_).dropsDerivative(expr)) {
    place.detached = {.cut = ir::Cut::PlainType, .subject = types_(whole.type).index};
  }
  if (wasKept && place.detached && !decl_->isConstructor()) place.refusesDerivative = true;
  return place;
}

Place BodyLowering::accessor(const Expr& expr, Type type) {
  Place place{.type = type, .kind = Place::Kind::Accessor, .expr = &expr};
  place.property = {expr.ref.decl, solver_.substitute(expr.ref.args, args_, element_)};
  for (const Expr* each : expr.operands) {
    const bool isThis = place.operands.empty() && expr.ref.decl->signature.hasThis;
    place.operands.push_back(isThis ? evaluate(*each) : loaded(evaluate(*each)));
  }
  const bool hasOnlyRef = expr.ref.decl->first("ref") != nullptr &&
                          (expr.ref.decl->first("get") == nullptr || !expr.ref.decl->first("ref")->intrinsic.empty());
  return hasOnlyRef ? callAccessor(place, "ref") : place;
}

Place BodyLowering::callAccessor(const Place& place, std::string_view name, Places extra) {
  Decl* accessor = place.property.decl->first(name);
  if (accessor == nullptr) sema::fail(place.expr->loc, "`{}` has no `{}`", nameOf(*place.property.decl), name);
  extra.insert(extra.begin(), place.operands.begin(), place.operands.end());
  return invoke({.ref = {accessor, place.property.args}, .direct = place.expr->direct}, extra);
}

Place BodyLowering::component(const Place& swizzle, uint32_t which, const Place& whole) {
  const uint32_t position = swizzle.expr->components[which];
  if (whole.type->is(TypeKind::Tuple)) return part(whole, b_.u32(position), whole.type->element()->args[position]);
  const Type scalar = whole.type->element();
  const bool isMatrix = whole.type->is(TypeKind::Matrix);
  if (position % 4 >= whole.type->args.back()->bits || (isMatrix && position / 4 >= whole.type->args[1]->bits))
    sema::fail(swizzle.expr->loc, "`{}` has no such component", spell(whole.type));
  if (!isMatrix) return part(whole, b_.u32(position), scalar);
  const Place row =
      part(whole, b_.u32(position / 4), model_.types.make(TypeKind::Vector, {scalar, whole.type->args[2]}));
  return part(row, b_.u32(position % 4), scalar);
}

/// Why a parameter or a result has no derivative, if it has none.
std::optional<ir::Marker> BodyLowering::cutOf(const Decl* declared, Type type, bool differentiable) {
  if (declared != nullptr && declared->has(sema::Modifier::NoDiff)) return ir::Marker{};
  if (differentiable || !isDifferentiated_ || type->is(ir::kVoid) || !types_.mayHaveDerivative(types_(type)))
    return std::nullopt;
  const bool isPlain = solver_.differentiability(type) == sema::Differentiable::No;
  return ir::Marker{.cut = isPlain ? ir::Cut::PlainType : ir::Cut::Generic, .subject = types_(type).index};
}

ir::Value BodyLowering::detach(ir::Value value, ir::Marker why) {
  const bool counts =
      isDifferentiated_ || ir::countsInAnyFunction(why.cut) || (isInlined() && why.cut == ir::Cut::Operation);
  const bool matters =
      counts && value && b_.body().op(value) != ir::Op::Const && types_.mayHaveDerivative(b_.type(value));
  return matters ? b_.append(ir::Op::Detach, b_.type(value), {value}, why.pack()) : value;
}

ir::Value BodyLowering::load(const Place& place) {
  const sema::Override at(b_.origin.loc, place.loc ? place.loc : b_.origin.loc);
  if (place.type != nullptr) refuseSpecialisedLength(place.type, b_.origin.loc);
  ir::Value value = place.value;
  switch (place.kind) {
    case Place::Kind::Value: break;
    case Place::Kind::Address:
      value = b_.load(place.value);
      if (place.stored) value = fromStored(value, place.type);
      break;
    case Place::Kind::Part:
      value = b_.append(ir::Op::Extract, types_(place.type), {load(place.operands[0]), place.value});
      break;
    case Place::Kind::Swizzle: {
      const Place whole = loaded(place.operands[0]);
      value = build(types_(place.type), [&](uint32_t i) { return component(place, i, whole).value; });
      break;
    }
    case Place::Kind::Bits: value = loadBits(place); break;
    case Place::Kind::Accessor: value = loadAs(callAccessor(place, "get"), place.type); break;
    case Place::Kind::Gather:
      value = build(types_(place.type), [&](uint32_t i) { return load(place.operands[i]); });
      break;
  }
  return place.detached ? detach(value, *place.detached) : value;
}

/// The place as an address, if it lies in what a built-in `ref` accessor gives.
Place BodyLowering::byReference(const Place& place) {
  if (place.kind == Place::Kind::Accessor && place.property.decl->isBuiltIn() && place.property.decl->first("ref"))
    return callAccessor(place, "ref");
  if (place.kind != Place::Kind::Part) return place;
  const Place whole = byReference(place.operands[0]);
  return whole.kind == Place::Kind::Address ? part(whole, place.value, place.type) : place;
}

void BodyLowering::store(const Place& place, ir::Value value) {
  // The body of a function with a rule was not written to be differentiated.
  if (place.refusesDerivative && isDifferentiated_ && !decl_->isBuiltIn() && !function_.hasRule())
    value = detach(value, {.cut = ir::Cut::Assignment});
  else if (place.detached)
    value = detach(value, *place.detached);
  const auto changeCopy = [&](Callback<void(const Place&)> change) {
    const Place whole = byReference(place.operands[0]);
    if (whole.kind == Place::Kind::Address) return change(whole);
    const Place copy = temporary(whole.type);
    store(copy, load(whole));
    change(copy);
    store(whole, load(copy));
  };
  switch (place.kind) {
    case Place::Kind::Value: return;
    case Place::Kind::Address:
      if (b_.types()[b_.type(place.value)].space == ir::Space::Uniform)
        sema::fail(b_.origin.loc, "this memory is read-only");
      return b_.store(place.value, place.stored ? toStored(value, place.type) : value);
    case Place::Kind::Part:
      return changeCopy([&](const Place& whole) { store(part(whole, place.value, place.type), value); });
    case Place::Kind::Swizzle:
      return changeCopy([&](const Place& whole) {
        for (uint32_t i = 0; i < place.expr->components.size(); ++i)
          store(component(place, i, whole), extract(value, i));
      });
    case Place::Kind::Bits: return storeBits(place, value);
    case Place::Kind::Accessor:
      if (place.property.decl->first("set") == nullptr) return store(callAccessor(place, "ref"), value);
      callAccessor(place, "set", {{place.type, value}});
      return;
    case Place::Kind::Gather:
      for (size_t i = 0; i < place.operands.size(); ++i) store(place.operands[i], extract(value, i));
  }
}

ir::Value BodyLowering::loadBits(const Place& place) {
  const sema::Bits bits = place.expr->ref.decl->bits;
  const ir::TypeId type = types_(place.type);
  const ir::Value word = load(place.operands[0]);
  const ir::Value low = convert(emit(ir::Op::Shr, b_.type(word), {word, b_.u32(bits.offset)}), type);
  // Up and down again clears the other bits, or fills them with the sign.
  const ir::Value spare = b_.u32(ir::bitWidth(type) - bits.width);
  return emit(ir::Op::Shr, type, {emit(ir::Op::Shl, type, {low, spare}), spare});
}

void BodyLowering::storeBits(const Place& place, ir::Value value) {
  const sema::Bits bits = place.expr->ref.decl->bits;
  const ir::Value word = load(place.operands[0]);
  const ir::TypeId type = b_.type(word);
  const uint64_t mask = (UINT64_MAX >> (64 - bits.width)) << bits.offset;
  const auto masked = [&](ir::Value each, uint64_t kept) {
    return emit(ir::Op::And, type, {each, b_.constant(ir::Scalar::ofInteger(type, kept))});
  };
  const ir::Value moved = emit(ir::Op::Shl, type, {convert(value, type), b_.u32(bits.offset)});
  store(place.operands[0], emit(ir::Op::Or, type, {masked(word, ~mask), masked(moved, mask)}));
}

ir::Value BodyLowering::addressOf(const Expr& expr, Type pointer) {
  const Place place = evaluate(expr);
  const bool isInMemory =
      place.kind == Place::Kind::Address && b_.types()[b_.type(place.value)].space != ir::Space::Local;
  if (!isInMemory)
    sema::fail(b_.origin.loc,
               "only what is in a buffer, behind a pointer or groupshared has an address; pass this as `inout`");
  if (b_.type(place.value) == types_(pointer)) return place.value;
  // It passes for a pointer until calls are inlined, when its true space is known again.
  return b_.append(ir::Op::Offset, types_(pointer), {place.value, b_.i32(0)});
}

}  // namespace ombre::lower
