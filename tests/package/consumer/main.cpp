#include <ombre/runtime.h>

#include <iostream>

int main() {
  const ombre::Device device;
  const ombre::Compilation shader = ombre::compile({{"cube.slang"}}, {.features = device.info().features});
  std::cerr << ombre::render(shader.diagnostics);
  if (!shader.ok()) return 1;

  const ombre::Kernel kernel(device, shader);
  const ombre::Buffer values(device, std::vector<float>{1, 2, 3});
  ombre::Batch(device).dispatchThreads(ombre::Arguments(kernel).set("values", values), {3}).submit();
  const std::vector<float> slopes = values.read<float>();
  std::cout << slopes[0] << ' ' << slopes[1] << ' ' << slopes[2] << '\n';
}
