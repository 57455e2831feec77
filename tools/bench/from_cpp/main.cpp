// `bench_from_cpp SIZE...` does through the C++ API what from_python.py does, and prints the same figures.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../stopwatch.h"
#include "ombre/runtime.h"

namespace ombre::bench {
namespace {

Action checkedStep(const Device& device, const Kernel& kernel, uint32_t size) {
  const Buffer ones(device, std::vector<float>(size_t{3} * size, 1));
  const Buffer gradients(device, size * sizeof(float));
  Arguments arguments(kernel);
  arguments.set("albedos", ones).set("seeds", ones).set("roughnesses", Buffer(device, std::vector(size, 0.5F)));
  arguments.set("colors", Buffer(device, ones.size())).set("albedoGradients", Buffer(device, ones.size()));
  arguments.set("roughnessGradients", gradients);
  Action step = [=] { Batch(device).dispatchThreads(arguments, {size}).submit(); };
  step();
  const auto isRight = [](float gradient) { return std::abs(gradient + 9 * std::exp(-1.5)) < 1e-3; };
  if (!std::ranges::all_of(gradients.read<float>(), isRight)) throw std::runtime_error("the gradient is wrong");
  return step;
}

double medianMilliseconds(const Action& step, size_t repeats) {
  std::vector<double> times(repeats);
  std::ranges::generate(times, [&] { return millisecondsOf(step); });
  std::ranges::sort(times);
  return times[repeats / 2];
}

void measure(std::span<char*> sizes) {
  std::optional<Device> device;
  std::optional<Kernel> kernel;
  fmt::print("{}", millisecondsOf([&] {
               device.emplace();
               const Source source{OMBRE_WORKLOADS "/interfaces/gradient.slang"};
               kernel.emplace(*device, compile({source}, {.features = device->info().features}));
               checkedStep(*device, *kernel, 1);
             }));
  for (const char* text : sizes) {
    const auto size = static_cast<uint32_t>(std::stoul(text));
    fmt::print(" {}", medianMilliseconds(checkedStep(*device, *kernel, size), size > 1000 ? 11 : 301));
  }
  fmt::print("\n");
}

}  // namespace
}  // namespace ombre::bench

int main(int argc, char** argv) {
  try {
    ombre::bench::measure({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
