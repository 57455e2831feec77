#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ombre/runtime.h"
#include "runtime/arrays/array.h"

namespace ombre::directives {

/// What the `//!` comments of a shader say. tests/README.md describes them.
struct Directives {
  using Words = std::vector<std::string>;
  template <class T>
  struct Named {
    std::string name;
    T value;
  };
  struct Image {
    TextureDescription description;
    arrays::Array texels;
  };
  struct Expectation {
    std::string name;
    std::optional<ScalarType> type;
    Words values;
    int line;
  };
  struct Message {
    Severity severity;
    uint32_t line;  // 0 for anywhere.
    std::string text;
  };

  static Directives read(const std::string& path);

  Words flags;
  bool compileOnly = false;
  Grid groups;
  std::vector<Named<arrays::Array>> buffers;
  std::vector<Named<Image>> textures;
  std::vector<Named<SamplerDescription>> samplers;
  std::vector<Named<arrays::Array>> values;
  Words push;
  Words uniforms;

  std::vector<Expectation> expectations;
  double relativeTolerance = 1e-3;
  double absoluteTolerance = 1e-5;
  std::optional<std::string> printed;
  std::vector<Message> messages;
  Words compare;  // A workload's gradient buffers.
};

}  // namespace ombre::directives
