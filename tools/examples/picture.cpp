#include "picture.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_resize.h>
#include <stb_image_write.h>

namespace {

Picture::Color mix(Picture::Color from, const Picture::Color& to, float amount) {
  for (size_t i = 0; i < from.size(); ++i) from[i] = std::lerp(from[i], to[i], std::clamp(amount, 0.F, 1.F));
  return from;
}

/// A sun behind three ridges, and all of it mirrored in a lake.
Picture::Color sunsetAt(float x, float y) {
  constexpr float kShore = 0.72F;
  if (y > kShore)
    return mix(sunsetAt(x + 0.01F * std::sin(y * 90), kShore - (y - kShore) * 1.7F), {0.05F, 0.1F, 0.3F}, 0.35F);
  const float fromSun = std::hypot(x - 0.62F, y - 0.38F);
  Picture::Color color = mix({0.16F, 0.13F, 0.45F}, {1, 0.45F, 0.3F}, y * 2);
  color = mix(color, {1, 0.75F, 0.35F}, std::exp(-fromSun * 6));
  color = mix(color, {1, 0.97F, 0.8F}, (0.11F - fromSun) * 150);
  for (const float ridge : {0.F, 1.F, 2.F}) {
    const float crest =
        0.46F + 0.09F * ridge + 0.06F * std::sin(x * 7 + ridge * 2.4F + 3.6F) + 0.02F * std::sin(x * 19 + ridge);
    color = mix(color, mix({0.62F, 0.25F, 0.42F}, {0.08F, 0.06F, 0.2F}, ridge / 2), (y - crest) * 200);
  }
  return color;
}

}  // namespace

Picture Picture::load(const std::string& path) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<uint8_t[], void (*)(void*)> bytes(stbi_load(path.c_str(), &width, &height, nullptr, 3),
                                                          stbi_image_free);
  if (!bytes) throw std::runtime_error("cannot read " + path + ": " + stbi_failure_reason());
  Picture picture{static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
  picture.pixels.resize(size_t{picture.width} * picture.height);
  for (size_t i = 0; i < 3 * picture.pixels.size(); ++i) picture.pixels[i / 3][i % 3] = bytes[i] / 255.F;
  return picture;
}

Picture Picture::sunset(uint32_t width, uint32_t height) {
  Picture picture{width, height};
  for (uint32_t y = 0; y < height; ++y) {
    for (uint32_t x = 0; x < width; ++x) picture.pixels.push_back(sunsetAt((x + 0.5F) / width, (y + 0.5F) / height));
  }
  return picture;
}

Picture Picture::sideBySide(const std::vector<Picture>& panels) {
  Picture picture{0, panels[0].height};
  for (const Picture& panel : panels) picture.width += panel.width;
  for (uint32_t y = 0; y < picture.height; ++y) {
    for (const Picture& panel : panels)
      std::copy_n(&panel.pixels[y * panel.width], panel.width, std::back_inserter(picture.pixels));
  }
  return picture;
}

Picture Picture::resized(uint32_t longest) const {
  const auto scaled = [&](uint32_t side) { return std::max(1U, side * longest / std::max(width, height)); };
  Picture picture{scaled(width), scaled(height)};
  picture.pixels.resize(picture.width * picture.height);
  stbir_resize_float(pixels[0].data(), width, height, 0, picture.pixels[0].data(), picture.width, picture.height, 0, 3);
  return picture;
}

void Picture::savePng(const std::string& path) const {
  std::vector<uint8_t> bytes;
  for (const Color& pixel : pixels) {
    for (const float channel : pixel) bytes.push_back(std::lround(std::clamp(channel, 0.F, 1.F) * 255));
  }
  if (stbi_write_png(path.c_str(), width, height, 3, bytes.data(), 0) == 0)
    throw std::runtime_error("cannot write " + path);
}
