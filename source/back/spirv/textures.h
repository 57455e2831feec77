#pragma once

#include "back/spirv/memory.h"
#include "ir/texture.h"

namespace ombre::spirv {

/// A texture operation of the IR, with its operands as the back end knows them.
struct TextureCall {
  /// A scalar, or a vector of `count` of them.
  struct Operand {
    Typed value;
    uint32_t count = 1;
    bool isConstant = false;

    explicit operator bool() const { return value.id != 0; }
  };

  ir::Op op = ir::Op::TextureLoad;
  ir::TypeId result;
  bool hasImplicitLevel = false;
  const Place* texture = nullptr;
  const Place* sampler = nullptr;
  std::array<Operand, ir::kTextureOperandNames.size()> operands;

  const Operand& operator[](ir::TextureOperand which) const { return operands.at(static_cast<size_t>(which)); }
};

/// Any but Texel, which is a place.
Word textureOperation(Code& code, Memory& memory, const TextureCall& call);

}  // namespace ombre::spirv
