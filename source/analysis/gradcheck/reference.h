#pragma once

#include "ombre/compiler.h"

namespace ombre::gradcheck {

/// A hand-written kernel that takes the place of a wrapper's backward kernel, and so has the same bindings.
class Reference {
 public:
  /// Reads SPIR-V, or compiles GLSL with glslang. Throws Error.
  explicit Reference(const std::string& path);

  const std::array<uint32_t, 3>& groupSize() const { return groupSize_; }
  /// The module, with the reflection of the kernel that it replaces. Throws Error if it binds anything else.
  Compilation replacing(Compilation kernel) const;

 private:
  std::string path_;
  std::vector<uint32_t> spirv_;
  std::string entryPoint_;
  std::array<uint32_t, 3> groupSize_{};
  std::vector<Descriptor> descriptors_;
  bool pushesConstants_ = false;
};

}  // namespace ombre::gradcheck
