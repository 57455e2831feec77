#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

// The names of derivatives, as debuggers show them.
//
//   _OBp0n2r0h5e1f03aa_shade
//     B            a pullback; F is a pushforward. This part repeats for a derivative of a derivative.
//      p0n2        of parameters 0 and 2,
//          r0      and result 0,
//            h...  of the function whose parameter types have this hash,
//                     _shade  and which has this name. There `__` is `_`, and `_2E` is the byte 0x2E.

namespace ombre::ir {

/// The function's own name for a call, and the mangled one for a derivative.
std::string frameName(const Module& module, FrameId frame);

/// The text, with each mangled name in it put into words.
std::string demangle(std::string_view text);

}  // namespace ombre::ir
