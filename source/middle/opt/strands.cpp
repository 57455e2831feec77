#include "middle/opt/strands.h"

#include <algorithm>
#include <cmath>

#include "ir/effects.h"
#include "ir/loops.h"
#include "ir/nesting.h"
#include "ir/uniformity.h"
#include "middle/opt/cost_model.h"
#include "middle/opt/cpu_time.h"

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
    measure(body_.entry, 1, true);
    uint32_t ways = 1;
    if (!canInterleave_ || cycles(1) < cost::cpu::kFewestInterleavedCycles) return ways;
    for (uint32_t more = 2; more <= cost::cpu::kMostStrands; more *= 2) {
      const bool fits =
          threads % (more * cost::cpu::kLanes) == 0 && (more - 1) * size_ <= cost::size::kInterleavedCopies &&
          more * scalars_ <= cost::size::kInterleavedArrays && more * iterationsApart_ <= cost::cpu::kMostIterations;
      if (!fits || cycles(ways) < cost::cpu::kLeastGainOfStrands * cycles(more)) break;
      ways = more;
    }
    return ways;
  }

 private:
  /// Instructions between branches.
  struct Stretch {
    double visits;
    bool isInterleaved;
    double chain = 0, busy = 0;
  };

  /// For the work of one subgroup. A core finds some of the overlap within a stretch, but not all.
  double cycles(uint32_t ways) const {
    double total = cost::cpu::kIdleSubgroup;
    for (const Stretch& it : stretches_)
      total += it.visits * std::hypot(it.busy, it.isInterleaved ? it.chain / ways : it.chain);
    return total;
  }

  /// A strand that is not there still needs some value, which no resource or pointer has.
  bool hasStandIn(Value value) const {
    const ir::TypeId type = body_.type(value);
    return invariance_.holds(value) || type == ir::kVoid || ir::isScalar(type) ||
           module_.types[type].kind == ir::Kind::Vector || makesAddress(body_.op(value));
  }

  void measure(ir::BlockId block, double visits, bool isInterleaved) {
    const ir::Values insts = body_[block].insts;
    const size_t lead = isInterleaved ? leadOf(module_, body_, block) : 0;
    Stretch stretch{visits, lead != 0};
    double start = now_;
    for (size_t i = 0; i < insts.size(); ++i) {
      const Value value = insts[i];
      const Op op = body_.op(value);
      const bool isUniform = body_[value].operandCount != 0 &&
                             variations_[body_.operand(value, 0)] == ir::Variation::Uniform &&
                             !ir::varOf(body_, body_.operand(value, 0));
      const cost::cpu::Timing timing = cost::cpu::timingOf(op, isUniform);
      size_ += timing.size;
      scalars_ += op == Op::Var ? ir::elementCount(module_.types, body_, value) : 0;
      canInterleave_ = canInterleave_ && (body_[value].blocks[0] || hasStandIn(value));
      if (i == lead || body_[value].blocks[0]) {
        stretches_.push_back(std::exchange(stretch, {visits, i < lead}));
        if (body_[value].blocks[0]) measureRegion(value, visits, i < lead);
        start = now_;
      }
      ready_[value] = start;
      for (const Value operand : body_.operands(value)) ready_[value] = std::max(ready_[value], ready_[operand]);
      ready_[value] += timing.latency;
      now_ = std::max(now_, ready_[value]);
      stretch.chain = now_ - start;
      stretch.busy += timing.busy;
    }
    stretches_.push_back(stretch);
  }

  void measureRegion(Value region, double visits, bool isInterleaved) {
    for (size_t i = 0; i < body_.resultCount(region); ++i)
      canInterleave_ = canInterleave_ && ir::isScalar(body_.type(ir::Body::result(region, i)));
    if (body_.op(region) == Op::Loop) visits *= ir::expectedTrips(body_, region);
    if (!isInterleaved && body_.op(region) == Op::Loop)
      iterationsApart_ += boundOf(body_, region) == 0 ? cost::cpu::kMostIterations : visits;
    for (const ir::BlockId block : body_[region].blocks)
      if (block) measure(block, visits, isInterleaved);
  }

  const ir::Module& module_;
  const ir::Body& body_;
  const TurnInvariance& invariance_;
  Table<Value, ir::Variation> variations_;
  Table<Value, double> ready_;  // When each value would be, with no limit to what runs at once.
  double now_ = 0;
  std::vector<Stretch> stretches_;
  uint64_t size_ = 0, scalars_ = 0;
  double iterationsApart_ = 0;  // Of the loops that each strand runs by itself.
  bool canInterleave_ = true;
};

}  // namespace

size_t leadOf(const ir::Module& module, const ir::Body& body, ir::BlockId block) {
  const auto meets = [&](Value value) {
    return body.op(value) != Op::WaveMax && (ir::effectsOf(module, body, value) & ir::kMeets) != 0;
  };
  const auto holdsMeeting = [&](Value value) { return meets(value) || ir::anyWithin(body, value, meets); };
  return std::ranges::find_if(body[block].insts, holdsMeeting) - body[block].insts.begin();
}

uint32_t chooseStrands(const ir::Module& module, const ir::Body& body, const TurnInvariance& invariance,
                       uint32_t threads) {
  return Planner(module, body, invariance).choose(threads);
}

}  // namespace ombre::opt
