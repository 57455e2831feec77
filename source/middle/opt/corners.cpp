#include "middle/opt/corners.h"

#include <algorithm>

#include "middle/opt/cost_model.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;
using Edges = std::vector<std::pair<Term*, Term*>>;

/// Pairs each term with the one that is `step` further. None unless all are paired.
Edges edgesAlong(const ir::Body& made, std::span<const Tap> taps, int64_t step) {
  std::map<int64_t, Term*> left;
  for (const Tap& tap : taps) left[static_cast<int32_t>(tap.strides->constant)] = tap.term;
  if (left.size() != taps.size()) return {};
  Edges edges;
  for (; !left.empty(); left.erase(left.begin())) {
    const auto [constant, low] = *left.begin();
    const auto high = left.find(constant + step);
    if (high == left.end() || !low->path.resembles(made, high->second->path)) return {};
    edges.emplace_back(low, high->second);
    left.erase(high);
  }
  return edges;
}

/// `own`, or `other` where the condition holds. It keeps its constant offsets, so the terms of a row still share bases.
Term takeIf(ir::FlowBuilder& b, Value condition, const Term& other, Term own) {
  own.value = b.select(condition, other.value, own.value);
  own.conditional = own.conditional || other.conditional;
  for (size_t i = 0; i < own.path.steps.size(); ++i) {
    Path::Step& step = own.path.steps[i];
    const Path::Step& theirs = other.path.steps[i];
    step.base = b.select(condition, b.add(theirs.base, b.sub(theirs.offset, step.offset)), step.base);
  }
  return own;
}

}  // namespace

Corners::Corners(const ir::Body& made, const Table<Value, ir::Variation>& variations, std::span<const Tap> taps) {
  std::multimap<int64_t, Value> coordinates;
  for (const auto& [value, times] : taps[0].strides->multiples) {
    if (times != 0 && variations[value] != ir::Variation::Uniform)
      coordinates.emplace(std::abs(int64_t{static_cast<int32_t>(times)}), value);
  }
  const auto isInRow = [&](const Term* term) { return term->path.sharesBasesWith(made, taps[0].term->path); };
  size_t row = std::ranges::count_if(taps, isInRow, &Tap::term);
  for (const auto& [step, coordinate] : coordinates) {
    Edges edges = edgesAlong(made, taps, step);
    if (edges.empty()) continue;
    if (edges[0].first->path.sharesBasesWith(made, edges[0].second->path)) row /= 2;
    if (!cost::cpu::repaysPeers(row)) return;
    axes_.push_back({coordinate, std::move(edges)});
  }
}

void Corners::sortByParity(ir::Rewriter& rewriter) const {
  ir::FlowBuilder& b = rewriter.b;
  for (const Axis& axis : axes_) {
    const Value coordinate = rewriter.map(axis.coordinate);
    const Value parity = b.binary(Op::And, coordinate, b.like(coordinate, 1));
    const Value isOdd = b.compare(Op::Ne, parity, b.like(parity, 0));
    for (const auto& [low, high] : axis.edges) {
      const Term first = takeIf(b, isOdd, *high, *low);
      *high = takeIf(b, isOdd, *low, *high);
      *low = first;
    }
  }
}

}  // namespace ombre::opt
