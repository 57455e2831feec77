#pragma once

#include <string>

#include "ombre/runtime.h"

namespace ombre::generate {

/// How to check one program.
struct Settings {
  uint32_t threads = 1;
  uint32_t samples = 1;
  bool withValue = false;
  bool floatAtomics = true;
  bool asOnGpu = false;
  bool mayLoseDerivatives = false;
  bool forward = true;
  bool backward = true;
};

struct Ruling {
  enum class Kind : uint8_t { Right, Reported, NoSample, Fault };

  Kind kind = Kind::Right;
  std::string symptom;  // The same for faults that look alike.
  std::string details;
};

Ruling judge(const Device& device, const std::string& text, const Settings& settings);
/// The arguments with which `ombre check FILE` does the same.
std::string argumentsFor(const std::string& text, const Settings& settings);

}  // namespace ombre::generate
