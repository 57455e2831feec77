#pragma once

#include "ir/module.h"

// Guesses at what a CPU driver spends on a body.

namespace ombre::opt {

/// How often a Loop's block runs, as far as is proven or the source says. Zero if neither.
uint64_t boundOf(const ir::Body& body, ir::Value loop);

struct Work {
  double cost = 0;        // The cheaper side of a two-way branch is taken for the usual one.
  double iterations = 0;  // At most, of all its loops.
};

Work workOf(const ir::Body& body, ir::BlockId block);

}  // namespace ombre::opt
