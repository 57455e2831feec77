#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/op.h"

namespace ombre::gradcheck {

/// Says where one input's values come from. `name` is a parameter, global or buffer, or a part of one such as
/// `camera.center`. An empty name means every float. Of several rules that fit, the one with the longest name holds.
struct InputRule {
  std::string name;
  std::vector<double> values;      // These, in order. One alone is given to all.
  std::optional<ir::Op> threadId;  // Or else this id of each thread.
  double low = 0;                  // Or else anything from `low` to `high`.
  double high = 0;
  std::vector<size_t> shape;  // Of `values`, which a texture takes its size from.
};

/// `NAME=VALUE`, where the value is a literal, a .npy file, or `thread`. Throws Error.
InputRule parseFixed(const std::string& text);
/// `NAME=LOW:HIGH`, or `LOW:HIGH`. Throws Error.
InputRule parseRange(const std::string& text);

/// A custom rule adds the gradient of each float of one buffer to the same place in another.
struct GradientPair {
  std::string values;
  std::string gradients;
};

struct CheckOptions {
  std::vector<InputRule> inputs;
  std::vector<GradientPair> pairs;
  uint64_t seed = 1;  // Each sample has the next.
  uint32_t samples = 32;
  std::optional<uint32_t> threads;  // In a group.
  uint32_t groups = 1;
  std::optional<double> relativeTolerance;  // By default it follows the narrowest float that the function uses.
  double absoluteTolerance = 0;
  bool forward = true;
  bool backward = true;
  bool withValue = false;  // Backward mode is `value_and_bwd_diff`.
  bool effects = false;    // Integers, and what is written to buffers, must match too.
  bool locate = true;      // Look for the innermost call that is wrong.
  std::string reference;   // The path of a hand-written backward kernel.
};

}  // namespace ombre::gradcheck
