#pragma once

#include "base/callback.h"
#include "ir/folder.h"

namespace ombre::ir {

/// A variable of the builder's own. Assigning it in a branch or loop makes the results and parameters that SSA needs.
using Cell = Id<struct CellTag>;

/// A Folder that also builds control flow. Values cross the edges of blocks in cells.
class FlowBuilder : public Folder {
 public:
  FlowBuilder(Module& module, Body& body) : Folder(module, body), scopes_(1) {}

  /// The cell lives until the current block ends.
  Cell declare(Value initial) { return cells_.add({initial, depth()}); }
  /// The same for the open block at an outer `depth()`, where the initial value must be visible.
  Cell declareAt(uint32_t outer, Value initial) { return cells_.add({initial, outer}); }
  using Folder::depth;
  Value get(Cell cell);
  void set(Cell cell, Value value);

  /// A known condition builds one side alone, and small pure sides become selects.
  void branch(Value condition, Callback<void()> then, Callback<void()> otherwise);
  void when(Value condition, Callback<void()> then) {
    branch(condition, then, [] {});
  }
  /// Runs `body`, and again while the bool that it gives is true.
  void loop(LoopHints hints, Callback<Value()> body);
  /// Runs `body` on the U32s below `count`.
  void repeat(uint32_t count, Callback<void(Value)> body);
  /// A Forward, Reverse or BackwardRule.
  void region(Op op, Values operands, uint64_t imm, Callback<void()> body);

 private:
  struct State {
    Value value;
    uint32_t depth;  // Of the innermost open block that has touched the cell.
    Value other;     // Scratch for `branch`.
  };
  struct Change {
    Cell cell;
    State before;
    Value after;
  };
  using Changes = std::vector<Change>;

  void begin(Nest nest);
  /// Takes back what the current block did to the cells, and lists it.
  Changes end();
  void carryIntoLoops(Cell cell);
  bool isSelectable(BlockId block, uint32_t& budget) const;
  /// Appends an instruction over closed blocks.
  Value finish(Op op, Values operands, BlockId first, BlockId second, uint64_t imm);

  Table<Cell, State> cells_;
  std::vector<Changes> scopes_;  // One for each open block.
  std::vector<uint32_t> loops_;  // The depths of the open loops.
};

}  // namespace ombre::ir
