#include "support/device.h"

#include <doctest/doctest.h>

namespace ombre::test {

DeviceOptions validated() {
  return {.onValidationMessage = [](std::string_view message) { FAIL_CHECK(std::string(message)); }};
}

const Device& device() {
  // Never destroyed, as the layer's own statics may go first.
  static const Device* const shared = new Device(validated());
  return *shared;
}

Compilation compileOrThrow(const Source& source, CompileOptions options) {
  options.verify = true;
  Compilation compilation = compile({source}, options);
  if (!compilation.ok()) throw std::runtime_error(render(compilation.diagnostics));
  return compilation;
}

Kernel kernelOf(const std::string& text) {
  return {device(), compileOrThrow({"test.slang", text}, {.features = device().info().features})};
}

}  // namespace ombre::test
