#pragma once

#include <unordered_map>

#include "ir/dependence.h"
#include "ir/trace.h"
#include "ir/uniformity.h"

namespace ombre::autodiff {

/// A bit for each input of a derivative that reaches a value.
using Inputs = uint32_t;

/// One innermost Forward or Reverse.
struct Derivative {
  ir::Value inst;
  ir::BlockId block;
  uint64_t level = 0;
  bool isReverse = false;
  /// The DiffIns that stand for the bits of Inputs. Empty if they cannot be told apart, and all share the first bit.
  std::vector<ir::Value> inputs;
};

/// What holds for a whole body. The Activities of its derivatives share it, so that each costs no more than its block.
struct BodyFacts {
  BodyFacts(const ir::Module& module, const ir::Body& body, uint32_t groupThreads);

  const ir::Module& module;
  const ir::Body& body;
  uint32_t groupThreads;  // 0 if the host may choose.
  ir::Dependence dependence;
  Table<ir::Value, ir::Variation> variations;
  Table<ir::Value, bool> isLoaded;      // Of Vars.
  Table<ir::Value, Inputs> inputs;      // Innermost derivatives do not overlap, so each fills in its own values.
  Table<ir::Value, uint32_t> outflows;  // Scratch for an Activity that is being made.
};

/// Activity analysis. A value is active if it depends on an input of the derivative, and an output depends on it. A Var
/// or a groupshared Global is active if what it holds is.
class Activity {
 public:
  /// Throws Refusal where an active value passes through an operation that has no derivative.
  Activity(BodyFacts& facts, ir::Value inst);

  const ir::Module& module() const { return module_; }
  const ir::Body& body() const { return body_; }
  const ir::Dependence& dependence() const { return facts_.dependence; }
  const ir::Nesting& nesting() const { return facts_.dependence.nesting(); }
  const Derivative& derivative() const { return derivative_; }
  uint32_t groupThreads() const { return facts_.groupThreads; }
  ir::Variation variationOf(ir::Value value) const { return facts_.variations[value]; }

  Inputs inputsOf(ir::Value value) const {
    if (body_.op(value) != ir::Op::Global) return facts_.inputs[value];
    const auto found = sharedInputs_.find(value);
    return found == sharedInputs_.end() ? 0 : found->second;
  }
  bool isActive(ir::Value value) const { return inputsOf(value) != 0; }
  /// Whether this Load, Store or AtomicAdd goes to active memory.
  bool touchesActive(ir::Value access) const;
  /// Whether it would be active without the Watches that always are.
  bool dependsOnInput(ir::Value value) const;
  /// Whether this is one of the derivative's own markers, and not of one further out.
  bool isOwn(ir::Value marker) const { return ir::Marker::unpack(body_[marker].imm).level == derivative_.level; }
  /// The active groupshared Globals.
  ir::Values shared() const { return shared_; }
  /// Visits the values whose derivatives flow straight into this one's.
  void forEachInflow(ir::Value value, Callback<void(ir::Value)> visit) const;

 private:
  bool isSource(ir::Value value) const;
  std::vector<ir::Value> findOutputs();
  void numberInputs(ir::Values sources);
  void refuseOpaqueFlows(ir::Values useful) const;

  BodyFacts& facts_;
  const ir::Module& module_;
  const ir::Body& body_;
  Derivative derivative_;
  std::vector<ir::Value> shared_;
  std::unordered_map<ir::Value, Inputs> sharedInputs_;
  std::unordered_map<ir::Value, std::vector<ir::Value>> sharedWrites_;
};

/// Whether a DiffOut or DiffStore adds to what is there.
inline bool addsTo(const ir::Body& body, ir::Value marker) { return ir::Marker::unpack(body[marker].imm).adds; }

inline bool isDerivative(const ir::Body& body, ir::Value value) {
  return body.op(value) == ir::Op::Forward || body.op(value) == ir::Op::Reverse;
}

inline bool isInnermostDerivative(const ir::Body& body, ir::Value value) {
  return isDerivative(body, value) &&
         !ir::anyInst(body, body[value].blocks[0], [&](ir::Value inner) { return isDerivative(body, inner); });
}

/// Whether this is a Watch of a float's own value, which a derivative then shows its tangent or adjoint beside.
inline bool isWatchedValue(const ir::Body& body, ir::Value value) {
  return body.op(value) == ir::Op::Watch && ir::isFloat(body.type(value)) &&
         ir::Watched::unpack(body[value].imm).what == ir::Watched::What::Value;
}

}  // namespace ombre::autodiff
