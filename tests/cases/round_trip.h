#pragma once

#include "back/text/targets.h"

namespace ombre::test {

/// Writes a compute shader as GLSL or HLSL, and puts in its place the module that glslang makes of that text. False if
/// the language refuses the shader, or glslang is known not to read what it needs. Any other failure throws.
bool roundTrip(Compilation& compilation, text::Target target);

}  // namespace ombre::test
