#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

struct Picture {
  using Color = std::array<float, 3>;

  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<Color> pixels;

  static Picture load(const std::string& path);
  static Picture sunset(uint32_t width, uint32_t height);
  static Picture sideBySide(const std::vector<Picture>& panels);

  /// With this many pixels along its longer side.
  Picture resized(uint32_t longest) const;
  void savePng(const std::string& path) const;
};
