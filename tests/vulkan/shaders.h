#pragma once

#include <doctest/doctest.h>

#include "support/device.h"

namespace ombre::test {

/// Has `result`, a buffer of floats, and `i`, the thread's number.
inline Kernel kernelWith(const std::string& declarations, const std::string& body, const std::string& threads = "1") {
  return kernelOf("RWStructuredBuffer<float> result;\n" + declarations + "\n[shader(\"compute\")] [numthreads(" +
                  threads + ", 1, 1)]\nvoid main(uint3 id : SV_DispatchThreadID) { uint i = id.x; " + body + " }");
}

/// What one group leaves in `result`.
inline std::vector<float> resultsOf(Arguments arguments, size_t count) {
  const Buffer result(device(), count * sizeof(float));
  Batch(device()).dispatch(arguments.set("result", result), {}).submit();
  return result.read<float>();
}

using Floats = std::vector<float>;
using doctest::Contains;

}  // namespace ombre::test
