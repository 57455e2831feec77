#include "middle/opt/cpu_time.h"

#include <algorithm>

#include "ir/loops.h"
#include "middle/opt/cost_model.h"

namespace ombre::opt {

using ir::Op;
using ir::Value;

uint64_t boundOf(const ir::Body& body, Value loop) {
  const std::optional<ir::LoopFacts::Trips> trips = ir::LoopFacts(body, loop).trips();
  return trips ? trips->most : ir::LoopHints::unpack(body[loop].imm).maxIters;
}

Work workOf(const ir::Body& body, ir::BlockId block) {
  Work work;
  for (const Value value : body[block].insts) {
    Work own{static_cast<double>(cost::cpu::of(body.op(value)))};
    if (body[value].blocks[0]) own = workOf(body, body[value].blocks[0]);
    if (body.op(value) == Op::If) {
      const Work other = workOf(body, body[value].blocks[1]);
      const bool isTwoWay = own.cost != 0 && other.cost != 0;
      own = {isTwoWay ? std::min(own.cost, other.cost) : own.cost + other.cost, own.iterations + other.iterations};
    } else if (body.op(value) == Op::Loop) {
      const auto bound = static_cast<double>(boundOf(body, value));
      own = {own.cost * bound, bound == 0 ? cost::cpu::kMostIterations : (own.iterations + 1) * bound};
    }
    work = {work.cost + own.cost, work.iterations + own.iterations};
  }
  return work;
}

}  // namespace ombre::opt
