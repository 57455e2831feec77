#include <algorithm>
#include <cmath>

#include "analysis/oracle/machine.h"

namespace ombre::oracle {
namespace {

ir::Op combinerOf(ir::Op op) {
  switch (op) {
    case ir::Op::WaveSum:
    case ir::Op::WavePrefixSum: return ir::Op::Add;
    case ir::Op::WaveProduct:
    case ir::Op::WavePrefixProduct: return ir::Op::Mul;
    case ir::Op::WaveMin: return ir::Op::Min;
    case ir::Op::WaveMax: return ir::Op::Max;
    case ir::Op::WaveAnd:
    case ir::Op::WaveAll: return ir::Op::And;
    case ir::Op::WaveOr:
    case ir::Op::WaveAny: return ir::Op::Or;
    default: return ir::Op::Xor;
  }
}

}  // namespace

void Machine::waves(Activation& frame, ir::Value value, const Threads& threads) {
  for (auto first = threads.begin(); first != threads.end();) {
    const auto end =
        std::lower_bound(first, threads.end(), (*first / options_.subgroupSize + 1) * options_.subgroupSize);
    wave(frame, value, {first, end});
    first = end;
  }
}

/// `lanes` are the active threads of one subgroup.
void Machine::wave(Activation& frame, ir::Value value, std::span<const uint32_t> lanes) {
  const ir::Op op = frame.body.op(value);
  const bool varies = op == ir::Op::WavePrefixSum || op == ir::Op::WavePrefixProduct || op == ir::Op::WaveShuffle ||
                      op == ir::Op::WaveElect;
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    const std::span<Cell> out = frame.out(value, lanes[lane]);
    for (size_t leaf = 0; leaf < out.size(); ++leaf)
      out[leaf] = lane == 0 || varies ? acrossLanes(frame, value, lanes, lane, leaf) : frame.out(value, lanes[0])[leaf];
  }
}

Cell Machine::acrossLanes(Activation& frame, ir::Value value, std::span<const uint32_t> lanes, size_t lane,
                          size_t leaf) {
  const ir::Op op = frame.body.op(value);
  const auto in = [&](uint32_t thread) -> const Cell& { return frame.operand(value, 0, thread)[leaf]; };
  switch (op) {
    case ir::Op::WaveElect: return {{ir::kBool, lane == 0 ? 1U : 0U}};
    case ir::Op::WaveFirst: return in(lanes[0]);
    case ir::Op::WaveBallot: {
      uint64_t word = 0;
      for (const uint32_t thread : lanes) {
        const uint32_t index = thread % options_.subgroupSize;
        if (index / 32 == leaf) word |= frame.operand(value, 0, thread)[0].value.bits << index % 32;
      }
      return {{ir::kU32, word}};
    }
    case ir::Op::WaveShuffle: {
      const uint64_t wanted = frame.operand(value, 1, lanes[lane])[0].value.bits;
      const auto from =
          std::ranges::find(lanes, wanted, [&](uint32_t thread) { return thread % options_.subgroupSize; });
      if (from != lanes.end()) return in(*from);
      // The program may yet discard it.
      const ir::TypeId type = in(lanes[lane]).value.type;
      if (!ir::isFloat(type)) throw Halt(Trouble::Kind::Domain, "it reads a lane that is not active");
      return Cell::ofFloat(type, NAN);
    }
    case ir::Op::WaveAllEqual: {
      const auto equalsFirst = [&](uint32_t thread) {
        return arithmetic_.apply(ir::Op::Eq, ir::kBool, std::array{&in(lanes[0]), &in(thread)}).value.bits != 0;
      };
      return {{ir::kBool, std::ranges::all_of(lanes, equalsFirst) ? 1U : 0U}};
    }
    case ir::Op::WavePrefixSum:
    case ir::Op::WavePrefixProduct: lanes = lanes.first(lane); break;
    default: break;
  }
  if (lanes.empty()) {
    const Cell identity{{ir::kI32, op == ir::Op::WavePrefixSum ? 0U : 1U}};
    return arithmetic_.apply(ir::Op::Convert, types_.scalarOf(frame.body.type(value)), std::array{&identity});
  }
  Cell total = in(lanes[0]);
  for (const uint32_t thread : lanes.subspan(1)) total = arithmetic_.apply(combinerOf(op), total, in(thread));
  return total;
}

void Machine::barrier(uint64_t bits, const Threads& threads) {
  if ((bits & ir::kWaitForGroup) != 0 && threads.size() != threadCount_)
    throw Halt(Trouble::Kind::Race, "only some threads of the group reach a barrier");
  if ((bits & (ir::kWaitForGroup | ir::kWaitForWave)) != 0) touches_.clear();
}

}  // namespace ombre::oracle
