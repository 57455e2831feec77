#pragma once

#include "ir/module.h"
#include "middle/opt/target.h"

// Passes over flat form, one a file, which begins by describing it. All but the first copy the body through the folding
// builder, so each also folds, shares and hoists. One that gives no body found nothing to do.

namespace ombre::opt {

void removeDeadCode(const ir::Module& module, ir::Body& body);

ir::Body elideCopies(ir::Module& module, const ir::Body& body);

/// Those that unrolling takes of its own accord.
enum class Loops : uint8_t { TinyOrOverArrays, WithExits };

std::optional<ir::Body> unrollLoops(ir::Module& module, const ir::Body& body, Loops loops);

/// Those of the arrays that scalar replacement may take.
enum class Indices : uint8_t { Constant, Any };

std::optional<ir::Body> replaceScalars(ir::Module& module, const ir::Body& body, Indices indices);

std::optional<ir::Body> selectResources(ir::Module& module, const ir::Body& body);

std::optional<ir::Body> selectPushedElements(ir::Module& module, const ir::Body& body);

std::optional<ir::Body> threadJumps(ir::Module& module, const ir::Body& body);

std::optional<ir::Body> removeRedundantLoads(ir::Module& module, const ir::Body& body);

std::optional<ir::Body> fuseLoops(ir::Module& module, const ir::Body& body);

ir::Body expandZeroSafeMultiplies(ir::Module& module, const ir::Body& body);

std::optional<ir::Body> keepLanesInStep(ir::Module& module, const ir::Body& body, const Target& target);

std::optional<ir::Body> mergeAtomics(ir::Module& module, const ir::Body& body, const Target& target);

std::optional<ir::Body> coalesceStores(ir::Module& module, const ir::Body& body, const Target& target);

std::optional<ir::Body> contractProducts(ir::Module& module, const ir::Body& body);

/// Whether no thread waits for another but at a barrier of the whole group, can tell which lane runs it, or
/// updates in place what may be another's element.
bool threadsAreIndependent(const ir::Module& module, const ir::Body& body);

/// A body for narrow subgroups, of independent threads.
struct Coarsened {
  ir::Body body;
  uint32_t workers;  // The first threads of a group, which do the work of all.
};

std::optional<Coarsened> interleaveThreads(ir::Module& module, const ir::Body& body, const Target& target);

/// Narrow subgroups start from `interleaved`, if there is one.
std::optional<ir::Body> coarsenThreads(ir::Module& module, const ir::Body& body,
                                       const std::optional<Coarsened>& interleaved, const Target& target);

std::optional<ir::Body> useCpuIdioms(ir::Module& module, const ir::Body& body, const Target& target);

}  // namespace ombre::opt
