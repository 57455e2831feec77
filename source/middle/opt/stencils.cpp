#include "middle/opt/stencils.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;
using Side = Neighbours::Side;

/// The lane above takes `from` as its `to`.
struct Hand {
  size_t from, to;
};

/// In an order in which a term has taken before it gives.
std::vector<Hand> findHands(const ir::Body& body, std::span<const Tap> taps) {
  std::map<std::pair<Value, uint32_t>, size_t> byConstant;
  for (size_t i = 0; i < taps.size(); ++i)
    byConstant.try_emplace({taps[i].term->path.root, taps[i].strides->constant}, i);
  const auto next = [&](size_t tap, uint32_t by) -> std::optional<size_t> {
    const Path& path = taps[tap].term->path;
    const auto found = byConstant.find({path.root, taps[tap].strides->constant + by});
    if (found == byConstant.end() || !taps[found->second].term->path.resembles(body, path)) return std::nullopt;
    return found->second;
  };
  const uint32_t stride = taps[0].strides->perLane;
  std::vector<Hand> hands;
  for (size_t first = 0; first < taps.size(); ++first) {
    if (next(first, 0) != first || next(first, stride)) continue;
    size_t from = first;
    while (const std::optional<size_t> to = next(from, -stride)) hands.push_back({std::exchange(from, *to), *to});
  }
  return hands;
}

/// The addresses of these taps are a constant apart.
void handAmong(ir::FlowBuilder& b, std::span<const Tap> taps, const Target& target) {
  const std::vector<Hand> hands = findHands(b.body(), taps);
  if (hands.empty()) return;
  std::vector<ir::Cell> values;
  for (const Tap& tap : taps) values.push_back(b.declare(tap.term->value));
  const auto pathOf = [&](size_t tap) -> const Path& { return taps[tap].term->path; };
  Lanes lanes(b, target);
  b.when(lanes.areOnCpu(), [&] {
    Neighbours neighbours(b, lanes);
    for (const auto [from, to] : hands) {
      const Value given = b.get(values[from]);
      const Value taken = neighbours.taken(given, Side::Below, neighbours.takes(pathOf(from), Side::Below, pathOf(to)));
      b.set(values[to], b.add(b.get(values[to]), taken));
      const Value gives = neighbours.gives(pathOf(from), Side::Below, pathOf(to));
      b.set(values[from], b.select(gives, b.like(given, 0), given));
    }
  });
  for (size_t i = 0; i < taps.size(); ++i) taps[i].term->value = b.get(values[i]);
  for (const Hand& hand : hands) taps[hand.from].term->conditional = true;
}

}  // namespace

void handOver(ir::FlowBuilder& b, std::span<const Tap> taps, const Target& target) {
  std::map<std::map<Value, uint32_t>, std::vector<Tap>> families;
  for (const Tap& tap : taps) families[tap.strides->multiples].push_back(tap);
  for (const auto& [multiples, family] : families) handAmong(b, family, target);
}

Relay::Relay(ir::FlowBuilder& builder, uint32_t depth, const Batch& batch)
    : b_(builder), held_(BatchCells::emptyAt(builder, depth, batch)) {}

Batch Relay::pass(const Batch& batch, Side side, const Target& target) {
  const BatchCells due(b_, batch);
  Lanes lanes(b_, target);
  b_.when(lanes.areOnCpu(), [&] {
    Batch before = held_.get(), now = batch;
    const Path &from = before.terms[0].path, &to = now.terms[0].path;
    Neighbours neighbours(b_, lanes);
    const Value takes = neighbours.takes(from, side, to), gives = neighbours.gives(from, side, to);
    for (size_t i = 0; i < now.terms.size(); ++i)
      now.terms[i].value = b_.add(now.terms[i].value, neighbours.taken(before.terms[i].value, side, takes));
    before.present = b_.binary(Op::And, before.present, b_.unary(Op::Not, gives));
    held_.set(now);
    due.set(before);
  });
  return due.get();
}

void Relay::finish() {
  const Batch left = held_.get();
  b_.when(left.present, [&] { addInLoop(b_, left.terms, b_.u32(0), b_.u32(1)); });
}

}  // namespace ombre::opt
