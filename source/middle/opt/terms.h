#pragma once

#include "ir/flow.h"

namespace ombre::opt {

/// An address as a root that is the same in every lane, and the Accesses and Offsets that lead from it.
struct Path {
  struct Step {
    ir::Op op;
    ir::TypeId type;
    ir::Value base, offset, mask;  // The index is (base + offset) & mask, where the last two are constants.
    bool isField;

    /// The step that takes the place of an Access or Offset.
    static Step of(ir::FlowBuilder& b, ir::Op op, ir::TypeId type, ir::Value index, bool isField);
    bool operator==(const Step&) const = default;
  };

  ir::Value root;
  std::vector<Step> steps;

  bool operator==(const Path&) const = default;
  /// Whether the two differ in array indices alone.
  bool resembles(const ir::Body& body, const Path& other) const;
  /// Whether they differ in the constant parts of those alone.
  bool sharesBasesWith(const ir::Body& body, const Path& other) const;
};

/// A float to add atomically.
struct Term {
  Path path;
  ir::Value value;
  bool conditional = false;  // Where the value is zero the source may not have added at all, so the path may be wild.
  uint32_t sums =
      0;  // How many lanes of a CPU's subgroup add a sum over all its lanes. The AtomicAdd's `imm` keeps it.
};

/// Terms whose paths resemble each other.
struct Batch {
  std::vector<Term> terms;
  ir::Value present;  // Where this bool is false, the lane has nothing to add and its bases mean nothing.

  /// Each base that is not a constant, once.
  std::vector<ir::Value> bases(const ir::FlowBuilder& b) const;
  /// Puts `to[i]` in the place of each of those.
  void rebase(const ir::FlowBuilder& b, ir::Values to);
  ir::Value hasNonzero(ir::FlowBuilder& b) const;
};

/// Takes batches of one shape across the edges of blocks.
class BatchCells {
 public:
  BatchCells(ir::FlowBuilder& builder, const Batch& initial);
  /// Cells of an outer block, which begin with zeros and with no lane present.
  static BatchCells emptyAt(ir::FlowBuilder& builder, uint32_t depth, const Batch& shape);

  Batch get() const;
  void set(const Batch& batch) const;

 private:
  BatchCells(ir::FlowBuilder& builder, const Batch& shape, Callback<ir::Cell(ir::Value)> declare);
  /// Visits the values of a batch that are kept in cells, in their order.
  void forEachPart(Batch& batch, Callback<void(ir::Value& part, size_t cell)> visit) const;

  ir::FlowBuilder& b_;
  Batch shape_;
  std::vector<ir::Value> bases_;
  std::vector<ir::Cell> cells_;  // The bases, the terms' values, and whether the lane is present.
};

/// `first` in the lanes where the condition holds, and `second` in the others.
Term either(ir::FlowBuilder& b, ir::Value condition, const Term& first, Term second);

void addAtomically(ir::FlowBuilder& b, const Term& term);

/// Adds terms `first`, `first + stride` and so on with a single atomic, as drivers are slow to compile each.
void addInLoop(ir::FlowBuilder& b, std::span<const Term> terms, ir::Value first, ir::Value stride);

}  // namespace ombre::opt
