// Resource selection. Vulkan has no variable for a buffer or a texture. So where a shader chooses among several at run
// time, each is replaced by a number, and every access branches on that.
//
//   %h = select %c, (load @a), (load @b)          %n = select %c, 0, 1
//   load (contents %h)[%i]                   ->   if %n < 1 { load (contents (load @a))[%i] } else { ... @b ... }
//
// An index into an array of resources travels in the number's high bits. Filtering needs every lane of a quad, so it
// reads each resource and selects. The pass needs each resource to be a parameter at a place that at most one index
// decides. Otherwise it does nothing, and the SPIR-V writer refuses the choice.

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "ir/effects.h"
#include "ir/nesting.h"
#include "ir/rewriter.h"
#include "middle/opt/passes.h"

namespace ombre::opt {
namespace {

using ir::Op;
using ir::Value;

bool isHandle(const ir::Types& types, ir::TypeId id) {
  return types[id].kind == ir::Kind::Resource && types[id].resource.kind <= ir::ResourceKind::AccelerationStructure;
}

/// Whether it is the address of a variable, or of an element of one, that holds handles.
bool isSlot(const ir::Types& types, ir::TypeId id) {
  if (types[id].kind != ir::Kind::Ref || types[id].space != ir::Space::Local) return false;
  const ir::Type& held = types[types[id].element];
  return isHandle(types, held.kind == ir::Kind::Array ? held.element : types[id].element);
}

/// Sorts handles into classes, of those that may stand for each other.
class Choices {
 public:
  Choices(const ir::Module& module, const ir::Body& body) : module_(module), types_(module.types), body_(body) {
    ir::forEachInst(body, body.entry, [&](Value value) { joinAt(value); });
    if (leaders_.empty()) return;
    std::map<std::pair<Value, Place>, size_t> numbers;
    for (const auto& [value, leader] : leaders_) {
      std::vector<Value>& all = candidates_[leaderOf(value)];
      if (body.op(value) == Op::Const) constants_.push_back(value);
      if (isChosen(value)) continue;
      Place place;
      require(findPlace(value, place, indices_[value]));
      const auto [found, isNew] = numbers.try_emplace({leaderOf(value), std::move(place)}, all.size());
      if (isNew) all.push_back(value);
      numbers_[value] = found->second;
      if (indices_[value]) isIndexed_ = true;
    }
    ir::forEachInst(body, body.entry, [&](Value value) { followUses(value); });
  }

  bool canBeNumbered() const { return !leaders_.empty() && isPossible_; }
  /// A handle that becomes a number, or a slot that will hold such.
  bool isNumbered(Value value) const { return leaders_.contains(value); }
  /// An address within a numbered resource, which is made anew for each access.
  bool isDeferred(Value value) const { return deferred_.contains(value); }
  /// Whether it comes from other handles.
  bool isMerged(Value value) const {
    const Op op = body_.op(value);
    return op == Op::Select || op == Op::Param || op == Op::Result || isSlot(types_, body_.type(value)) ||
           (op == Op::Load && isSlot(types_, body_.type(body_.operand(value, 0))));
  }
  /// A handle that may be any of its class.
  bool isChosen(Value value) const { return isNumbered(value) && (isMerged(value) || body_.op(value) == Op::Const); }
  bool isAccess(Value value) const {
    return std::ranges::any_of(body_.operands(value), [&](Value it) { return isDeferred(it) || isNumbered(it); });
  }
  const std::vector<Value>& constants() const { return constants_; }
  size_t numberOf(Value handle) const { return numbers_.at(handle); }
  /// What decides the place of a handle that is not chosen, or none.
  Value indexOf(Value handle) const { return indices_.at(handle); }
  /// How far up a number holds its index, if any has one.
  std::optional<uint32_t> indexShift() const {
    return isIndexed_ ? std::optional<uint32_t>(std::bit_width(numbers_.size())) : std::nullopt;
  }
  ir::Values candidatesOf(Value handle) const { return candidates_.at(leaderOf(handle)); }

 private:
  using Place = std::vector<uint64_t>;

  Value leaderOf(Value value) const {
    while (leaders_.at(value) != value) value = leaders_.at(value);
    return value;
  }

  void join(Value first, Value second) {
    const ir::TypeId type = body_.type(second);
    if (!isHandle(types_, type) && !isSlot(types_, type)) return;
    leaders_.try_emplace(first, first);
    leaders_.try_emplace(second, second);
    // All classes share the one constant of a type, which stands for no resource.
    if (body_.op(second) == Op::Const) return;
    const Value one = leaderOf(first), other = leaderOf(second);
    leaders_[std::max(one, other)] = std::min(one, other);
  }

  void joinAt(Value value) {
    const Op op = body_.op(value);
    const ir::Values operands = body_.operands(value);
    if (op == Op::Var) join(value, value);
    if (op == Op::Select)
      for (const Value side : operands.subspan(1)) join(value, side);
    if (!operands.empty() && isSlot(types_, body_.type(operands[0]))) {
      if (op == Op::Access || op == Op::Load) join(value, operands[0]);
      if (op == Op::Store || op == Op::Copy) join(operands[0], operands[1]);
    }
    for (uint32_t i = 0; body_[value].blocks[0] && i < body_.resultCount(value); ++i) {
      const Value result = ir::Body::result(value, i);
      for (const ir::BlockId block : body_[value].blocks)
        if (block) join(result, ir::Values(body_[block].yields).last(body_.resultCount(value))[i]);
      if (op == Op::Loop)
        for (const Value state : {operands[i], body_.block(value).params[i]}) join(result, state);
    }
  }

  /// False if it is not made of globals, constants and one index alone.
  bool findPlace(Value value, Place& place, Value& index) const {
    const Op op = body_.op(value);
    if (op != Op::Const && op != Op::Global && ir::isInteger(body_.type(value))) {
      place.push_back(UINT64_MAX);
      return !std::exchange(index, value);
    }
    place.insert(place.end(), {static_cast<uint64_t>(op), body_[value].imm});
    if (op == Op::Const || op == Op::Global) return true;
    // The handle of an acceleration structure is an address, which needs all its bits.
    const bool isBindless =
        op == Op::FromHandle && types_[body_.type(value)].resource.kind != ir::ResourceKind::AccelerationStructure;
    const bool isStep =
        op == Op::Access || op == Op::Contents || isBindless || (op == Op::Load && isHandle(types_, body_.type(value)));
    return isStep && std::ranges::all_of(body_.operands(value), [&](Value it) { return findPlace(it, place, index); });
  }

  void followUses(Value value) {
    const ir::Values operands = body_.operands(value);
    const auto leadsInto = [&](Value it) { return isDeferred(it); };
    const auto holdsHandles = [&](Value it) { return isSlot(types_, body_.type(it)); };
    const Op op = body_.op(value);
    const ir::Kind kind = types_[body_.type(value)].kind;
    for (const ir::BlockId block : body_[value].blocks)
      if (block) yielded_.insert(body_[block].yields.begin(), body_[block].yields.end());
    if (!isAccess(value)) return;
    const auto isNeverSet = [&](Value it) { return isChosen(it) && candidatesOf(it).empty(); };
    if (!body_[value].blocks[0] && !isNumbered(value) && std::ranges::none_of(operands, holdsHandles))
      require(std::ranges::none_of(operands, isNeverSet));
    if (body_[value].blocks[0] || isNumbered(value)) {
      require(std::ranges::none_of(operands, leadsInto));
    } else if (std::ranges::any_of(operands, holdsHandles)) {
      require((op == Op::Store || op == Op::Copy) && std::ranges::none_of(operands, leadsInto));
    } else if (std::ranges::none_of(operands, [&](Value it) { return isDeferred(it) || isChosen(it); })) {
      return;
    } else if ((kind == ir::Kind::Ref && op != Op::Load) || kind == ir::Kind::Resource) {
      deferred_.insert(value);
      require(op != Op::Asm && !yielded_.contains(value));
    } else {
      const uint8_t effects = ir::effectsOf(module_, body_, value);
      require((effects & ir::kMeets) == 0 || effects == ir::kMeets);
      require(kind == ir::Kind::Vector || !types_.isAggregate(body_.type(value)));
    }
  }

  void require(bool condition) { isPossible_ = isPossible_ && condition; }

  const ir::Module& module_;
  const ir::Types& types_;
  const ir::Body& body_;
  std::map<Value, Value> leaders_;
  std::map<Value, std::vector<Value>> candidates_;  // By leader.
  std::map<Value, size_t> numbers_;
  std::map<Value, Value> indices_;
  bool isIndexed_ = false;
  std::vector<Value> constants_;
  std::set<Value> deferred_;
  std::set<Value> yielded_;
  bool isPossible_ = true;
};

class ResourceSelector : public ir::Rewriter {
 public:
  ResourceSelector(Mapping& mapping, const Choices& choices)
      : Rewriter(mapping), choices_(choices), shift_(b.u32(choices.indexShift().value_or(0))) {
    for (const Value none : choices.constants()) bind(none, b.u32(0));
  }

 private:
  void rewrite(Value value) override {
    if (choices_.isDeferred(value)) return;
    if (choices_.isNumbered(value)) return bind(value, numbered(value));
    if (old[value].blocks[0] || !choices_.isAccess(value) || isSlot(types, old.type(old.operand(value, 0))))
      return copy(value);
    const ir::TypeId type = old.type(value);
    if (!unsettledIn(value)) return bind(value, remade(value));
    Cells parts;
    for (uint32_t i = 0; type != ir::kVoid && i < (types.isAggregate(type) ? types.partCount(type) : 1); ++i)
      parts.push_back(b.declare(b.zero(types.isAggregate(type) ? types.scalarOf(type) : type)));
    access(value, parts);
    std::vector<Value> scalars;
    for (const ir::Cell cell : parts) scalars.push_back(b.get(cell));
    if (!parts.empty()) bind(value, types.isAggregate(type) ? b.emit(Op::Construct, type, scalars) : scalars[0]);
  }

  Value numbered(Value value) {
    if (!choices_.isMerged(value)) {
      const Value number = b.u32(choices_.numberOf(value)), index = choices_.indexOf(value);
      return index ? b.binary(Op::Or, b.binary(Op::Shl, b.convert(ir::kU32, map(index)), shift_), number) : number;
    }
    ir::TypeId type = ir::kU32;
    if (isSlot(types, old.type(value))) {
      const ir::Type held = types[types[old.type(value)].element];
      type = types.ref(ir::Space::Local, held.kind == ir::Kind::Array ? types.array(type, held.count) : type);
    }
    std::vector<Value> operands;
    for (const Value operand : old.operands(value)) operands.push_back(map(operand));
    return b.emit(old.op(value), type, operands);
  }

  /// A chosen handle that an access goes through, and that no branch around it has settled.
  Value unsettledIn(Value value) const {
    for (const Value operand : old.operands(value)) {
      if (choices_.isChosen(operand) && !settled_.contains(operand)) return operand;
      if (const Value inner = choices_.isDeferred(operand) ? unsettledIn(operand) : Value()) return inner;
    }
    return {};
  }

  void access(Value value, const Cells& parts) {
    if (const Value handle = unsettledIn(value)) {
      if (ir::effectsOf(b.module(), old, value) == ir::kMeets) return accessEach(handle, value, parts);
      search(handle, 0, choices_.candidatesOf(handle).size(), [&] { access(value, parts); });
      return;
    }
    const Value made = remade(value);
    const bool isVector = types.isAggregate(old.type(value));
    for (uint32_t i = 0; i < parts.size(); ++i)
      b.set(parts[i], isVector ? b.emit(Op::Extract, types.scalarOf(old.type(value)), {made, b.u32(i)}) : made);
  }

  /// Every lane accesses every candidate, at the index 0 unless it is its own.
  void accessEach(Value handle, Value value, const Cells& parts) {
    for (size_t each = 0; each < choices_.candidatesOf(handle).size(); ++each) {
      const Value isIt = b.compare(Op::Eq, numberIn(handle), b.u32(each));
      std::vector<Value> before;
      for (const ir::Cell cell : parts) before.push_back(b.get(cell));
      settle(handle, each, b.select(isIt, indexIn(handle), b.u32(0)), [&] { access(value, parts); });
      for (size_t i = 0; each > 0 && i < parts.size(); ++i) b.set(parts[i], b.select(isIt, b.get(parts[i]), before[i]));
    }
  }

  /// Builds `use` once for each of a range of the handle's candidates.
  void search(Value handle, size_t first, size_t end, Callback<void()> use) {
    if (end - first > 1) {
      const size_t middle = (first + end) / 2;
      b.branch(
          b.compare(Op::Lt, numberIn(handle), b.u32(middle)), [&] { search(handle, first, middle, use); },
          [&] { search(handle, middle, end, use); });
    } else if (first < end) {
      settle(handle, first, indexIn(handle), use);
    }
  }

  Value numberIn(Value handle) {
    const std::optional<uint32_t> shift = choices_.indexShift();
    return shift ? b.binary(Op::And, map(handle), b.u32((1U << *shift) - 1)) : map(handle);
  }
  Value indexIn(Value handle) { return b.binary(Op::Shr, map(handle), shift_); }

  void settle(Value handle, size_t candidate, Value index, Callback<void()> use) {
    settled_[handle] = parameterAt(choices_.candidatesOf(handle)[candidate], index);
    use();
    settled_.erase(handle);
  }

  /// With the resources themselves in the place of their numbers.
  Value remade(Value value) {
    std::vector<Value> operands;
    for (const Value operand : old.operands(value)) {
      if (choices_.isChosen(operand))
        operands.push_back(settled_.at(operand));
      else if (choices_.isNumbered(operand))
        operands.push_back(parameterAt(operand, choices_.indexOf(operand) ? map(choices_.indexOf(operand)) : Value()));
      else
        operands.push_back(choices_.isDeferred(operand) ? remade(operand) : map(operand));
    }
    return b.emit(old.op(value), old.type(value), operands, old[value].imm);
  }

  Value parameterAt(Value place, Value index) {
    if (old.op(place) == Op::Const || old.op(place) == Op::Global) return map(place);
    if (ir::isInteger(old.type(place))) return b.convert(old.type(place), index);
    std::vector<Value> operands;
    for (const Value operand : old.operands(place)) operands.push_back(parameterAt(operand, index));
    return b.emit(old.op(place), old.type(place), operands, old[place].imm);
  }

  const Choices& choices_;
  Value shift_;
  std::map<Value, Value> settled_;
};

}  // namespace

std::optional<ir::Body> selectResources(ir::Module& module, const ir::Body& body) {
  const Choices choices(module, body);
  if (!choices.canBeNumbered()) return std::nullopt;
  return ir::rewriteWith<ResourceSelector>(module, body, choices);
}

}  // namespace ombre::opt
