#pragma once

#include <array>
#include <functional>

#include "ir/module.h"
#include "ombre/reflection.h"

namespace ombre::opt {

/// What the passes that make lanes work together know of the device.
struct Target {
  bool subgroups = true;   // It can vote, ballot, shuffle and reduce.
  uint32_t gpuLanes = 32;  // A subgroup this wide is taken for a GPU's.
  std::function<TypeLayoutPtr(const ir::Global&)> layoutOf;
  bool mayBeCpu = true;
  std::array<uint32_t, 3> groupSize{};  // Zero where the host may choose.

  uint32_t threads() const { return groupSize[0] * groupSize[1] * groupSize[2]; }
};

}  // namespace ombre::opt
