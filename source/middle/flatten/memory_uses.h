#pragma once

#include <unordered_map>

#include "ir/marker.h"
#include "ir/module.h"

namespace ombre::flatten {

/// What a function in source form may do to memory that is not its own, with everything that it calls.
class MemoryUses {
 public:
  explicit MemoryUses(const ir::Module& module) : module_(module) {}

  bool reads(ir::FunctionId id) { return (of(id) & kReads) != 0; }
  bool writes(ir::FunctionId id) { return (of(id) & kWrites) != 0; }
  /// Whether, as a backward rule, it may leave a gradient anywhere but in its arguments.
  bool collects(ir::FunctionId id) { return (of(id) & (kWrites | kWritesStatics)) != 0; }
  bool usesShared(ir::FunctionId id) { return (of(id) & kShared) != 0; }
  bool usesStatics(ir::FunctionId id) { return (of(id) & kStatics) != 0; }
  /// Whether its reverse sweep would reach memory: through a DiffBuffer, or through a backward rule.
  bool gathersGradients(ir::FunctionId id) { return (of(id) & kGathers) != 0; }
  /// Whether its reverse sweep would run a backward rule that collects.
  bool needsBackwardRules(ir::FunctionId id) { return (of(id) & kCollectedByRule) != 0; }
  bool reachesDiffBuffer(ir::FunctionId id) { return (of(id) & (kPairs | kDiffAccess)) != 0; }
  /// Whether, as a forward rule, it has a way to the tangents of a DiffBuffer.
  bool mayReadTangents(ir::FunctionId id) { return (of(id) & (kPairs | kPushesForward)) != 0; }
  /// Whether a function has gradients in memory that its backward rule cannot add to or clear.
  bool ruleMisses(ir::FunctionId id) {
    const ir::FunctionId rule = module_[id].backwardRule;
    return gathersGradients(id) && !(reachesDiffBuffer(id) ? writes(rule) : collects(rule));
  }
  /// Whether it takes a buffer or a tensor that has gradients, and reaches only one of its halves.
  bool takesHalves(ir::FunctionId id) { return (of(id) & (kPairs | kDiffAccess)) == kPairs; }
  /// EarlyBuffer or EarlyRule, if a static's first value comes from one of those and nothing says that it is a
  /// constant.
  ir::Cut lossInInitialiser(ir::GlobalId id);

 private:
  using Uses = uint16_t;
  enum Use : Uses {
    kReads = 1 << 0,
    kWrites = 1 << 1,
    kGathers = 1 << 2,
    kShared = 1 << 3,
    kPairs = 1 << 4,
    kDiffAccess = 1 << 5,
    kStatics = 1 << 6,
    kPushesForward = 1 << 7,
    kAddresses = 1 << 8,        // It has a place in memory, which it may give to its caller.
    kWritesParameter = 1 << 9,  // Its caller knows where that lies.
    kWritesStatics = 1 << 10,
    kCollectedByRule = 1 << 11,
  };

  Uses of(ir::FunctionId id);
  Uses of(const ir::Body& body, ir::Value value);
  Uses ofCall(const ir::Body& body, ir::Value call);
  Uses ofAssembly(const ir::Body& body, ir::Value block);
  bool hasCollectingRule(ir::FunctionId id) { return module_[id].backwardRule && collects(module_[id].backwardRule); }
  /// `access` is kReads, kWrites or both.
  Uses ofAccess(const ir::Body& body, ir::Value address, Uses access);

  // early_losses.cpp
  ir::Cut lossIn(ir::FunctionId id);

  const ir::Module& module_;
  std::unordered_map<ir::FunctionId, Uses> known_;
  std::unordered_map<ir::FunctionId, ir::Cut> losses_;
};

}  // namespace ombre::flatten
