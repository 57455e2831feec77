#include <algorithm>

#include "runtime/guards/passes.h"

namespace ombre::guards {

uint32_t Report::wordAt(const Cursor& cursor, uint32_t indexId) {
  if (!binding_) declare();
  const uint32_t pointer =
      binary_.declare(spv::Op::OpTypePointer, 0, {word(spv::StorageClass::StorageBuffer), binary_.unsignedType()});
  return cursor.value(spv::Op::OpAccessChain, pointer, {variable_, binary_.constant(0), indexId});
}

void Report::declare() {
  using enum spv::Op;
  const auto add = [&](spv::Op op, uint32_t type, Words operands) {
    return binary_.append(binary_.globals, {op, type, binary_.freshId(), std::move(operands)});
  };
  const auto annotate = [&](spv::Op op, Words operands) {
    binary_.append(binary_.annotations, {op, 0, 0, std::move(operands)});
  };
  const uint32_t storage = word(spv::StorageClass::StorageBuffer);
  const uint32_t array = add(OpTypeRuntimeArray, 0, {binary_.unsignedType()});
  const uint32_t block = add(OpTypeStruct, 0, {array});
  binding_ = binary_.unusedNumber(spv::Decoration::Binding);
  variable_ = add(OpVariable, add(OpTypePointer, 0, {storage, block}), {storage});
  annotate(OpDecorate, {array, word(spv::Decoration::ArrayStride), sizeof(uint32_t)});
  annotate(OpDecorate, {block, word(spv::Decoration::Block)});
  annotate(OpMemberDecorate, {block, 0, word(spv::Decoration::Offset), 0});
  annotate(OpDecorate, {variable_, word(spv::Decoration::DescriptorSet), 0});
  annotate(OpDecorate, {variable_, word(spv::Decoration::Binding), *binding_});

  binary_.requireVersion(0x10300);  // The first with this storage class.
  for (Instruction& each : binary_.preamble) {
    if (each.op == OpEntryPoint && binary_.version() >= 0x10400) each.operands.push_back(variable_);
  }
}

}  // namespace ombre::guards
