#pragma once

#include "analysis/gradcheck/subject.h"
#include "analysis/oracle/memory.h"
#include "ombre/runtime.h"

namespace ombre::gradcheck {

/// Runs one of a subject's kernels on the device, from and to memory as the interpreter holds it.
class Runner {
 public:
  Runner(const Device& device, const Subject& subject, const Compilation& kernel)
      : device_(device), subject_(subject), kernel_(device, kernel) {}

  /// Throws Error.
  void run(oracle::State& state);

 private:
  friend class Transfer;

  Device device_;
  const Subject& subject_;
  Kernel kernel_;
  std::unordered_map<oracle::MemoryId, Buffer> buffers_;  // Kept from one run to the next.
};

}  // namespace ombre::gradcheck
