#include <numeric>
#include <thread>

#include "vulkan/shaders.h"

using namespace ombre;
using namespace ombre::test;

TEST_CASE("each step of a batch sees those before it, with the arguments that it was given") {
  const Kernel kernel = kernelWith("uniform float by;", "result[i] = result[i] * 2 + by;", "2");
  const Buffer result(device(), Floats{1, 2});
  const Buffer saved(device(), 2 * sizeof(float));
  const float replacement = 100;
  Floats midway(2);
  Arguments arguments(kernel);
  Batch batch(device());
  batch.dispatch(arguments.set("result", result).set("by", 1), {})
      .read(result, std::as_writable_bytes(std::span(midway)));
  batch.write(result, Numbers(replacement).bytes, sizeof(float)).dispatch(arguments.set("by", 10), {});
  batch.copy(result, saved).clear(result).dispatch(arguments, {}).submit();
  CHECK(midway == Floats{3, 5});
  CHECK(saved.read<float>() == Floats{16, 210});
  CHECK(result.read<float>() == Floats{10, 10});
}

TEST_CASE("transfers in the middle of a batch keep their order, whatever their size") {
  const Buffer result(device(), sizeof(float));
  Arguments arguments(kernelWith("", R"(printf("%d ", int(result[0]++));)"));
  arguments.set("result", result);
  std::vector<uint32_t> sent(20'000'000);
  std::iota(sent.begin(), sent.end(), 1);
  std::vector<uint32_t> received(sent.size());
  const Buffer first = Buffer::uninitialized(device(), std::span(sent).size_bytes());
  const Buffer second = Buffer::uninitialized(device(), first.size());
  Batch batch(device());
  batch.dispatch(arguments, {}).write(first, std::as_bytes(std::span(sent))).copy(first, second).clear(first);
  batch.dispatch(arguments, {}).read(second, std::as_writable_bytes(std::span(received))).dispatch(arguments, {});
  CHECK(batch.submit().text == "0 1 2 ");
  CHECK((received == sent));
}

TEST_CASE("a batch holds thousands of dispatches") {
  const Buffer result(device(), sizeof(float));
  Arguments arguments(kernelWith("uniform float by;", "result[0] += by;"));
  Batch batch(device());
  for (int i = 1; i <= 2000; ++i) batch.dispatch(arguments.set("result", result).set("by", i), {});
  batch.submit();
  CHECK(result.read<float>() == Floats{2000 * 2001 / 2.0F});
}

TEST_CASE("a new buffer holds zeros, even where an old one was") {
  Buffer(device(), Floats{1, 2, 3}).size();
  CHECK(Buffer(device(), 3 * sizeof(float)).read<float>() == Floats{0, 0, 0});
}

TEST_CASE("an empty buffer has no elements") {
  const Kernel kernel =
      kernelWith("StructuredBuffer<float> none;", "uint n, stride; none.GetDimensions(n, stride); result[0] = n + 1;");
  CHECK(resultsOf(Arguments(kernel).set("none", Buffer(device(), 0)), 1) == Floats{1});
}

TEST_CASE("threads share a device and a kernel") {
  const Kernel kernel = kernelWith("uniform float x;", "result[0] = x * x;");
  Floats sums(4);
  std::vector<std::jthread> threads;
  threads.reserve(sums.size());
  for (float& sum : sums) {
    threads.emplace_back([&kernel, &sum] {
      for (int x = 1; x <= 20; ++x) sum += resultsOf(Arguments(kernel).set("x", x), 1)[0];
    });
  }
  threads.clear();
  CHECK(sums == Floats(4, 2870));
}

TEST_CASE("what is past a limit of the device is refused by its name") {
  Arguments arguments(kernelWith("", "result[0] = 1;"));
  arguments.set("result", Buffer(device(), 4));
  CHECK_THROWS_WITH(Batch(device()).dispatch(arguments, {1, UINT32_MAX}), Contains("maxComputeWorkGroupCount"));
  CHECK_THROWS_WITH(Buffer(device(), SIZE_MAX - 8), Contains("maxMemoryAllocationSize"));
  CHECK_THROWS_WITH(kernelWith("groupshared float big[1000000];",
                               "big[i] = 1; GroupMemoryBarrierWithGroupSync(); result[0] = big[i + 1];"),
                    Contains("maxComputeSharedMemorySize"));
  CHECK_THROWS_WITH(Buffer(device(), 4).write(Floats{1, 2}), Contains("do not fit"));
}

TEST_CASE("a device is chosen by index or name, and keeps its things apart") {
  DeviceOptions options = validated();
  options.device = device().info().name;
  const Device other(options);
  CHECK(listDevices().at(other.info().index).name == device().info().name);
  CHECK_THROWS_WITH(Batch(other).clear(Buffer(device(), 4)), Contains("its own device"));
  CHECK_THROWS_WITH(Device({.device = "no such thing"}), Contains(device().info().name.c_str()));
}

TEST_CASE("a wait that is given up leaves the device to finish, and fit for use") {
  bool impatient = true;
  const Device own({.whileWaiting = [&] {
    if (impatient) throw std::runtime_error("enough");
  }});
  const char* text = R"(RWStructuredBuffer<float> result;
    [shader("compute")] [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID)
    { float x = i; for (int n = 0; n < 30000; n++) x = sin(x) / 2; result[i] = x + 1; })";
  const Kernel kernel(own, compile({{"slow.slang", text}}));
  const Buffer result(own, 64 * sizeof(float));
  try {
    for (uint32_t groups = 1; groups < 1U << 16; groups *= 2)
      Batch(own).clear(result).dispatch(Arguments(kernel).set("result", result), {groups}).submit();
  } catch (const std::runtime_error& error) {
    CHECK(error.what() == std::string("enough"));
    impatient = false;
  }
  if (own.info().kind == DeviceInfo::Kind::Cpu) CHECK_FALSE(impatient);
  CHECK(result.read<float>() == Floats(64, 1));
}
