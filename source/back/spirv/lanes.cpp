#include "back/spirv/lanes.h"

#include "back/spirv/arithmetic.h"
#include "back/spirv/memory_model.h"
#include "back/spirv/stages.h"

namespace ombre::spirv {
namespace {

/// OpNop where the operation does not combine the lanes' values.
spv::Op reduction(ir::Op op, ir::TypeId type) {
  using enum ir::Op;
  using enum spv::Op;
  const bool isBool = type == ir::kBool;
  switch (op) {
    case WaveSum:
    case WavePrefixSum: return ir::isFloat(type) ? OpGroupNonUniformFAdd : OpGroupNonUniformIAdd;
    case WaveProduct:
    case WavePrefixProduct: return ir::isFloat(type) ? OpGroupNonUniformFMul : OpGroupNonUniformIMul;
    case WaveMin: return byClass(type, OpGroupNonUniformFMin, OpGroupNonUniformSMin, OpGroupNonUniformUMin);
    case WaveMax: return byClass(type, OpGroupNonUniformFMax, OpGroupNonUniformSMax, OpGroupNonUniformUMax);
    case WaveAnd: return isBool ? OpGroupNonUniformLogicalAnd : OpGroupNonUniformBitwiseAnd;
    case WaveOr: return isBool ? OpGroupNonUniformLogicalOr : OpGroupNonUniformBitwiseOr;
    case WaveXor: return isBool ? OpGroupNonUniformLogicalXor : OpGroupNonUniformBitwiseXor;
    default: return OpNop;
  }
}

std::pair<spv::Op, spv::Capability> exchange(ir::Op op) {
  using enum ir::Op;
  switch (op) {
    case WaveAll: return {spv::OpGroupNonUniformAll, spv::CapabilityGroupNonUniformVote};
    case WaveAny: return {spv::OpGroupNonUniformAny, spv::CapabilityGroupNonUniformVote};
    case WaveAllEqual: return {spv::OpGroupNonUniformAllEqual, spv::CapabilityGroupNonUniformVote};
    case WaveFirst: return {spv::OpGroupNonUniformBroadcastFirst, spv::CapabilityGroupNonUniformBallot};
    case WaveBallot: return {spv::OpGroupNonUniformBallot, spv::CapabilityGroupNonUniformBallot};
    case WaveShuffle: return {spv::OpGroupNonUniformShuffle, spv::CapabilityGroupNonUniformShuffle};
    default: return {spv::OpGroupNonUniformElect, spv::CapabilityGroupNonUniform};
  }
}

spv::Op atomicInstruction(ir::Op op, ir::TypeId type) {
  using enum ir::Op;
  using enum spv::Op;
  switch (op) {
    case AtomicAdd: return ir::isFloat(type) ? OpAtomicFAddEXT : OpAtomicIAdd;
    case AtomicMin: return byClass(type, OpAtomicFMinEXT, OpAtomicSMin, OpAtomicUMin);
    case AtomicMax: return byClass(type, OpAtomicFMaxEXT, OpAtomicSMax, OpAtomicUMax);
    case AtomicAnd: return OpAtomicAnd;
    case AtomicOr: return OpAtomicOr;
    case AtomicXor: return OpAtomicXor;
    case AtomicLoad: return OpAtomicLoad;
    case AtomicStore: return OpAtomicStore;
    case AtomicExchange: return OpAtomicExchange;
    default: return OpAtomicCompareExchange;
  }
}

/// The arithmetic that an atomic operation on floats does, if it does any.
std::optional<ir::Op> floatArithmetic(ir::Op op) {
  if (op == ir::Op::AtomicAdd) return ir::Op::Add;
  if (op == ir::Op::AtomicMin) return ir::Op::Min;
  return op == ir::Op::AtomicMax ? std::optional(ir::Op::Max) : std::nullopt;
}

void allowAtomic(Writer& writer, ir::Op op, ir::TypeId type) {
  using enum spv::Capability;
  if (!ir::isFloat(type)) {
    if (ir::bitWidth(type) < 32) throw Refusal({}, "Vulkan has no such atomic operation below 32 bits; use 32 or 64");
    if (ir::bitWidth(type) == 64) writer.require(CapabilityInt64Atomics);
    return;
  }
  constexpr std::array kAdd{CapabilityAtomicFloat16AddEXT, CapabilityAtomicFloat32AddEXT,
                            CapabilityAtomicFloat64AddEXT};
  constexpr std::array kMinMax{CapabilityAtomicFloat16MinMaxEXT, CapabilityAtomicFloat32MinMaxEXT,
                               CapabilityAtomicFloat64MinMaxEXT};
  if (!floatArithmetic(op)) return;
  const bool adds = op == ir::Op::AtomicAdd;
  writer.require((adds ? kAdd : kMinMax).at(type.index - ir::kF16.index));
  writer.require(adds ? "SPV_EXT_shader_atomic_float_add" : "SPV_EXT_shader_atomic_float_min_max");
  if (adds && type == ir::kF16) writer.require("SPV_EXT_shader_atomic_float16_add");
}

bool isOfGroup(spv::StorageClass storage) {
  return storage == spv::StorageClassWorkgroup || storage == spv::StorageClassTaskPayloadWorkgroupEXT;
}

/// Like HLSL's, these order nothing else: barriers do that.
Word nativeAtomic(Code& code, ir::Op op, Address at, ir::TypeId type, Words values) {
  allowAtomic(code.writer(), op, type);
  const Word scope = isOfGroup(at.storage) ? code.types().u32(spv::ScopeWorkgroup) : deviceScope(code);
  const Word relaxed = code.types().u32(spv::MemorySemanticsMaskNone);
  const spv::Op instruction = atomicInstruction(op, type);
  switch (op) {
    case ir::Op::AtomicLoad: return code.op(instruction, type, {at.id, scope, relaxed});
    case ir::Op::AtomicStore: code.add(instruction, {at.id, scope, relaxed, values[0]}); return 0;
    case ir::Op::AtomicCompareExchange:
      return code.op(instruction, type, {at.id, scope, relaxed, relaxed, values[1], values[0]});
    default: return code.op(instruction, type, {at.id, scope, relaxed, values[0]});
  }
}

/// Tries again until no other lane has come between reading the bits of a float and replacing them.
Word retriedAtomic(Code& code, ir::Op update, Address at, Typed value) {
  const ir::TypeId bits = bitsOf(value.type);
  const OpenLoop loop = code.beginLoop(std::array{Typed{nativeAtomic(code, ir::Op::AtomicLoad, at, bits, {}), bits}});
  const Word expected = loop.params[0];
  const Typed old{code.op(spv::OpBitcast, value.type, {expected}), value.type};
  const Word wanted = code.op(spv::OpBitcast, bits, {arithmetic(code, update, value.type, std::array{old, value})});
  const Word found = nativeAtomic(code, ir::Op::AtomicCompareExchange, at, bits, std::array{expected, wanted});
  Word again = code.op(spv::OpINotEqual, ir::kBool, {found, expected});
  // A helper lane's atomics do nothing and give anything.
  if (code.stage() == Stage::Fragment)
    again = code.op(spv::OpSelect, ir::kBool, {isHelper(code), code.types().constant({ir::kBool, 0}), again});
  code.leaveUnless(loop, again);
  code.endLoop(loop, {&found, 1});
  return old.id;
}

}  // namespace

Word wave(Code& code, ir::Op op, ir::TypeId result, std::span<const Typed> operands) {
  const Word scope = code.types().u32(spv::ScopeSubgroup);
  if (const spv::Op combine = reduction(op, result); combine != spv::OpNop) {
    code.writer().require(spv::CapabilityGroupNonUniformArithmetic);
    const bool isPrefix = op == ir::Op::WavePrefixSum || op == ir::Op::WavePrefixProduct;
    const spv::GroupOperation over = isPrefix ? spv::GroupOperationExclusiveScan : spv::GroupOperationReduce;
    return code.op(combine, result, {scope, over, operands[0].id});
  }
  if (op == ir::Op::WaveFirst && ir::isFloat(result)) {  // Mesa 22's lavapipe aborts on a float here.
    const Typed bits{code.op(spv::OpBitcast, bitsOf(result), {operands[0].id}), bitsOf(result)};
    return code.op(spv::OpBitcast, result, {wave(code, op, bits.type, {&bits, 1})});
  }
  const auto [instruction, capability] = exchange(op);
  code.writer().require(capability);
  std::array<Word, 3> words{scope};
  for (size_t i = 0; i < operands.size(); ++i) words[i + 1] = operands[i].id;
  return code.op(instruction, code.types().value(result), Words(words.data(), operands.size() + 1));
}

Word atomic(Code& code, Memory& memory, ir::Op op, const Place& place, ir::TypeId type, std::span<const Typed> operands,
            const DeviceFeatures& features) {
  const bool isShared = isOfGroup(place.storage);
  const bool isTexel = place.storage == spv::StorageClassImage;
  if (place.form == Place::Form::Variable && !isShared)
    throw Refusal({}, "an atomic operation needs a writable buffer, a pointer or groupshared memory, not a local");
  const std::optional<ir::Op> update = floatArithmetic(op);
  const bool compares = op == ir::Op::AtomicCompareExchange;
  const bool holdsBits = place.floats == Floats::Bits && type == ir::kF32;
  if (ir::isFloat(type) && isShared && compares && !holdsBits)
    throw Refusal({}, "SPIR-V cannot compare and exchange a groupshared float; keep its bits in a groupshared uint");
  if (ir::isFloat(type) && isTexel && compares)
    throw Refusal({}, "SPIR-V cannot compare and exchange a float texel; keep its bits in a texture of uint");
  // Few devices do more with floats than add them, so the rest is done to their bits.
  const bool canAdd = type == ir::kF64 ? features.doubleAtomics : features.floatAtomics;
  const bool isNative = isShared || isTexel || (type == ir::kF16 && !compares) || (op == ir::Op::AtomicAdd && canAdd);
  const bool onBits = holdsBits || (ir::isFloat(type) && !isNative);
  const Address at = memory.address(place, onBits ? Floats::Bits : Floats::Numbers);
  if (onBits && update) return retriedAtomic(code, *update, at, operands[0]);
  const ir::TypeId held = onBits ? bitsOf(type) : type;
  std::array<Word, 2> values{};
  for (size_t i = 0; i < operands.size(); ++i)
    values[i] = arithmetic(code, ir::Op::Bitcast, held, operands.subspan(i, 1));
  const Typed old{nativeAtomic(code, op, at, held, values), held};
  return old.id == 0 ? 0 : arithmetic(code, ir::Op::Bitcast, type, {&old, 1});
}

void barrier(Code& code, uint64_t bits) {
  const auto has = [&](int wanted) { return (bits & wanted) != 0; };
  Word memory = has(ir::kSharedMemory) ? spv::MemorySemanticsWorkgroupMemoryMask : spv::MemorySemanticsMaskNone;
  if (has(ir::kDeviceMemory)) memory |= spv::MemorySemanticsUniformMemoryMask | spv::MemorySemanticsImageMemoryMask;
  if (memory != 0) memory |= spv::MemorySemanticsAcquireReleaseMask;
  if (memory != 0 && hasVulkanMemoryModel(code.writer()))
    memory |= spv::MemorySemanticsMakeAvailableMask | spv::MemorySemanticsMakeVisibleMask;
  const bool onlyWave = has(ir::kWaitForWave) && !has(ir::kWaitForGroup);
  if (onlyWave) code.writer().require(spv::CapabilityGroupNonUniform);
  TypeTable& types = code.types();
  const Word lanes = types.u32(onlyWave ? spv::ScopeSubgroup : spv::ScopeWorkgroup);
  if (!onlyWave && bits != ir::kDeviceMemory)
    code.requireStage(ir::kGroupStages | (memory == 0 ? ir::setOf(Stage::Hull) : 0), "a barrier for the work group");
  Word scope = memory == 0 ? types.u32(spv::ScopeInvocation) : lanes;
  if (has(ir::kDeviceMemory)) scope = deviceScope(code);
  if (has(ir::kWaitForGroup | ir::kWaitForWave)) {
    code.add(spv::OpControlBarrier, {lanes, scope, types.u32(memory)});
  } else if (memory != 0) {
    code.add(spv::OpMemoryBarrier, {scope, types.u32(memory)});
  }
}

}  // namespace ombre::spirv
