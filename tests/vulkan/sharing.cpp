#include "runtime/vulkan/sharing.h"

#include <numeric>

#include "vulkan/shaders.h"

using namespace ombre;
using namespace ombre::test;

namespace {

Kernel doublerOn(const Device& on) {
  return {on, compileOrThrow({"test.slang", R"(RWStructuredBuffer<float> x;
      [shader("compute")] [numthreads(2, 1, 1)] void main(uint i : SV_DispatchThreadID) { x[i] *= 2; })"})};
}

}  // namespace

TEST_CASE("batches that are only started run in order, and hold what they need") {
  const Kernel doubler = doublerOn(device());
  Buffer values(device(), Floats{1, 3});
  for (int i = 0; i < 40; ++i) {
    const Buffer next = Buffer::uninitialized(device(), values.size());
    Batch(device()).copy(values, next).dispatch(Arguments(doubler).set("x", next), {}).start();
    values = next;
  }
  CHECK(values.read<float>() == Floats{0x1p40, 0x3p40});
}

TEST_CASE("a CPU device works in the host's own memory") {
  if (device().info().kind != DeviceInfo::Kind::Cpu) return;
  const auto host = std::make_shared<Floats>(2048);
  std::iota(host->begin(), host->end(), 0.0F);
  const auto borrow = [&](size_t first) {
    return Buffer::borrow(device(), std::as_writable_bytes(std::span(*host).subspan(first, 2)), host);
  };
  CHECK(!borrow(1));
  {
    const Buffer part = borrow(1028).value(), copy(device(), 8);
    Batch(device()).dispatch(Arguments(doublerOn(device())).set("x", part), {}).copy(part, copy).submit();
    CHECK(Floats(&(*host)[1027], &(*host)[1031]) == Floats{1027, 2056, 2058, 1030});
    CHECK(copy.read<float>() == Floats{2056, 2058});
    CHECK_THROWS_WITH(Arguments(kernelWith("uniform float* p;", "result[0] = *p;")).set("p", part),
                      Contains("cannot reach borrowed memory"));
    CHECK(host.use_count() > 1);
  }
  CHECK(host.use_count() == 1);
}

TEST_CASE("two devices share a buffer that one exports") {
  const Device first(validated()), second(validated());
  std::optional<vulkan::Sharing> exporter;
  try {
    exporter.emplace(first);
  } catch (const Error& error) {
    MESSAGE("skipped: ", std::string(error.what()));
    return;
  }
  const vulkan::Sharing importer(second);
  REQUIRE(importer.uuid() == exporter->uuid());
  const Buffer neighbour = exporter->allocate(8), mine = exporter->allocate(8);
  const vulkan::Sharing::Placement placement = vulkan::Sharing::placementOf(mine);
  CHECK(placement.offset > 0);
  const Buffer its = importer.importMemory(exporter->exportMemory(mine), placement, mine.size());
  neighbour.write(Floats{7, 8});
  mine.write(Floats{1, 3});
  Batch(second).dispatch(Arguments(doublerOn(second)).set("x", its), {}).submit();
  // Each turn waits for the timeline that the last one raised.
  for (const uint64_t after : {0, 1}) {
    Batch batch(first);
    exporter->takeTurn(batch.dispatch(Arguments(doublerOn(first)).set("x", mine), {}), after);
    batch.start();
  }
  first.settle();
  CHECK(its.read<float>() == Floats{8, 24});
  CHECK(neighbour.read<float>() == Floats{7, 8});
  CHECK_THROWS_WITH(exporter->exportMemory(Buffer(first, 8)), Contains("not made to be exported"));
}
