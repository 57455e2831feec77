#pragma once

#include "ir/module.h"
#include "middle/opt/target.h"

// Passes over flat form, one a file. Each copies through the folding builder, so each also folds, shares and hoists.
// One that gives no body found nothing to do.

namespace ombre::opt {

/// Removes what no effect depends on, results and loop parameters included.
void removeDeadCode(const ir::Module& module, ir::Body& body);

/// Lets two arrays share one Var where no read can tell, and turns the other Copies into loops.
ir::Body elideCopies(ir::Module& module, const ir::Body& body);

/// Unrolls the loops that ask for it, the tiny ones, those that index small arrays, and those over a Jacobian's
/// columns.
std::optional<ir::Body> unrollLoops(ir::Module& module, const ir::Body& body);

enum class Indices : uint8_t { Constant, Any };

/// Turns Vars into values, or into Tables. With Indices::Any, run-time indices become selects where that is cheaper.
std::optional<ir::Body> replaceScalars(ir::Module& module, const ir::Body& body, Indices indices);

/// Vulkan wants all threads to index push constants alike. Where they may not, this reads every element and selects.
std::optional<ir::Body> selectPushedElements(ir::Module& module, const ir::Body& body);

/// Runs as one the Ifs and Loops that repeat each other's work.
std::optional<ir::Body> fuseLoops(ir::Module& module, const ir::Body& body);

/// Keeps the lanes of a subgroup in a loop until all are done, where they then share its loads or atomics.
std::optional<ir::Body> keepLanesInStep(ir::Module& module, const ir::Body& body);

/// Sums float atomics whose results are unused within a thread, and then within its subgroup.
std::optional<ir::Body> mergeAtomics(ir::Module& module, const ir::Body& body, const Target& target);

/// On a GPU, lets neighbouring lanes write each thread's row of results together.
std::optional<ir::Body> coalesceStores(ir::Module& module, const ir::Body& body, const Target& target);

/// Spells out each Scale, with a test for zero unless its factor is known to be finite. No derivative may
/// follow, so the users of each Watch get its operand back.
ir::Body expandZeroSafeMultiplies(ir::Module& module, const ir::Body& body);

}  // namespace ombre::opt
