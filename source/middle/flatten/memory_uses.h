#pragma once

#include <unordered_map>

#include "ir/module.h"

namespace ombre::flatten {

/// What a function in source form may do to memory that is not its own, with everything that it calls.
class MemoryUses {
 public:
  explicit MemoryUses(const ir::Module& module) : module_(module) {}

  bool reads(ir::FunctionId id) { return (of(id) & kReads) != 0; }
  bool writes(ir::FunctionId id) { return (of(id) & kWrites) != 0; }
  bool usesShared(ir::FunctionId id) { return (of(id) & kShared) != 0; }
  bool usesStatics(ir::FunctionId id) { return (of(id) & kStatics) != 0; }
  /// Whether its reverse sweep would reach memory: through a DiffBuffer, or through a backward rule.
  bool gathersGradients(ir::FunctionId id) { return (of(id) & kGathers) != 0; }
  bool reachesDiffBuffer(ir::FunctionId id) { return (of(id) & (kPairs | kDiffAccess)) != 0; }
  /// Whether, as a forward rule, it has a way to the tangents of a DiffBuffer.
  bool mayReadTangents(ir::FunctionId id) { return (of(id) & (kPairs | kDifferentiates)) != 0; }
  /// Whether it takes a buffer or a tensor that has gradients, and reaches only one of its halves.
  bool takesHalves(ir::FunctionId id) { return (of(id) & (kPairs | kDiffAccess)) == kPairs; }

 private:
  enum Use : uint8_t {
    kReads = 1,
    kWrites = 2,
    kGathers = 4,
    kShared = 8,
    kPairs = 16,
    kDiffAccess = 32,
    kStatics = 64,
    kDifferentiates = 128
  };

  uint8_t of(ir::FunctionId id);
  uint8_t of(const ir::Body& body, ir::Value value);

  const ir::Module& module_;
  std::unordered_map<ir::FunctionId, uint8_t> known_;
};

}  // namespace ombre::flatten
