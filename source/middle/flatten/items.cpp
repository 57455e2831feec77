#include "middle/flatten/items.h"

#include <algorithm>

#include "base/diagnostics.h"
#include "ir/effects.h"

namespace ombre::flatten {

using ir::Op;
using ir::TypeId;
using ir::Value;

Item Items::make(Item::Kind kind, TypeId type, size_t leaves) {
  Leaf* const storage = std::pmr::polymorphic_allocator<Leaf>(&arena_).allocate(leaves);
  std::uninitialized_value_construct_n(storage, leaves);
  return {kind, type, {storage, leaves}};
}

Item Items::scalar(Value value) {
  const Item item = make(Item::Kind::Data, b_.type(value), 1);
  item.leaves[0].value = value;
  return item;
}

Item Items::carrier(const Item& place, size_t index) {
  const size_t leaf = shapeOf(place.type).fieldStarts.back() + index;
  if (place.kind != Item::Kind::Local) return scalar(place.leaves[leaf].value).as(place.kind);
  return {place.kind, shapeOf(place.type).leaves[leaf].scalar, place.leaves.subspan(leaf, 1)};
}

Item Items::fromLeaves(TypeId type, Callback<Value(size_t)> leaf) {
  const Item item = make(Item::Kind::Data, type, shapeOf(type).leaves.size());
  for (size_t i = 0; i < item.leaves.size(); ++i) item.leaves[i].value = leaf(i);
  return item;
}

Item Items::zero(TypeId type) {
  if (shapes_.hasArray(type)) return load(allocateZeroed(type, Home::Cells));
  const Shape& shape = shapeOf(type);
  return fromLeaves(type, [&](size_t i) { return b_.zero(shape.leaves[i].scalar); });
}

const Item& Items::asData(const Item& item) const {
  if (item.kind == Item::Kind::Data) return item;
  throw Refusal(b_.origin.loc, "the address of a local variable cannot be kept; pass the variable as `inout`");
}

std::span<Leaf> Items::leavesOf(const Item& data) {
  if (!asData(data).unread) return data.leaves;
  return build(data.type, [&](Value index) { return part(data, index); }).leaves;
}

Item Items::duplicate(const Item& data) {
  const std::span<Leaf> leaves = leavesOf(data);
  const Item copy = make(Item::Kind::Data, data.type, leaves.size());
  std::ranges::copy(leaves, copy.leaves.begin());
  return copy;
}

Item Items::construct(TypeId type, std::span<const Item> parts) {
  if (types_[type].kind == ir::Kind::Array) {
    const Item place = allocate(type);
    for (uint32_t i = 0; i < parts.size(); ++i) store(access(place, i), parts[i]);
    return place.as(Item::Kind::Data);
  }
  const Item whole = make(Item::Kind::Data, type, shapeOf(type).leaves.size());
  auto next = whole.leaves.begin();
  for (const Item& each : parts) next = std::ranges::copy(leavesOf(each), next).out;
  if (next != whole.leaves.end()) std::ranges::copy(zero(type).leaves.last(whole.leaves.end() - next), next);
  return whole;
}

Item Items::build(TypeId type, Callback<Item(Value index)> make) {
  if (types_[type].kind == ir::Kind::Array) {
    if (types_[type].count == 0)
      throw Refusal(b_.origin.loc, "an array of unknown length cannot be copied; read its elements one by one");
    const Item place = allocate(type);
    b_.repeat(types_[type].count, [&](Value index) { store(access(place, index), make(index)); });
    return place.as(Item::Kind::Data);
  }
  std::vector<Item> parts(types_.partCount(type));
  for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = make(b_.u32(i));
  return construct(type, parts);
}

Item Items::narrow(const Item& whole, Value index) {
  const ir::Type& type = types_[whole.type];
  const std::optional<ir::Scalar> known = b_.constantOf(index);
  Item item = whole;
  item.type = types_.part(whole.type, known ? known->bits : 0);
  if (type.kind == ir::Kind::Struct) {
    const uint32_t* const starts = &shapeOf(whole.type).fieldStarts[b_.body()[index].imm];
    item.leaves = whole.leaves.subspan(starts[0], starts[1] - starts[0]);
    return item;
  }
  index = b_.convert(ir::kU32, index);
  const std::vector<LeafType>& leaves = shapeOf(item.type).leaves;
  if (type.kind == ir::Kind::Array) {
    item.leaves = make(item.kind, item.type, leaves.size()).leaves;
    for (size_t i = 0; i < leaves.size(); ++i) {
      item.leaves[i] = whole.leaves[i];
      item.leaves[i].offset = b_.add(whole.leaves[i].offset, b_.mul(index, b_.u32(std::max(leaves[i].count, 1U))));
    }
  } else if (known && !whole.choice) {
    item.leaves = whole.leaves.subspan(std::min<uint64_t>(known->bits, type.count - 1) * leaves.size(), leaves.size());
  } else {
    item.choice = whole.choice ? b_.add(b_.mul(whole.choice, b_.u32(type.count)), index) : index;
    item.choices *= type.count;
  }
  return item;
}

Item Items::part(const Item& data, Value index) {
  if (data.unread) return loadMemory(b_.access(data.unread, index));
  const Item narrowed = narrow(data, index);
  if (!narrowed.choice && types_[data.type].kind != ir::Kind::Array) return narrowed;
  const std::vector<LeafType>& leaves = shapeOf(narrowed.type).leaves;
  const Item item = make(Item::Kind::Data, narrowed.type, leaves.size());
  for (size_t i = 0; i < leaves.size(); ++i)
    item.leaves[i] = leaves[i].count != 0 ? narrowed.leaves[i] : Leaf{readChoice(narrowed, i)};
  return item;
}

Item Items::select(Value condition, const Item& first, const Item& second) {
  const Item place = allocate(first.type);
  b_.branch(
      condition, [&] { store(place, first); }, [&] { store(place, second); });
  return load(place);
}

Value Items::pack(const Item& data) {
  if (!types_.isAggregate(data.type)) return leavesOf(data)[0].value;
  std::vector<Value> parts(types_.partCount(data.type));
  for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = pack(part(data, i));
  return b_.emit(Op::Construct, data.type, parts);
}

Item Items::unpack(Value value) {
  const TypeId type = b_.type(value);
  if (!types_.isAggregate(type)) return scalar(value);
  std::vector<Item> parts(types_.partCount(type));
  for (uint32_t i = 0; i < parts.size(); ++i)
    parts[i] = unpack(b_.emit(Op::Extract, types_.part(type, i), {value, b_.u32(i)}));
  return construct(type, parts);
}

Leaf Items::newVar(LeafType type) {
  const TypeId held = type.count == 0 ? type.scalar : types_.array(type.scalar, type.count);
  const Value var = b_.variable(held);
  return {var, {}, type.count == 0 ? Value() : b_.u32(0), true};
}

Item Items::allocate(TypeId type, Home home) {
  const std::vector<LeafType>& leaves = shapeOf(type).leaves;
  const Item place = make(Item::Kind::Local, type, leaves.size());
  for (size_t i = 0; i < leaves.size(); ++i) {
    const bool inCell = home == Home::Cells && leaves[i].count == 0;
    place.leaves[i] = inCell ? Leaf{{}, b_.declare(b_.zero(leaves[i].scalar))} : newVar(leaves[i]);
  }
  return place;
}

Item Items::allocateZeroed(TypeId type, Home home) {
  const Item place = allocate(type, home);
  const std::vector<LeafType>& leaves = shapeOf(type).leaves;
  for (size_t i = 0; i < leaves.size(); ++i) {
    if (!place.leaves[i].inVar) continue;
    b_.repeat(std::max(leaves[i].count, 1U),
              [&](Value index) { b_.store(elementAddress(place.leaves[i], index), b_.zero(leaves[i].scalar)); });
  }
  return place;
}

TypeId Items::heldBy(const Item& place) const {
  return place.kind == Item::Kind::Data ? types_[place.type].element : place.type;
}

Value Items::addressOf(const Item& place) {
  const Leaf& leaf = place.leaves[0];
  if (place.kind == Item::Kind::Data) return leaf.value;
  if (place.kind == Item::Kind::Local && leaf.inVar && !place.choice) return elementAddress(leaf, {});
  throw InternalError("this place has no address", b_.origin.loc);
}

Item Items::access(const Item& place, Value index) {
  if (place.kind == Item::Kind::Data) {
    const Item inner = scalar(b_.access(addressOf(place), index));
    inner.leaves[0].stops = place.leaves[0].stops;
    return inner;
  }
  if (place.kind == Item::Kind::Alias) return part(place.as(Item::Kind::Data), index).as(Item::Kind::Alias);
  return narrow(place, index);
}

Value Items::elementAddress(const Leaf& leaf, Value index) {
  if (!leaf.offset) return leaf.value;
  return b_.access(leaf.value, index ? b_.add(leaf.offset, index) : leaf.offset);
}

Value Items::read(const Leaf& leaf, Value index) {
  if (leaf.cell) return applyStops(b_.get(leaf.cell), leaf.stops);
  return leaf.inVar ? applyStops(b_.load(elementAddress(leaf, index)), leaf.stops) : leaf.value;
}

void Items::write(const Leaf& leaf, Value value) {
  value = applyStops(value, leaf.stops);
  if (leaf.cell) return b_.set(leaf.cell, value);
  b_.store(elementAddress(leaf, {}), value);
}

Value Items::readChoice(const Item& item, size_t leaf) {
  const size_t width = item.leaves.size() / item.choices;
  Value value = read(item.leaves[leaf]);
  for (uint32_t k = 1; k < item.choices; ++k)
    value = b_.select(b_.compare(Op::Eq, item.choice, b_.u32(k)), read(item.leaves[k * width + leaf]), value);
  return value;
}

void Items::copyArray(const Leaf& to, const Leaf& from, uint32_t count) {
  const auto isWhole = [&](const Leaf& leaf) { return ir::elementCount(types_, b_.body(), leaf.value) == count; };
  if (isWhole(to) && isWhole(from) && !from.stops && !to.stops) {
    if (to.value != from.value) b_.emit(Op::Copy, ir::kVoid, {to.value, from.value});
    return;
  }
  b_.repeat(count, [&](Value index) {
    const Value element = applyStops(read(from, index), to.stops);
    b_.store(elementAddress(to, index), element);
  });
}

Item Items::load(const Item& place) {
  if (place.kind == Item::Kind::Data) return applyStops(loadMemory(addressOf(place)), place.leaves[0].stops);
  if (place.kind == Item::Kind::Alias) return place.as(Item::Kind::Data);
  const std::vector<LeafType>& leaves = shapeOf(place.type).leaves;
  const Item data = make(Item::Kind::Data, place.type, leaves.size());
  for (size_t i = 0; i < leaves.size(); ++i) {
    data.leaves[i] = leaves[i].count == 0 ? Leaf{readChoice(place, i)} : newVar(leaves[i]);
    if (leaves[i].count != 0) copyArray(data.leaves[i], place.leaves[i], leaves[i].count);
  }
  return data;
}

void Items::store(const Item& place, const Item& data) {
  if (place.kind == Item::Kind::Data) return storeMemory(addressOf(place), applyStops(data, place.leaves[0].stops));
  if (place.kind == Item::Kind::Alias) throw InternalError("a store to a constant place", b_.origin.loc);
  const std::span<Leaf> from = leavesOf(data);
  const std::vector<LeafType>& leaves = shapeOf(place.type).leaves;
  for (uint32_t k = 0; k < place.choices; ++k) {
    for (size_t i = 0; i < leaves.size(); ++i) {
      const Leaf& to = place.leaves[k * leaves.size() + i];
      if (leaves[i].count != 0) {
        copyArray(to, from[i], leaves[i].count);
      } else if (place.choice) {
        const Leaf plain{to.value, to.cell, to.offset, to.inVar};
        const Value isChosen = b_.compare(Op::Eq, place.choice, b_.u32(k));
        const Value stored = applyStops(from[i].value, to.stops);
        write(plain, b_.select(isChosen, stored, read(plain)));
      } else {
        write(to, from[i].value);
      }
    }
  }
}

bool Items::movesWhole(Value address) const {
  const ir::Type& ref = types_[b_.type(address)];
  return !types_.isAggregate(ref.element) ||
         (types_[ref.element].kind == ir::Kind::Vector && ref.space != ir::Space::Shared);
}

Item Items::loadMemory(Value address) {
  if (movesWhole(address)) return unpack(b_.load(address));
  const ir::Type& ref = types_[b_.type(address)];
  if (ref.space == ir::Space::Uniform && shapes_.hasArray(ref.element))
    return {Item::Kind::Data, ref.element, {}, address};
  return build(ref.element, [&](Value index) { return loadMemory(b_.access(address, index)); });
}

void Items::storeMemory(Value address, const Item& data) {
  if (types_[b_.type(address)].space == ir::Space::Uniform) throw Refusal(b_.origin.loc, "this memory is read-only");
  if (movesWhole(address)) return b_.store(address, pack(data));
  const auto storePart = [&](Value index) { storeMemory(b_.access(address, index), part(data, index)); };
  if (types_[data.type].kind == ir::Kind::Array) return b_.repeat(types_[data.type].count, storePart);
  for (uint32_t i = 0; i < types_.partCount(data.type); ++i) storePart(b_.u32(i));
}

}  // namespace ombre::flatten
