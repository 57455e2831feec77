#include "ir/flow.h"

#include <algorithm>

#include "ir/effects.h"

namespace ombre::ir {
namespace {

// Below the cost of a branch and of the values that it merges, running both sides is cheaper.
constexpr size_t kBranchCost = 12;
constexpr size_t kMergeCost = 6;
constexpr size_t kMostMergeCost = 180;

}  // namespace

void FlowBuilder::carryIntoLoops(Cell cell) {
  State& state = cells_[cell];
  if (loops_.empty() || loops_.back() <= state.depth) return;
  for (auto loop = std::ranges::upper_bound(loops_, state.depth); loop != loops_.end(); ++loop) {
    std::vector<Value>& params = body_.blocks[open_[*loop]].params;
    const Value param = params.emplace_back(create(Op::Param, type(state.value), {}, params.size()));
    setHome(param, open_[*loop]);
    scopes_[*loop].push_back({cell, state});
    state = {param, *loop};
  }
}

Value FlowBuilder::get(Cell cell) {
  carryIntoLoops(cell);
  return resolve(cells_[cell].value);
}

void FlowBuilder::set(Cell cell, Value value) {
  carryIntoLoops(cell);
  State& state = cells_[cell];
  if (state.depth < depth()) scopes_.back().push_back({cell, state});
  state = {value, depth()};
}

void FlowBuilder::begin(Nest nest) {
  enter(nest);
  scopes_.emplace_back();
  if (nest == Nest::Loop) loops_.push_back(depth());
}

FlowBuilder::Changes FlowBuilder::end() {
  Changes changes = std::move(scopes_.back());
  for (Change& change : changes) change.after = std::exchange(cells_[change.cell], change.before).value;
  if (!loops_.empty() && loops_.back() == depth()) loops_.pop_back();
  scopes_.pop_back();
  leave({});
  return changes;
}

Value FlowBuilder::finish(Op op, Values operands, BlockId first, BlockId second, uint64_t imm) {
  const Value owner = appendRegion(op, operands, first, second, imm);
  for (size_t i = 0; i < body_.resultCount(owner); ++i) setHome(Body::result(owner, i), current());
  return owner;
}

bool FlowBuilder::isSelectable(BlockId block, uint32_t& budget) const {
  return std::ranges::all_of(body_[block].insts, [&](Value value) {
    const uint32_t cost = costOf(body_.op(value));
    if (cost > budget || effectsOf(module_, body_, value) != kPure) return false;
    budget -= cost;
    return isSpeculatable(module_, body_, body_.op(value), type(value), body_.operands(value));
  });
}

void FlowBuilder::branch(Value condition, Callback<void()> then, Callback<void()> otherwise) {
  condition = resolve(condition);
  if (body_.op(condition) == Op::Const) return isZero(condition) ? otherwise() : then();
  if (body_.op(condition) == Op::Not) return branch(body_.operand(condition, 0), otherwise, then);

  const Origin where = origin;
  std::array<BlockId, 2> blocks;
  std::array<Changes, 2> changes;
  for (const int side : {0, 1}) {
    begin(Nest::Branch);
    blocks[side] = current();
    assume(condition, side == 0);
    side == 0 ? then() : otherwise();
    changes[side] = end();
  }
  origin = where;

  struct Merge {
    Cell cell;
    Value first, second;
  };
  std::vector<Merge> merges;
  for (const Change& change : changes[1]) cells_[change.cell].other = change.after;
  for (const Change& change : changes[0]) {
    const Value other = std::exchange(cells_[change.cell].other, {});
    merges.push_back({change.cell, change.after, other ? other : change.before.value});
  }
  for (const Change& change : changes[1])
    if (std::exchange(cells_[change.cell].other, {}))
      merges.push_back({change.cell, change.before.value, change.after});

  auto budget = static_cast<uint32_t>(kBranchCost + std::min(kMergeCost * merges.size(), kMostMergeCost));
  const bool flat = isSelectable(blocks[0], budget) && isSelectable(blocks[1], budget);
  if (flat)
    for (const BlockId block : blocks) splice(block);
  std::vector<Cell> results;
  for (const Merge& merge : merges) {
    if (isVisible(merge.first) && isVisible(merge.second)) {
      set(merge.cell, select(condition, merge.first, merge.second));
      continue;
    }
    body_.blocks[blocks[0]].yields.push_back(merge.first);
    body_.blocks[blocks[1]].yields.push_back(merge.second);
    results.push_back(merge.cell);
  }
  if (flat) return;
  const Value owner = finish(Op::If, Values(&condition, 1), blocks[0], blocks[1], 0);
  for (size_t i = 0; i < results.size(); ++i) set(results[i], Body::result(owner, i));
}

void FlowBuilder::loop(LoopHints hints, Callback<Value()> body) {
  const Origin where = origin;
  begin(Nest::Loop);
  const BlockId block = current();
  const Value again = body();
  const Changes changes = end();
  origin = where;

  std::vector<Value> initial;
  std::vector<Value>& yields = body_.blocks[block].yields;
  yields.push_back(again);
  for (const Change& change : changes) {
    initial.push_back(resolve(change.before.value));
    yields.push_back(change.after);
  }
  const Value owner = finish(Op::Loop, initial, block, {}, hints.pack());
  for (size_t i = 0; i < changes.size(); ++i) {
    const Value last = changes[i].after;
    if (last != body_[block].params[i]) set(changes[i].cell, isVisible(last) ? last : Body::result(owner, i));
  }
}

void FlowBuilder::repeat(uint32_t count, Callback<void(Value)> body) {
  if (count == 0) return;
  if (count == 1) return body(u32(0));
  const Cell index = declare(u32(0));
  loop({}, [&] {
    const Value at = get(index);
    body(at);
    set(index, add(at, u32(1)));
    return compare(Op::Lt, get(index), u32(count));
  });
}

void FlowBuilder::region(Op op, Values operands, uint64_t imm, Callback<void()> body) {
  const Origin where = origin;
  begin(Nest::Wall);
  const BlockId block = current();
  body();
  const Changes changes = end();
  origin = where;
  for (const Change& change : changes) body_.blocks[block].yields.push_back(change.after);
  const Value owner = finish(op, operands, block, {}, imm);
  for (size_t i = 0; i < changes.size(); ++i) set(changes[i].cell, Body::result(owner, i));
}

}  // namespace ombre::ir
