#pragma once

#include <algorithm>
#include <unordered_map>

#include "ir/nesting.h"

namespace ombre::autodiff {

/// How the floats of one innermost derivative affect each other, whether or not their derivatives follow. Only what
/// the source says stops a flow: a stated Detach, an integer, a comparison, or a custom rule that drops its adjoint.
///
/// A write to memory flows on to the reads that may follow it. A backward rule stands between the DiffOuts of its
/// arguments and the DiffIns of its results.
class FlowGraph {
 public:
  FlowGraph(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting, ir::Value derivative);

  void forEachInflow(ir::Value to, Callback<void(ir::Value)> visit) const { forEach(backward_, to, visit); }
  void forEachOutflow(ir::Value from, Callback<void(ir::Value)> visit) const { forEach(forward_, from, visit); }

  /// Each instruction, but for those within backward rules.
  ir::Values instructions() const { return instructions_; }
  bool isOwn(ir::Value value, ir::Op marker) const {
    return body_.op(value) == marker && ir::Marker::unpack(body_[value].imm).level == level_;
  }
  /// Whether it puts a float where no derivative can follow: in a buffer or a texture.
  bool writesPlainMemory(ir::Value value) const;

 private:
  using Edges = std::vector<std::pair<ir::Value, ir::Value>>;

  static void forEach(const Edges& edges, ir::Value first, Callback<void(ir::Value)> visit);
  /// Or an aggregate with one, such as the payload that another shader is handed.
  bool isFloat(ir::Value value) const;
  bool mayCarry(ir::Value value) const;
  bool isBytes(ir::Value value) const;
  uint8_t memoryEffects(ir::Value value) const;
  void connect(ir::Value from, ir::Value to) { forward_.emplace_back(from, to); }
  void addBlock(ir::BlockId block);
  void addOperands(ir::Value value);
  void addRules();
  void addUnseenRules();
  void addMemory();
  uint64_t partOf(ir::Value address, bool withIndices) const;

  const ir::Module& module_;
  const ir::Body& body_;
  const ir::Nesting& nesting_;
  ir::BlockId block_;
  uint32_t level_;
  bool followsBytes_ = false;  // The compiler has turned some float into integers.
  std::vector<ir::Value> instructions_;
  Edges forward_, backward_;  // Sorted.
};

}  // namespace ombre::autodiff
