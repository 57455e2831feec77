#pragma once

#include <map>
#include <string>

#include "support/directives/directives.h"

namespace ombre::directives {

/// A kernel with the arguments that its directives give it. They must outlive this.
class Run {
 public:
  Run(Device device, const Directives& directives, const Compilation& compilation);

  Printed dispatch() const;
  /// Of a buffer or texture, by its name in the directives.
  arrays::Array contentsOf(const std::string& name) const;
  const Arguments& arguments() const { return arguments_; }
  const std::map<std::string, Buffer>& buffers() const { return buffers_; }

 private:
  bool isParameter(const std::string& name) const;
  const Descriptor* descriptorAt(size_t binding) const;
  void bindBuffers();
  void bindTexture(const std::string& name, const Directives::Image& image);
  void bindWords();
  void fillBlock(const std::string& name, const TypeLayout& type, const Directives::Words& words);

  Device device_;
  const Directives& directives_;
  Kernel kernel_;
  Arguments arguments_;
  std::map<std::string, Buffer> buffers_;
  std::map<std::string, Texture> textures_;
};

}  // namespace ombre::directives
