#include <algorithm>
#include <map>

#include "base/limits.h"
#include "front/lower/body.h"

// Values as bytes, each scalar at a multiple of its size: for bit casts, byte address buffers and stored interface
// values.

namespace ombre::lower {
namespace {

ir::TypeId unsignedOfWidth(uint32_t bits) {
  if (bits == 8) return ir::scalarType(ir::Kind::U8);
  return bits == 16 ? ir::scalarType(ir::Kind::U16) : ir::kU32;
}

}  // namespace

std::vector<BodyLowering::Stretch> BodyLowering::partsOf(const Stretch& whole) {
  const Type type = whole.type;
  std::vector<Stretch> parts;
  const layout::Rules rules = whole.rules;
  const ir::MatrixOrder usual = owner_.rowMajor ? ir::MatrixOrder::RowMajor : ir::MatrixOrder::ColumnMajor;
  layout::StructPacker packer(rules);
  const auto add = [&](Type part, ir::MatrixOrder order) {
    const Type ordered = order == ir::MatrixOrder::Default ? part : model_.types.withOrder(part, order);
    const uint64_t offset = packer.add(types_.footprint(ordered, b_.origin.loc, {rules, 4, usual}));
    parts.push_back({part, whole.offset + (whole.spacing != 0 ? parts.size() * whole.spacing : offset),
                     whole.order ? Order(order) : Order(), 0, rules});
  };
  if (type->kind > sema::TypeKind::Array) {
    for (const Type each : solver_.fieldTypes(type)) add(each, orderOf(each));
    return parts;
  }
  const uint64_t count = type->args[1]->bits;
  if (count > limits::kLocalElements) sema::fail(b_.origin.loc, "`{}` is too large to be copied", spell(type));
  const bool isMatrix = type->is(sema::TypeKind::Matrix);
  const Type part =
      isMatrix ? model_.types.make(sema::TypeKind::Vector, {type->element(), type->args[2]}) : type->element();
  ir::MatrixOrder order = whole.order.value_or(ir::MatrixOrder::RowMajor);
  if (order == ir::MatrixOrder::Default) order = orderOf(type);
  for (uint64_t i = 0; i < count; ++i) add(part, order);
  if (isMatrix && (order == ir::MatrixOrder::Default ? usual : order) == ir::MatrixOrder::ColumnMajor) {
    const uint64_t scalar = types_.footprint(type->element(), b_.origin.loc).size;
    const uint64_t spacing = layout::ofVector(scalar, count, rules).stride();
    for (uint64_t row = 0; row < count; ++row) parts[row] = {part, whole.offset + row * scalar, {}, spacing};
  }
  return parts;
}

/// Visits halves, which a device may have without 16-bit integers, and unsigned integers of at most 32 bits.
void BodyLowering::forEachScalar(ir::Value value, const Stretch& stretch, Callback<void(ir::Value, uint64_t)> visit) {
  const auto [type, offset] = std::pair(stretch.type, stretch.offset);
  if (TypeLowering::isTransparent(type)) return forEachScalar(value, partsOf(stretch)[0], visit);
  if (isInterface(type)) {
    Words words;
    addScalars(words, toStored(value, type));
    for (size_t i = 0; i < words.size(); ++i) visit(words[i], offset + 4 * i);
    return;
  }
  const uint64_t bits = 8 * types_.footprint(type, b_.origin.loc).size;  // Refuses what has no bytes.
  const ir::TypeId lowered = b_.type(value);
  if (b_.types().isAggregate(lowered)) {
    uint32_t index = 0;
    for (const Stretch& part : partsOf(stretch)) forEachScalar(extract(value, index++), part, visit);
    return;
  }
  const auto as = [&](ir::TypeId to) {
    return lowered == to ? value : emit(lowered == ir::kBool ? ir::Op::Convert : ir::Op::Bitcast, to, {value});
  };
  if (lowered == ir::kF16) return visit(value, offset);
  if (bits < 64) return visit(as(unsignedOfWidth(bits)), offset);
  const ir::Value wide = as(ir::kU64);
  visit(convert(wide, ir::kU32), offset);
  visit(convert(emit(ir::Op::Shr, ir::kU64, {wide, b_.u32(32)}), ir::kU32), offset + 4);
}

/// Reads halves, and unsigned integers of at most 32 bits.
ir::Value BodyLowering::fromBytes(const Stretch& stretch, Callback<ir::Value(ir::TypeId, uint64_t)> read) {
  const auto [type, offset] = std::pair(stretch.type, stretch.offset);
  if (TypeLowering::isTransparent(type)) return fromBytes(partsOf(stretch)[0], read);
  const uint64_t bits = 8 * types_.footprint(type, b_.origin.loc).size;
  if (isInterface(type)) {
    Words words;
    for (uint64_t i = kHeaderWords; i < bits / 32; ++i) words.push_back(read(ir::kU32, offset + 4 * i));
    return fromId(type, read(ir::kU32, offset + 8), words);
  }
  const ir::TypeId lowered = types_(type);
  if (b_.types().isAggregate(lowered)) {
    const std::vector<Stretch> parts = partsOf(stretch);
    return build(lowered, [&](uint32_t i) { return fromBytes(parts[i], read); });
  }
  ir::Value number = read(lowered == ir::kF16 ? lowered : unsignedOfWidth(bits), offset);
  if (bits == 64) {
    const ir::Value high = emit(ir::Op::Shl, ir::kU64, {convert(read(ir::kU32, offset + 4), ir::kU64), b_.u32(32)});
    number = emit(ir::Op::Or, ir::kU64, {convert(number, ir::kU64), high});
  }
  return b_.type(number) == lowered
             ? number
             : b_.append(lowered == ir::kBool ? ir::Op::Convert : ir::Op::Bitcast, lowered, {number});
}

BodyLowering::Words BodyLowering::toWords(ir::Value value, Type type, Order order) {
  Words words((types_.footprint(type, b_.origin.loc).size + 3) / 4, b_.u32(0));
  forEachScalar(value, {type, 0, order}, [&](ir::Value scalar, uint64_t offset) {
    ir::Value& word = words[offset / 4];
    if (b_.type(scalar) == ir::kF16) scalar = emit(ir::Op::Bitcast, unsignedOfWidth(16), {scalar});
    const ir::Value wide = convert(scalar, ir::kU32);
    word = offset % 4 == 0
               ? wide
               : emit(ir::Op::Or, ir::kU32, {word, emit(ir::Op::Shl, ir::kU32, {wide, b_.u32(offset % 4 * 8)})});
  });
  return words;
}

ir::Value BodyLowering::fromWords(const Words& words, Type type, Order order) {
  return fromBytes({type, 0, order}, [&](ir::TypeId scalar, uint64_t offset) {
    const ir::Value word = offset / 4 < words.size() ? words[offset / 4] : b_.u32(0);
    const ir::Value low = offset % 4 == 0 ? word : emit(ir::Op::Shr, ir::kU32, {word, b_.u32(offset % 4 * 8)});
    return scalar == ir::kF16 ? emit(ir::Op::Bitcast, scalar, {convert(low, unsignedOfWidth(16))})
                              : convert(low, scalar);
  });
}

ir::Value BodyLowering::bitCast(const Place& source, Type to, Order order) {
  const ir::Value value = load(source);
  if (source.type == to) return value;
  const ir::TypeId a = b_.types().scalarOf(b_.type(value));
  const ir::TypeId b = b_.types().scalarOf(types_(to));
  const bool areAlike = ir::isScalar(a) && ir::isScalar(b) && ir::bitWidth(a) == ir::bitWidth(b) &&
                        b_.types().withScalar(b_.type(value), b) == types_(to);
  if (areAlike) return a == b ? value : b_.append(ir::Op::Bitcast, types_(to), {value});
  return fromWords(toWords(value, source.type, order), to, order);
}

ir::Value BodyLowering::mapFloats(ir::Value value, const Stretch& stretch,
                                  Callback<ir::Value(ir::Value, uint64_t)> map) {
  if (TypeLowering::isTransparent(stretch.type)) return mapFloats(value, partsOf(stretch)[0], map);
  const ir::TypeId type = b_.type(value);
  if (ir::isFloat(type)) return map(value, stretch.offset);
  if (isInterface(stretch.type) || !b_.types().isAggregate(type) || !types_.mayHaveDerivative(type)) return value;
  const std::vector<Stretch> parts = partsOf(stretch);
  return build(type, [&](uint32_t i) { return mapFloats(extract(value, i), parts[i], map); });
}

/// A float whose bytes become a float of the same type keeps its derivative.
ir::Value BodyLowering::castWithDerivatives(const Place& source, Type to, Order order) {
  const ir::Value value = load(source);
  if (source.type == to) return value;
  std::map<std::pair<uint64_t, ir::TypeId>, ir::Value> floats;
  mapFloats(value, {source.type, 0, order}, [&](ir::Value each, uint64_t at) {
    return floats[{at, b_.type(each)}] = each;
  });
  const ir::Value cast = bitCast({source.type, detach(value, {.cut = ir::Cut::Bytes})}, to, order);
  if (floats.empty()) return cast;
  return mapFloats(cast, {to, 0, order}, [&](ir::Value each, uint64_t at) {
    const auto found = floats.find({at, b_.type(each)});
    return found == floats.end() ? each : found->second;
  });
}

ir::Value BodyLowering::byteAddress(ir::Value buffer, ir::Value offset, uint64_t extra, ir::TypeId scalar) {
  ir::Value array = b_.contents(buffer);
  if (scalar != b_.types()[b_.pointee(array)].element)
    array =
        b_.append(ir::Op::View, b_.types().ref(b_.types()[b_.type(array)].space, b_.types().array(scalar, 0)), {array});
  const uint32_t size = ir::bitWidth(scalar) / 8;
  const ir::Value first = emit(ir::Op::Shr, ir::kU32, {convert(offset, ir::kU32), b_.u32(std::countr_zero(size))});
  const ir::Value index = emit(ir::Op::Add, ir::kU32, {first, b_.u32(extra / size)});
  return b_.access(array, index);
}

ir::Value BodyLowering::loadBytes(ir::Value buffer, ir::Value offset, Type type) {
  return fromBytes({type, 0, ir::MatrixOrder::Default, 0, owner_.byteRules},
                   [&](ir::TypeId scalar, uint64_t at) { return b_.load(byteAddress(buffer, offset, at, scalar)); });
}

void BodyLowering::storeBytes(ir::Value buffer, ir::Value offset, const Place& source) {
  forEachScalar(
      load(source), {source.type, 0, ir::MatrixOrder::Default, 0, owner_.byteRules},
      [&](ir::Value scalar, uint64_t at) { b_.store(byteAddress(buffer, offset, at, b_.type(scalar)), scalar); });
}

}  // namespace ombre::lower
