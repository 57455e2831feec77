// A struct whose Differential is more than the derivatives of its fields, such as a rotation with an angle for one.
//
// The struct gets hidden floats, its carriers, one for each further scalar of the differential. Their values are zero,
// and their tangents and adjoints are that differential, so they follow it through branches, loops and arrays as any
// float's do. An integer travels in pieces small enough to be exact. A last carrier tells a differential of all zeros
// from none at all, which is `dzero()`.
//
// Adjoints that meet are added float by float. So where the struct has a `dadd` of its own, none may meet: each read of
// it splits its carriers in two, behind a backward rule that calls `dadd`.

#include <fmt/format.h>

#include <algorithm>

#include "middle/flatten/flattener.h"

namespace ombre::flatten {

using ir::Op;
using ir::TypeId;
using ir::Value;

/// What holds a primal's derivative between markers: with carriers, a value of the primal's own type.
TypeId Flattener::carriedType(TypeId primal, TypeId differential) {
  return items_.holdsOwnDifferential(primal) ? primal : differential;
}

Item Flattener::toCarried(TypeId primal, const Item& differential) {
  return items_.holdsOwnDifferential(primal) ? carry(primal, differential) : differential;
}

Item Flattener::fromCarried(TypeId primal, const Item& carried, uint32_t level) {
  return items_.holdsOwnDifferential(primal) ? uncarry(types_.differential(primal), carried, level) : carried;
}

void Flattener::encode(const ir::Struct& owner, const Item& part, bool isWhole, std::vector<Value>& carriers) {
  if (ir::isFloat(part.type)) {
    carriers.push_back(items_.pack(part));
  } else if (ir::isScalar(part.type) && owner.add) {
    const TypeId word = ir::bitWidth(part.type) > 32 ? ir::kU64 : ir::kU32;
    const Value bits = b_.convert(word, items_.pack(part));
    for (uint32_t at = 0; at < ir::bitWidth(part.type); at += kCarriedBits) {
      const Value shifted = b_.binary(Op::Shr, bits, b_.u32(at));
      carriers.push_back(b_.convert(ir::kF32, b_.binary(Op::And, shifted, b_.number(word, (1U << kCarriedBits) - 1))));
    }
  }
  for (uint32_t i = 0; types_.isAggregate(part.type) && i < types_.partCount(part.type); ++i)
    if (!isWhole || !owner.hasFieldFor(i)) encode(owner, items_.part(part, i), false, carriers);
}

Item Flattener::decode(const ir::Struct& owner, TypeId part, bool isWhole, std::span<const Leaf>& carriers) {
  const auto next = [&] { return std::exchange(carriers, carriers.subspan(1)).front().value; };
  if (ir::isFloat(part)) return items_.scalar(next());
  if (ir::isScalar(part) && owner.add) {
    const TypeId word = ir::bitWidth(part) > 32 ? ir::kU64 : ir::kU32;
    Value bits = b_.zero(word);
    for (uint32_t at = 0; at < ir::bitWidth(part); at += kCarriedBits) {
      const Value piece = b_.convert(word, next());
      bits = b_.binary(Op::Or, bits, b_.binary(Op::Shl, piece, b_.u32(at)));
    }
    return items_.scalar(b_.convert(part, bits));
  }
  if (!types_.isAggregate(part)) return items_.zero(part);
  std::vector<Item> parts;
  for (uint32_t i = 0; i < types_.partCount(part); ++i) {
    const TypeId type = types_.part(part, i);
    parts.push_back(isWhole && owner.hasFieldFor(i) ? items_.zero(type) : decode(owner, type, false, carriers));
  }
  return items_.construct(part, parts);
}

Item Flattener::callOutside(uint32_t level, ir::FunctionId id, Arguments arguments) {
  const Context around = context_;
  context_.levels &= bitOf(level) - 1;
  context_.ofBuffers &= bitOf(level) - 1;
  const Item result = call(id, arguments);
  context_ = around;
  return result;
}

/// The differential that one struct's carriers hold.
Item Flattener::decode(const Item& carried, uint32_t level) {
  const ir::Struct& definition = types_.structOf(carried.type);
  std::span<const Leaf> carriers = items_.carriersOf(carried);
  Value isAbsent = b_.boolean(true);
  for (const Leaf& each : carriers)
    isAbsent = b_.binary(Op::And, isAbsent, b_.compare(Op::Eq, each.value, b_.like(each.value, 0)));
  const Item present = decode(definition, definition.differential, true, carriers);
  return items_.select(isAbsent, callOutside(level, definition.zero, {}), present);
}

Item Flattener::carry(TypeId primal, const Item& differential) {
  if (ir::isFloat(primal)) return items_.scalar(b_.convert(primal, items_.pack(differential)));
  if (!types_.isAggregate(primal)) return items_.zero(primal);
  if (types_[primal].kind != ir::Kind::Struct)
    return items_.build(primal, [&](Value i) { return carry(types_[primal].element, items_.part(differential, i)); });

  const ir::Struct& definition = types_.structOf(primal);
  const Item made = items_.build(primal, [&](Value i) {
    const ir::Field& field = definition.fields[b_.body()[i].imm];
    return field.derivative ? carry(field.type, items_.part(differential, *field.derivative)) : items_.zero(field.type);
  });
  if (!definition.zero) return made;
  std::vector<Value> carriers;
  encode(definition, differential, true, carriers);
  carriers.push_back(b_.number(ir::kF32, 1));
  for (size_t i = 0; i < carriers.size(); ++i) items_.carriersOf(made)[i].value = carriers[i];
  return made;
}

Item Flattener::uncarry(TypeId differential, const Item& carried, uint32_t level) {
  if (ir::isFloat(carried.type)) return items_.scalar(b_.convert(differential, items_.pack(carried)));
  if (!types_.isAggregate(carried.type)) return items_.zero(differential);
  if (types_[carried.type].kind != ir::Kind::Struct) {
    return items_.build(differential,
                        [&](Value i) { return uncarry(types_[differential].element, items_.part(carried, i), level); });
  }
  const ir::Struct& definition = types_.structOf(carried.type);
  const Item own = definition.zero ? decode(carried, level) : items_.zero(differential);
  if (types_[differential].kind != ir::Kind::Struct) return own;
  return items_.build(differential, [&](Value i) {
    const auto part = static_cast<uint32_t>(b_.body()[i].imm);
    const auto field = std::ranges::find(definition.fields, std::optional(part), &ir::Field::derivative);
    if (field == definition.fields.end()) return items_.part(own, part);
    const auto index = static_cast<uint32_t>(field - definition.fields.begin());
    return uncarry(types_.part(differential, part), items_.part(carried, index), level);
  });
}

/// A buffer or groupshared memory holds the derivatives of fields alone.
void Flattener::requireRoomInMemory(TypeId type) {
  if (!items_.holdsOwnDifferential(type)) return;
  if (types_[type].kind == ir::Kind::Array) return requireRoomInMemory(types_[type].element);
  const ir::Struct& definition = types_.structOf(type);
  for (const ir::Field& field : definition.fields) requireRoomInMemory(field.type);
  if (!types_.hidesDerivatives(type)) return;
  throw Refusal(b_.origin.loc,
                fmt::format("the Differential of `{}` is more than the derivatives of its fields, so this "
                            "memory has no room for it; keep plain numbers there, and make the value "
                            "from those with a custom rule",
                            definition.name));
}

/// A value that may be read more than once waits in a place, if its reads must split it.
Item Flattener::remembered(const Item& item) {
  if (!item.type || item.kind != Item::Kind::Data || !isSummedByRule(item.type)) return item;
  const Item place = items_.allocate(item.type);
  items_.store(place, item);
  return place;
}

Item Flattener::takeCopy(const Item& place) {
  const Item data = items_.load(place);
  const auto isStopped = [](const Leaf& leaf) { return static_cast<bool>(leaf.stops); };
  if (place.kind != Item::Kind::Local || std::ranges::any_of(place.leaves, isStopped)) return data;
  if ((context_.levels & context_.reversed) != bitOf(context_.innermost())) {
    throw Refusal(b_.origin.loc,
                  "this value has a `dadd` of its own, so bwd_diff cannot go through a derivative of it");
  }
  const Item copy = items_.allocate(place.type);
  items_.store(copy, data);
  joinAdjoints(place, copy);
  return items_.load(copy);
}

/// The two places hold one value. Each gets carriers of its own, whose adjoints `dadd` sums.
void Flattener::joinAdjoints(const Item& first, const Item& second) {
  if (!items_.holdsOwnDifferential(first.type, true)) return;
  const auto joinParts = [&](Value i) { joinAdjoints(items_.access(first, i), items_.access(second, i)); };
  if (types_[first.type].kind == ir::Kind::Array) return b_.repeat(types_[first.type].count, joinParts);
  const ir::Struct& definition = types_.structOf(first.type);
  for (uint32_t i = 0; i < definition.fields.size(); ++i) joinParts(b_.u32(i));
  if (!definition.add) return;

  const uint32_t level = context_.innermost();
  const size_t count = items_.carriersOf(first).size();
  const Item sum = items_.allocateZeroed(first.type, Items::Home::Vars);
  const std::array terms{items_.allocateZeroed(first.type, Items::Home::Vars),
                         items_.allocateZeroed(first.type, Items::Home::Vars)};
  for (size_t i = 0; i < count; ++i) diffOut(items_.load(items_.carrier(first, i)), items_.carrier(sum, i), {level});
  b_.region(Op::BackwardRule, {}, level, [&] {
    const std::array both{decode(items_.load(terms[0]), level), decode(items_.load(terms[1]), level)};
    items_.store(sum, carry(first.type, callOutside(level, definition.add, both)));
  });
  for (size_t i = 0; i < count; ++i) {
    const Item value = items_.load(items_.carrier(first, i));
    items_.store(items_.carrier(first, i), diffIn(value, items_.carrier(terms[0], i), {level}));
    items_.store(items_.carrier(second, i), diffIn(value, items_.carrier(terms[1], i), {level}));
  }
}

}  // namespace ombre::flatten
