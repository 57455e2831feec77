#include "runtime/call/partial_sums.h"

#include <algorithm>
#include <map>

#include "ir/effects.h"
#include "ir/uniformity.h"
#include "runtime/call/bounds.h"

namespace ombre::call {
namespace {

using ir::Op;
using ir::Value;

/// A sum of this many floats is within 4e-6 of the truth, even if every rounding goes the same way.
constexpr size_t kMostAdds = 128;
/// Past this size, it is likely that few threads add to each element.
constexpr size_t kSmallFloats = 4096;
/// Unless all threads are seen to. Such copies are dear, so each takes more terms.
constexpr size_t kMostAddsWhenLarge = 1024;
constexpr size_t kAddsPerPartialFloat = 8;
constexpr size_t kLikelyIterations = 8;
constexpr size_t kMostPartialFloats = 24 << 20;

constexpr uint32_t kAdderGroupSize = 64;
constexpr size_t kFanIn = 32;
constexpr const char* kAdder = R"(
[shader("compute")] [numthreads(GROUP_SIZE, 1, 1)]
void addCopies(uint3 id : SV_DispatchThreadID, StructuredBuffer<float> partial, RWStructuredBuffer<TOTAL> total)
{
    let first = id.y * WorkgroupCount().x * GROUP_SIZE + id.x;
    if (first >= total.getCount()) return;
    float sum = 0;
    for (uint i = first; i < partial.getCount(); i += total.getCount())
        sum += partial[i];
    if (sum != 0) total[first] = TOTAL(total[first] + sum);  // Otherwise it may be a field that is no float.
})";

bool isPlainSum(const ir::Body& body, const Tracer& tracer, Value value) {
  return body.op(value) == Op::AtomicAdd && body.type(value) == ir::kF32 && !tracer.isUsed(value) &&
         body.op(ir::rootOf(body, body.operand(value, 0))) == Op::Contents;
}

std::vector<SpreadSum> findSums(const ir::Module& module, const ir::Body& body, const Tracer& tracer) {
  const ir::Nesting& nesting = tracer.dependence().nesting();
  std::map<std::string, size_t> adds;
  Paths otherwiseUsed, crowded;
  const Table<Value, ir::Variation> variations = ir::guessVariations(body);
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) != Op::Length && (ir::effectsOf(module, body, value) & (ir::kReads | ir::kWrites)) == 0) return;
    Paths paths = tracer.touchedBy(value);
    if (paths.size() != 1 || !isPlainSum(body, tracer, value)) return otherwiseUsed.merge(paths);
    adds[*paths.begin()] += nesting.loopAround(nesting.blockOf(value)) ? kLikelyIterations : 1;
    if (variations[body.operand(value, 0)] == ir::Variation::Uniform) crowded.insert(*paths.begin());
  });
  std::vector<SpreadSum> sums;
  for (const auto& [path, count] : adds)
    if (path.ends_with(".gradients") && !otherwiseUsed.contains(path))
      sums.push_back({path, count, crowded.contains(path)});
  return sums;
}

class SumSpreader : public ir::Rewriter {
 public:
  SumSpreader(Mapping& mapping, const Tracer& tracer, const std::vector<SpreadSum>& sums, ir::GlobalId copies)
      : Rewriter(mapping), tracer_(tracer), sums_(sums), copies_(copies) {}

 private:
  void rewrite(Value value) override {
    const Value array = old.op(value) == Op::Access ? old.operand(value, 0) : Value();
    if (!array || (old.op(array) != Op::Contents && old.op(array) != Op::View)) return copy(value);
    const Paths paths = tracer_.pathsOf(array);
    const auto which = paths.size() == 1 ? std::ranges::find(sums_, *paths.begin(), &SpreadSum::path) : sums_.end();
    if (which == sums_.end()) return copy(value);

    standAt(value);
    const Value copies = b.load(b.access(b.global(copies_), b.u32(which - sums_.begin())));
    const Value length = lengthOf(*this, array);
    const Value count = b.div(length, copies);
    const Value first = b.mul(b.binary(Op::Rem, group(), copies), count);
    const Value index = b.convert(ir::kU32, map(old.operand(value, 1)));
    const Value inRange = b.compare(Op::Lt, index, count);
    bind(value, b.access(map(array), b.select(inRange, b.add(first, index), length)));
  }

  Value group() {
    Value index = b.u32(0);
    for (const uint32_t axis : {2, 1, 0}) {
      index = b.mul(index, b.emit(Op::GroupCount, ir::kU32, {b.u32(axis)}));
      index = b.add(index, b.emit(Op::GroupId, ir::kU32, {b.u32(axis)}));
    }
    return index;
  }

  const Tracer& tracer_;
  const std::vector<SpreadSum>& sums_;
  ir::GlobalId copies_;
};

void runAdder(Work& work, const Kernel& adder, const Buffer& partial, const Buffer& total, size_t count) {
  const Grid groups = inRows(work.stream().device(), piecesIn(count, kAdderGroupSize));
  work.dispatch(adder, Arguments(adder).set("partial", partial).set("total", total), groups);
}

}  // namespace

uint32_t copiesFor(size_t terms, uint32_t lanes, size_t floats, size_t adds, bool isCrowded) {
  const size_t needed = isCrowded ? piecesIn(terms, kMostAddsWhenLarge * lanes) * floats : 0;
  const size_t affordable = floats <= kSmallFloats ? SIZE_MAX : std::max(needed, adds / kAddsPerPartialFloat);
  const size_t room = std::min(kMostPartialFloats, affordable) / std::max<size_t>(floats, 1);
  return static_cast<uint32_t>(std::max<size_t>(std::min(piecesIn(terms, kMostAdds * lanes), room), 1));
}

std::vector<SpreadSum> spreadSums(ir::Module& module, ir::Body& body) {
  const Tracer tracer(module, body);
  std::vector<SpreadSum> sums = findSums(module, body, tracer);
  if (sums.empty()) return sums;
  const ir::GlobalId copies = module.globals.add({kCopiesName, module.types.array(ir::kU32, sums.size())});
  body = ir::rewriteWith<SumSpreader>(module, body, tracer, sums, copies);
  return sums;
}

Kernel compileAdder(const Device& device, bool toHalves) {
  const CompileOptions options{
      .macros = {{"GROUP_SIZE", std::to_string(kAdderGroupSize)}, {"TOTAL", toHalves ? "half" : "float"}}};
  return {device, compile({{"<sums>", kAdder}}, options)};
}

void addCopies(Work& work, Buffer partial, const Buffer& total) {
  for (size_t copies = partial.size() / total.size(); copies > 1;) {
    copies = piecesIn(copies, kFanIn);
    const Buffer next = copies == 1 ? total : work.allocate(copies * total.size(), true);
    runAdder(work, work.stream().adder(false), partial, next, next.size() / sizeof(float));
    partial = next;
  }
}

void addToHalves(Work& work, const Buffer& floats, const Buffer& halves) {
  runAdder(work, work.stream().adder(true), floats, halves, floats.size() / sizeof(float));
}

}  // namespace ombre::call
