#pragma once

#include "ombre/compiler.h"
#include "runtime/call/footprint.h"

// Few devices can add halves atomically, and a half stops growing after some thousand terms. So their gradients are
// summed in floats, in a buffer that has one float for every two bytes of the gradients' own.

namespace ombre::call {

/// The name of that buffer.
std::string wideNameOf(std::string_view gradients);

/// For each buffer of gradients that a flat body adds halves to, which it puts in `widened`:
///
///   atomic_add gradients[i], x   becomes   atomic_add wide[i], float(x)
///   load gradients[i]                      half(float(gradients[i]) + wide[i])
///   store gradients[i], x                  the same, and then store wide[i], 0
///
/// What is left in `wide` must be added to `gradients` afterwards.
void widenHalfSums(ir::Module& module, ir::Body& body, const LayoutOptions& options, std::set<std::string>& widened);

}  // namespace ombre::call
