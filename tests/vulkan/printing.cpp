#include "runtime/guards/print_format.h"
#include "vulkan/shaders.h"

using namespace ombre;
using namespace ombre::test;

namespace {

Printed printedBy(const Kernel& kernel, uint32_t groups = 1) {
  return Batch(device()).dispatch(Arguments(kernel), {groups}).submit();
}

}  // namespace

TEST_CASE("printf takes vectors and every scalar") {
  const Kernel kernel = kernelWith("", R"(
    printf("%d %u %x %d|", int8_t(i - 5), uint16_t(i + 65535), i + 255, i == 0);
    printf("%ld %lu|", int64_t(i) - 5000000000, uint64_t(i) - 1);
    printf("%.2f %g %.12f|", half(i + 1.5), i + 0.25, double(i) + 1.0l / 3);
    printf("%v3d %5.1v2f 100%%\n", int3(i, -1, 2), float2(i, 2));)");
  CHECK(printedBy(kernel).text ==
        "-5 65535 ff 1|-5000000000 18446744073709551615|1.50 0.25 0.333333333333|0, -1, 2   0.0,   2.0 100%\n");
}

TEST_CASE("the kernels of a batch print in turn") {
  const Arguments first(kernelWith("", R"(printf("a%d ", i);)"));
  const Arguments second(kernelWith("", R"(printf("b "); printf("%f ", i + 1.0);)"));
  CHECK(Batch(device()).dispatch(second, {}).dispatch(first, {}).submit().text == "b 1.000000 a0 ");
}

TEST_CASE("output past the room is counted") {
  const Printed printed = printedBy(kernelWith("", R"(printf("%d%d", i % 2, i % 3);)", "64"), 2000);
  const uint32_t fitting = DeviceOptions().printBytes / (3 * sizeof(uint32_t));
  CHECK(printed.text.size() == 2 * fitting);
  CHECK(printed.dropped == 64 * 2000 - fitting);
}

TEST_CASE("a format is never the host's") {
  const guards::PrintSite site{"%n {} %99999999d %*d %s %d %", {{ScalarType::UInt32}}};
  CHECK(site.render(std::array{7U}) == "%n {} %99999999d %*d 7 %d %");
}

TEST_CASE("a kernel can say that its results are wrong") {
  const Kernel kernel = kernelWith("", R"(if (i == 2) printf("\001failure: 100% too far");)");
  CHECK(printedBy(kernel, 2).text == "");
  CHECK_THROWS_WITH(printedBy(kernel, 3), "100% too far");
}
