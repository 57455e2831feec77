#include "middle/opt/lane_sums.h"

#include <algorithm>

#include "middle/opt/tiles.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kFewestSumming = 8;  // Lanes.
constexpr uint32_t kMostGroups = 4;     // A smaller share of the lanes does not repay its sum.
constexpr size_t kMostSpeltOut = 8;     // Terms, on the path that is seldom taken.
constexpr size_t kFewestGrouped = 4;    // Terms that repay the search for a group.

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
  LaneSummer(ir::FlowBuilder& builder, std::span<const Term> terms, const Target& target)
      : b_(builder), terms_(terms), lanes_(builder, target) {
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
    const Value all = canSum(lanes_.ballot(agrees));
    b_.when(all, [&] { sumAndAdd({terms_.begin(), terms_.end()}); });
    return all;
  }

  /// Takes the lanes that share the first remaining lane's addresses, until twice too few do.
  Value sumGroupByGroup() {
    // Where no two neighbours agree, as with hashed addresses, one vote is all that is spent.
    Value agrees = b_.boolean(true);
    for (const Value base : bases_)
      agrees = b_.binary(Op::And, agrees, b_.compare(Op::Eq, base, lanes_.partner(base, 1)));
    const ir::Cell done = b_.declare(b_.boolean(false));
    b_.when(b_.emit(Op::WaveAny, ir::kBool, {agrees}), [&] { sumGroups(done); });
    return b_.get(done);
  }

 private:
  using Mask = Lanes::Mask;

  void sumGroups(ir::Cell done) {
    const Mask everyone = lanes_.ballot(b_.boolean(true));
    const ir::Cell misses = b_.declare(b_.u32(0));
    const std::array<ir::Cell, 2> remaining{b_.declare(everyone[0]), b_.declare(everyone[1])};
    b_.when(canSum(everyone), [&] {
      b_.loop({}, [&] {
        const Value leader = lanes_.firstOf({b_.get(remaining[0]), b_.get(remaining[1])});
        std::vector<Value> leaders;
        Value joins = b_.boolean(true);
        for (const Value base : bases_) {
          leaders.push_back(lanes_.read(base, leader));
          joins = b_.binary(Op::And, joins, b_.compare(Op::Eq, base, leaders.back()));
        }
        const Mask group = lanes_.ballot(joins);
        b_.branch(
            b_.compare(Op::Le, b_.div(lanes_.count(), b_.u32(kMostGroups)), lanes_.countOf(group)),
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
        return b_.binary(Op::And, b_.compare(Op::Lt, b_.u32(1), lanes_.countOf(left)),
                         b_.compare(Op::Lt, b_.get(misses), b_.u32(2)));
      });
    });
  }

  Value canSum(Mask mask) { return b_.binary(Op::And, lanes_.isWhole(mask), lanes_.areAtLeast(kFewestSumming)); }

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
    const Value isUpper = lanes_.isUpper(reach);
    if (high == nullptr) {
      const Value sum = b_.add(low.value, lanes_.partner(low.value, reach));
      return {low.path, b_.select(isUpper, b_.like(sum, 0), sum), true};
    }
    Term kept = either(b_, isUpper, *high, low);
    kept.value = b_.add(kept.value, lanes_.partner(b_.select(isUpper, low.value, high->value), reach));
    return kept;
  }

  /// Takes sums over `from` lanes to sums over `to`. Each round halves the terms that a lane holds.
  std::vector<Term> widen(std::vector<Term> terms, uint32_t from, uint32_t to) {
    for (uint32_t reach = from; reach < to; reach *= 2) {
      std::vector<Term> halved;
      for (size_t i = 0; i < terms.size(); i += 2)
        halved.push_back(trade(terms[i], i + 1 < terms.size() ? &terms[i + 1] : nullptr, reach));
      terms = std::move(halved);
    }
    return terms;
  }

  void sumAndAdd(std::vector<Term> terms) {
    terms = widen(std::move(terms), 1, kFewestSumming);
    const uint32_t gpu = lanes_.fewestOnGpu();
    b_.branch(
        lanes_.areAtLeast(gpu), [&] { addSums(widen(terms, kFewestSumming, gpu), gpu, Lanes::kMost); },
        [&] { addSums(terms, kFewestSumming, gpu / 2); });
  }

  /// The sums are over `summed` lanes, of at most `most`.
  void addSums(std::span<const Term> terms, uint32_t summed, uint32_t most) {
    std::vector<ir::Cell> sums;
    sums.reserve(terms.size());
    for (const Term& term : terms) sums.push_back(b_.declare(term.value));
    for (uint32_t reach = summed; reach < most; reach *= 2) {
      b_.when(lanes_.areAtLeast(2 * reach), [&] {
        for (const ir::Cell sum : sums) b_.set(sum, b_.add(b_.get(sum), lanes_.partner(b_.get(sum), reach)));
      });
    }
    b_.when(b_.compare(Op::Lt, lanes_.index(), b_.u32(summed)), [&] {
      for (size_t i = 0; i < terms.size(); ++i)
        addAtomically(b_, {terms[i].path, b_.get(sums[i]), terms[i].conditional});
    });
  }

  ir::FlowBuilder& b_;
  std::span<const Term> terms_;
  Lanes lanes_;
  std::vector<Value> bases_;
};

/// The terms as a row, if they are one.
std::optional<Row> rowOf(ir::FlowBuilder& b, std::span<const Term> terms) {
  const Path& first = terms[0].path;
  if (first.steps.size() != 1 || first.steps[0].op != Op::Access || b.type(first.steps[0].base) != ir::kU32 ||
      first.steps[0].isField || b.type(terms[0].value) != ir::kF32)
    return std::nullopt;
  Row row{first.root, first.steps[0].base};
  for (const Term& term : terms)
    row.columns[static_cast<int32_t>(b.constantOf(term.path.steps[0].offset)->bits)] = term.value;
  return row.hasNeighbours() ? std::optional(row) : std::nullopt;
}

/// Gives whether this lane's terms have been added, which they already are where `done`.
Value addInTiles(ir::FlowBuilder& b, Row row, Value done, const Target& target) {
  Lanes lanes(b, target);
  const Value together = lanes.areAllOnGpu();
  b.when(together, [&] {
    b.when(b.emit(Op::WaveAny, ir::kBool, {b.unary(Op::Not, done)}), [&] {
      for (auto& [column, value] : row.columns) value = b.select(done, b.like(value, 0), value);
      writeInTiles(b, lanes, row, Gaps::Zero, [&](Value index, Value scalar) {
        addAtomically(b, {{row.array, {{Op::Access, b.accessType(row.array, index), index, b.u32(0)}}}, scalar, true});
      });
    });
  });
  return b.binary(Op::Or, done, together);
}

}  // namespace

bool Path::resembles(const ir::Body& body, const Path& other) const {
  return root == other.root && std::ranges::equal(steps, other.steps, [&](const Step& a, const Step& b) {
           return a.op == b.op && a.type == b.type && body.type(a.base) == body.type(b.base) &&
                  (!a.isField || a.offset == b.offset);
         });
}

void addTerms(ir::FlowBuilder& b, std::span<const Term> terms, Sharing sharing, const Target& target) {
  Value done = b.boolean(false);
  if (sharing == Sharing::All) done = LaneSummer(b, terms, target).sumIfAllAgree();
  if (sharing == Sharing::Some && terms.size() >= kFewestGrouped) done = LaneSummer(b, terms, target).sumGroupByGroup();
  if (const std::optional<Row> row = target.subgroups && sharing != Sharing::All ? rowOf(b, terms) : std::nullopt)
    done = addInTiles(b, *row, done, target);
  b.when(b.unary(Op::Not, done), [&] {
    if (sharing == Sharing::All && terms.size() > kMostSpeltOut) return addInLoop(b, terms);
    for (const Term& term : terms) addAtomically(b, term);
  });
}

}  // namespace ombre::opt
