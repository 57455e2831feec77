#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

// The IR as text, for people and for tests.
//
//   struct $Ray differential $Ray { t: f32 -> 0, id: u32 }
//   global parameter @data: structured_buffer<f32x3, rw>
//   fn @f(diff %x: f32, inout %ys: [f32; 4]) -> diff f32 differentiable {
//     %0: &local f32 = access %ys, 2
//     scope ^0 {
//       %1: bool = lt %x, 0.5
//       if %1 {
//         exit ^0
//       }
//       store %0, %x
//     }
//     return %x
//   }
//   entry @main 64 1 1
//
// `2` is an i32, `2u` a u32 and `2.0` an f32; other constants name their type, as `2.0:f16` and `zero:f32x3` do.
// Source locations, layout attributes and the instructions of an Assembly are left out.

namespace ombre::ir {

std::string print(const Module& module);
std::string print(const Module& module, const Body& body);
std::string print(const Module& module, TypeId type);
/// The line of one instruction, marked, after the few lines that lead up to it.
std::string printExcerpt(const Module& module, const Body& body, Value marked);

/// Reads what `print` writes of a module. Throws InternalError, with the line, for anything else.
Module parse(std::string_view text);

}  // namespace ombre::ir
