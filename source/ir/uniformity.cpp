#include "ir/uniformity.h"

#include <algorithm>

#include "ir/loops.h"

namespace ombre::ir {
namespace {

class VariationGuesser {
 public:
  explicit VariationGuesser(const Body& body) : body_(body), variations_(body.insts.size()) {}

  Table<Value, Variation> run() {
    // Each round can only learn of more variation, and seldom does after the second.
    for (int round = 0; round < 4 && std::exchange(changed_, false); ++round) guess(body_.entry);
    return std::move(variations_);
  }

 private:
  bool isUniform(Value value) const { return variations_[value] == Variation::Uniform; }

  void guess(BlockId block) {
    for (const Value value : body_[block].insts) {
      if (body_.op(value) == Op::Loop) {
        guessLoop(value);
      } else if (body_.op(value) == Op::If) {
        for (const BlockId side : body_[value].blocks) guess(side);
        for (size_t i = 0; i < body_.resultCount(value); ++i)
          merge(Body::result(value, i),
                {body_.operand(value, 0), body_.block(value, 0).yields[i], body_.block(value, 1).yields[i]});
      } else {
        variations_[value] = ofResult(value);
        if (body_[value].blocks[0]) guess(body_[value].blocks[0]);
      }
    }
  }

  void merge(Value value, std::initializer_list<Value> sources) {
    if (!std::ranges::all_of(sources, [&](Value source) { return isUniform(source); }))
      variations_[value] = Variation::Unknown;
  }

  void guessLoop(Value loop) {
    const LoopFacts facts(body_, loop);
    const Block& block = body_.block(loop);
    for (uint32_t i = 0; i < block.params.size(); ++i) {
      if (facts.step(i))
        variations_[block.params[i]] = variations_[body_.operand(loop, i)];
      else
        merge(block.params[i], {body_.operand(loop, i)});
    }
    guess(body_[loop].blocks[0]);
    for (size_t i = 0; i < block.params.size(); ++i) {
      const bool wasUniform = isUniform(block.params[i]);
      if (!facts.step(i)) merge(block.params[i], {facts.next(i)});
      changed_ = changed_ || wasUniform != isUniform(block.params[i]);
      merge(Body::result(loop, i), {block.yields[0], block.yields[i + 1]});
    }
  }

  Variation ofResult(Value value) const {
    const Op op = body_.op(value);
    if (op == Op::DispatchThreadId || op == Op::GroupThreadId)
      return body_[body_.operand(value, 0)].imm == 0 ? Variation::Distinct : Variation::Unknown;
    if (op == Op::GroupIndex || op == Op::LaneIndex) return Variation::Distinct;
    if (op == Op::WaveAny || op == Op::WaveAll || op == Op::WaveFirst || op == Op::WaveBallot || op == Op::WaveOr ||
        op == Op::WaveMax)
      return Variation::Uniform;
    const bool isOwn = op == Op::Varying || op == Op::RayQuery || op == Op::HitObject ||
                       (isOpaque(op) && body_[value].operandCount == 0);
    if (op == Op::Var || isAtomic(op) || isOwn) return Variation::Unknown;
    int distinct = 0;
    for (const Value operand : body_.operands(value)) {
      if (variations_[operand] == Variation::Unknown) return Variation::Unknown;
      distinct += isUniform(operand) ? 0 : 1;
    }
    if (distinct == 0) return Variation::Uniform;
    const bool isInjective = op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Shl || op == Op::Convert ||
                             op == Op::Access || op == Op::Offset;
    return distinct == 1 && isInjective && !isFloat(body_.type(value)) ? Variation::Distinct : Variation::Unknown;
  }

  const Body& body_;
  Table<Value, Variation> variations_;
  bool changed_ = true;
};

}  // namespace

Table<Value, Variation> guessVariations(const Body& body) { return VariationGuesser(body).run(); }

}  // namespace ombre::ir
