#pragma once

#include "back/spirv/memory.h"
#include "ir/op.h"

// The operations by which lanes work together.

namespace ombre::spirv {

/// Any operation for which ir::isWave holds, WaveElect or WaveBallot.
Word wave(Code& code, ir::Op op, ir::TypeId result, std::span<const Typed> operands);

/// Any operation for which ir::isAtomic holds, on a scalar of `type`. The operands are those after the address.
Word atomic(Code& code, Memory& memory, ir::Op op, const Place& place, ir::TypeId type, std::span<const Typed> operands,
            const DeviceFeatures& features);

/// `bits` are ir::BarrierBits.
void barrier(Code& code, uint64_t bits);

}  // namespace ombre::spirv
