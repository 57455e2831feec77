#include "middle/opt/add_facts.h"

#include <algorithm>
#include <set>

#include "ir/dependence.h"
#include "ir/effects.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

constexpr int kDeepestCondition = 4;

enum Amount : uint8_t { kSummed = 1, kMayBeZero = 2, kMostlyZero = 4 };

std::vector<Value> findAdds(const ir::Types& types, const ir::Body& body) {
  std::vector<Value> adds;
  ir::forEachInst(body, body.entry, [&](Value value) {
    if (body.op(value) == Op::AtomicAdd && ir::isFloat(body.type(value)) && !body[value].precise &&
        ir::isParameter(types, body, ir::rootOf(body, body.operand(value, 0))))
      adds.push_back(value);
  });
  if (adds.empty()) return adds;
  const Table<Value, uint32_t> uses = ir::countUses(body);
  std::erase_if(adds, [&](Value add) { return uses[add] != 0; });
  return adds;
}

/// Guesses the Amount of each float.
class AmountGuesser {
 public:
  explicit AmountGuesser(const ir::Body& body) : body_(body), amounts_(body.insts.size()) {
    guess(body.entry);
    // The second round sees which parameters the first found to be cleared.
    if (hasCleared_) guess(body.entry);
  }

  uint8_t of(Value value) const { return body_.isZero(value) ? kMayBeZero | kMostlyZero : amounts_[value]; }

 private:
  void guess(ir::BlockId block) {
    for (const Value value : body_[block].insts) {
      if (!body_[value].blocks[0]) {
        if (ir::isFloat(body_.type(value))) amounts_[value] = ofResult(value);
        continue;
      }
      for (const ir::BlockId inner : body_[value].blocks)
        if (inner) guess(inner);
      for (size_t i = 0; i < body_.resultCount(value); ++i) {
        const Value result = ir::Body::result(value, i), first = body_.block(value).yields[i];
        if (!ir::isFloat(body_.type(result))) continue;
        if (body_.op(value) == Op::If) {
          amounts_[result] = eitherOf(first, body_.block(value, 1).yields[i]);
        } else if ((of(body_.block(value).yields[i + 1]) & kMayBeZero) != 0) {
          amounts_[body_.block(value).params[i]] = kMostlyZero;
          hasCleared_ = true;
        }
      }
    }
  }

  uint8_t eitherOf(Value first, Value second) const {
    return ((of(first) | of(second)) & (kSummed | kMayBeZero)) | (of(first) & of(second));
  }

  uint8_t ofResult(Value value) const {
    const Op op = body_.op(value);
    const ir::Values operands = body_.operands(value);
    if (op == Op::WaveSum || op == Op::WaveShuffle) return kSummed;
    if (op == Op::Add || op == Op::Sub)
      return ((of(operands[0]) | of(operands[1])) & kSummed) | (of(operands[0]) & of(operands[1]));
    if (op == Op::Mul) return (of(operands[0]) | of(operands[1])) & kMostlyZero;
    if (op == Op::Neg || op == Op::Div) return of(operands[0]) & kMostlyZero;
    if (op == Op::Convert) return of(operands[0]);
    return op == Op::Select ? eitherOf(operands[1], operands[2]) : 0;
  }

  const ir::Body& body_;
  Table<Value, uint8_t> amounts_;
  bool hasCleared_ = false;
};

}  // namespace

AddFacts::AddFacts(const ir::Module& module, const ir::Body& body, const ir::Nesting& nesting)
    : module_(module), body_(body), order_(findAdds(module.types, body)) {
  if (order_.empty()) return;
  variations_ = ir::guessVariations(body);
  for (const Value add : order_) adds_[add] = {};
  const AtomicHazards hazards(module, body, nesting, [&](Value value) { return of(value) != nullptr; });
  const AmountGuesser amounts(body);
  for (const Value add : order_) {
    const Value address = body.operand(add, 0);
    const uint8_t amount = amounts.of(body.operand(add, 1));
    adds_[add] = {Strides::of(body, variations_, address), variations_[address], hazards.follow(add),
                  (amount & kSummed) != 0, (amount & kMostlyZero) != 0};
  }
  findNeighbours();
}

void AddFacts::findNeighbours() {
  std::map<std::map<Value, uint32_t>, std::set<uint32_t>> constants;
  for (const auto& [add, facts] : adds_) constants[facts.strides.multiples].insert(facts.strides.constant);
  for (auto& [add, facts] : adds_) {
    const Strides& own = facts.strides;
    const std::set<uint32_t>& others = constants[own.multiples];
    facts.hasNeighbour = own.perLane != 0 &&
                         (others.contains(own.constant + own.perLane) || others.contains(own.constant - own.perLane));
  }
}

const AddFacts::Add* AddFacts::of(Value value) const {
  const auto found = body_.op(value) == Op::AtomicAdd ? adds_.find(value) : adds_.end();
  return found == adds_.end() ? nullptr : &found->second;
}

bool AddFacts::observes(Value value, Value add) const {
  const ir::Types& types = module_.types;
  const Value address = body_.operand(add, 0);
  const auto test = [&](Value each) {
    const Op op = body_.op(each);
    if ((ir::effectsOf(module_, body_, each) & (ir::kReads | ir::kWrites)) == 0 || op == Op::Print || op == Op::Watch ||
        of(each) != nullptr)
      return false;
    if (op != Op::Load && op != Op::Store && !ir::isAtomic(op)) return true;
    const ir::Space space = ir::aliasingSpaceOf(types, body_, address),
                    other = ir::aliasingSpaceOf(types, body_, body_.operand(each, 0));
    if (other == ir::Space::Local || (other == ir::Space::Shared) != (space == ir::Space::Shared)) return false;
    return other == ir::Space::Device || space == ir::Space::Device ||
           ir::memoryOf(types, body_, body_.operand(each, 0)) == ir::memoryOf(types, body_, address);
  };
  return test(value) || ir::anyWithin(body_, value, test);
}

bool AddFacts::partsLanes(Value condition, int depth) const {
  if (variations_[condition] == ir::Variation::Uniform) return false;
  const Op op = body_.op(condition);
  const ir::Values operands = body_.operands(condition);
  if (op == Op::Not || op == Op::And || op == Op::Or) {
    return depth == kDeepestCondition ||
           std::ranges::any_of(operands, [&](Value part) { return partsLanes(part, depth + 1); });
  }
  const auto isBoundOrIndex = [&](Value side) {
    const Value index = body_.op(side) == Op::Convert ? body_.operand(side, 0) : side;
    return variations_[side] == ir::Variation::Uniform || body_.op(index) == Op::DispatchThreadId;
  };
  return (op != Op::Lt && op != Op::Le) || !std::ranges::all_of(operands, isBoundOrIndex);
}

}  // namespace ombre::opt
