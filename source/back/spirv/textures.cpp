#include "back/spirv/textures.h"

#include "back/spirv/arithmetic.h"
#include "back/spirv/memory_model.h"

namespace ombre::spirv {
namespace {

class TextureWriter {
  using Operand = ir::TextureOperand;

 public:
  TextureWriter(Code& code, Memory& memory, const TextureCall& call)
      : code_(code),
        types_(code.types()),
        memory_(memory),
        call_(call),
        texture_(*call.texture->layout),
        scalar_(widened(ir::typeOf(texture_.element->scalar))) {}

  Word run() {
    if (call_.hasImplicitLevel) code_.requireQuads("an implicit level of detail, which SampleLevel does without,");
    if (call_[Operand::Offset] && is(TextureDimension::Cube)) throw Refusal({}, "a cube texture takes no offset");
    switch (call_.op) {
      case ir::Op::TextureLoad: return load();
      case ir::Op::TextureStore: store(); return 0;
      case ir::Op::TextureSample: return sample();
      case ir::Op::TextureGather: return gather();
      case ir::Op::TextureLod: return query(spv::OpImageQueryLod, {withSampler(), id(Operand::At)});
      case ir::Op::TextureLevels: return query(spv::OpImageQueryLevels, {image()});
      case ir::Op::TextureSamples: return query(spv::OpImageQuerySamples, {image()});
      default:
        return hasLevels() ? query(spv::OpImageQuerySizeLod, {image(), idOrZero(Operand::Level)})
                           : query(spv::OpImageQuerySize, {image()});
    }
  }

 private:
  bool is(TextureDimension dimension) const { return texture_.dimension == dimension; }
  bool hasLevels() const {
    return !texture_.writable && !texture_.multisampled && !is(TextureDimension::Buffer) &&
           !is(TextureDimension::Subpass);
  }
  Word id(Operand which) const { return call_[which].value.id; }
  Word idOrZero(Operand which) { return call_[which] ? id(which) : types_.constant({ir::kI32, 0}); }
  Word fourScalars() { return types_.vector(scalar_, 4); }

  Word image() {
    const Word object = memory_.object(*call_.texture);
    if (!texture_.combined) return object;
    const Word plain = code_.op(spv::OpImage, types_.image(texture_), {object});
    memory_.markDynamic(plain, *call_.texture);
    return plain;
  }

  Word withSampler() {
    if (!hasLevels()) throw Refusal({}, "a buffer cannot be filtered; use Load");
    const Word object = memory_.object(*call_.texture);
    if (call_.sampler == nullptr) return object;
    const Word type = code_.writer().type(spv::OpTypeSampledImage, {types_.image(texture_)});
    const Word both = code_.op(spv::OpSampledImage, type, {object, memory_.object(*call_.sampler)});
    memory_.markDynamic(both, call_.texture->resources.dynamic ? *call_.texture : *call_.sampler);
    return both;
  }

  /// Adds SPIR-V's image operands, which follow a mask in the order of its bits.
  std::vector<Word> withOptions(std::vector<Word> words) {
    const size_t maskAt = words.size();
    words.push_back(0);
    const auto add = [&](spv::ImageOperandsMask bit, Word operand) {
      if (operand == 0) return;
      words[maskAt] |= bit;
      words.push_back(operand);
    };
    add(spv::ImageOperandsBiasMask, id(Operand::Bias));
    add(spv::ImageOperandsLodMask,
        call_.op == ir::Op::TextureLoad && hasLevels() ? idOrZero(Operand::Level) : id(Operand::Level));
    add(spv::ImageOperandsGradMask, id(Operand::AlongX));
    add(spv::ImageOperandsGradMask, id(Operand::AlongY));
    const bool offsetVaries = call_[Operand::Offset] && !call_[Operand::Offset].isConstant;
    if (offsetVaries && call_.op != ir::Op::TextureGather)
      throw Refusal({}, "a texel's offset must be a constant; add one that varies to the coordinates");
    if (offsetVaries) code_.writer().require(spv::CapabilityImageGatherExtended);
    add(offsetVaries ? spv::ImageOperandsOffsetMask : spv::ImageOperandsConstOffsetMask, id(Operand::Offset));
    add(spv::ImageOperandsSampleMask, texture_.multisampled ? idOrZero(Operand::Sample) : 0);
    add(spv::ImageOperandsMinLodMask, id(Operand::MinLevel));
    if (call_[Operand::MinLevel]) code_.writer().require(spv::CapabilityMinLod);
    if (texture_.writable && hasVulkanMemoryModel(code_.writer())) {
      const bool writes = call_.op == ir::Op::TextureStore;
      if (texture_.coherent)
        add(writes ? spv::ImageOperandsMakeTexelAvailableMask : spv::ImageOperandsMakeTexelVisibleMask,
            deviceScope(code_));
      words[maskAt] |= spv::ImageOperandsNonPrivateTexelMask;
    }
    if (words[maskAt] == 0) words.pop_back();
    return words;
  }

  /// The device always deals in four components of 32 or 64 bits.
  Word narrowed(Word texel) {
    const ir::TypeId scalar = types_.ir().scalarOf(call_.result);
    const uint32_t count = scalar == call_.result ? 1 : types_.ir()[call_.result].count;
    return convert(code_, {resized(code_, {texel, scalar_}, 4, count), scalar_}, scalar, count);
  }

  /// Reads a texel with `op`, or with `sparse` to learn whether it is in memory.
  Word read(spv::Op op, spv::Op sparse, const std::vector<Word>& operands) {
    const bool isDepth = call_.op == ir::Op::TextureSample && call_[Operand::Reference];
    const Word type = isDepth ? types_.value(ir::kF32) : fourScalars();
    if (!call_[Operand::Residency]) {
      const Word texel = code_.op(op, type, withOptions(operands));
      return isDepth ? texel : narrowed(texel);
    }
    code_.writer().require(spv::CapabilitySparseResidency);
    const Word both = code_.writer().type(spv::OpTypeStruct, {types_.value(ir::kU32), type});
    return code_.op(spv::OpCompositeExtract, ir::kU32, {code_.op(sparse, both, withOptions(operands)), 0});
  }

  void requireWithoutFormat(spv::Capability capability) {
    if (texture_.format.empty() || texture_.format == "unknown") code_.writer().require(capability);
  }

  Word load() {
    if (is(TextureDimension::Subpass)) {
      code_.requireStage(ir::setOf(Stage::Fragment), "`SubpassLoad`");
      const Word zero = types_.constant({ir::kI32, 0});
      const Word here =
          code_.writer().constant(spv::OpConstantComposite, types_.vector(ir::kI32, 2), std::array{zero, zero});
      return narrowed(code_.op(spv::OpImageRead, fourScalars(), withOptions({image(), here})));
    }
    if (!texture_.writable) return read(spv::OpImageFetch, spv::OpImageSparseFetch, {image(), id(Operand::At)});
    requireWithoutFormat(spv::CapabilityStorageImageReadWithoutFormat);
    return read(spv::OpImageRead, spv::OpImageSparseRead, {image(), id(Operand::At)});
  }

  void store() {
    requireWithoutFormat(spv::CapabilityStorageImageWriteWithoutFormat);
    const TextureCall::Operand& given = call_[Operand::Texel];
    const Word wide = convert(code_, given.value, scalar_, given.count);
    // As in slangc, a scalar goes to every channel that the image may have.
    const Word texel = given.count == 1 ? code_.op(spv::OpCompositeConstruct, fourScalars(), {wide, wide, wide, wide})
                                        : resized(code_, {wide, scalar_}, given.count, 4);
    code_.add(spv::OpImageWrite, {}, withOptions({image(), id(Operand::At), texel}));
  }

  Word sample() {
    const bool isImplicit = call_.hasImplicitLevel;
    if (!call_[Operand::Reference]) {
      const std::vector<Word> operands{withSampler(), id(Operand::At)};
      return isImplicit ? read(spv::OpImageSampleImplicitLod, spv::OpImageSparseSampleImplicitLod, operands)
                        : read(spv::OpImageSampleExplicitLod, spv::OpImageSparseSampleExplicitLod, operands);
    }
    if (scalar_ != ir::kF32 || is(TextureDimension::Dim3))
      throw Refusal({}, "depths are compared only in textures of floats that are not 3D");
    const std::vector<Word> operands{withSampler(), id(Operand::At), id(Operand::Reference)};
    return isImplicit ? read(spv::OpImageSampleDrefImplicitLod, spv::OpImageSparseSampleDrefImplicitLod, operands)
                      : read(spv::OpImageSampleDrefExplicitLod, spv::OpImageSparseSampleDrefExplicitLod, operands);
  }

  Word gather() {
    if (!is(TextureDimension::Dim2) && !is(TextureDimension::Cube))
      throw Refusal({}, "only 2D and cube textures can be gathered from");
    const bool compares = static_cast<bool>(call_[Operand::Reference]);
    const Word what = compares ? id(Operand::Reference) : idOrZero(Operand::Channel);
    const std::vector<Word> operands{withSampler(), id(Operand::At), what};
    return compares ? read(spv::OpImageDrefGather, spv::OpImageSparseDrefGather, operands)
                    : read(spv::OpImageGather, spv::OpImageSparseGather, operands);
  }

  Word query(spv::Op op, WordList operands) {
    code_.writer().require(spv::CapabilityImageQuery);
    return code_.op(op, call_.result, operands);
  }

  Code& code_;
  TypeTable& types_;
  Memory& memory_;
  const TextureCall& call_;
  const TypeLayout& texture_;
  ir::TypeId scalar_;
};

}  // namespace

Word textureOperation(Code& code, Memory& memory, const TextureCall& call) {
  return TextureWriter(code, memory, call).run();
}

}  // namespace ombre::spirv
