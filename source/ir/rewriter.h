#pragma once

#include "ir/flow.h"
#include "ir/loops.h"

namespace ombre::ir {

/// Copies flat code through a FlowBuilder, which simplifies it on the way. A pass overrides what it changes.
class Rewriter {
 public:
  /// What one old body's values have become. Rewriters that work on parts of it in turn share one.
  struct Mapping {
    Mapping(Module& module, const Body& from) : old(from), builder(module, made), values(from.insts.size()) {}

    const Body& old;
    Body made;
    FlowBuilder builder;
    Table<Value, Value> values;
  };

  explicit Rewriter(Mapping& mapping) : old(mapping.old), b(mapping.builder), types(b.types()), mapping_(mapping) {}
  /// Builds into another mapping's body, which so takes parts from two old ones.
  Rewriter(Mapping& mapping, FlowBuilder& into) : old(mapping.old), b(into), types(b.types()), mapping_(mapping) {}
  virtual ~Rewriter() = default;
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;

  const Body& old;
  FlowBuilder& b;
  Types& types;

  /// Rewrites the whole body.
  Body run();

  Value map(Value value);
  void bind(Value from, Value to) { mapping_.values[from] = to; }
  /// Rewrites the instructions of a block into the current one.
  void rewrite(BlockId block);

 protected:
  using Cells = std::vector<Cell>;

  virtual void rewrite(Value value) { copy(value); }
  /// What is built next has this instruction's origin and precision.
  void standAt(Value value);
  void copy(Value value);
  /// `side` stands for rewriting one of the If's blocks.
  void copyIf(Value value, Callback<void(BlockId)> side);
  /// `iteration` stands for rewriting the Loop's block, whose parameters are bound by then.
  void copyLoop(Value loop, Callback<void()> iteration);

  /// A cell for each result of `owner`; a Loop's hold its operands.
  Cells declareResults(Value owner);
  /// Sets the cells to the last yields of a block that has been rewritten.
  void yield(BlockId block, const Cells& cells);
  void bindParams(Value loop, const LoopFacts& facts, const Cells& cells);
  void bindResults(Value owner, const Cells& cells);
  /// The opposite: sets the cells to what the results are bound to.
  void takeResults(Value owner, const Cells& cells);
  /// Binds the parameters that have a step to their values in an iteration, a U32 that counts from 0.
  void bindCounters(Value loop, const LoopFacts& facts, Value iteration);

  Mapping& mapping_;

 private:
  std::vector<Value> operands_;
};

/// Runs one Rewriter over a body.
template <class Pass, class... Arguments>
Body rewriteWith(Module& module, const Body& body, Arguments&&... arguments) {
  Rewriter::Mapping mapping(module, body);
  return Pass(mapping, std::forward<Arguments>(arguments)...).run();
}

}  // namespace ombre::ir
