#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ombre/runtime.h"
#include "runtime/arrays/array.h"

namespace ombre::cli {

/// A kernel's arguments, from `NAME=VALUE` on a command line.
class Bindings {
 public:
  /// A buffer or texture that was given, to be read after a dispatch.
  struct Output {
    std::string name;
    bool writable;
    std::function<arrays::Array()> read;
  };

  Bindings(Device device, Kernel kernel)
      : device_(std::move(device)), kernel_(std::move(kernel)), arguments_(kernel_) {}

  void assign(const std::string& assignment);

  const Arguments& arguments() const { return arguments_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  const Output& output(const std::string& name) const;

 private:
  /// Binds a whole array to one of the library's tensors or textures, if the name is one.
  bool assignShaped(const std::string& name, const std::string& value);
  Buffer makeBuffer(const std::string& name, const TypeLayout& type, const std::string& value);
  Texture makeTexture(const std::string& name, const TypeLayout& type, const std::string& value);

  Device device_;
  Kernel kernel_;
  Arguments arguments_;
  std::vector<Output> outputs_;
};

}  // namespace ombre::cli
