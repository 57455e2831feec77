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

/// Which values have a derivative that matters: they depend on an input, and an output depends on them. A Var or a
/// groupshared Global is active if what it holds is.
class Activity {
 public:
  Activity(const ir::Module& module, const ir::Body& body);

  /// Finds the active values of one derivative. Those of the one before are forgotten.
  void analyse(ir::Value inst);

  const ir::Module& module() const { return module_; }
  const ir::Body& body() const { return body_; }
  const ir::Dependence& dependence() const { return dependence_; }
  const ir::Nesting& nesting() const { return dependence_.nesting(); }
  const Derivative& derivative() const { return derivative_; }
  ir::Variation variationOf(ir::Value value) const { return variations_[value]; }

  Inputs inputsOf(ir::Value value) const { return inputs_[value]; }
  bool isActive(ir::Value value) const { return inputs_[value] != 0; }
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
  void numberInputs(ir::Values sources);
  void refuseLostDerivatives() const;

  const ir::Module& module_;
  const ir::Body& body_;
  ir::Dependence dependence_;
  Table<ir::Value, ir::Variation> variations_;
  Derivative derivative_;
  Table<ir::Value, Inputs> inputs_;
  Table<ir::Value, bool> read_;          // Vars that something loads.
  Table<ir::Value, uint32_t> outflows_;  // The first Flow from each useful value.
  std::vector<ir::Value> useful_;
  std::vector<ir::Value> shared_;
  std::unordered_map<ir::Value, std::vector<ir::Value>> sharedWrites_;
};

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
