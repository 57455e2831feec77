// Any bytes, through to validated SPIR-V. They can reach no file.

#include <stdexcept>

#include "fuzz/survive.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT(readability-identifier-naming)
  const std::string fault =
      ombre::test::faultIn({data, data + size}, "main.slang", [](const std::string&) { return std::nullopt; });
  if (!fault.empty()) throw std::logic_error(fault);
  return 0;
}
