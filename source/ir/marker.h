#pragma once

#include <cstdint>

namespace ombre::ir {

/// Why a derivative stops. Unless the source says so, middle/autodiff/lost_derivatives.h reports those that matter.
enum class Cut : uint8_t {
  Stated,      // By `detach`, `no_diff`, [TreatAsDifferentiable] or a custom rule.
  Assignment,  // To a place that cannot hold a derivative.
  Operation,   // A built-in one that has none.
  Memory,      // It passes through a `static` variable, a buffer or a texture.
  Bytes,       // The compiler turns it into integers, to store it or to read it as another type.
  // A `static` took its first value before the derivative began:
  EarlyBuffer,  // from a DiffBuffer,
  EarlyRule,    // or from a function whose backward rule collects gradients.
  // The subject of these is a type.
  PlainType,  // It keeps no derivative for this value.
  Generic,    // It is passed as a generic type that need not be differentiable.
  // The subject of these is a function that is not differentiable.
  Call,            // The value goes into it or comes out,
  CallResult,      // or is its result and has a differentiable type.
  HiddenBuffer,    // It reads a DiffBuffer.
  HiddenRule,      // It calls a function whose custom rule reaches memory.
  IntoRule,        // The value goes into a custom rule that does not see it. The subject has that rule.
  BufferValues,    // A DiffBuffer is read through its `values`.
  PastRule,        // It goes through the body of the subject, whose rule has no derivative for it.
  SharedPastRule,  // That body reads it from groupshared memory.
  // The value goes into or comes out of a call whose rule or substitute does not apply, since an unmarked function
  // makes that call. The subject is the call's frame.
  HiddenSlope,
};

/// Within a function that is not differentiable, only these change whether a derivative counts as lost.
constexpr bool countsInAnyFunction(Cut cut) { return cut == Cut::Stated || cut == Cut::Bytes; }

/// The `imm` of a Detach and of the markers.
struct Marker {
  uint32_t level = 0;  // In flat form, how many Forward and Reverse blocks lie around the one that is meant.
  Cut cut = Cut::Stated;
  /// What the cut names. Without one, where a derivative comes in: 1 + the number of a parameter, or one of these.
  uint32_t subject = 0;
  bool adds = false;

  static constexpr uint32_t kFromRule = UINT32_MAX;
  /// From all the tangents that this call gave its forward rule, which may have packed them into integers or
  /// passed them through groupshared memory.
  static constexpr uint32_t kFromTangents = UINT32_MAX - 1;

  uint64_t pack() const {
    return level | static_cast<uint64_t>(cut) << 8 | static_cast<uint64_t>(adds) << 16 | uint64_t{subject} << 32;
  }
  static Marker unpack(uint64_t imm) {
    return {static_cast<uint8_t>(imm), static_cast<Cut>(imm >> 8), static_cast<uint32_t>(imm >> 32),
            (imm >> 16 & 1) != 0};
  }
};

}  // namespace ombre::ir
