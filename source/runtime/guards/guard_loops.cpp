#include <algorithm>

#include "runtime/guards/passes.h"

// Older versions of lavapipe give an invocation one budget of about 65,535 iterations for all its loops. Once that is
// spent, every loop ends after its first trip. So a short loop that runs after all the others tells whether any was
// cut, whatever the budget is, and costs the kernel's own loops nothing.

namespace ombre::guards {
namespace {

/// Triples a number on each trip, which a driver cannot work out from the loop's exit condition.
uint32_t emitProbeLoop(const Cursor& cursor, uint32_t predecessor, uint32_t trips) {
  using enum spv::Op;
  Binary& binary = cursor.binary;
  const uint32_t type = binary.unsignedType();
  const uint32_t loop = binary.freshId();
  const uint32_t after = binary.freshId();
  const uint32_t nextTrip = binary.freshId();
  const uint32_t nextPower = binary.freshId();
  cursor.effect(OpBranch, {loop});
  binary.append(binary.code, {OpLabel, 0, loop});
  const uint32_t trip = cursor.value(OpPhi, type, {binary.constant(0), predecessor, nextTrip, loop});
  const uint32_t power = cursor.value(OpPhi, type, {binary.constant(1), predecessor, nextPower, loop});
  binary.append(binary.code, {OpIAdd, type, nextTrip, {trip, binary.constant(1)}});
  binary.append(binary.code, {OpIMul, type, nextPower, {power, binary.constant(3)}});
  const uint32_t more = cursor.value(OpULessThan, binary.boolType(), {nextTrip, trips});
  cursor.effect(OpLoopMerge, {after, loop, word(spv::LoopControlMask::MaskNone)});
  cursor.effect(OpBranchConditional, {more, loop, after});
  binary.append(binary.code, {OpLabel, 0, after});
  return nextPower;
}

uint32_t emitProbingCaller(Binary& binary, Report& report, uint32_t callee) {
  using enum spv::Op;
  static_assert(ReportHeader::kProbeTrips == 4);
  const Cursor cursor{binary, binary.code.end()};
  const uint32_t nothing = binary[callee].type;
  const uint32_t function = cursor.value(OpFunction, nothing, binary[callee].operands);
  const uint32_t start = cursor.value(OpLabel, 0, {});
  cursor.value(OpFunctionCall, nothing, {callee});

  const uint32_t trips =
      cursor.value(OpLoad, binary.unsignedType(), {report.field(cursor, offsetof(ReportHeader, probeTrips))});
  const uint32_t power = emitProbeLoop(cursor, start, trips);
  const uint32_t wrong = cursor.value(OpINotEqual, binary.boolType(), {power, binary.constant(3 * 3 * 3 * 3)});
  cursor.when(wrong, [&] {
    cursor.effect(OpStore, {report.field(cursor, offsetof(ReportHeader, loopsCutShort)), binary.constant(1)});
  });
  cursor.effect(OpReturn);
  cursor.effect(OpFunctionEnd);
  return function;
}

}  // namespace

void guardLoops(Binary& binary, Report& report, std::string_view entryPoint) {
  using enum spv::Op;
  if (std::ranges::find(binary.code, OpLoopMerge, &Instruction::op) == binary.code.end()) return;
  Instruction& entry = binary.entryPoint(entryPoint);
  binary.redirect(entry, emitProbingCaller(binary, report, entry.operands[1]));
}

}  // namespace ombre::guards
