#pragma once

#include <unordered_map>

#include "ir/rewriter.h"
#include "middle/autodiff/rules.h"

namespace ombre::autodiff {

/// A Var of `count` elements, with undefined contents.
ir::Value makeArray(ir::FlowBuilder& b, ir::TypeId element, uint32_t count);

/// A Var like the old `var`, full of zeros.
ir::Value makeShadow(ir::FlowBuilder& b, const ir::Body& old, ir::Value var);

/// A groupshared variable like the old `global`, with undefined contents.
ir::Value makeSharedShadow(ir::FlowBuilder& b, const ir::Body& old, ir::Value global);

/// The old `address`, with `shadow` in place of its root.
ir::Value addressIn(ir::Rewriter& rewriter, ir::Value shadow, ir::Value address);

/// Shows `derivative` at the site of the old `watch`.
void showBeside(ir::Rewriter& rewriter, ir::Value watch, ir::Watched::What what, ir::Value derivative);

/// Stores, or adds atomically, as the old DiffOut or DiffStore says.
void writeAs(ir::Rewriter& rewriter, ir::Value marker, ir::Value address, ir::Value value);

/// An old instruction's operands and result in the new body.
Primal primalOf(ir::Rewriter& rewriter, ir::Value value);

}  // namespace ombre::autodiff
