#include <algorithm>

#include "runtime/guards/passes.h"

// Older versions of lavapipe fill a row's last subgroup with lanes that are no threads, and run those too, without
// their stores. If they go round a loop with a barrier more often than the threads do, the group ends without the
// threads of that subgroup. So a kernel with a barrier is called under a test that only threads pass.

namespace ombre::guards {
namespace {

uint32_t localInvocationId(Binary& binary, Instruction& entry) {
  using enum spv::Op;
  const auto isIt = [&](const Instruction& each) {
    return each.op == OpVariable &&
           binary.decoration(each.id, spv::Decoration::BuiltIn) == word(spv::BuiltIn::LocalInvocationId);
  };
  const auto found = std::ranges::find_if(binary.globals, isIt);
  uint32_t variable = found == binary.globals.end() ? 0 : found->id;
  if (variable == 0) {
    const uint32_t input = word(spv::StorageClass::Input);
    const uint32_t vector = binary.declare(OpTypeVector, 0, {binary.unsignedType(), 3});
    const uint32_t pointer = binary.declare(OpTypePointer, 0, {input, vector});
    variable = binary.append(binary.globals, {OpVariable, pointer, binary.freshId(), {input}});
    binary.append(
        binary.annotations,
        {OpDecorate, 0, 0, {variable, word(spv::Decoration::BuiltIn), word(spv::BuiltIn::LocalInvocationId)}});
  }
  const auto interface = std::span(entry.operands).subspan(3 + entry.text(2).size() / 4);
  if (std::ranges::count(interface, variable) == 0) entry.operands.push_back(variable);
  return variable;
}

/// The id of the group's width, unless that is known to fill its subgroups.
std::optional<uint32_t> raggedWidth(Binary& binary, const Instruction& entry, uint32_t subgroupSize) {
  if (const auto sizes = binary.groupSizeConstants(entry); !sizes.empty()) return sizes[0];
  for (const Instruction& each : binary.preamble) {
    if (each.op == spv::Op::OpExecutionMode && each.operands[0] == entry.operands[1] &&
        each.operands[1] == word(spv::ExecutionMode::LocalSize) && each.operands[2] % subgroupSize != 0)
      return binary.constant(each.operands[2]);
  }
  return std::nullopt;
}

}  // namespace

void guardLanes(Binary& binary, std::string_view entryPoint, uint32_t subgroupSize) {
  using enum spv::Op;
  Instruction& entry = binary.entryPoint(entryPoint);
  const uint32_t callee = entry.operands[1];
  if (std::ranges::count(binary.code, OpControlBarrier, &Instruction::op) == 0) return;
  const std::optional<uint32_t> width = raggedWidth(binary, entry, subgroupSize);
  if (!width) return;

  const uint32_t variable = localInvocationId(binary, entry);
  const uint32_t vector = binary.typeOf(variable).operands[1];
  const Cursor cursor{binary, binary.code.end()};
  const uint32_t caller = cursor.value(OpFunction, binary[callee].type, binary[callee].operands);
  cursor.value(OpLabel, 0, {});
  const uint32_t x =
      cursor.value(OpCompositeExtract, binary[vector].operands[0], {cursor.value(OpLoad, vector, {variable}), 0});
  cursor.when(cursor.value(OpULessThan, binary.boolType(), {x, *width}),
              [&] { cursor.value(OpFunctionCall, binary[callee].type, {callee}); });
  cursor.effect(OpReturn);
  cursor.effect(OpFunctionEnd);
  binary.redirect(entry, caller);
}

}  // namespace ombre::guards
