#include "simplify/lane_sums.h"

#include <algorithm>

namespace ombre::simplify {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kCluster = 8;  // Lanes that trade terms until each holds the sum of one.
constexpr uint32_t kWidestWave = 64;
constexpr size_t kFewestGrouped = 4;  // Terms that repay the search for a group.

void addAtomically(ir::FlowBuilder& b, const Term& term) {
  const Value wanted = term.conditional ? b.compare(Op::Ne, term.value, b.like(term.value, 0)) : b.boolean(true);
  b.when(wanted, [&] {
    Value address = term.path.root;
    for (const Path::Step& step : term.path.steps)
      address = b.emit(step.op, step.type, {address, b.add(step.base, step.offset)});
    b.emit(Op::AtomicAdd, b.type(term.value), {address, term.value});
  });
}

Term either(ir::FlowBuilder& b, Value condition, const Term& first, Term second) {
  second.value = b.select(condition, first.value, second.value);
  second.conditional = first.conditional || second.conditional;
  for (size_t i = 0; i < second.path.steps.size(); ++i) {
    Path::Step& step = second.path.steps[i];
    step.base = b.select(condition, first.path.steps[i].base, step.base);
    step.offset = b.select(condition, first.path.steps[i].offset, step.offset);
  }
  return second;
}

/// For the path that is seldom taken: drivers are slow to compile each atomic.
void addInLoop(ir::FlowBuilder& b, std::span<const Term> terms) {
  b.repeat(static_cast<uint32_t>(terms.size()), [&](Value at) {
    Term chosen = terms[0];
    for (uint32_t i = 1; i < terms.size(); ++i) chosen = either(b, b.compare(Op::Eq, at, b.u32(i)), terms[i], chosen);
    addAtomically(b, chosen);
  });
}

class LaneSummer {
 public:
  LaneSummer(ir::FlowBuilder& builder, std::span<const Term> terms)
      : b_(builder),
        terms_(terms),
        lane_(b_.emit(Op::LaneIndex, ir::kU32, {})),
        width_(b_.emit(Op::LaneCount, ir::kU32, {})) {
    for (const Term& term : terms) {
      for (const Path::Step& step : term.path.steps)
        if (!b_.constantOf(step.base) && std::ranges::count(bases_, step.base) == 0) bases_.push_back(step.base);
    }
  }

  /// Each of these gives whether this lane's terms have been added.
  Value sumIfAllAgree() {
    Value agrees = b_.boolean(true);
    for (const Value base : bases_)
      agrees = b_.binary(Op::And, agrees, b_.compare(Op::Eq, base, b_.unary(Op::WaveFirst, base)));
    const Value all = isWholeWave(ballot(agrees));
    b_.when(all, [&] { sumAndAdd({terms_.begin(), terms_.end()}); });
    return all;
  }

  /// Takes the lanes that share the first remaining lane's addresses, until it is twice alone in them.
  Value sumGroupByGroup() {
    // Where no two neighbours agree, as with hashed addresses, one vote is all that is spent.
    Value agrees = b_.boolean(true);
    for (const Value base : bases_)
      agrees = b_.binary(Op::And, agrees, b_.compare(Op::Eq, base, partner(base, b_.u32(1))));
    const ir::Cell done = b_.declare(b_.boolean(false));
    b_.when(b_.emit(Op::WaveAny, ir::kBool, {agrees}), [&] { sumGroups(done); });
    return b_.get(done);
  }

 private:
  using Mask = std::array<Value, 2>;

  void sumGroups(ir::Cell done) {
    const Mask everyone = ballot(b_.boolean(true));
    const ir::Cell misses = b_.declare(b_.u32(0));
    const std::array<ir::Cell, 2> remaining{b_.declare(everyone[0]), b_.declare(everyone[1])};
    b_.when(isWholeWave(everyone), [&] {
      b_.loop({}, [&] {
        const Value leader = firstOf({b_.get(remaining[0]), b_.get(remaining[1])});
        std::vector<Value> leaders;
        Value joins = b_.boolean(true);
        for (const Value base : bases_) {
          leaders.push_back(b_.emit(Op::WaveShuffle, b_.type(base), {base, leader}));
          joins = b_.binary(Op::And, joins, b_.compare(Op::Eq, base, leaders.back()));
        }
        const Mask group = ballot(joins);
        b_.branch(
            b_.compare(Op::Lt, b_.u32(1), countOf(group)),
            [&] {
              sumAndAdd(termsOfGroup(joins, leaders));
              b_.set(done, b_.binary(Op::Or, b_.get(done), joins));
            },
            [&] { b_.set(misses, b_.add(b_.get(misses), b_.u32(1))); });
        Mask left;
        for (size_t i = 0; i < left.size(); ++i) {
          left[i] = b_.binary(Op::And, b_.get(remaining[i]), b_.unary(Op::Not, group[i]));
          b_.set(remaining[i], left[i]);
        }
        return b_.binary(Op::And, b_.compare(Op::Lt, b_.u32(1), countOf(left)),
                         b_.compare(Op::Lt, b_.get(misses), b_.u32(2)));
      });
    });
  }

  Value partner(Value value, Value reach) {
    return b_.emit(Op::WaveShuffle, b_.type(value), {value, b_.binary(Op::Xor, lane_, reach)});
  }

  Mask ballot(Value condition) {
    const Value words = b_.emit(Op::WaveBallot, b_.types().vector(ir::kU32, 4), {condition});
    return {b_.emit(Op::Extract, ir::kU32, {words, b_.u32(0)}), b_.emit(Op::Extract, ir::kU32, {words, b_.u32(1)})};
  }

  Value firstOf(Mask mask) {
    return b_.select(b_.compare(Op::Ne, mask[0], b_.u32(0)), b_.unary(Op::FindLsb, mask[0]),
                     b_.add(b_.unary(Op::FindLsb, mask[1]), b_.u32(32)));
  }

  Value countOf(Mask mask) { return b_.add(b_.unary(Op::BitCount, mask[0]), b_.unary(Op::BitCount, mask[1])); }

  /// Shuffles need their partners, so every lane must be here.
  Value isWholeWave(Mask mask) {
    const Value all = b_.compare(Op::Eq, countOf(mask), width_);
    const Value fits = b_.binary(Op::And, b_.compare(Op::Le, b_.u32(kCluster), width_),
                                 b_.compare(Op::Le, width_, b_.u32(kWidestWave)));
    return b_.binary(Op::And, all, fits);
  }

  /// Every lane takes the leader's addresses, and those outside the group add nothing.
  std::vector<Term> termsOfGroup(Value joins, std::span<const Value> leaders) {
    std::vector<Term> terms(terms_.begin(), terms_.end());
    for (Term& term : terms) {
      term.value = b_.select(joins, term.value, b_.like(term.value, 0));
      for (Path::Step& step : term.path.steps)
        if (!b_.constantOf(step.base)) step.base = leaders[std::ranges::find(bases_, step.base) - bases_.begin()];
    }
    return terms;
  }

  /// The lower lane of each pair ends with both lanes' sum of `low`, and the upper one with that of `high`.
  Term trade(const Term& low, const Term* high, uint32_t reach) {
    const Value isUpper = b_.compare(Op::Ne, b_.binary(Op::And, lane_, b_.u32(reach)), b_.u32(0));
    if (high == nullptr)
      return {low.path, b_.select(isUpper, b_.like(low.value, 0), b_.add(low.value, partner(low.value, b_.u32(reach)))),
              true};
    Term kept = either(b_, isUpper, *high, low);
    kept.value = b_.add(kept.value, partner(b_.select(isUpper, low.value, high->value), b_.u32(reach)));
    return kept;
  }

  void sumAndAdd(std::vector<Term> terms) {
    for (uint32_t reach = 1; reach < kCluster; reach *= 2) {
      std::vector<Term> halved;
      for (size_t i = 0; i < terms.size(); i += 2)
        halved.push_back(trade(terms[i], i + 1 < terms.size() ? &terms[i + 1] : nullptr, reach));
      terms = std::move(halved);
    }
    std::vector<ir::Cell> sums;
    sums.reserve(terms.size());
    for (const Term& term : terms) sums.push_back(b_.declare(term.value));
    b_.when(b_.compare(Op::Lt, b_.u32(kCluster), width_), [&] {
      const ir::Cell reach = b_.declare(b_.u32(kCluster));
      b_.loop({}, [&] {
        for (const ir::Cell sum : sums) b_.set(sum, b_.add(b_.get(sum), partner(b_.get(sum), b_.get(reach))));
        b_.set(reach, b_.mul(b_.get(reach), b_.u32(2)));
        return b_.compare(Op::Lt, b_.get(reach), width_);
      });
    });
    b_.when(b_.compare(Op::Lt, lane_, b_.u32(kCluster)), [&] {
      for (size_t i = 0; i < terms.size(); ++i)
        addAtomically(b_, {terms[i].path, b_.get(sums[i]), terms[i].conditional});
    });
  }

  ir::FlowBuilder& b_;
  std::span<const Term> terms_;
  Value lane_, width_;
  std::vector<Value> bases_;
};

}  // namespace

bool Path::resembles(const ir::Body& body, const Path& other) const {
  return root == other.root && std::ranges::equal(steps, other.steps, [&](const Step& a, const Step& b) {
           return a.op == b.op && a.type == b.type && body.type(a.base) == body.type(b.base) &&
                  (!a.isField || a.offset == b.offset);
         });
}

void addTerms(ir::FlowBuilder& b, std::span<const Term> terms, Sharing sharing) {
  Value done = b.boolean(false);
  if (sharing == Sharing::All) done = LaneSummer(b, terms).sumIfAllAgree();
  if (sharing == Sharing::Some && terms.size() >= kFewestGrouped) done = LaneSummer(b, terms).sumGroupByGroup();
  b.when(b.unary(Op::Not, done), [&] {
    if (sharing == Sharing::All && terms.size() > kCluster) return addInLoop(b, terms);
    for (const Term& term : terms) addAtomically(b, term);
  });
}

}  // namespace ombre::simplify
