#pragma once

#include <unordered_map>
#include <vector>

#include "ir/module.h"
#include "ir/nesting.h"

namespace ombre::opt {

/// Where in a flat body each memory is read and written, by the positions of a Nesting.
class Accesses {
 public:
  Accesses(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting)
      : Accesses(module, body, nesting, [](ir::Value) { return false; }) {}
  Accesses(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting,
           Callback<bool(ir::Value)> isLeftOut);

  /// How many of the instructions before a position may change what is at an address.
  size_t writesBefore(ir::Value address, uint32_t position) const;
  /// How many load from the Var that an address lies in.
  size_t loadsBefore(ir::Value address, uint32_t position) const;
  /// How many name the memory that an address lies in, to read or to write it.
  size_t usesBefore(ir::Value address, uint32_t position) const;

 private:
  using Positions = std::vector<uint32_t>;
  using ByMemory = std::unordered_map<uint64_t, Positions>;

  size_t countBefore(const ByMemory& all, ir::Value address, uint32_t position) const;

  const ir::Types& types_;
  const ir::Body& body_;
  ByMemory writes_, loads_;
  Positions fences_, writesToBuffers_, writesThroughPointers_;
};

}  // namespace ombre::opt
