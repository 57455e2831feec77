#include "back/spirv/body.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "back/spirv/arithmetic.h"
#include "back/spirv/assembly.h"
#include "back/spirv/half_bits.h"
#include "back/spirv/lanes.h"
#include "back/spirv/memory_model.h"
#include "back/spirv/print_strings.h"
#include "back/spirv/stages.h"
#include "back/spirv/textures.h"
#include "back/spirv/varyings.h"
#include "back/spirv/word_pairs.h"
#include "ir/loops.h"
#include "ir/nesting.h"
#include "ir/trace.h"

namespace ombre::spirv {
namespace {

using ir::Op;
using ir::Value;

constexpr size_t kUsualWords = 6;  // For one instruction of the IR.

/// Mesa unrolls any loop that indexes a small array, and then takes minutes over its atomics.
spv::LoopControlMask loopControl(const ir::Body& body, Value loop) {
  const ir::Unroll unroll = ir::LoopHints::unpack(body[loop].imm).unroll;
  const auto isAtomic = [&](Value value) { return ir::isAtomic(body.op(value)); };
  if (unroll == ir::Unroll::Auto)
    return ir::anyInst(body, body[loop].blocks[0], isAtomic) ? spv::LoopControlDontUnrollMask
                                                             : spv::LoopControlMaskNone;
  return unroll == ir::Unroll::Never ? spv::LoopControlDontUnrollMask : spv::LoopControlUnrollMask;
}

class BodyWriter {
 public:
  BodyWriter(const Context& context, const ir::EntryPoint& entry, const ir::Body& body, Code& code)
      : context_(context),
        entry_(entry),
        body_(body),
        code_(code),
        types_(code.types()),
        memory_(code, context.variables, context.layouts, context.module, context.interface),
        varyings_(code, context.variables, context.module, context.interface, context.options, body,
                  [this](Value value) { return index(value); }),
        halves_(body),
        pairsWords_(!types_.hasInt64() && onlyPairsWords(body)),
        ids_(body.insts.size()),
        places_(body.insts.size()) {}

  /// What is refused below knows no place in the source, so it gets that of the instruction.
  void run() try {
    code_.body().reserve(body_.insts.size() * kUsualWords);
    block(body_[body_.entry]);
  } catch (Refusal& refusal) {
    if (!refusal.message.loc) refusal.message.loc = origin_.loc;
    ir::noteCalls(context_.module, origin_.frame, refusal.message);
    throw;
  } catch (InternalError& error) {
    error.loc = origin_.loc;
    throw;
  }

 private:
  const ir::Type& typeOf(Value value) const { return types_.ir()[body_.type(value)]; }
  bool isCooperative(Value value) const { return typeOf(value).resource.kind == ir::ResourceKind::CooperativeMatrix; }
  bool isPlace(Value value) const { return typeOf(value).kind >= ir::Kind::Ref && !isCooperative(value); }

  Word id(Value value) {
    if (ids_[value] != 0) return ids_[value];
    const ir::Inst& inst = body_[value];
    if (inst.op == Op::Const) return ids_[value] = types_.constant({inst.type, inst.imm});
    types_.value(inst.type);  // Refuses the places that cannot be values.
    return memory_.pointer(place(value));
  }

  Typed typed(Value value) { return {id(value), body_.type(value)}; }

  std::vector<Word> ids(ir::Values values) {
    std::vector<Word> all;
    for (const Value each : values) all.push_back(id(each));
    return all;
  }

  Index index(Value value) {
    const ir::Inst& inst = body_[value];
    if (inst.op == Op::Const && ir::isInteger(inst.type)) return {{0, inst.type}, static_cast<int64_t>(inst.imm)};
    return {typed(value)};
  }

  const Place& place(Value value) {
    if (places_[value] != nullptr) return *places_[value];
    if (body_.op(value) == Op::Global) return set(value, memory_.global(ir::GlobalId(body_[value].imm)));
    if (varyings_.holds(value)) throw Refusal({}, "an input or output can only be read and assigned; use a variable");
    if (typeOf(value).space != ir::Space::Device)
      throw Refusal({}, "this buffer or texture is never given a value; assign a shader parameter to it first");
    return set(value, memory_.pointee(id(value), body_.type(value)));
  }

  const Place& set(Value value, const Place& to) { return *(places_[value] = &placePool_.emplace_back(to)); }

  void block(const ir::Block& it) {
    for (const Value each : it.insts) {
      if (body_[each].origin.loc) origin_ = body_[each].origin;
      if (context_.debugInfo != nullptr) context_.debugInfo->moveTo(origin_);
      if (isPlace(each) && varyings_.holds(each)) continue;
      if (const std::optional<Place> found = placeOf(each)) {
        set(each, *found);
      } else {
        ids_[each] = instruction(each);
      }
    }
  }

  /// The instructions that work out a place, and write little or no code.
  std::optional<Place> placeOf(Value value) {
    const ir::Values operands = body_.operands(value);
    switch (body_.op(value)) {
      case Op::Var: return memory_.local(typeOf(value).element);
      case Op::Table: return memory_.table(typeOf(value).element, ids(operands));
      case Op::Varying: return memory_.payload(context_.module.varyings[ir::VaryingId(body_[value].imm)]);
      case Op::RayQuery: return memory_.rayState("OpTypeRayQueryKHR");
      case Op::HitObject: {
        const bool isNvidias =
            std::ranges::count(context_.options.language.capabilities, "spvShaderInvocationReorderNV") > 0;
        return memory_.rayState(isNvidias ? "OpTypeHitObjectNV" : "OpTypeHitObjectEXT");
      }
      case Op::FromHandle: return fromHandle(body_.type(value), operands);
      case Op::Asm:
        if (typeOf(value).kind != ir::Kind::Resource || isCooperative(value)) return std::nullopt;
        return memory_.made(body_.type(value), assembly(value));
      case Op::Texel: {
        const Word at = id(operands[1]);
        const Word sample = operands.size() > 2 ? id(operands[2]) : types_.u32(0);
        return memory_.texel(place(operands[0]), at, sample);
      }
      case Op::Contents: return memory_.contents(place(operands[0]));
      case Op::View: return memory_.view(place(operands[0]), types_.ir()[typeOf(value).element].element);
      case Op::Access:
      case Op::Offset: {
        const Place& whole = place(operands[0]);
        const Index at = index(operands[1]);
        return body_.op(value) == Op::Access ? memory_.access(whole, at) : memory_.offset(whole, at);
      }
      case Op::Load:
        if (typeOf(value).kind != ir::Kind::Resource || isCooperative(value)) return std::nullopt;
        if (place(operands[0]).form != Place::Form::Bound)
          throw Refusal({}, "a buffer or texture cannot be read from memory; index an array of shader parameters");
        return place(operands[0]);
      default: return std::nullopt;
    }
  }

  Place fromHandle(ir::TypeId type, ir::Values operands) {
    if (operands.size() == 1) return memory_.retyped(place(operands[0]), type);
    if (types_.ir()[type].resource.kind == ir::ResourceKind::AccelerationStructure) {
      const std::vector<Word> halves = ids(operands);
      return memory_.accelerationStructureAt(type, halves[0], halves[1]);
    }
    if (!isConstant(operands[1])) throw Refusal({}, "the options for bindless descriptors must be constants");
    return memory_.bindless(type, index(operands[0]), static_cast<uint32_t>(body_[operands[1]].imm));
  }

  std::span<const Typed> scalars(ir::Values values) {
    for (size_t i = 0; i < values.size(); ++i) scalars_.at(i) = typed(values[i]);
    return {scalars_.data(), values.size()};
  }

  Word instruction(Value value) {
    const ir::Inst& inst = body_[value];
    const ir::Values operands = body_.operands(value);
    const bool precise = inst.precise || context_.options.floatMode == FloatMode::Precise;
    if (inst.op == Op::Select && isCooperative(value)) return selectByBranch(value);
    if (pairsWords_ && involvesPair(body_, value)) return pairOperation(value);
    if (halves_.isBetween(value)) return 0;
    if (const Value source = halves_.sourceOf(value)) return recastHalf(code_, typed(source));
    switch (inst.op) {
      // clang-format off
      OMBRE_IR_CASES(ARITHMETIC) return arithmetic(code_, inst.op, inst.type, scalars(operands), precise);
      OMBRE_IR_CASES(ATOMIC) return atomicOperation(value);
      OMBRE_IR_CASES(TEXTURE) return texture(value);
      OMBRE_IR_CASES(WAVE)
      // clang-format on
      case Op::WaveElect:
      case Op::WaveBallot: return waveOperation(value);
      case Op::Construct: return construct(value);
      case Op::Extract: return extract(value);
      case Op::Length: return memory_.length(place(operands[0]));
      case Op::Stride: return types_.u32(place(operands[0]).layout->stride);
      case Op::Load:
        return varyings_.holds(operands[0]) ? varyings_.load(operands[0]) : memory_.load(place(operands[0]), inst.type);
      case Op::InputAt: return varyings_.inputAt(value);
      case Op::QuadSlope:
        return quadSlope(code_, id(operands[0]), static_cast<ir::QuadSlopeKind>(body_[operands[1]].imm));
      case Op::IsHelper: return isHelper(code_);
      case Op::Discard: discard(code_); return 0;
      case Op::DispatchMesh: {
        std::vector<Word> words = ids(operands.first(3));
        words.push_back(place(operands[3]).base);
        dispatchMesh(code_, words);
        return 0;
      }
      case Op::DispatchThreadId: return input(spv::BuiltInGlobalInvocationId, body_[operands[0]].imm);
      case Op::GroupThreadId: return input(spv::BuiltInLocalInvocationId, body_[operands[0]].imm);
      case Op::GroupId: return input(spv::BuiltInWorkgroupId, body_[operands[0]].imm);
      case Op::GroupCount: return input(spv::BuiltInNumWorkgroups, body_[operands[0]].imm);
      case Op::GroupSize: return groupSize(body_[operands[0]].imm);
      case Op::GroupIndex: return input(spv::BuiltInLocalInvocationIndex);
      case Op::LaneIndex: return input(spv::BuiltInSubgroupLocalInvocationId);
      case Op::LaneCount: return input(spv::BuiltInSubgroupSize);
      case Op::Asm: return assembly(value);
      case Op::Watch: {
        const Typed shown = typed(operands[0]);
        if (context_.debugInfo != nullptr) context_.debugInfo->show(ir::Watched::unpack(inst.imm), shown);
        return shown.id;
      }
      case Op::Store: store(value); return 0;
      case Op::If: branch(value); return 0;
      case Op::Loop: loop(value); return 0;
      case Op::Barrier: barrier(code_, body_[operands[0]].imm); return 0;
      case Op::Print: print(value); return 0;
      // clang-format off
      case Op::Var: case Op::Table: case Op::Access: case Op::Offset: case Op::Contents: case Op::View:  // Places.
      case Op::Varying: case Op::RayQuery: case Op::HitObject: case Op::FromHandle:
      case Op::AsBuffer: case Op::Copy: case Op::Scope: case Op::Exit: case Op::Return: case Op::Call:
      OMBRE_IR_CASES(UNLISTED) OMBRE_IR_CASES(DERIVATIVE) OMBRE_IR_CASES(MARKER) break;
        // clang-format on
    }
    throw InternalError(fmt::format("`{}` reached the SPIR-V writer", ir::info(inst.op).text));
  }

  Word pairOperation(Value value) {
    std::vector<Word> operands;
    for (const Value each : body_.operands(value)) operands.push_back(body_.op(each) == Op::Const ? 0 : id(each));
    return onPairs(code_, body_, value, operands);
  }

  /// OpSelect takes no cooperative matrix.
  Word selectByBranch(Value value) {
    const std::vector<Word> operands = ids(body_.operands(value));
    const Word before = code_.currentLabel(), taken = code_.writer().newId(), after = code_.writer().newId();
    code_.add(spv::OpSelectionMerge, {after, spv::SelectionControlMaskNone});
    code_.add(spv::OpBranchConditional, {operands[0], taken, after});
    code_.label(taken);
    code_.add(spv::OpBranch, {after});
    code_.label(after);
    return code_.op(spv::OpPhi, body_.type(value), {operands[1], taken, operands[2], before});
  }

  Word waveOperation(Value value) {
    const std::span<const Typed> operands = scalars(body_.operands(value));
    const Word read = body_.op(value) == Op::WaveShuffle ? quadRead(code_, body_, value, operands[0].id) : 0;
    return read != 0 ? read : wave(code_, body_.op(value), body_.type(value), operands);
  }

  Word atomicOperation(Value value) {
    const ir::Values operands = body_.operands(value);
    const Place& at = place(operands[0]);
    return atomic(code_, memory_, body_.op(value), at, typeOf(operands[0]).element, scalars(operands.subspan(1)),
                  context_.options.features);
  }

  void store(Value value) {
    const ir::Values operands = body_.operands(value);
    const Word stored = id(operands[1]);
    if (varyings_.holds(operands[0])) return varyings_.store(operands[0], stored);
    memory_.store(place(operands[0]), stored, body_.type(operands[1]));
  }

  Word texture(Value value) {
    const ir::Inst& inst = body_[value];
    TextureCall call{inst.op, inst.type, ir::hasImplicitLevel(inst.op, inst.imm), &place(body_.operand(value, 0))};
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const Value given = ir::textureOperand(body_, value, static_cast<ir::TextureOperand>(i));
      if (given && isPlace(given)) call.sampler = &place(given);
      if (!given || isPlace(given)) continue;
      call.operands[i] = {
          {id(given), types_.ir().scalarOf(body_.type(given))}, std::max(typeOf(given).count, 1U), isConstant(given)};
    }
    return textureOperation(code_, memory_, call);
  }

  bool isLoneScalar(Value value) const { return typeOf(value).kind == ir::Kind::Vector && typeOf(value).count == 1; }

  bool isConstant(Value value) const {
    if (body_.op(value) != Op::Construct) return body_.op(value) == Op::Const;
    return std::ranges::all_of(body_.operands(value), [&](Value part) { return isConstant(part); });
  }

  Word construct(Value value) {
    const ir::Values parts = body_.operands(value);
    if (isLoneScalar(value)) return id(parts[0]);
    const Word type = types_.value(body_.type(value));
    if (isConstant(value)) return code_.writer().constant(spv::OpConstantComposite, type, ids(parts));
    return code_.op(spv::OpCompositeConstruct, type, ids(parts));
  }

  Word extract(Value value) {
    const Value whole = body_.operand(value, 0);
    if (isLoneScalar(whole)) return id(whole);
    const Index at = index(body_.operand(value, 1));
    if (!at.constant) return code_.op(spv::OpVectorExtractDynamic, body_.type(value), {id(whole), at.value.id});
    return code_.op(spv::OpCompositeExtract, body_.type(value), {id(whole), static_cast<Word>(*at.constant)});
  }

  /// A built-in U32, or one of three. Each is loaded once, at the start.
  Word input(spv::BuiltIn which, std::optional<uint64_t> axis = {}) {
    if (axis) code_.requireStage(ir::kGroupStages, "the work group");
    Word& loaded = inputs_[which];
    if (loaded == 0) {
      const Word type = types_.vector(ir::kU32, axis ? 3 : 1);
      loaded = code_.writer().newId();
      const Word variable = context_.variables.builtIn(which, type);
      const std::array<Word, 1> fresh{spv::MemoryAccessVolatileMask};
      const bool mayChange = hasVulkanMemoryModel(code_.writer()) && ir::isIn(entry_.stage, ir::kRayStages);
      code_.prologue().add(spv::OpLoad, {type, loaded, variable}, mayChange ? Words(fresh) : Words());
    }
    return axis ? code_.op(spv::OpCompositeExtract, ir::kU32, {loaded, static_cast<Word>(*axis)}) : loaded;
  }

  Word groupSize(uint64_t axis) {
    code_.requireStage(ir::kGroupStages, "the work group");
    const ir::GlobalId constant = entry_.groupSizeConstants.at(axis);
    if (!constant) return types_.u32(entry_.groupSize.at(axis));
    return convert(code_, {context_.variables.specConstant(constant), context_.module.globals[constant].type},
                   ir::kU32);
  }

  void branch(Value value) {
    struct Arm {
      Word label;
      std::vector<Word> yields;
    };
    const Word condition = id(body_.operand(value, 0));
    const ir::Block& otherwise = body_.block(value, 1);
    const Word after = code_.writer().newId();
    const Word first = code_.writer().newId();
    const Word second = otherwise.insts.empty() ? after : code_.writer().newId();
    const auto write = [&](Word label, const ir::Block& it) {
      code_.label(label);
      block(it);
      std::vector<Word> yields = ids(it.yields);
      code_.add(spv::OpBranch, {after});
      return Arm{code_.currentLabel(), std::move(yields)};
    };
    Arm no{code_.currentLabel(), second == after ? ids(otherwise.yields) : std::vector<Word>()};
    code_.add(spv::OpSelectionMerge, {after, spv::SelectionControlMaskNone});
    code_.add(spv::OpBranchConditional, {condition, first, second});
    const Arm yes = write(first, body_.block(value));
    if (second != after) no = write(second, otherwise);
    code_.label(after);
    for (size_t i = 0; i < yes.yields.size(); ++i) {
      const Value result = ir::Body::result(value, i);
      ids_[result] = code_.op(spv::OpPhi, body_.type(result), {yes.yields[i], yes.label, no.yields[i], no.label});
    }
  }

  /// A loop that lanes may leave at different times tests at its top, so that its results are its parameters. Mesa 22
  /// lets the lanes that go on overwrite any other value that outlives a loop.
  void loop(Value value) {
    const std::optional<ir::LoopFacts::Trips> trips = ir::LoopFacts(body_, value).trips();
    const bool testsAtTop = !(trips && trips->exact) && !ir::LoopHints::unpack(body_[value].imm).endsTogether;
    const ir::Block& inside = body_.block(value);
    std::vector<Typed> initial;
    for (const Value each : body_.operands(value)) initial.push_back(typed(each));
    const size_t count = initial.size();
    if (testsAtTop) initial.push_back({types_.constant({ir::kBool, 1}), ir::kBool});
    const OpenLoop open = code_.beginLoop(initial, loopControl(body_, value));
    for (size_t i = 0; i < count; ++i) ids_[inside.params[i]] = open.params[i];
    if (testsAtTop) code_.leaveUnless(open, open.params.back());
    block(inside);
    std::vector<Word> next = ids(inside.yields);
    std::rotate(next.begin(), next.begin() + 1, next.end());
    if (!testsAtTop) code_.leaveUnless(open, next.back());
    code_.endLoop(open, Words(next).first(initial.size()));
    for (size_t i = 0; i < count; ++i) ids_[ir::Body::result(value, i)] = testsAtTop ? open.params[i] : next[i];
  }

  /// As in C, what is narrower than 32 bits is widened first.
  void print(Value value) {
    constexpr Word kDebugPrintf = 1;
    Writer& writer = code_.writer();
    const auto [format, numbers] = withStringsWrittenIn(context_.module, body_, value);
    std::vector<Word> operands{writer.import("NonSemantic.DebugPrintf"), kDebugPrintf, writer.string(format)};
    for (const Value each : numbers) {
      const ir::TypeId scalar = types_.ir().scalarOf(body_.type(each));
      const uint32_t count = scalar == body_.type(each) ? 1 : typeOf(each).count;
      operands.push_back(isPlace(each) ? id(each) : convert(code_, {id(each), scalar}, widened(scalar), count));
    }
    code_.op(spv::OpExtInst, types_.value(ir::kVoid), operands);
  }

  Word assembly(Value value) {
    std::vector<AsmArgument> arguments;
    for (const Value each : body_.operands(value)) {
      if (isPlace(each)) {
        arguments.push_back({{{0, body_.type(each)}}, place(each)});
      } else {
        arguments.push_back({{typed(each), index(each).constant}, {}, isConstant(each)});
      }
    }
    const Word result =
        assemble(code_, memory_, context_.variables, context_.module.assemblies[body_[value].imm], arguments);
    if (body_.type(value) == ir::kVoid) return 0;
    if (typeOf(value).kind == ir::Kind::Ref)
      throw Refusal({}, "a spirv_asm block cannot give a pointer; use it in the block");
    if (result == 0) throw Refusal({}, "this spirv_asm block gives a value, so one instruction must define `result`");
    return result;
  }

  const Context& context_;
  const ir::EntryPoint& entry_;
  const ir::Body& body_;
  Code& code_;
  TypeTable& types_;
  Memory memory_;
  Varyings varyings_;
  HalfBits halves_;
  bool pairsWords_;
  Table<Value, Word> ids_;
  Table<Value, const Place*> places_;
  std::deque<Place> placePool_;
  std::array<Typed, 3> scalars_;
  std::map<spv::BuiltIn, Word> inputs_;
  ir::Origin origin_;
};

}  // namespace

void writeBody(const Context& context, const ir::EntryPoint& entry, const ir::Body& body, Code& code) {
  BodyWriter(context, entry, body, code).run();
}

}  // namespace ombre::spirv
