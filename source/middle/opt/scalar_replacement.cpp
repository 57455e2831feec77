// Scalar replacement: a Var becomes an SSA value for each of its elements, or a Table if it only holds constants.
//
//   %a = var; store %a[0], %x; load %a[0]   ->   %x
//   %a = var; ...; load %a[%i]              ->   select (%i == 1), %a1, %a0
//
// The second form waits until derivatives have been taken, and is used where the selects cost less than memory. A Var
// stays if anything but its own Loads and Stores relies on its address.

#include <algorithm>
#include <unordered_map>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

// In additions. An array that any run-time index touches lives in memory, for its constant indices too.
constexpr double kIndexedAccessCost = 24;
constexpr double kFixedAccessCost = 3;
constexpr double kSelectCost = 1;
constexpr double kCarryCost = 2;  // A store in a loop makes the loop carry every element.
constexpr uint32_t kLargestSelectedArray = 64;
constexpr uint32_t kLargestTableOfSelects = 4;

class ScalarReplacer : public ir::Rewriter {
 public:
  ScalarReplacer(Mapping& mapping, Indices indices) : Rewriter(mapping), nesting_(old), vars_(old.insts.size()) {
    survey(old.entry, 1);
    for (Usage& usage : usages_) {
      usage.fate = fateOf(usage, indices);
      hasWork_ = hasWork_ || usage.fate != Fate::Stays;
    }
  }

  bool hasWork() const { return hasWork_; }

 private:
  enum class Fate : uint8_t { Stays, Cells, Table };

  struct Usage {
    Value var;
    bool pinned = false;   // Something other than its own Loads and Stores relies on its address.
    bool constant = true;  // Its own block fills it with constants before any Load.
    bool loaded = false;
    double fixedAccesses = 0, indexedAccesses = 0, carriedStores = 0;  // Weighted by how often they run.
    std::vector<Value> stores;
    Fate fate = Fate::Stays;
    ir::Cell first;
  };

  Usage* usageOf(Value address) {
    const Value var = old.op(address) == Op::Access ? old.operand(address, 0) : address;
    return old.op(var) == Op::Var ? &usages_[vars_[var]] : nullptr;
  }

  void survey(ir::BlockId block, double weight) {
    for (const Value value : old[block].insts) {
      const Op op = old.op(value);
      if (op == Op::Var) {
        vars_[value] = static_cast<uint32_t>(usages_.size());
        usages_.push_back({value});
      } else if (op == Op::Load || op == Op::Store) {
        if (Usage* const usage = usageOf(old.operand(value, 0))) noteAccess(*usage, value, weight);
      } else if (op != Op::Access && !ir::isArithmetic(op)) {
        for (const Value operand : old.operands(value))
          if (Usage* const usage = usageOf(operand)) usage->pinned = true;
      }
      for (const ir::BlockId inner : old[value].blocks)
        if (inner) survey(inner, op == Op::Loop ? weight * ir::expectedTrips(old, value) : weight);
    }
  }

  void noteAccess(Usage& usage, Value access, double weight) {
    const Value address = old.operand(access, 0);
    const bool fixed = address == usage.var || old.op(old.operand(address, 1)) == Op::Const;
    (fixed ? usage.fixedAccesses : usage.indexedAccesses) += weight;
    // A BackwardRule sees later contents than the code beside it, and an Asm may take a whole aggregate.
    usage.pinned = usage.pinned || nesting_.isDeferred(access, nesting_.blockOf(usage.var)) ||
                   types.isAggregate(types[old.type(address)].element);
    if (old.op(access) == Op::Load) {
      usage.loaded = true;
      return;
    }
    if (!fixed && nesting_.loopAround(nesting_.blockOf(access)) != nesting_.loopAround(nesting_.blockOf(usage.var)))
      usage.carriedStores += weight;
    usage.constant = usage.constant && fixed && !usage.loaded && old.op(old.operand(access, 1)) == Op::Const &&
                     nesting_.blockOf(access) == nesting_.blockOf(usage.var);
    if (usage.constant) usage.stores.push_back(access);
  }

  Fate fateOf(const Usage& usage, Indices indices) const {
    const uint32_t count = ir::elementCount(types, old, usage.var);
    if (usage.pinned) return Fate::Stays;
    if (usage.indexedAccesses == 0) return Fate::Cells;
    if (usage.constant && count > kLargestTableOfSelects && 2 * usage.stores.size() >= count &&
        ir::isScalar(ir::elementType(types, old, usage.var)))
      return Fate::Table;
    if (indices == Indices::Constant || count > kLargestSelectedArray) return Fate::Stays;
    const double inMemory = usage.indexedAccesses * kIndexedAccessCost + usage.fixedAccesses * kFixedAccessCost;
    const double bySelects = count * (usage.indexedAccesses * kSelectCost + usage.carriedStores * kCarryCost);
    return bySelects <= inMemory ? Fate::Cells : Fate::Stays;
  }

  void rewrite(Value value) override {
    const Op op = old.op(value);
    const bool isAccess = op == Op::Load || op == Op::Store;
    Usage* const usage =
        isAccess || op == Op::Var || op == Op::Access ? usageOf(isAccess ? old.operand(value, 0) : value) : nullptr;
    if (usage == nullptr || usage->fate == Fate::Stays) return copy(value);
    if (usage->fate == Fate::Table) {
      if (op == Op::Var) return bind(value, table(*usage));
      if (op != Op::Store) copy(value);
    } else if (op == Op::Var) {
      const Value zero = b.zero(ir::elementType(types, old, value));
      usage->first = b.declare(zero);
      for (uint32_t i = ir::elementCount(types, old, value); i > 1; --i) b.declare(zero);
    } else if (isAccess) {
      access(*usage, value);
    }
  }

  Value table(const Usage& usage) {
    std::vector<Value> elements(ir::elementCount(types, old, usage.var),
                                b.zero(ir::elementType(types, old, usage.var)));
    for (const Value store : usage.stores)
      if (const uint64_t at = old[old.operand(old.operand(store, 0), 1)].imm; at < elements.size())
        elements[at] = map(old.operand(store, 1));
    return b.emit(Op::Table, old.type(usage.var), elements);
  }

  /// Past the end, a Load gives some element and a Store does nothing.
  void access(const Usage& usage, Value value) {
    const Value address = old.operand(value, 0);
    const Value index = address == usage.var ? b.u32(0) : b.convert(ir::kU32, map(old.operand(address, 1)));
    const uint32_t count = ir::elementCount(types, old, usage.var);
    const auto cell = [&](uint64_t at) { return ir::Cell(usage.first.index + at); };
    const auto isAt = [&](uint32_t at) { return b.compare(Op::Eq, index, b.u32(at)); };
    const std::optional<ir::Scalar> known = b.constantOf(index);
    if (old.op(value) == Op::Load) {
      Value element = b.get(cell(known && known->bits < count ? known->bits : 0));
      for (uint32_t at = 1; at < count && !known; ++at) element = b.select(isAt(at), b.get(cell(at)), element);
      return bind(value, element);
    }
    const Value stored = map(old.operand(value, 1));
    if (known && known->bits < count) b.set(cell(known->bits), stored);
    for (uint32_t at = 0; at < count && !known; ++at) b.set(cell(at), b.select(isAt(at), stored, b.get(cell(at))));
  }

  ir::Nesting nesting_;
  Table<Value, uint32_t> vars_;  // Each Var's place in `usages_`.
  std::vector<Usage> usages_;
  bool hasWork_ = false;
};

}  // namespace

std::optional<ir::Body> replaceScalars(ir::Module& module, const ir::Body& body, Indices indices) {
  ir::Rewriter::Mapping mapping(module, body);
  ScalarReplacer replacer(mapping, indices);
  return replacer.hasWork() ? std::optional(replacer.run()) : std::nullopt;
}

}  // namespace ombre::opt
