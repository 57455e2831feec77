#pragma once

#include <string>

#include "ombre/runtime.h"

namespace ombre::test {

/// Under the validation layer, any message of which fails the test that is running.
DeviceOptions validated();
/// One such device for the whole program.
const Device& device();

/// Compiles with every check on. An error throws, with its diagnostics as the text.
Compilation compileOrThrow(const Source& source, CompileOptions options = {});
/// The only entry point of this source, on that device.
Kernel kernelOf(const std::string& text);

}  // namespace ombre::test
