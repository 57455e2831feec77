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

uint32_t boundedPointer(const Cursor& cursor, uint32_t pointer, AddressRange range) {
  Binary& binary = cursor.binary;
  const uint32_t wide = binary.unsignedType(64);
  const auto constant = [&](uint64_t value) {
    return binary.declare(spv::Op::OpConstant, wide,
                          {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32)});
  };
  const uint32_t address = cursor.value(spv::Op::OpConvertPtrToU, wide, {pointer});
  const uint32_t offset = cursor.value(spv::Op::OpISub, wide, {address, constant(range.begin)});
  const uint32_t within = cursor.zeroUnlessBelow(offset, constant(range.size));
  const uint32_t bounded = cursor.value(spv::Op::OpIAdd, wide, {within, constant(range.begin)});
  return cursor.value(spv::Op::OpConvertUToPtr, binary[pointer].type, {bounded});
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
  bool guarded = false;
  for (auto at = binary.code.begin(); at != binary.code.end(); ++at) {
    for (uint32_t& pointer : std::span(at->operands).first(accessCount(at->op))) {
      if (binary.storageOf(pointer) != spv::StorageClass::PhysicalStorageBuffer) continue;
      pointer = boundedPointer({binary, at}, pointer, range);
      guarded = true;
    }
  }
  if (guarded) binary.preamble.push_front({spv::Op::OpCapability, 0, 0, {word(spv::Capability::Int64)}});
}

}  // namespace ombre::guards
