#include "runtime/guards/passes.h"

namespace ombre::guards {
namespace {

void giveSize(Binary& binary, Section::iterator variable, uint32_t element, uint32_t id) {
  using enum spv::Op;
  const auto add = [&](spv::Op op, uint32_t type, Words operands) {
    return binary.insert(binary.globals, variable, {op, type, binary.freshId(), std::move(operands)});
  };
  const uint32_t integer = binary.unsignedType();
  binary.globals.splice(binary.globals.begin(), binary.globals,
                        std::ranges::find(binary.globals, integer, &Instruction::id));
  const uint32_t size = add(OpSpecConstant, integer, {1});
  binary.append(binary.annotations, {OpDecorate, 0, 0, {size, word(spv::Decoration::SpecId), id}});
  variable->type = add(OpTypePointer, 0, {variable->operands[0], add(OpTypeArray, 0, {element, size})});
}

}  // namespace

std::multimap<Usage::Binding, uint32_t> sizeResourceArrays(Binary& binary) {
  std::multimap<Usage::Binding, uint32_t> ids;
  for (auto at = binary.globals.begin(); at != binary.globals.end(); ++at) {
    const auto binding = bindingOf(binary, at->id);
    if (!binding) continue;
    const Instruction& type = binary[binary.typeOf(at->id).operands[1]];
    if (type.op != spv::Op::OpTypeRuntimeArray) continue;
    giveSize(binary, at, type.operands[0], ids.emplace(*binding, binary.unusedNumber(spv::Decoration::SpecId))->second);
  }
  std::erase_if(binary.preamble, [](const Instruction& each) {
    return each.op == spv::Op::OpCapability && each.operands[0] == word(spv::Capability::RuntimeDescriptorArray);
  });
  return ids;
}

}  // namespace ombre::guards
