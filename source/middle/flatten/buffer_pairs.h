#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "ir/flow.h"

namespace ombre::flatten {

/// Which buffers and pointers are the `values` of some DiffBuffer, and where their `gradients` are. A pair of shader
/// parameters holds in the whole entry point, wherever the code builds it. Any other holds from there on.
class BufferPairs {
 public:
  struct Partner {
    ir::Value gradients;
    bool readsAreConstants = false;  // The source has asked for the values alone.
  };

  bool empty() const { return ofValues_.empty() && ofParameters_.empty(); }
  void add(const ir::FlowBuilder& b, ir::Value values, Partner partner);
  std::optional<Partner> find(ir::FlowBuilder& b, ir::Value values) const;
  /// Notes that a derivative has taken a write to this buffer for one to plain memory.
  void wroteUnpaired(const ir::FlowBuilder& b, ir::Value values);
  /// Whether such a buffer was paired afterwards. Flattening must then start again, with the pairs that are known now.
  bool startOver();

 private:
  /// One instruction on the way from a Global to a parameter. An Access has its index as `imm`.
  struct Step {
    ir::Op op;
    ir::TypeId type;
    uint64_t imm;
    auto operator<=>(const Step&) const = default;
  };
  using Path = std::vector<Step>;
  static std::optional<Path> pathOf(const ir::FlowBuilder& b, ir::Value value);

  std::unordered_map<ir::Value, Partner> ofValues_;
  std::map<Path, Path> ofParameters_;
  std::set<Path> writtenUnpaired_;
};

}  // namespace ombre::flatten
