// What the reads and writes of a DiffBuffer mean to the derivatives around them. A write counts in a function that is
// a constant too, since what it overwrites no longer has an adjoint.

#include <algorithm>
#include <bit>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "middle/flatten/flattener.h"

namespace ombre::flatten {

using ir::Op;
using ir::Value;

namespace {

uint32_t levelOf(Levels bit) { return std::countr_zero(bit); }

/// The buffer whose contents these are, or else the address itself.
Value holderOf(const ir::Body& body, Value address) {
  return body.op(address) == Op::Contents ? body.operand(address, 0) : address;
}

Value bufferOf(const ir::Body& body, Value address) { return holderOf(body, ir::rootOf(body, address)); }

}  // namespace

/// What a forward rule would read from this place among the `gradients`, as the reverse sweep needs it to transpose.
Value Flattener::transposedTangent(Value primal, const Item& gradient) {
  const ir::Marker sweep{levelOf(context_.transposes)};
  const Value input = b_.emit(Op::DiffIn, b_.type(primal), {primal, items_.addressOf(gradient)}, sweep.pack());
  return b_.emit(Op::TangentOf, b_.type(primal), {input}, sweep.level);
}

Item Flattener::readWithGradient(const Item& data, const Item& gradient) {
  const Levels owner = context_.ofBuffers;
  if ((owner & context_.levels) != 0) {
    if (context_.transposes == 0) return diffIn(data, gradient, {levelOf(owner)});
    return zip(data, gradient, Direction::ToPrimal, [&](Value value, const Item& at) {
      return b_.emit(Op::WithTangent, b_.type(value), {value, transposedTangent(value, at)},
                     ir::Marker{levelOf(owner)}.pack());
    });
  }
  if ((owner & context_.unmarked) == 0) return data;
  return zip(data, gradient, Direction::ToPrimal, [&](Value value, const Item&) {
    return items_.pack(items_.detach(items_.scalar(value), {owner, ir::Cut::HiddenBuffer, context_.callee.index}));
  });
}

void Flattener::writeGradient(const Item& data, const Item& gradient, bool adds) {
  if (context_.ofBuffers == 0) return;
  if (context_.transposes != 0) {
    throw Refusal(b_.origin.loc,
                  "bwd_diff cannot transpose a forward rule that writes an RWDiffBuffer; give its function a "
                  "[BackwardDerivative] too");
  }
  diffOut(data, gradient, {.level = levelOf(context_.ofBuffers), .adds = adds});
}

void Flattener::diffStore(const Item& place, const Item& data, bool adds) {
  const Levels owner = context_.ofBuffers;
  if (owner == 0) return items_.store(place, data);
  if (!types_.isAggregate(data.type)) {
    const ir::Marker marker{.level = levelOf(owner), .adds = adds};
    pairs_.wrote(b_, bufferOf(b_.body(), items_.addressOf(place)));
    b_.emit(Op::DiffStore, ir::kVoid, {items_.addressOf(place), items_.pack(data)}, marker.pack());
    return;
  }
  items_.build(data.type, [&](Value index) {
    const Item part = items_.part(data, index), inner = items_.access(place, index);
    const bool endsHere = hasDerivative(place) && !hasDerivative(inner);
    const bool isMeant = endsHere && types_.structOf(data.type).fields[b_.body()[index].imm].saysNoDiff;
    const Stop stop = isMeant ? Stop{owner} : Stop{owner, ir::Cut::PlainType, part.type.index};
    diffStore(inner, endsHere ? items_.detach(part, stop) : part);
    return part;
  });
}

/// False within a field that has none.
bool Flattener::hasDerivative(const Item& place) const {
  const ir::Body& body = b_.body();
  for (Value at = place.leaves[0].value; body.op(at) == Op::Access; at = body.operand(at, 0)) {
    const ir::TypeId whole = b_.pointee(body.operand(at, 0));
    if (types_[whole].kind == ir::Kind::Struct &&
        !types_.structOf(whole).fields[body[body.operand(at, 1)].imm].derivative)
      return false;
  }
  return true;
}

/// The same place among the `gradients`, if the place is among a DiffBuffer's `values` and some derivative cares.
std::optional<Item> Flattener::gradientAt(const Item& place, bool writes) {
  if (context_.ofBuffers == 0 || place.kind != Item::Kind::Data) return std::nullopt;
  const ir::Body& body = b_.body();
  const Value address = items_.addressOf(place);
  const Op op = body.op(address);
  const Value holder = holderOf(body, address);
  const std::optional<BufferPairs::Partner> partner = pairs_.find(b_, holder);
  if (partner && (writes || !partner->readsAreConstants)) return contents(items_.scalar(partner->gradients));
  writes ? pairs_.wroteUnpaired(b_, holder) : pairs_.readAsConstant(b_, holder);
  if (partner) return std::nullopt;
  if (op != Op::Access && op != Op::Offset) return std::nullopt;

  const Value whole = body.operand(address, 0), index = body.operand(address, 1);
  const std::optional<Item> outer = gradientAt(items_.scalar(whole), writes);
  if (!outer) return std::nullopt;
  return op == Op::Access ? items_.access(*outer, index)
                          : items_.scalar(b_.binary(op, items_.addressOf(*outer), index));
}

bool Flattener::isAmongGradients(const Item& place) {
  return place.kind == Item::Kind::Data && pairs_.isGradients(b_, bufferOf(b_.body(), items_.addressOf(place)));
}

Item Flattener::load(const Item& place) {
  if (place.kind != Item::Kind::Data) return isSummedByRule(place.type) ? takeCopy(place) : items_.load(place);
  if (context_.lacksGradients && isAmongGradients(place)) return items_.zero(items_.heldBy(place));
  if (context_.transposes != 0 && isAmongGradients(place)) {
    return zip(items_.zero(items_.heldBy(place)), place, Direction::ToPrimal,
               [&](Value zero, const Item& at) { return transposedTangent(zero, at); });
  }
  const Item data = items_.load(place);
  if (types_[place.type].space == ir::Space::Shared) return items_.detach(data, context_.pastRule);
  const Levels owner = context_.seeingBuffers();
  const std::optional<Item> gradient = owner != 0 ? gradientAt(place, false) : std::nullopt;
  const ir::Body& body = active_->body;
  const auto tiesToGradient = [&](Value value) { return body.op(value) == Op::DiffIn; };
  if (!gradient || !hasDerivative(place) || ir::anyInst(body, body.entry, tiesToGradient)) return data;
  return zip(data, *gradient, Direction::ToPrimal, [&](Value value, const Item&) {
    return items_.pack(items_.detach(items_.scalar(value), {owner, ir::Cut::BufferValues}));
  });
}

void Flattener::store(const Item& place, const Item& data) {
  if (context_.lacksGradients && isAmongGradients(place)) return;
  if (context_.levels != 0 && place.kind == Item::Kind::Data && types_[place.type].space == ir::Space::Shared)
    requireRoomInMemory(data.type);
  const std::optional<Item> gradient = gradientAt(place, true);
  if (!gradient) return items_.store(place, data);
  if (hasDerivative(place)) writeGradient(data, *gradient);
  diffStore(place, data);
}

Item Flattener::atomic(Value value) {
  const ir::Body& body = active_->body;
  const Item place = itemOf(body.operand(value, 0));
  if (context_.lacksGradients && isAmongGradients(place)) {
    if (body.op(value) == Op::AtomicCompareExchange) {
      throw Refusal(b_.origin.loc,
                    "within another derivative, a rule cannot compare and exchange a DiffBuffer's "
                    "gradients; add with InterlockedAdd");
    }
    return items_.zero(body.type(value));
  }
  const std::optional<Item> gradient = gradientAt(place, true);
  if (!gradient) return opaque(value);
  const auto usesIt = [&](Value user) { return std::ranges::count(body.operands(user), value) != 0; };
  if (body.op(value) != Op::AtomicAdd || ir::anyInst(body, body.entry, usesIt)) {
    if (!hasDerivative(place)) return opaque(value);
    throw Refusal(b_.origin.loc,
                  "this depends on the order of threads, so it has no derivative; the only atomic operation on an "
                  "RWDiffBuffer that has one is an add whose result is not used");
  }
  const Item term = itemOf(body.operand(value, 1));
  if (hasDerivative(place)) writeGradient(term, *gradient, true);
  diffStore(place, term, true);
  return term;
}

}  // namespace ombre::flatten
