#include "middle/opt/strands.h"

#include <algorithm>
#include <cmath>

#include "ir/effects.h"
#include "ir/loops.h"
#include "ir/uniformity.h"
#include "middle/opt/coarsening.h"
#include "middle/opt/cost_model.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

class Planner {
 public:
  Planner(const ir::Module& module, const ir::Body& body, const TurnInvariance& invariance)
      : module_(module),
        body_(body),
        invariance_(invariance),
        variations_(ir::guessVariations(body)),
        ready_(body.insts.size()) {}

  uint32_t choose(uint32_t threads) {
    measure(body_.entry, 1);
    uint32_t ways = 1;
    if (!canInterleave_ || cycles(1) < cost::cpu::kFewestInterleavedCycles) return ways;
    for (uint32_t more = 2; more <= cost::cpu::kMostStrands; more *= 2) {
      const bool fits = threads % (more * cost::cpu::kLanes) == 0 && (more - 1) * size_ <= budget_ &&
                        more * scalars_ <= cost::size::kInterleavedArrays;
      if (!fits || cycles(ways) < cost::cpu::kLeastGainOfStrands * cycles(more)) break;
      ways = more;
    }
    return ways;
  }

 private:
  /// Instructions between branches, in cycles.
  struct Stretch {
    double visits;
    double chain = 0;
    double own = 0, shared = 0;  // What each strand takes of the core, and what they take together.
  };

  /// For the work of one subgroup. A core finds some of the overlap within a stretch, but not all.
  double cycles(uint32_t ways) const {
    double total = fixed_;
    for (const Stretch& it : stretches_) total += it.visits * std::hypot(it.own + it.shared / ways, it.chain / ways);
    return total;
  }

  /// A strand that is not there still needs some value, which no resource or pointer has.
  bool hasStandIn(Value value) const {
    const ir::TypeId type = body_.type(value);
    return invariance_.holds(value) || type == ir::kVoid || ir::isScalar(type) ||
           module_.types[type].kind == ir::Kind::Vector || makesAddress(body_.op(value));
  }

  void measure(ir::BlockId block, double visits) {
    Stretch stretch{visits};
    double start = now_;
    for (const Value value : body_[block].insts) {
      const Op op = body_.op(value);
      const Value first = body_[value].operandCount != 0 ? body_.operand(value, 0) : value;
      const cost::cpu::Timing timing = cost::cpu::timingOf(op, variations_[first] == ir::Variation::Uniform);
      const bool isSum = isSharedAdd(body_, invariance_, value);
      const bool isShared = isSum || (!body_[value].blocks[0] && invariance_.holds(value));
      size_ += isShared ? 0 : timing.size;
      // Outside loops, taking turns would spare more of it.
      if (isSum && visits > 1) budget_ += cost::cpu::timingOf(op, false).size;
      (isShared ? stretch.shared : stretch.own) += timing.busy;
      scalars_ += op == Op::Var ? ir::elementCount(module_.types, body_, value) : 0;
      if (op == Op::Barrier) fixed_ += visits * cost::cpu::kBarrier;
      if (body_[value].blocks[0]) {
        stretches_.push_back(std::exchange(stretch, {visits}));
        measureRegion(value, visits);
        start = now_;
        continue;
      }
      canInterleave_ = canInterleave_ && hasStandIn(value) && (op != Op::WaveMax || !hasBarrier_);
      ready_[value] = start;
      for (const Value operand : body_.operands(value)) ready_[value] = std::max(ready_[value], ready_[operand]);
      ready_[value] += isShared ? 0 : timing.latency;
      now_ = std::max(now_, ready_[value]);
      stretch.chain = now_ - start;
    }
    stretches_.push_back(stretch);
  }

  void measureRegion(Value region, double visits) {
    for (size_t i = 0; i < body_.resultCount(region); ++i)
      canInterleave_ = canInterleave_ && ir::isScalar(body_.type(ir::Body::result(region, i)));
    // A thread with no work must know the way to each barrier.
    const Value test = body_.op(region) == Op::Loop ? body_.block(region).yields[0] : body_.operand(region, 0);
    canInterleave_ = canInterleave_ && (invariance_.holds(test) || !holdsBarrier(body_, region));
    if (body_.op(region) == Op::Loop) visits *= ir::expectedTrips(body_, region);
    for (const ir::BlockId block : body_[region].blocks)
      if (block) measure(block, visits);
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const TurnInvariance& invariance_;
  Table<Value, ir::Variation> variations_;
  Table<Value, double> ready_;  // When each value would be, with no limit to what runs at once.
  bool hasBarrier_ = hasBarrier(body_, body_.entry);
  double now_ = 0;
  double fixed_ = cost::cpu::kIdleSubgroup;  // What a subgroup takes even with no work.
  std::vector<Stretch> stretches_;
  uint64_t size_ = 0, scalars_ = 0;                   // Of a strand's code and arrays.
  uint64_t budget_ = cost::size::kInterleavedCopies;  // And what summing across lanes spares the driver.
  bool canInterleave_ = true;
};

}  // namespace

uint32_t chooseStrands(const ir::Module& module, const ir::Body& body, const TurnInvariance& invariance,
                       uint32_t threads) {
  return Planner(module, body, invariance).choose(threads);
}

}  // namespace ombre::opt
