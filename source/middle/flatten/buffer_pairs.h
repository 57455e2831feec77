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

  void add(const ir::FlowBuilder& b, ir::Value values, Partner partner);
  std::optional<Partner> find(ir::FlowBuilder& b, ir::Value values) const;
  bool isGradients(const ir::FlowBuilder& b, ir::Value buffer) const;
  /// Notes a write with a derivative. No read of these values is a constant then, unless it asks for them alone.
  void wrote(const ir::FlowBuilder& b, ir::Value values);
  /// Notes that a derivative has taken a read of this buffer, or a write, for one of plain memory. The write is refused
  /// if the buffer is chosen at run time among some that are paired.
  void readAsConstant(const ir::FlowBuilder& b, ir::Value values);
  void wroteUnpaired(const ir::FlowBuilder& b, ir::Value values);
  /// Whether later code proved that wrong. Flattening must then start again, with what is known now.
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
  std::set<Path> written_, writtenUnpaired_, readAsConstants_;
};

}  // namespace ombre::flatten
