#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/id.h"
#include "base/source.h"
#include "ombre/reflection.h"

namespace ombre::ir {

using TypeId = Id<struct TypeTag>;
using FunctionId = Id<struct FunctionTag>;

enum class Kind : uint8_t {
  // Scalars come first, and the id of each is its kind.
  Void,
  Bool,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F16,
  F32,
  F64,       //
  Vector,    // `count` of the scalar `element`.
  Matrix,    // `count` rows of the vector `element`.
  Array,     // `count` of `element`; 0 when only the host knows how many.
  Struct,    // Nominal: see Struct.
  Ref,       // The address of an `element` in `space`. In Space::Device it is a pointer, and can be stored.
  Resource,  // A handle to what the host binds: see Resource.
};

enum class Space : uint8_t {
  Local,    // One thread's variables. Also the nominal space of a by-reference parameter, whatever its caller passes.
  Shared,   // groupshared.
  Uniform,  // Shader parameters and read-only buffers: nothing writes it during a dispatch.
  Storage,  // Writable buffers.
  Device,   // Behind a pointer.
};

enum class MatrixOrder : uint8_t { Default, RowMajor, ColumnMajor };
enum class Packing : uint8_t { Default, Std140, Std430, Scalar, C };

enum class ResourceKind : uint8_t {
  StructuredBuffer,   // Op::Contents gives an array of `element`.
  ByteAddressBuffer,  // Op::Contents gives an array of `element`, which is U32.
  ConstantBuffer,     // Op::Contents gives one `element`.
  ParameterBlock,     // Likewise.
  Texture,            // `element` is its texel.
  Sampler,
  AccelerationStructure,
  // The rest are never bound.
  RayQuery,           // Made by Op::RayQuery.
  HitObject,          // Made by Op::HitObject.
  CooperativeMatrix,  // A value that only an Asm looks into. `element` is its rows, as an array of arrays.
};

enum class TextureShape : uint8_t { Dim1, Dim2, Dim3, Cube, Buffer, Subpass };

struct Resource {
  ResourceKind kind = ResourceKind::StructuredBuffer;
  bool writable = false;
  Packing packing = Packing::Default;
  TextureShape shape = TextureShape::Dim2;
  bool arrayed = false;
  bool multisampled = false;
  bool combined = false;  // A texture with its own sampler.
  uint8_t format = 0;     // Of texels, as Slang numbers them in a texture's type.
  bool writeOnly = false;
  uint8_t scope = 0, use = 0;  // Of a cooperative matrix, as SPIR-V numbers them.
  bool isUntyped = false;      // A sampler that stands for any descriptor.

  /// Whether it holds one element, and not an array of them.
  bool isBlock() const { return kind == ResourceKind::ConstantBuffer || kind == ResourceKind::ParameterBlock; }
  auto operator<=>(const Resource&) const = default;
};

struct Type {
  Kind kind = Kind::Void;
  TypeId element;
  uint32_t count = 0;  // For a struct, its place among the structs.
  Space space = Space::Local;
  Resource resource;

  auto operator<=>(const Type&) const = default;
};

enum class Interpolation : uint8_t { Flat = 1, NoPerspective = 2, Centroid = 4, Sample = 8, PerVertex = 16 };

/// What the source says about where a field or a shader parameter lives.
struct Placement {
  std::optional<uint32_t> binding;  // [[vk::binding]]
  std::optional<uint32_t> set;      // [[vk::binding]], or the space of a register()
  std::optional<uint32_t> slot;     // The number of a register(), whose letter is `registerClass`
  char registerClass = 0;
  std::optional<uint32_t> offset;  // [[vk::offset]], packoffset
  MatrixOrder order = MatrixOrder::Default;
  std::string imageFormat;             // [format], [[vk::image_format]]
  bool coherent = false;               // globallycoherent
  bool inShaderRecord = false;         // [[vk::shader_record]]
  bool isTaskPayload = false;          // DispatchMesh hands it on.
  std::optional<uint32_t> attachment;  // [[vk::input_attachment_index]]
  std::optional<uint32_t> location;    // [[vk::location]]
  std::optional<uint32_t> blendIndex;  // [[vk::index]]
  uint8_t interpolation = 0;           // Interpolation bits.
  std::string semantic;
  std::vector<UserAttribute> attributes;
};

struct Field {
  std::string name;
  TypeId type;
  std::optional<uint32_t> derivative;  // The field of the differential that holds this one's derivative.
  Placement placement;
  bool saysNoDiff = false;
};

struct Struct {
  std::string name;
  std::vector<Field> fields;
  TypeId differential;       // None unless the struct is differentiable.
  bool pointerLike = false;  // IDifferentiablePtrType: in both modes its differential travels forward with it.
  SourceLoc loc;
  std::vector<UserAttribute> attributes;
  /// Where the differential is more than the derivatives of the fields: its `dzero`, and its `dadd` if the user wrote
  /// one.
  FunctionId zero, add;
  bool holdsInterface = false;  // It is how the host lays out an interface value.

  /// Whether a field of the differential is the derivative of one of these.
  bool hasFieldFor(uint32_t derivative) const {
    return std::ranges::count(fields, std::optional(derivative), &Field::derivative) != 0;
  }
};

constexpr TypeId scalarType(Kind kind) { return TypeId(static_cast<uint32_t>(kind)); }
constexpr TypeId kVoid = scalarType(Kind::Void);
constexpr TypeId kBool = scalarType(Kind::Bool);
constexpr TypeId kI32 = scalarType(Kind::I32);
constexpr TypeId kI64 = scalarType(Kind::I64);
constexpr TypeId kU32 = scalarType(Kind::U32);
constexpr TypeId kU64 = scalarType(Kind::U64);
constexpr TypeId kF16 = scalarType(Kind::F16);
constexpr TypeId kF32 = scalarType(Kind::F32);
constexpr TypeId kF64 = scalarType(Kind::F64);

// These hold for scalars alone: ask Types::scalarOf first about a vector or matrix.
constexpr bool isScalar(TypeId type) { return type >= kBool && type <= kF64; }
constexpr bool isFloat(TypeId type) { return type >= kF16 && type <= kF64; }
constexpr bool isInteger(TypeId type) { return type > kBool && type <= kU64; }
constexpr bool isSigned(TypeId type) { return type > kBool && type <= kI64; }
constexpr uint32_t bitWidth(TypeId type) {
  if (type == kBool) return 1;
  return isFloat(type) ? 16U << (type.index - kF16.index) : 8U << (type.index - scalarType(Kind::I8).index) % 4;
}

/// Every type of a module. Equal types have equal ids, and references into it stay valid as it grows.
class Types {
 public:
  Types();

  const Type& operator[](TypeId id) const { return types_[id.index]; }
  size_t size() const { return types_.size(); }

  TypeId vector(TypeId scalar, uint32_t count) { return intern({Kind::Vector, scalar, count}); }
  TypeId matrix(TypeId scalar, uint32_t rows, uint32_t columns) {
    return intern({Kind::Matrix, vector(scalar, columns), rows});
  }
  TypeId array(TypeId element, uint32_t count) { return intern({Kind::Array, element, count}); }
  /// `packing` is the layout behind a pointer.
  TypeId ref(Space space, TypeId element, Packing packing = Packing::Default) {
    return intern({Kind::Ref, element, 0, space, {.packing = packing}});
  }
  TypeId resource(Resource how, TypeId element) { return intern({Kind::Resource, element, 0, Space::Local, how}); }
  /// A new struct. Its fields may be filled in afterwards, so that they can point to it.
  TypeId addStruct(Struct definition);
  Struct& structOf(TypeId id) { return structs_[(*this)[id].count]; }
  const Struct& structOf(TypeId id) const { return structs_[(*this)[id].count]; }

  bool isAggregate(TypeId id) const { return (*this)[id].kind >= Kind::Vector && (*this)[id].kind <= Kind::Struct; }
  /// How many components, rows, elements or fields an aggregate has, and the type of one.
  uint32_t partCount(TypeId id) const;
  TypeId part(TypeId id, uint64_t index) const;
  /// What follows a name in the source to reach that part: `.x`, `.color` or `[2]`.
  std::string partName(TypeId id, uint64_t index) const;
  /// The scalar of a vector or matrix; any other type as it is.
  TypeId scalarOf(TypeId id) const;
  /// The vector or matrix of `shape`'s size over another scalar.
  TypeId withScalar(TypeId shape, TypeId scalar);
  /// The type of a derivative of `id`, or none.
  TypeId differential(TypeId id);
  /// Whether it is a struct whose derivatives cannot lie in a copy of itself, as they do in a DiffBuffer.
  bool hidesDerivatives(TypeId id) const;
  /// Whether it is a pointer-like struct, or an array of them.
  bool isPointerLike(TypeId id) const;

 private:
  TypeId intern(const Type& type);

  std::deque<Type> types_;
  std::deque<Struct> structs_;
  std::map<Type, TypeId> ids_;
};

}  // namespace ombre::ir
