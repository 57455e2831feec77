#pragma once

#include <memory_resource>

#include "ir/flow.h"
#include "middle/flatten/shape.h"

namespace ombre::flatten {

/// A bit for each enclosing derivative, the outermost first.
using Levels = uint16_t;
constexpr Levels bitOf(uint32_t level) { return static_cast<Levels>(1U << level); }

/// What stops a derivative, at which levels, and where the source has that.
struct Stop {
  Levels levels = 0;
  ir::Cut cut = ir::Cut::Stated;
  uint32_t subject = 0;
  std::optional<ir::Origin> origin;  // By default, the code at hand.
};
using StopId = Id<struct StopTag>;

/// Where one leaf of a value is: in `value` itself, in `cell`, or in the Var `value` from `offset` on.
struct Leaf {
  ir::Value value;
  ir::Cell cell;
  ir::Value offset;  // None in a Var that holds one scalar.
  bool inVar = false;
  StopId stops;  // These apply to what is read from the cell, the Var or the address, and to what is written there.
};

/// What a value of source form has become. An address in a buffer or in shared memory is Data: one flat Ref.
struct Item {
  enum class Kind : uint8_t {
    Data,   // Never changes: nothing writes the Vars of its arrays again.
    Alias,  // A local place that holds this data for good.
    Local,  // Any other local place.
  };

  Kind kind = Kind::Data;
  ir::TypeId type;  // For a local place, of what it holds.
  std::span<Leaf> leaves;
  ir::Value unread;  // In place of leaves: the data is still at this read-only address.
  // A component picked at run time: `leaves` has `choices` alternatives, one after another.
  ir::Value choice;
  uint32_t choices = 1;

  Item as(Kind other) const { return {other, type, leaves, unread, choice, choices}; }
};

/// The operations of source form on aggregates and places, done with scalars.
class Items {
 public:
  enum class Home : uint8_t { Cells, Vars };  // Of a new place's lone scalars.

  explicit Items(ir::FlowBuilder& builder) : b_(builder), types_(builder.types()), shapes_(types_) {}

  const Shape& shapeOf(ir::TypeId type) { return shapes_.of(type, b_.origin.loc); }

  bool holdsOwnDifferential(ir::TypeId type, bool summed = false) { return shapes_.holdsOwnDifferential(type, summed); }
  /// Of a struct or of its place: the leaves that follow those of its fields.
  std::span<Leaf> carriersOf(const Item& item) { return item.leaves.subspan(shapeOf(item.type).fieldStarts.back()); }
  /// The place of one of them.
  Item carrier(const Item& place, size_t index);

  Item scalar(ir::Value value);
  /// Data without arrays, from the value of each leaf.
  Item fromLeaves(ir::TypeId type, Callback<ir::Value(size_t)> leaf);
  Item zero(ir::TypeId type);
  Item construct(ir::TypeId type, std::span<const Item> parts);
  Item part(const Item& data, ir::Value index);
  Item part(const Item& data, uint32_t index) { return part(data, b_.u32(index)); }
  /// The leaves of data, which is read now if it was not yet.
  std::span<Leaf> leavesOf(const Item& data);
  /// A copy whose leaves may be changed.
  Item duplicate(const Item& data);
  Item select(ir::Value condition, const Item& first, const Item& second);
  Item detach(const Item& data, const Stop& stop);
  /// The same place, through which no derivative passes in either direction. What it already holds keeps its own.
  Item detachPlace(const Item& place, const Stop& stop);
  Item withoutStops(const Item& place);

  /// To and from one flat value of the same type, for what takes or gives aggregates.
  ir::Value pack(const Item& data);
  Item unpack(ir::Value value);

  /// Its arrays are undefined, as are scalars in Vars. Scalars in cells are zero.
  Item allocate(ir::TypeId type, Home home = Home::Cells);
  Item alias(const Item& data) { return asData(data).as(Item::Kind::Alias); }
  Item allocateZeroed(ir::TypeId type, Home home);
  Item access(const Item& place, ir::Value index);
  Item access(const Item& place, uint32_t index) { return access(place, b_.u32(index)); }
  Item load(const Item& place);
  void store(const Item& place, const Item& data);
  ir::TypeId heldBy(const Item& place) const;
  /// The flat address of a place that is not local, or of a local scalar in a Var.
  ir::Value addressOf(const Item& place);

  /// Data of an aggregate type from each of its parts. For an array, `make` is called once, in a loop.
  Item build(ir::TypeId type, Callback<Item(ir::Value index)> make);

 private:
  Item make(Item::Kind kind, ir::TypeId type, size_t leaves);
  const Item& asData(const Item& item) const;
  Item narrow(const Item& whole, ir::Value index);
  ir::Value elementAddress(const Leaf& leaf, ir::Value index);
  ir::Value detach(ir::Value value, const Stop& stop);
  ir::Value applyStops(ir::Value value, StopId stops);
  Item applyStops(const Item& data, StopId stops);
  Item withStop(const Item& item, Stop stop, bool isAddress);
  Item copyOf(const Item& item);
  ir::Value read(const Leaf& leaf, ir::Value index = {});
  void write(const Leaf& leaf, ir::Value value);
  ir::Value readChoice(const Item& item, size_t leaf);
  Leaf newVar(LeafType type);
  void copyArray(const Leaf& to, const Leaf& from, uint32_t count);
  Item loadMemory(ir::Value address);
  void storeMemory(ir::Value address, const Item& data);
  bool movesWhole(ir::Value address) const;

  struct Stops {
    Stop last;
    StopId earlier;
  };

  ir::FlowBuilder& b_;
  ir::Types& types_;
  Shapes shapes_;
  Table<StopId, Stops> stops_;
  std::pmr::monotonic_buffer_resource arena_;
};

}  // namespace ombre::flatten
