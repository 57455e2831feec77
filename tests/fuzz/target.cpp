#include "fuzz/target.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ombre::test::fuzz({data, data + size});
  return 0;
}
