#pragma once

#include <map>
#include <span>
#include <string>

#include "base/layout_rules.h"
#include "ir/host_scalar.h"
#include "ombre/compiler.h"

namespace ombre::layout {

/// The rules of each kind of memory.
struct RuleSet {
  Rules constants = Rules::Std140;
  Rules pushConstants = Rules::Std430;
  Rules buffers = Rules::Std430;
  Rules pointers = Rules::Scalar;
};

/// Where the plain data of a block lives.
enum class Home : uint8_t { Buffer, PushConstants, ShaderRecord };

/// Lays types out as slangc does for Vulkan. Throws Refusal for a type that has no layout.
class Layouts {
 public:
  Layouts(const ir::Types& types, const LayoutOptions& options);

  /// A shader parameter that is declared at `loc`, whose plain data is in a constant buffer.
  TypeLayoutPtr parameter(ir::TypeId type, const ir::Placement& placement, SourceLoc loc);
  /// A block of push constants, or a shader record, that holds a `type`.
  TypeLayoutPtr pushConstant(ir::TypeId type, const ir::Placement& placement, SourceLoc loc);
  /// The unnamed block that gathers loose uniforms.
  TypeLayoutPtr gather(std::span<const ir::Field> uniforms, Home home);
  /// What a pointer points to.
  const TypeLayout& pointee(ir::TypeId pointer, SourceLoc loc);
  /// The bytes of a buffer as an array of other scalars.
  const TypeLayout& view(const TypeLayout& buffer, ir::TypeId scalar);
  /// A texture with the format that atomic operations on it need.
  const TypeLayout& forAtomics(const TypeLayout& texture);

 private:
  /// All that a layout depends on.
  struct Use {
    ir::TypeId type;
    Rules rules = Rules::Std140;
    bool behindPointer = false;
    ir::MatrixOrder order = ir::MatrixOrder::Default;
    bool coherent = false;
    std::string format;

    Use of(ir::TypeId part) const { return {part, rules, behindPointer, order, coherent, format}; }
    Use of(ir::TypeId field, const ir::Placement& at) const {
      return {field, rules, behindPointer, at.order, at.coherent || coherent, at.imageFormat};
    }
    auto operator<=>(const Use&) const = default;
  };

  TypeLayoutPtr layout(const Use& use);
  TypeLayout make(const Use& use);
  TypeLayout sequence(TypeKind kind, TypeLayoutPtr element, uint32_t count, Rules rules) const;
  TypeLayout matrix(const Use& use) const;
  TypeLayout structure(std::string name, std::span<const ir::Field> fields, const Use& use);
  void checkOffsets(const TypeLayout& whole, std::span<const ir::Field> fields, Use use);
  TypeLayout pointer(const Use& use);
  TypeLayout resource(const Use& use);
  uint32_t checkedBytes(uint64_t bytes) const;

  const ir::Types& types_;
  RuleSet rules_;
  bool rowMajor_;
  bool impliesImageFormats_;
  SourceLoc loc_;
  std::map<Use, TypeLayoutPtr> layouts_;  // Null while it is being made.
  std::map<std::tuple<ir::TypeId, bool, bool>, TypeLayout> views_;
  std::map<const TypeLayout*, TypeLayout> atomicViews_;
};

/// Bytes from one element to the next where a pointer or buffer holds many.
uint32_t strideOf(const TypeLayout& element);

DescriptorKind descriptorKind(const TypeLayout& type);
/// The letter that a register() for this type would have, or 0 for a struct.
char registerClass(const TypeLayout& type);

/// Whether it is a resource whose memory a shader cannot address.
inline bool isOpaque(const TypeLayout& type) {
  return type.kind == TypeKind::Texture || type.kind == TypeKind::Sampler ||
         type.kind == TypeKind::AccelerationStructure;
}

/// Where the descriptors of a shader parameter, or of a part of one, begin.
struct Slot {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t ownSet = 0;  // The first set of the parameter blocks in it.
  uint32_t attachment = 0;

  Slot field(const FieldLayout& field) const {
    return {set, binding + field.offset.bindings, ownSet + field.offset.sets, attachment + field.offset.attachments};
  }
  /// The descriptor of the resource that is here.
  Slot descriptor(const TypeLayout& resource) const;
  /// What the constant buffer or parameter block that is here holds.
  Slot contents(const TypeLayout& block) const;

  auto operator<=>(const Slot&) const = default;
};

}  // namespace ombre::layout
