#include "analysis/watch/fault_log.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "middle/opt/passes.h"

namespace ombre::watch {
namespace {

using ir::Op;
using ir::Value;

/// The bits of a fault's rank. The lowest rank is reported.
enum Rank : uint8_t {
  kInfinite = 1,
  kRelayed = 2,  // It came from another thread, which has the better story. A step's number has this bit too.
  kContained = 4,
  kNoFault = 8,
};
constexpr uint32_t kStepShift = 2;
constexpr uint32_t kThreadBits = 28;  // Of a key, below the rank.

/// The parameter or groupshared variable that an address leads from, and the index of its first array.
std::pair<std::string, Value> memoryAt(const ir::Module& module, const ir::Body& body, Value address) {
  std::string fields;
  Value index;
  bool isOutsideBuffer = false;
  for (Value at = address; body.op(at) != Op::Global; at = body.operand(at, 0)) {
    const Op op = body.op(at);
    if (op != Op::Access && op != Op::Offset && op != Op::View && op != Op::Contents && op != Op::Load) return {};
    isOutsideBuffer = isOutsideBuffer || op == Op::Load;
    const ir::TypeId whole = module.types[body.type(body.operand(at, 0))].element;
    if (op == Op::Access && module.types[whole].kind == ir::Kind::Struct) {
      if (isOutsideBuffer)
        fields.insert(0, "." + module.types.structOf(whole).fields[body[body.operand(at, 1)].imm].name);
    } else if ((op == Op::Access || op == Op::Offset) && !isOutsideBuffer) {
      index = body.operand(at, 1);
    }
    address = body.operand(at, 0);
  }
  return {module.globals[ir::GlobalId(body[address].imm)].name + fields, index};
}

}  // namespace

class FaultTracer : public ir::Rewriter {
 public:
  FaultTracer(Mapping& mapping, FaultLog& owner) : Rewriter(mapping), steps_(owner.steps_) {
    ir::forEachInst(old, old.entry, [&](Value value) {
      if (!ir::isFloat(old.type(value))) return;
      uint32_t words = 1 + wordCount(old.type(value));
      for (const Value operand : shownOperands(value)) words += wordCount(old.type(operand));
      width_ = std::max(width_, words);
    });
  }

  ir::Body trace(const std::optional<Thread>& thread) {
    const Value log = addLog(b);
    rank_ = b.declare(b.u32(kNoFault));
    sink_ = declareBlame(Blame(FaultLog::kSinkWords, b.u32(0)));
    source_ = declareBlame({});
    Rewriter::rewrite(old.entry);
    const Value found = b.compare(Op::Ne, b.get(rank_), b.u32(kNoFault));
    b.when(thread ? b.binary(Op::And, found, isThread(b, *thread)) : found, [&] { report(log); });
    return std::move(mapping_.made);
  }

 private:
  /// The words of a Step: its number, its value and its operands. They mean something only while the float that
  /// carries them is not finite, and a finite constant has none.
  using Blame = std::vector<Value>;

  Cells declareBlame(const Blame& blame) {
    Cells cells;
    for (const Value word : padded(blame)) cells.push_back(b.declare(word));
    return cells;
  }
  Blame get(const Cells& cells) {
    Blame blame;
    for (const ir::Cell cell : cells) blame.push_back(b.get(cell));
    return blame;
  }
  void set(const Cells& cells, const Blame& blame) {
    for (size_t i = 0; i < blame.size(); ++i) b.set(cells[i], blame[i]);
  }
  Blame padded(Blame blame) { return blame.empty() ? Blame(width_, b.u32(0)) : std::move(blame); }

  Blame choose(Value condition, Blame first, const Blame& second) {
    if (first.empty() || second.empty()) return first.empty() ? second : first;
    for (size_t i = 0; i < first.size(); ++i) first[i] = b.select(condition, first[i], second[i]);
    return first;
  }

  /// Compares the float's magnitude with infinity's. By its bits, which no driver's algebra can assume away.
  Value passesInfinity(Op comparison, Value number) {
    std::vector<Value> words;
    appendWords(b, number, words);
    const uint64_t infinity = ir::Scalar::ofFloat(b.type(number), INFINITY).encode() >> 32 * (words.size() - 1);
    const uint64_t magnitude = std::bit_ceil(infinity) - 1;
    return b.compare(comparison, b.u32(infinity), b.binary(Op::And, words.back(), b.u32(magnitude)));
  }
  Value isFaulty(Value number) { return passesInfinity(Op::Le, number); }

  /// The Load or Asm that a component comes out of; any other instruction as it is.
  Value producerOf(Value value) const {
    while (old.op(value) == Op::Extract) value = old.operand(value, 0);
    return value;
  }
  bool touchesMemory(Value value) const {
    return old.op(value) == Op::Load || old.op(value) == Op::Store || ir::isAtomic(old.op(value));
  }

  std::vector<Value> shownOperands(Value value) const {
    value = producerOf(value);
    if (ir::isArithmetic(old.op(value)) || ir::isWave(old.op(value)))
      return {old.operands(value).begin(), old.operands(value).end()};
    const Value index = touchesMemory(value) ? memoryAt(b.module(), old, old.operand(value, 0)).second : Value();
    return index ? std::vector{index} : std::vector<Value>();
  }

  /// `value` and `operands` are old values.
  Blame addStep(Value inst, Value value, ir::Values operands, uint32_t width) {
    Step step{old.op(inst), b.origin, {}, {old.type(value)}};
    bool isRelayed = ir::isWave(step.op);
    if (touchesMemory(inst)) {
      step.name = memoryAt(b.module(), old, old.operand(inst, 0)).first;
      isRelayed = ir::spaceOf(types, old, old.operand(inst, 0)) == ir::Space::Shared;
    } else if (step.op == Op::Watch) {
      const ir::Site& site = b.module().sites[ir::Watched::unpack(old[inst].imm).site];
      const auto what = static_cast<size_t>(ir::Watched::unpack(old[inst].imm).what);
      step.name = std::array{"", "the tangent of ", "the adjoint of "}.at(what) + site.name + site.path;
    }
    Blame words{b.u32(steps_.size() << kStepShift | (isRelayed ? kRelayed : 0))};
    appendWords(b, map(value), words);
    for (const Value operand : operands) {
      step.operands.push_back({old.type(operand)});
      appendWords(b, map(operand), words);
    }
    steps_.push_back(std::move(step));
    words.resize(width, b.u32(0));
    return words;
  }

  Blame blameOf(Value value) {
    if (old.op(value) != Op::Const) return blames_.contains(value) ? blames_.at(value) : Blame();
    const bool isFinite = std::isfinite(ir::Scalar{old.type(value), old[value].imm}.asFloat());
    return isFinite ? Blame() : addStep(value, value, {}, width_);
  }

  /// An operation is to blame for its result unless an operand was faulty already.
  Blame blameFor(Value value) {
    const ir::Values operands = old.operands(value);
    if (old.op(value) == Op::Select) return choose(map(operands[0]), blameOf(operands[1]), blameOf(operands[2]));
    Blame blame = addStep(producerOf(value), value, shownOperands(value), width_);
    for (size_t i = operands.size(); i-- > 0;)
      if (const auto inherited = blames_.find(operands[i]); inherited != blames_.end())
        blame = choose(isFaulty(map(operands[i])), inherited->second, blame);
    return blame;
  }

  /// The old `value` leaves the thread's own arithmetic through `exit`.
  void check(Value exit, Value value) {
    if (old.op(value) == Op::Construct)
      for (const Value part : old.operands(value)) check(exit, part);
    const Blame blame = ir::isFloat(old.type(value)) ? blameOf(value) : Blame();
    if (blame.empty()) return;
    Value rank = b.select(passesInfinity(Op::Lt, map(value)), b.u32(0), b.u32(kInfinite));
    rank = b.binary(Op::Or, rank, b.binary(Op::And, blame[0], b.u32(kRelayed)));
    rank = b.binary(Op::Or, rank, b.u32(old.op(exit) == Op::Watch ? kContained : 0));
    const Value isWorse = b.binary(Op::And, isFaulty(map(value)), b.compare(Op::Lt, rank, b.get(rank_)));
    b.set(rank_, b.select(isWorse, rank, b.get(rank_)));
    set(sink_, choose(isWorse, addStep(exit, value, {}, FaultLog::kSinkWords), get(sink_)));
    set(source_, choose(isWorse, blame, get(source_)));
  }

  /// A local array of floats has an array for each word of their blame.
  void addShadows(Value var) {
    const ir::TypeId held = types[old.type(var)].element;
    const ir::TypeId shadow = ir::isScalar(held) ? ir::kU32 : types.array(ir::kU32, types[held].count);
    for (uint32_t i = 0; i < width_; ++i) shadows_[var].push_back(b.variable(shadow));
  }

  /// None unless the address is of such a float.
  std::vector<Value> shadowsAt(Value address) {
    const auto found = shadows_.find(ir::rootOf(old, address));
    if (found == shadows_.end() || !ir::isFloat(types[old.type(address)].element)) return {};
    std::vector<Value> places = found->second;
    if (old.op(address) == Op::Access)
      for (Value& place : places) place = b.access(place, map(old.operand(address, 1)));
    return places;
  }

  void rewrite(Value value) override {
    const Op op = old.op(value);
    const ir::Values operands = old.operands(value);
    if (op == Op::If || op == Op::Loop) return traceRegion(value);
    if (op == Op::Watch) return check(value, operands[0]);
    copy(value);
    if (op == Op::Var && ir::isFloat(ir::elementType(types, old, value))) return addShadows(value);
    if (std::vector<Value> places; touchesMemory(value) && !(places = shadowsAt(operands[0])).empty()) {
      const Blame stored = op == Op::Store ? blameOf(operands[1]) : Blame();
      for (size_t i = 0; i < stored.size(); ++i) b.store(places[i], stored[i]);
      for (size_t i = 0; op == Op::Load && i < places.size(); ++i) blames_[value].push_back(b.load(places[i]));
      return;
    }
    const bool isLocal = op == Op::Store && ir::varOf(old, operands[0]);
    if (op != Op::Print && !isLocal && (ir::effectsOf(b.module(), old, value) & (ir::kWrites | ir::kMeets)) != 0)
      for (const Value operand : operands) check(value, operand);
    if (!ir::isFloat(old.type(value))) return;
    if (Blame blame = blameFor(value); !blame.empty()) blames_[value] = std::move(blame);
  }

  void traceRegion(Value region) {
    const bool isLoop = old.op(region) == Op::Loop;
    std::vector<std::pair<uint32_t, Cells>> carried;
    for (uint32_t i = 0; i < old.resultCount(region); ++i)
      if (ir::isFloat(old.type(ir::Body::result(region, i))))
        carried.emplace_back(i, declareBlame(isLoop ? blameOf(old.operand(region, i)) : Blame()));
    const auto inside = [&](ir::BlockId block) {
      for (size_t i = 0; isLoop && i < carried.size(); ++i)
        blames_[old[block].params[carried[i].first]] = get(carried[i].second);
      Rewriter::rewrite(block);
      b.origin = old[region].origin;
      for (const auto& [index, cells] : carried) set(cells, blameOf(old[block].yields[index + (isLoop ? 1 : 0)]));
    };
    isLoop ? copyLoop(region, [&] { inside(old[region].blocks[0]); }) : copyIf(region, inside);
    for (const auto& [index, cells] : carried) blames_[ir::Body::result(region, index)] = get(cells);
  }

  /// Only a thread that beats all before it writes a record, so a short ring of them ends with the best.
  void report(Value log) {
    const auto along = [&](Op op, uint32_t axis) { return b.emit(op, ir::kU32, {b.u32(axis)}); };
    Value index = b.u32(0);
    for (const uint32_t axis : {2, 1, 0}) {
      const Value extent = b.mul(along(Op::GroupCount, axis), along(Op::GroupSize, axis));
      index = b.add(b.mul(index, extent), along(Op::DispatchThreadId, axis));
    }
    index = b.binary(Op::Min, index, b.u32((1U << kThreadBits) - 1));
    const Value key = b.unary(Op::Not, b.binary(Op::Or, b.binary(Op::Shl, b.get(rank_), b.u32(kThreadBits)), index));

    const auto atomic = [&](Op op, FaultLog::Header word, Value operand) {
      return b.emit(op, ir::kU32, {b.access(log, b.u32(word)), operand});
    };
    atomic(Op::AtomicAdd, FaultLog::kThreads, b.u32(1));
    b.when(b.compare(Op::Lt, atomic(Op::AtomicMax, FaultLog::kBestKey, key), key), [&] {
      const Value slot =
          b.binary(Op::Rem, atomic(Op::AtomicAdd, FaultLog::kRecordsWritten, b.u32(1)), b.u32(FaultLog::kRecords));
      std::vector<Value> words{key};
      for (const uint32_t axis : {0, 1, 2}) words.push_back(along(Op::DispatchThreadId, axis));
      for (const Cells* cells : {&sink_, &source_}) std::ranges::copy(get(*cells), std::back_inserter(words));
      writeWords(b, log, b.add(b.mul(slot, b.u32(FaultLog::kRecordWords)), b.u32(FaultLog::kHeaderWords)), words);
    });
  }

  std::vector<Step>& steps_;
  uint32_t width_ = FaultLog::kSinkWords;
  std::unordered_map<Value, Blame> blames_;  // Of old floats, but for those that are always finite.
  std::unordered_map<Value, std::vector<Value>> shadows_;
  ir::Cell rank_;  // These three are the thread's worst fault so far.
  Cells sink_, source_;
};

ir::Body FaultLog::instrument(ir::Module& module, const ir::Body& body, const std::optional<Thread>& thread) {
  ir::Rewriter::Mapping mapping(module, body);
  ir::Body checked = FaultTracer(mapping, *this).trace(thread);
  opt::removeDeadCode(module, checked);
  return checked;
}

Step FaultLog::takeStep(Words words) const {
  const size_t number = takeScalar(ir::kU32, words).bits >> kStepShift;
  // The blame of an array's element that was never assigned is as undefined as the element.
  if (number >= steps_.size()) return {.op = Op::Var, .value = ir::Scalar::ofFloat(ir::kF32, NAN)};
  Step step = steps_[number];
  step.value = takeScalar(step.value.type, words);
  for (ir::Scalar& operand : step.operands) operand = takeScalar(operand.type, words);
  return step;
}

std::optional<Fault> FaultLog::read(Words log) const {
  for (uint32_t slot = 0; slot < std::min(log[kRecordsWritten], kRecords); ++slot) {
    const Words record = log.subspan(kHeaderWords + slot * kRecordWords, kRecordWords);
    if (record[0] != log[kBestKey]) continue;
    return Fault{{record[1], record[2], record[3]},
                 log[kThreads],
                 takeStep(record.subspan(4 + kSinkWords)),
                 takeStep(record.subspan(4))};
  }
  return std::nullopt;
}

}  // namespace ombre::watch
