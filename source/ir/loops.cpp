#include "ir/loops.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "base/limits.h"
#include "ir/conditions.h"

namespace ombre::ir {
namespace {

constexpr size_t kMostFacts = 64;
constexpr double kUnknownTrips = 32;

std::optional<Scalar> literal(const Body& body, Value value) {
  if (body.op(value) != Op::Const) return std::nullopt;
  return Scalar{body.type(value), body[value].imm};
}

/// Counting is done only with numbers within kMostCounted, whose sums this holds.
using Wide = int64_t;
constexpr Wide kMostCounted = Wide{1} << 60;

Wide widen(Scalar scalar) {
  return isSigned(scalar.type) ? scalar.asSigned() : static_cast<Wide>(std::min<uint64_t>(scalar.bits, INT64_MAX));
}

/// A step of either signedness, as the distance that it moves.
Wide stride(Scalar step) {
  const uint32_t unused = 64 - bitWidth(step.type);
  return static_cast<int64_t>(step.bits << unused) >> unused;
}

}  // namespace

LoopFacts::LoopFacts(const Body& body, Value loop) : body_(body), loop_(loop) {
  learn(body.block(loop).yields[0], true);
}

void LoopFacts::learn(Value condition, bool truth) {
  if (facts_.size() == kMostFacts || truthOf(condition)) return;
  facts_.push_back({condition, truth});
  forEachImplied(
      body_, condition, truth, [&](Value each) { return truthOf(each); },
      [&](Value each, bool its) { learn(each, its); });
}

std::optional<bool> LoopFacts::truthOf(Value condition) const {
  if (body_.op(condition) == Op::Const) return body_[condition].imm != 0;
  const auto fact = std::ranges::find(facts_, condition, &Fact::condition);
  return fact == facts_.end() ? std::nullopt : std::optional(fact->truth);
}

Value LoopFacts::resolve(Value value) const {
  while (const Value chosen = choiceOf(body_, value, [&](Value each) { return truthOf(each); })) value = chosen;
  return value;
}

bool LoopFacts::isInvariant(size_t index) const {
  const Value first = body_.operands(loop_)[index];
  const Value later = next(index);
  if (later == first || later == body_.block(loop_).params[index]) return true;
  return body_.type(first) == kBool && body_.op(first) == Op::Const && truthOf(later) == truthOf(first);
}

std::optional<Scalar> LoopFacts::step(size_t index) const {
  const Value later = next(index);
  if (!isInteger(body_.type(later)) || body_.op(later) != Op::Add) return std::nullopt;
  if (resolve(body_.operand(later, 0)) != body_.block(loop_).params[index]) return std::nullopt;
  return literal(body_, body_.operand(later, 1));
}

std::optional<uint64_t> LoopFacts::tripsWhile(Fact fact, Callback<std::optional<Scalar>(Value)> constantOf) const {
  const Op op = body_.op(fact.condition);
  if (!has(op, kCompares) || !isInteger(body_.type(body_.operand(fact.condition, 0)))) return std::nullopt;
  const bool boundFirst = constantOf(body_.operand(fact.condition, 0)).has_value();
  const std::optional<Scalar> bound = constantOf(body_.operand(fact.condition, boundFirst ? 0 : 1));
  if (!bound) return std::nullopt;

  const auto [base, offset] = body_.splitOffset(resolve(body_.operand(fact.condition, boundFirst ? 1 : 0)));
  Value tested = resolve(base);
  if (body_.op(tested) == Op::Convert) tested = body_.operand(tested, 0);
  const std::vector<Value>& params = body_.block(loop_).params;
  const size_t index = std::ranges::find(params, tested) - params.begin();
  if (index == params.size()) return std::nullopt;
  const std::optional<Scalar> by = step(index);
  const std::optional<Scalar> start = constantOf(body_.operands(loop_)[index]);
  if (!by || !start || bitWidth(by->type) != bitWidth(bound->type)) return std::nullopt;

  // Iteration k tests first + k * delta, and the first test to fail ends the loop.
  const Wide first = widen(Scalar::ofInteger(bound->type, start->bits + offset));
  const Wide delta = stride(*by);
  for (const Wide each : {first, delta, widen(*bound)})
    if (each < -kMostCounted || each > kMostCounted) return std::nullopt;
  Wide gap = widen(*bound) - first;
  if (op == Op::Eq || op == Op::Ne) {
    if ((op == Op::Ne) != fact.truth || gap % delta != 0 || gap / delta < 0) return std::nullopt;
    return gap / delta + 1;
  }
  const Wide direction = boundFirst == fact.truth ? -1 : 1;
  gap = gap * direction + ((op == Op::Le) == fact.truth ? 1 : 0);
  if (gap <= 0) return 1;
  if (delta * direction <= 0) return std::nullopt;
  const Wide passes = (gap + delta * direction - 1) / (delta * direction);
  const Wide last = first + passes * delta;
  const bool wraps = widen(Scalar::ofInteger(bound->type, static_cast<uint64_t>(last))) != last;
  return wraps || passes >= UINT32_MAX ? std::nullopt : std::optional<uint64_t>(passes + 1);
}

std::optional<LoopFacts::Trips> LoopFacts::trips(Callback<std::optional<Scalar>(Value)> constantOf) const {
  const Value again = body_.block(loop_).yields[0];
  if (body_.isZero(again)) return Trips{1, true};
  const Value test = body_.op(again) == Op::Not ? body_.operand(again, 0) : again;
  std::optional<Trips> best;
  for (const Fact& fact : facts_) {
    const std::optional<uint64_t> count = tripsWhile(fact, constantOf);
    if (count && (!best || *count < best->most)) best = {*count, fact.condition == test};
  }
  return best;
}

std::optional<LoopFacts::Trips> LoopFacts::trips() const {
  return trips([&](Value value) { return literal(body_, value); });
}

void checkUnrolled(uint64_t iterations, SourceLoc loop) {
  if (iterations <= limits::kUnrolledIterations) return;
  throw Refusal(loop, fmt::format("this loop passes the limit of {} unrolled iterations; remove [ForceUnroll]",
                                  limits::kUnrolledIterations));
}

double expectedTrips(const Body& body, Value loop) {
  if (const std::optional<LoopFacts::Trips> trips = LoopFacts(body, loop).trips())
    return static_cast<double>(trips->most);
  const uint32_t hint = LoopHints::unpack(body[loop].imm).maxIters;
  return hint != 0 ? hint : kUnknownTrips;
}

}  // namespace ombre::ir
