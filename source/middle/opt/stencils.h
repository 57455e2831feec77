#pragma once

#include "middle/opt/neighbours.h"
#include "middle/opt/strides.h"

// Where an address is the lane plus an offset, as in a stencil, a convolution or a sliding window, each lane adds to
// what its neighbour has just added to. On a CPU the terms are handed from lane to lane instead, and only the last in
// line adds them. Addresses are compared as the kernel runs, so a wrong guess only costs time.

namespace ombre::opt {

struct Tap {
  Term* term;
  const Strides* strides;
};

/// Hands each term to the next lane's term for the same address. Those that are handed on become conditional.
void handOver(ir::FlowBuilder& b, std::span<const Tap> taps, const Target& target);

/// The same across the iterations of a loop, for a batch whose terms have the same bases. Each lane holds its terms
/// until the next iteration, in which its neighbour may take them.
class Relay {
 public:
  /// `depth` is the builder's outside the loop, where the root of the terms must be visible.
  Relay(ir::FlowBuilder& builder, uint32_t depth, const Batch& batch);

  /// Within the loop: takes over the batch, and gives what must be added now. `side` is where the lane is that had
  /// these addresses in the iteration before.
  Batch pass(const Batch& batch, Neighbours::Side side, const Target& target);
  /// After the loop: adds what is still held.
  void finish();

 private:
  ir::FlowBuilder& b_;
  BatchCells held_;
};

}  // namespace ombre::opt
