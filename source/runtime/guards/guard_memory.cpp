#include <array>

#include "runtime/guards/passes.h"

namespace ombre::guards {
namespace {

/// An id that holds how many parts the type has, or 0 where the device bounds the index itself.
uint32_t partCount(Binary& binary, const Instruction& type) {
  if (type.op == spv::Op::OpTypeRuntimeArray) return 0;
  if (type.op != spv::Op::OpTypeArray) return binary.constant(type.operands[1]);
  const Instruction& length = binary[type.operands[1]];
  return length.op == spv::Op::OpConstant ? binary.constant(length.operands[0]) : length.id;
}

uint32_t boundedIndex(const Cursor& cursor, uint32_t index, uint32_t count) {
  Binary& binary = cursor.binary;
  if (binary.typeOf(index).operands[0] != 32) index = cursor.value(spv::Op::OpSConvert, binary.unsignedType(), {index});
  const bool known = binary[index].op == spv::Op::OpConstant && binary[count].op == spv::Op::OpConstant;
  return known && binary[index].operands[0] < binary[count].operands[0] ? index : cursor.zeroUnlessBelow(index, count);
}

void guardChain(const Cursor& cursor, Instruction& chain) {
  Binary& binary = cursor.binary;
  const Instruction* type = &binary[binary.typeOf(chain.operands[0]).operands[1]];
  for (uint32_t& index : std::span(chain.operands).subspan(1)) {
    if (type->op == spv::Op::OpTypeStruct) {
      type = &binary[type->operands[binary[index].operands[0]]];
      continue;
    }
    if (const uint32_t count = partCount(binary, *type)) index = boundedIndex(cursor, index, count);
    type = &binary[type->operands[0]];
  }
}

/// Works on an address's two words, since a device may have pointers without 64-bit integers.
uint32_t boundedPointer(const Cursor& cursor, uint32_t pointer, AddressRange range) {
  using enum spv::Op;
  using Pair = std::array<uint32_t, 2>;  // The low word first.
  Binary& binary = cursor.binary;
  const uint32_t number = binary.unsignedType();
  const uint32_t pair = binary.declare(OpTypeVector, 0, {number, 2});
  const auto constant = [&](uint64_t value) {
    return Pair{binary.constant(static_cast<uint32_t>(value)), binary.constant(static_cast<uint32_t>(value >> 32))};
  };
  const auto test = [&](spv::Op op, uint32_t a, uint32_t b) { return cursor.value(op, binary.boolType(), {a, b}); };
  const auto isLess = [&](Pair a, Pair b) {
    return cursor.value(OpSelect, binary.boolType(),
                        {test(OpIEqual, a[1], b[1]), test(OpULessThan, a[0], b[0]), test(OpULessThan, a[1], b[1])});
  };
  const uint32_t words = cursor.value(OpBitcast, pair, {pointer});
  const Pair address{cursor.value(OpCompositeExtract, number, {words, 0}),
                     cursor.value(OpCompositeExtract, number, {words, 1})};
  const Pair first = constant(range.begin);
  const uint32_t belowStart = isLess(address, first);
  const uint32_t outside = test(OpLogicalOr, belowStart, isLess(constant(range.begin + range.size - 1), address));
  const uint32_t bounded = cursor.value(OpCompositeConstruct, pair,
                                        {cursor.value(OpSelect, number, {outside, first[0], address[0]}),
                                         cursor.value(OpSelect, number, {outside, first[1], address[1]})});
  return cursor.value(OpBitcast, binary[pointer].type, {bounded});
}

/// How many of the first operands are addresses that the operation reads or writes.
size_t accessCount(spv::Op op) {
  if (op == spv::Op::OpCopyMemory) return 2;
  return op == spv::Op::OpLoad || op == spv::Op::OpStore || isAtomic(op) ? 1 : 0;
}

}  // namespace

void guardIndices(Binary& binary) {
  for (auto at = binary.code.begin(); at != binary.code.end(); ++at) {
    if (isAccessChain(at->op) && binary.storageOf(at->id) != spv::StorageClass::PhysicalStorageBuffer) {
      guardChain({binary, at}, *at);
    }
  }
}

void guardPointers(Binary& binary, AddressRange range) {
  for (auto at = binary.code.begin(); at != binary.code.end(); ++at) {
    for (uint32_t& pointer : std::span(at->operands).first(accessCount(at->op))) {
      if (binary.storageOf(pointer) != spv::StorageClass::PhysicalStorageBuffer) continue;
      pointer = boundedPointer({binary, at}, pointer, range);
    }
  }
}

}  // namespace ombre::guards
