// Push constant selection. Vulkan wants all threads to index an array of push constants alike. Where they may not, each
// reads every element and selects.
//
//   load @push[%t]   ->   select (%t == 1), load @push[1], load @push[0]
//
// It needs loops to have been unrolled, and leaves only uniform indices into push constants.

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "ir/uniformity.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

/// No device has room for a longer one.
constexpr uint32_t kLongestPushedArray = 1024;

/// Whether it loads data, and not a resource, from push constants at an index that is not a constant.
bool indexesPushed(const ir::Module& module, const ir::Body& body, Value value) {
  if (body.op(value) != Op::Load || module.types[body.type(value)].kind == ir::Kind::Resource) return false;
  Value at = body.operand(value, 0);
  while (body.op(at) == Op::Access && body.op(body.operand(at, 1)) == Op::Const) at = body.operand(at, 0);
  return body.op(at) == Op::Access && ir::isPushed(module, body, at);
}

class PushedSelector : public ir::Rewriter {
 public:
  explicit PushedSelector(Mapping& mapping) : Rewriter(mapping), variations_(ir::guessVariations(old)) {}

 private:
  void rewrite(Value value) override {
    if (!indexesPushed(b.module(), old, value)) return copy(value);
    std::vector<Value> indices;
    Value root = old.operand(value, 0);
    for (; old.op(root) == Op::Access; root = old.operand(root, 0))
      indices.insert(indices.begin(), old.operand(root, 1));
    const std::vector<Value> scalars = load(map(root), indices);
    bind(value, types.isAggregate(old.type(value)) ? b.emit(Op::Construct, old.type(value), scalars) : scalars[0]);
  }

  /// The scalars that the old indices lead to from an address.
  std::vector<Value> load(Value address, ir::Values indices) {
    const ir::TypeId held = b.pointee(address);
    if (indices.empty()) return scalarsOf(b.load(address));
    const uint32_t count = types.partCount(held);
    if (variations_[indices[0]] == ir::Variation::Uniform || count == 0 || count > kLongestPushedArray)
      return load(b.access(address, map(indices[0])), indices.subspan(1));
    std::vector<Value> chosen = load(b.access(address, b.u32(0)), indices.subspan(1));
    for (uint32_t at = 1; at < count; ++at) {
      const Value isAt = b.compare(Op::Eq, b.convert(ir::kU32, map(indices[0])), b.u32(at));
      const std::vector<Value> there = load(b.access(address, b.u32(at)), indices.subspan(1));
      for (size_t i = 0; i < chosen.size(); ++i) chosen[i] = b.select(isAt, there[i], chosen[i]);
    }
    return chosen;
  }

  std::vector<Value> scalarsOf(Value value) {
    const ir::TypeId type = b.type(value);
    if (!types.isAggregate(type)) return {value};
    std::vector<Value> scalars(types.partCount(type));
    for (uint32_t i = 0; i < scalars.size(); ++i)
      scalars[i] = b.emit(Op::Extract, types.scalarOf(type), {value, b.u32(i)});
    return scalars;
  }

  Table<Value, ir::Variation> variations_;
};

}  // namespace

std::optional<ir::Body> selectPushedElements(ir::Module& module, const ir::Body& body) {
  if (!ir::anyInst(body, body.entry, [&](Value value) { return indexesPushed(module, body, value); }))
    return std::nullopt;
  return ir::rewriteWith<PushedSelector>(module, body);
}

}  // namespace ombre::opt
