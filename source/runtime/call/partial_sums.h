#pragma once

#include <vector>

#include "runtime/call/footprint.h"
#include "runtime/call/work.h"

// A float that millions of threads add to loses its low digits, and then stops growing. So gradients are added into
// several copies, of which each gets a bounded number of terms, and the copies are then summed in a tree.

namespace ombre::call {

/// The uniform that says how many copies lie end to end in each buffer that `spreadSums` lists.
constexpr const char* kCopiesName = "__copies";

/// How many copies a gradient of `floats` numbers needs, if each gets `terms` terms, and `lanes` of those are summed
/// before they are added. A large gradient gets only as many as cost little beside the kernel's `adds`, unless it is
/// crowded.
uint32_t copiesFor(size_t terms, uint32_t lanes, size_t floats, size_t adds, bool isCrowded = false);

struct SpreadSum {
  std::string path;
  size_t addsPerThread = 0;  // A guess.
  bool isCrowded = false;    // It has elements that all threads add to.
};

/// Finds the buffers of gradients that a flat body only adds floats to, and gives each group one of their copies:
///
///   atomic_add gradients[i], x   becomes   atomic_add gradients[group % copies * count + i], x
///
/// An index that is out of range stays so.
std::vector<SpreadSum> spreadSums(ir::Module& module, ir::Body& body);

/// The kernel that `addCopies` runs, or `addToHalves`.
Kernel compileAdder(const Device& device, bool toHalves);
/// Adds the copies in `partial` to `total`, which has the size of one.
void addCopies(Work& work, Buffer partial, const Buffer& total);
void addToHalves(Work& work, const Buffer& floats, const Buffer& halves);

}  // namespace ombre::call
