#include "ir/verify.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "ir/text.h"
#include "ir/texture.h"

namespace ombre::ir {
namespace {

bool isAmong(Op op, std::initializer_list<Op> ops) { return std::ranges::find(ops, op) != ops.end(); }

bool belongsIn(Form form, Op op) {
  return familyOf(op) != Family::Unlisted && !has(op, form == Form::Flat ? kSourceOnly : kFlatOnly);
}

int blockCount(Op op) {
  if (op == Op::If) return 2;
  return has(op, kHasBlock) ? 1 : 0;
}

bool suitsScalar(Op op, TypeId scalar) {
  if (has(op, kOfFloats)) return isFloat(scalar);
  if (has(op, kOfWords)) return scalar == kI32 || scalar == kU32;
  if (op == Op::Shl || op == Op::Shr) return isInteger(scalar);
  if (isAmong(op, {Op::Not, Op::And, Op::Or, Op::Xor, Op::WaveAnd, Op::WaveOr, Op::WaveXor}))
    return isInteger(scalar) || scalar == kBool;
  if (op == Op::WaveAll || op == Op::WaveAny) return scalar == kBool;
  if (isAmong(op, {Op::Eq, Op::Ne, Op::Convert, Op::WaveAllEqual, Op::WaveFirst, Op::WaveShuffle})) return true;
  return isInteger(scalar) || isFloat(scalar);
}

class Verifier {
 public:
  Verifier(const Module& module, const Body& body, Form form, const Function* function = nullptr)
      : module_(module),
        types_(module.types),
        body_(body),
        form_(form),
        function_(function),
        visible_(body.insts.size()),
        listed_(body.insts.size()) {}

  void run() {
    if (function_ != nullptr) {
      const std::vector<Value>& params = body_[body_.entry].params;
      require(params.size() == function_->parameters.size(), "the body has the wrong number of parameters");
      for (size_t i = 0; i < params.size(); ++i) passed(body_.type(params[i]), function_->parameters[i]);
    }
    block(body_.entry);
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    const std::string where = function_ != nullptr ? fmt::format(" in `{}`", function_->name) : "";
    const std::string excerpt = at_ ? printExcerpt(module_, body_, at_) : "";
    throw InternalError(fmt::format("invalid IR{}: {}\n{}", where, why, excerpt),
                        at_ ? body_[at_].origin.loc : SourceLoc());
  }
  void require(bool holds, const char* why) const {
    if (!holds) fail(why);
  }

  /// A by-reference parameter is nominally in Space::Local, whatever its caller passes.
  bool alike(TypeId a, TypeId b) const {
    if (a == b) return true;
    if (form_ != Form::Source || types_[a].kind != Kind::Ref || types_[b].kind != Kind::Ref) return false;
    return types_[a].element == types_[b].element &&
           (types_[a].space == Space::Local || types_[b].space == Space::Local);
  }
  void same(TypeId found, TypeId wanted) const {
    if (!alike(found, wanted))
      fail(fmt::format("found {} where {} belongs", print(module_, found), print(module_, wanted)));
  }
  bool sameShape(TypeId a, TypeId b) const {
    const bool plain = types_.scalarOf(a) == a;
    if (plain || types_.scalarOf(b) == b) return plain && types_.scalarOf(b) == b;
    return types_[a].count == types_[b].count && sameShape(types_[a].element, types_[b].element);
  }
  TypeId pointee(TypeId address) const {
    require(types_[address].kind == Kind::Ref, "an address is needed");
    return types_[address].element;
  }
  TypeId operand(uint32_t index) const { return body_.type(body_.operand(at_, index)); }
  TypeId result() const { return body_.type(at_); }
  bool isConstant(uint32_t index) const { return body_.op(body_.operand(at_, index)) == Op::Const; }

  void use(Value value) const {
    require(value.index < body_.insts.size(), "an operand names no value");
    const Inst& inst = body_[value];
    require(inst.op != Op::Poison, "a value that was judged unneeded is used");
    require(inst.op == Op::Const || inst.op == Op::Global || visible_[value],
            "a value is used where it is not visible");
    require(inst.type != kVoid, "an operand has no value");
  }

  void define(Value value) {
    require(!listed_[value], "a value is defined twice");
    require(body_.type(value).index < types_.size(), "a value has no type");
    listed_[value] = true;
    visible_[value] = true;
    defined_.push_back(value);
  }

  void block(BlockId id) {
    const Value owner = at_;
    const size_t outside = defined_.size();
    const Block& it = body_[id];
    for (size_t i = 0; i < it.params.size(); ++i) {
      require(body_.op(it.params[i]) == Op::Param && body_[it.params[i]].imm == i, "a parameter is misnumbered");
      define(it.params[i]);
    }
    open_.push_back(id);
    for (const Value each : it.insts) instruction(each);
    open_.pop_back();
    at_ = owner;
    for (const Value each : it.yields) use(each);
    for (; defined_.size() > outside; defined_.pop_back()) visible_[defined_.back()] = false;
  }

  void instruction(Value value) {
    at_ = value;
    const Inst& inst = body_[value];
    require(belongsIn(form_, inst.op), "the operation does not belong in a block of this form");
    const int count = info(inst.op).operands;
    require(count < 0 || count == static_cast<int>(inst.operandCount), "the count of operands is wrong");
    for (const Value each : body_.operands(value)) use(each);
    for (int i = 0; i < 2; ++i) {
      require(static_cast<bool>(inst.blocks[i]) == (i < blockCount(inst.op)), "the count of blocks is wrong");
      if (!inst.blocks[i]) continue;
      if (inst.op == Op::Scope) scopes_.push_back(inst.blocks[i]);
      block(inst.blocks[i]);
    }
    define(value);
    require(form_ == Form::Source || !types_.isAggregate(inst.type) || isOpaque(inst.op) ||
                isAmong(inst.op, {Op::Construct, Op::Extract, Op::Load, Op::WaveBallot}),
            "an aggregate is computed in flat form");
    if (blockCount(inst.op) > 0) return region(inst);
    operation(inst);
  }

  void region(const Inst& inst) {
    const Block& first = body_.block(at_);
    const size_t results = body_.resultCount(at_);
    require(form_ == Form::Flat || results == 0, "a region has results in source form");
    same(inst.type, kVoid);
    const bool isLoop = inst.op == Op::Loop;
    require(first.params.size() == (isLoop ? results : 0), "the block has the wrong number of parameters");
    require(first.yields.size() == results + (isLoop ? 1 : 0), "the block has the wrong number of yields");
    if (isLoop) same(body_.type(first.yields[0]), kBool);
    if (inst.op == Op::Reverse) require(isConstant(0), "the operand must be a constant");
    if (inst.op == Op::If) {
      same(operand(0), kBool);
      require(body_.block(at_, 1).yields.size() == results, "the two blocks yield different numbers of values");
    }
    for (uint32_t i = 0; i < results; ++i) {
      const Value each = Body::result(at_, i);
      require(each.index < body_.insts.size() && body_.op(each) == Op::Result && body_[each].imm == i,
              "a result does not follow its region");
      const TypeId type = body_.type(each);
      require(!types_.isAggregate(type), "a region gives an aggregate");
      same(body_.type(first.yields[i + (isLoop ? 1 : 0)]), type);
      if (inst.op == Op::If) same(body_.type(body_.block(at_, 1).yields[i]), type);
      if (isLoop) same(body_.type(first.params[i]), type);
      if (isLoop) same(operand(i), type);
      define(each);
    }
  }

  void componentwise(const Inst& inst) const {
    if (inst.op == Op::Select) return select();
    const TypeId from = types_.scalarOf(operand(0));
    const TypeId to = types_.scalarOf(inst.type);
    require(sameShape(operand(0), inst.type), "the result is not shaped like the operand");
    if (inst.op == Op::Bitcast) return require(width(from) == width(to), "the widths differ");
    const bool comparesPointers = types_[from].kind == Kind::Ref && (inst.op == Op::Eq || inst.op == Op::Ne);
    require(comparesPointers || (isScalar(from) && suitsScalar(inst.op, from)), "the operation is not for this type");
    if (inst.op == Op::Convert) return require(isScalar(to), "the result is not a number");
    if (has(inst.op, kOfWords)) return require(suitsScalar(inst.op, to), "the result is not of 32-bit integers");
    same(to, has(inst.op, kGivesBool) ? kBool : from);
    if (inst.op == Op::WaveShuffle) return same(operand(1), kU32);
    if (inst.op == Op::Shl || inst.op == Op::Shr)
      return require(sameShape(operand(1), inst.type) && isInteger(types_.scalarOf(operand(1))), "the amount is wrong");
    for (uint32_t i = 1; i < inst.operandCount; ++i) same(operand(i), operand(0));
  }

  uint32_t width(TypeId scalar) const {
    require(isScalar(scalar) || types_[scalar].kind == Kind::Ref, "only scalars and pointers have a width");
    return bitWidth(isScalar(scalar) ? scalar : kU64);
  }

  void select() const {
    same(types_.scalarOf(operand(0)), kBool);
    require(operand(0) == kBool || sameShape(operand(0), result()), "the condition is not shaped like the result");
    same(operand(1), result());
    same(operand(2), result());
  }

  void atomic(const Inst& inst) const {
    const TypeId held = pointee(operand(0));
    require(isScalar(held), "an atomic operation needs the address of a scalar");
    for (uint32_t i = 1; i < inst.operandCount; ++i) same(operand(i), held);
    if (inst.op != Op::AtomicStore) same(inst.type, held);
  }

  TypeId part(TypeId aggregate) const {
    require(types_.isAggregate(aggregate), "only an aggregate has parts");
    require(isInteger(operand(1)), "an index must be an integer");
    const uint64_t index = body_[body_.operand(at_, 1)].imm;
    require(types_[aggregate].kind != Kind::Struct || (isConstant(1) && index < types_.partCount(aggregate)),
            "a struct's index must be a constant that names a field");
    return types_.part(aggregate, index);
  }

  void operation(const Inst& inst) const {
    switch (inst.op) {
      // clang-format off
      OMBRE_IR_CASES(ARITHMETIC)
      OMBRE_IR_CASES(WAVE) return componentwise(inst);
      OMBRE_IR_CASES(ATOMIC) return atomic(inst);
      OMBRE_IR_CASES(THREAD_ID) return threadId(inst);
      OMBRE_IR_CASES(TEXTURE) return texture(inst);
      OMBRE_IR_CASES(UNLISTED) return;
      // clang-format on
      case Op::Construct:
      case Op::Table: {
        const TypeId whole = inst.op == Op::Table ? pointee(inst.type) : inst.type;
        require(types_.isAggregate(whole) && types_.partCount(whole) == inst.operandCount, "the parts are miscounted");
        for (uint32_t i = 0; i < inst.operandCount; ++i) same(operand(i), types_.part(whole, i));
        return;
      }
      case Op::Extract: return same(inst.type, part(operand(0)));
      case Op::Access:
        same(pointee(inst.type), part(pointee(operand(0))));
        return require(form_ == Form::Source || types_[inst.type].space == types_[operand(0)].space,
                       "the address changes its space");
      case Op::Var: return require(pointee(inst.type) && types_[inst.type].space == Space::Local, "it is not local");
      case Op::Offset:
        same(pointee(inst.type), pointee(operand(0)));
        return require(isInteger(operand(1)), "an offset must be an integer");
      case Op::Contents: return require(types_[operand(0)].kind == Kind::Resource && pointee(inst.type), "no buffer");
      case Op::AsBuffer:
        require(types_[inst.type].kind == Kind::Resource, "no buffer");
        require(static_cast<bool>(types_[operand(0)].element), "the operand holds nothing");
        if (types_[inst.type].resource.kind == ResourceKind::ByteAddressBuffer) return;
        return same(types_[operand(0)].element, types_[inst.type].element);
      case Op::Load: return same(inst.type, pointee(operand(0)));
      case Op::Store:
        same(operand(1), pointee(operand(0)));
        return require(types_[operand(0)].space != Space::Uniform, "nothing may write uniform memory");
      case Op::Copy: return same(operand(1), operand(0));
      case Op::Length:
      case Op::Stride: same(inst.type, kU32); [[fallthrough]];
      case Op::View:
        return require(types_[pointee(operand(0))].kind == Kind::Array, "the address of an array is needed");
      case Op::Exit: {
        const BlockId target(inst.imm);
        return require(std::ranges::count(scopes_, target) > 0 && std::ranges::count(open_, target) > 0,
                       "it is not inside that scope");
      }
      case Op::Return:
        require(inst.operandCount <= 1, "a function returns one value at most");
        if (function_ != nullptr) same(inst.operandCount == 0 ? kVoid : operand(0), function_->result);
        return;
      case Op::Call:
      case Op::CallForward:
      case Op::CallBackward: return call(inst);
      case Op::WaveElect: return same(inst.type, kBool);
      case Op::WaveBallot: return same(operand(0), kBool);
      case Op::Barrier: return require(isConstant(0), "the operand must be a constant");
      case Op::Print: return require(inst.imm < module_.strings.size(), "there is no such format");
      case Op::WithTangent: same(operand(1), inst.type); [[fallthrough]];
      case Op::Detach:
      case Op::TangentOf: return same(inst.type, operand(0));
      case Op::DiffIn: same(inst.type, operand(0)); [[fallthrough]];
      case Op::DiffOut: return require(static_cast<bool>(pointee(operand(1))), "an address is needed");
      case Op::WithGradients: return same(types_[operand(0)].element, types_[operand(1)].element);
      case Op::DiffStore: return same(operand(1), pointee(operand(0)));
      case Op::Varying: return require(inst.imm < module_.varyings.size(), "there is no such varying");
      case Op::InputAt:
      case Op::QuadSlope:
        require(inst.operandCount >= 2 && isConstant(1), "the second operand must be a constant");
        return same(inst.type, operand(0));
      case Op::Discard: return same(inst.type, kVoid);
      case Op::IsHelper: return same(inst.type, kBool);
      case Op::DispatchMesh: return require(types_[operand(3)].space == Space::Shared, "the payload is not shared");
      case Op::RayQuery:
      case Op::HitObject:
      case Op::FromHandle: return require(types_[inst.type].kind == Kind::Resource, "it gives no resource");
      case Op::Asm: return require(inst.imm < module_.assemblies.size(), "there is no such assembly");
      case Op::Watch:
      case Op::If:
      case Op::Loop:
      case Op::Scope:
      case Op::Forward:
      case Op::Reverse:
      case Op::BackwardRule: return;
    }
  }

  void texture(const Inst& inst) const {
    require(inst.operandCount == 1U + std::popcount(inst.imm), "the count of operands is wrong");
    require(types_[operand(0)].resource.kind == ResourceKind::Texture, "a texture is needed");
    if (inst.op == Op::TextureStore) require(types_[operand(0)].resource.writable, "the texture is not writable");
  }

  void threadId(const Inst& inst) const {
    require(inst.operandCount == 0 || isConstant(0), "the axis must be a constant");
    same(inst.type, kU32);
  }

  void passed(TypeId argument, const Parameter& parameter) const {
    same(parameter.passing == Passing::In ? argument : pointee(argument), parameter.type);
  }

  void call(const Inst& inst) const {
    require(FunctionId(inst.imm).index < module_.functions.size(), "there is no such function");
    const Function& callee = module_[FunctionId(inst.imm)];
    if (inst.op == Op::CallBackward) return require(inst.type == kVoid || inst.type == callee.result, "wrong result");
    require(inst.operandCount == callee.parameters.size(), "the count of arguments is wrong");
    for (uint32_t i = 0; i < inst.operandCount; ++i) {
      Parameter parameter = callee.parameters[i];
      if (inst.op == Op::CallForward && parameter.differentiable)
        parameter.type = pair(parameter.passing == Passing::In ? operand(i) : pointee(operand(i)), parameter.type);
      passed(operand(i), parameter);
    }
    const bool paired = inst.op == Op::CallForward && callee.differentiableResult;
    same(inst.type, paired ? pair(inst.type, callee.result) : callee.result);
  }

  TypeId pair(TypeId found, TypeId primal) const {
    require(types_[found].kind == Kind::Struct && types_.partCount(found) == 2, "a pair is needed");
    same(types_.part(found, 0), primal);
    return found;
  }

  const Module& module_;
  const Types& types_;
  const Body& body_;
  Form form_;
  const Function* function_;
  Value at_;
  Table<Value, bool> visible_;
  Table<Value, bool> listed_;
  std::vector<Value> defined_;
  std::vector<BlockId> open_;
  std::vector<BlockId> scopes_;
};

}  // namespace

void verify(const Module& module, const Body& body, Form form) { Verifier(module, body, form).run(); }

void verify(const Module& module) {
  for (const Function& function : module.functions)
    if (function.body.entry) Verifier(module, function.body, Form::Source, &function).run();
}

}  // namespace ombre::ir
