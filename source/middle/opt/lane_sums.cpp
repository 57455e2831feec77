#include "middle/opt/lane_sums.h"

#include <algorithm>

#include "middle/opt/cost_model.h"
#include "middle/opt/neighbours.h"
#include "middle/opt/tiles.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kFewestSumming = 8;  // Lanes.
constexpr size_t kMostInOneLoop = 16;   // Terms, where it often runs: each iteration chooses among all of them.

class LaneSummer {
 public:
  LaneSummer(ir::FlowBuilder& builder, const Batch& batch, const Target& target)
      : b_(builder), batch_(batch), bases_(batch.bases(builder)), lanes_(builder, target) {}

  /// For addresses that all lanes are expected to share.
  void addShared(bool areFew) {
    if (b_.constantOf(batch_.present)) {
      std::vector<Value> firsts;
      firsts.reserve(bases_.size());
      for (const Value base : bases_) firsts.push_back(lanes_.readFirst(base));
      return addShared(batch_, agreesWith(firsts), areFew);
    }
    const Mask present = lanes_.ballot(batch_.present);
    const Value isTooWide = lanes_.areAtLeast(Lanes::kMost + 1);
    const Value hasAny = b_.compare(Op::Ne, b_.binary(Op::Or, present[0], present[1]), b_.u32(0));
    b_.when(b_.binary(Op::Or, hasAny, isTooWide), [&] {
      // The lanes that have nothing to add take the addresses of one that has.
      const Value leader = b_.select(hasAny, lanes_.firstOf(present), lanes_.index());
      std::vector<Value> taken = basesOf(leader);
      const Value isAbsent = b_.unary(Op::Not, batch_.present);
      const Value agrees = b_.binary(Op::Or, isAbsent, agreesWith(taken));
      for (size_t i = 0; i < taken.size(); ++i) taken[i] = b_.select(batch_.present, bases_[i], taken[i]);
      Batch batch = batch_;
      batch.rebase(b_, taken);
      addShared(batch, agrees, areFew);
    });
  }

  /// On a GPU, takes the lanes that share the first remaining lane's addresses, until twice too few do. Gives whether
  /// this lane's terms have been added.
  Value sumGroupByGroup() {
    const ir::Cell done = b_.declare(b_.boolean(false));
    b_.when(lanes_.areAllOnGpu(), [&] {
      // Where no two neighbours agree, as with hashed addresses, one more vote is all that is spent.
      const Value agrees = agreesWith(basesOf(b_.binary(Op::Xor, lanes_.index(), b_.u32(1))));
      b_.when(lanes_.any(agrees), [&] { sumGroups(done); });
    });
    return b_.get(done);
  }

 private:
  using Mask = Lanes::Mask;

  std::vector<Value> basesOf(Value lane) {
    std::vector<Value> theirs;
    theirs.reserve(bases_.size());
    for (const Value base : bases_) theirs.push_back(lanes_.read(base, lane));
    return theirs;
  }

  Value agreesWith(ir::Values bases) {
    Value agrees = b_.boolean(true);
    for (size_t i = 0; i < bases.size(); ++i)
      agrees = b_.binary(Op::And, agrees, b_.compare(Op::Eq, bases_[i], bases[i]));
    return agrees;
  }

  void addShared(const Batch& batch, Value agrees, bool areFew) {
    const Mask agreeing = lanes_.ballot(agrees);
    const Value isWhole = lanes_.isWhole(agreeing);
    b_.branch(
        b_.binary(Op::And, isWhole, lanes_.areAtLeast(kFewestSumming)), [&] { sumAndAdd(batch.terms); },
        [&] {
          areFew ? sumAmongFew(batch.terms, agrees, agreeing) : addInLoop(b_, batch.terms, b_.u32(0), b_.u32(1));
        });
  }

  /// Each lane that is there gets all the sums, and they take turns to add them.
  void sumAmongFew(std::vector<Term> terms, Value agrees, Mask agreeing) {
    const Value differs = lanes_.any(b_.unary(Op::Not, agrees));
    const Value isAlone = b_.binary(Op::Or, differs, lanes_.areAtLeast(Lanes::kMost + 1));
    for (Term& term : terms) term.value = b_.select(isAlone, term.value, lanes_.sum(term.value));
    const Value first = b_.select(isAlone, b_.u32(0), lanes_.rankIn(agreeing));
    // A driver may run the loop where no lane has a thread.
    const Value atLeastOne = b_.binary(Op::Max, lanes_.countOf(agreeing), b_.u32(1));
    const Value stride = b_.select(isAlone, b_.u32(1), atLeastOne);
    const size_t loops = (terms.size() + kMostInOneLoop - 1) / kMostInOneLoop;
    for (size_t i = 0; i < loops; ++i) {
      const size_t begin = terms.size() * i / loops, end = terms.size() * (i + 1) / loops;
      addInLoop(b_, std::span(terms).subspan(begin, end - begin), first, stride);
    }
  }

  void sumGroups(ir::Cell done) {
    const Mask everyone = lanes_.ballot(b_.boolean(true));
    const ir::Cell misses = b_.declare(b_.u32(0));
    const std::array<ir::Cell, 2> remaining{b_.declare(everyone[0]), b_.declare(everyone[1])};
    b_.loop({}, [&] {
      const ir::Cell again = b_.declare(b_.boolean(false));
      // The atomics of the group before may have parted the lanes.
      b_.when(lanes_.isWhole(lanes_.ballot(b_.boolean(true))), [&] {
        Mask left{b_.get(remaining[0]), b_.get(remaining[1])};
        const Mask group = sumGroupOf(lanes_.firstOf(left), done, misses);
        for (size_t i = 0; i < left.size(); ++i) {
          left[i] = b_.binary(Op::And, left[i], b_.unary(Op::Not, group[i]));
          b_.set(remaining[i], left[i]);
        }
        const Value areSeveral = b_.compare(Op::Lt, b_.u32(1), lanes_.countOf(left));
        b_.set(again, b_.binary(Op::And, areSeveral, b_.compare(Op::Lt, b_.get(misses), b_.u32(2))));
      });
      return b_.get(again);
    });
  }

  /// Every lane takes the leader's addresses, and those outside its group add nothing.
  Mask sumGroupOf(Value leader, ir::Cell done, ir::Cell misses) {
    const std::vector<Value> leaders = basesOf(leader);
    const Value joins = agreesWith(leaders);
    const Mask group = lanes_.ballot(joins);
    const Value fewest = b_.div(lanes_.count(), b_.u32(cost::gpu::kMostGroups));
    b_.branch(
        b_.compare(Op::Le, fewest, lanes_.countOf(group)),
        [&] {
          Batch batch = batch_;
          batch.rebase(b_, leaders);
          for (Term& term : batch.terms) term.value = b_.select(joins, term.value, b_.like(term.value, 0));
          sumAndAdd(batch.terms);
          b_.set(done, b_.binary(Op::Or, b_.get(done), joins));
        },
        [&] { b_.set(misses, b_.add(b_.get(misses), b_.u32(1))); });
    return group;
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
    const size_t count = terms.size();
    terms = widen(std::move(terms), 1, kFewestSumming);
    const uint32_t gpu = lanes_.fewestOnGpu();
    b_.branch(
        lanes_.areAtLeast(gpu), [&] { addSums(widen(terms, kFewestSumming, gpu), gpu, Lanes::kMost); },
        [&] {
          for (size_t i = 0; i < terms.size(); ++i)
            terms[i].sums = std::min<size_t>(count - i * kFewestSumming, kFewestSumming);
          addSums(terms, kFewestSumming, gpu / 2);
        });
  }

  /// The sums are over `summed` lanes, of at most `most`.
  void addSums(std::span<const Term> terms, uint32_t summed, uint32_t most) {
    std::vector<ir::Cell> sums;
    sums.reserve(terms.size());
    for (const Term& term : terms) sums.push_back(b_.declare(term.value));
    for (uint32_t reach = summed; reach < most; reach *= 2) {
      b_.when(lanes_.areAtLeast(2 * reach), [&] {
        for (const ir::Cell sum : sums) {
          const Value own = b_.get(sum);
          b_.set(sum, b_.add(own, lanes_.partner(own, reach)));
        }
      });
    }
    b_.when(b_.compare(Op::Lt, lanes_.index(), b_.u32(summed)), [&] {
      for (size_t i = 0; i < terms.size(); ++i)
        addAtomically(b_, {terms[i].path, b_.get(sums[i]), terms[i].conditional, terms[i].sums});
    });
  }

  ir::FlowBuilder& b_;
  const Batch& batch_;
  std::vector<Value> bases_;
  Lanes lanes_;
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
Value addInTiles(ir::FlowBuilder& b, Row row, Path path, Value done, const Target& target) {
  Lanes lanes(b, target);
  const Value together = lanes.areAllOnGpu();
  b.when(together, [&] {
    b.when(lanes.any(b.unary(Op::Not, done)), [&] {
      for (auto& [column, value] : row.columns) value = b.select(done, b.like(value, 0), value);
      path.steps[0].offset = b.u32(0);
      writeInTiles(b, lanes, row, Gaps::Zero, [&](Value index, Value scalar) {
        path.steps[0].base = index;
        addAtomically(b, {path, scalar, true});
      });
    });
  });
  return b.binary(Op::Or, done, together);
}

void add(ir::FlowBuilder& b, const Batch& batch, Sharing sharing, const Target& target) {
  if (sharing == Sharing::All || sharing == Sharing::AllOfAFew)
    return LaneSummer(b, batch, target).addShared(sharing == Sharing::AllOfAFew);
  Value done = b.boolean(false);
  if (sharing == Sharing::Some && batch.terms.size() >= cost::gpu::kFewestGroupedTerms)
    done = LaneSummer(b, batch, target).sumGroupByGroup();
  if (const std::optional<Row> row = sharing != Sharing::Forbidden ? rowOf(b, batch.terms) : std::nullopt)
    done = addInTiles(b, *row, batch.terms[0].path, done, target);
  b.when(b.binary(Op::And, batch.present, b.unary(Op::Not, done)), [&] {
    for (const Term& term : batch.terms) addAtomically(b, term);
  });
}

/// One vote serves all the batches, and where there are several, a second tells whether any lane has a peer.
void sumAmongPeersOnCpu(ir::FlowBuilder& b, std::span<Batch* const> batches, const Target& target) {
  std::vector<BatchCells> cells;
  for (const Batch* const batch : batches) cells.emplace_back(b, *batch);
  Lanes lanes(b, target);
  b.when(lanes.areOnCpu(), [&] {
    Neighbours neighbours(b, lanes);
    std::vector<Value> peers;
    Value all = b.u32(0);
    for (const Batch* const batch : batches)
      all = b.binary(Op::Or, all, peers.emplace_back(neighbours.peersOf(*batch)));
    b.when(batches.size() > 1 ? lanes.any(b.compare(Op::Ne, all, b.u32(0))) : b.boolean(true), [&] {
      for (size_t i = 0; i < batches.size(); ++i) cells[i].set(neighbours.sumAmong(peers[i], *batches[i]));
    });
  });
  for (size_t i = 0; i < batches.size(); ++i) *batches[i] = cells[i].get();
}

}  // namespace

void addBatches(ir::FlowBuilder& b, std::span<Order> orders, const Target& target) {
  std::vector<Batch*> amongPeers;
  for (Order& order : orders)
    if (order.sharing == Sharing::Some && cost::cpu::repaysPeers(order.batch.terms.size()))
      amongPeers.push_back(&order.batch);
  if (!amongPeers.empty()) sumAmongPeersOnCpu(b, amongPeers, target);
  for (const Order& order : orders) {
    b.origin = order.origin;
    add(b, order.batch, order.sharing, target);
  }
}

}  // namespace ombre::opt
