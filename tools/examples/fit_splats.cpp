// fit-splats OUTPUT.png [IMAGE]: fits 2D Gaussians to a picture, and shows them before and after, beside it.
#include <fmt/format.h>
#include <ombre/runtime.h>

#include <cmath>
#include <numeric>
#include <random>

#include "picture.h"

namespace {

constexpr uint32_t kSplats = 128;
constexpr uint32_t kSteps = 200;
constexpr uint32_t kTrainingSize = 64;
constexpr uint32_t kShownSize = 320;

/// As in splats.slang.
struct Splat {
  std::array<float, 2> center;
  std::array<float, 2> logSharpness;
  float angle;
  Picture::Color color;
  float opacity;
};
constexpr Splat kLearningRates{{0.005F, 0.005F}, {0.05F, 0.05F}, 0.05F, {0.02F, 0.02F, 0.02F}, 0.1F};

/// Large ones at the back, and small ones in front.
std::vector<Splat> scatterSplats(const Picture& target) {
  std::mt19937 engine;
  std::vector<Splat> splats;
  for (uint32_t i = 0; i < kSplats; ++i) {
    const uint32_t x = engine() % target.width;
    const uint32_t y = engine() % target.height;
    const float sharpness = std::log(2 + 2 * std::sqrt(static_cast<float>(i)));
    splats.push_back({{static_cast<float>(x) / kTrainingSize, static_cast<float>(y) / kTrainingSize},
                      {sharpness, sharpness + 0.3F},
                      static_cast<float>(i),
                      target.pixels[y * target.width + x]});
  }
  return splats;
}

ombre::Arguments load(const ombre::Device& device, const std::string& file, const std::string& entryPoint) {
  const ombre::Compilation compilation =
      ombre::compile({{SHADERS "/" + file}}, {.entryPoints = {entryPoint},
                                              .layout = {.buffers = ombre::BufferLayout::Scalar},
                                              .features = device.info().features});
  if (!compilation.ok()) throw std::runtime_error(ombre::render(compilation.diagnostics));
  return ombre::Arguments(ombre::Kernel(device, compilation));
}

void showProgress(uint32_t step, const std::vector<float>& losses) {
  const double loss = std::reduce(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size());
  const std::string bar(step * 40 / kSteps, '#');
  fmt::print("\r[{:<40}] step {:>3}, loss {:.5f}{}", bar, step, loss, step == 1 || step % 50 == 0 ? "\n" : "");
  std::fflush(stdout);
}

void fit(const Picture& original, const std::string& output) {
  const ombre::Device device;
  fmt::print("Fitting {} splats on {}\n", kSplats, device.info().name);
  const Picture target = original.resized(kTrainingSize);
  const Picture shown = original.resized(kShownSize);
  const ombre::Buffer splats(device, scatterSplats(target));
  const ombre::Buffer gradients(device, splats.size());
  const ombre::Buffer losses(device, target.pixels.size() * sizeof(float));
  const ombre::Buffer canvas(device, shown.pixels);

  ombre::Arguments differentiate = load(device, "splats.slang", "differentiate");
  differentiate.set("splats.values", splats).set("splats.gradients", gradients).set("losses", losses);
  differentiate.set("image", ombre::Buffer(device, target.pixels)).set("size", std::array{target.width, target.height});
  ombre::Arguments descend = load(device, "adam.slang", "step");
  descend.set("values", splats).set("gradients", gradients).set("moments", ombre::Buffer(device, 2 * splats.size()));
  descend.set("rates", ombre::Buffer(device, std::array{kLearningRates}));
  ombre::Arguments draw = load(device, "splats.slang", "draw");
  draw.set("splats.values", splats).set("image", canvas).set("size", std::array{shown.width, shown.height});
  const auto drawn = [&] {
    ombre::Batch(device).dispatchThreads(draw, {shown.width, shown.height}).submit();
    return Picture{shown.width, shown.height, canvas.read<Picture::Color>()};
  };

  const Picture before = drawn();
  for (uint32_t step = 1; step <= kSteps; ++step) {
    descend.set("number", step).set("scale", std::min(1.0, 2.05 - 2.0 * step / kSteps));
    ombre::Batch(device)
        .dispatchThreads(differentiate, {target.width, target.height})
        .dispatchThreads(descend, {kSplats * sizeof(Splat) / sizeof(float)})
        .submit();
    showProgress(step, losses.read<float>());
  }
  Picture::sideBySide({before, drawn(), shown}).savePng(output);
  fmt::print("Wrote {}: the first guess, the fit, and the target.\n", output);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') throw std::runtime_error("usage: fit-splats OUTPUT.png [IMAGE]");
  fit(argc == 3 ? Picture::load(argv[2]) : Picture::sunset(kShownSize, kShownSize), argv[1]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
