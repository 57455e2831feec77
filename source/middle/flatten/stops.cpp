// Items with no derivative. A value in hand is marked at once, and one in memory when it is read or written.

#include <algorithm>
#include <bit>

#include "ir/effects.h"
#include "middle/flatten/items.h"

namespace ombre::flatten {

using ir::Value;

Value Items::detach(Value value, const Stop& stop) {
  if (!ir::isFloat(b_.type(value))) return value;
  const ir::Origin around = std::exchange(b_.origin, stop.origin.value_or(b_.origin));
  for (uint32_t level = std::bit_width(stop.levels); level-- > 0;) {
    if ((stop.levels >> level & 1) == 0) continue;
    value = b_.emit(ir::Op::WithTangent, b_.type(value), {value, b_.like(value, 0)},
                    ir::Marker{level, stop.cut, stop.subject}.pack());
  }
  b_.origin = around;
  return value;
}

Value Items::applyStops(Value value, StopId stops) {
  return stops ? detach(applyStops(value, stops_[stops].earlier), stops_[stops].last) : value;
}

Item Items::applyStops(const Item& data, StopId stops) {
  if (!stops) return data;
  const Stops each = stops_[stops];
  return detach(applyStops(data, each.earlier), each.last);
}

Item Items::copyOf(const Item& item) {
  Item copy = item;
  copy.leaves = make(item.kind, item.type, item.leaves.size()).leaves;
  std::ranges::copy(item.leaves, copy.leaves.begin());
  return copy;
}

Item Items::withStop(const Item& item, Stop stop, bool isAddress) {
  stop.origin = stop.origin.value_or(b_.origin);
  const Item copy = copyOf(item);
  const std::vector<LeafType>& types = shapeOf(item.type).leaves;
  StopId added;  // Most leaves can share one.
  for (size_t i = 0; i < copy.leaves.size(); ++i) {
    Leaf& leaf = copy.leaves[i];
    if (!isAddress && !ir::isFloat(types[i % types.size()].scalar)) continue;
    if (!isAddress && !leaf.inVar && !leaf.cell) {
      leaf.value = detach(leaf.value, stop);
      continue;
    }
    if (!added || stops_[added].earlier != leaf.stops) added = stops_.add({stop, leaf.stops});
    leaf.stops = added;
  }
  return copy;
}

Item Items::detach(const Item& data, const Stop& stop) {
  return stop.levels == 0 || data.unread || data.kind != Item::Kind::Data ? data : withStop(data, stop, false);
}

Item Items::detachPlace(const Item& place, const Stop& stop) {
  if (stop.levels == 0 || place.unread) return place;
  if (place.kind != Item::Kind::Data) return withStop(place, stop, false);
  // No other memory holds derivatives.
  return ir::spaceOf(types_, b_.body(), addressOf(place)) == ir::Space::Shared ? withStop(place, stop, true) : place;
}

Item Items::withoutStops(const Item& place) {
  const Item copy = copyOf(place);
  for (Leaf& leaf : copy.leaves) leaf.stops = {};
  return copy;
}

}  // namespace ombre::flatten
