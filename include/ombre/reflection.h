#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ombre {

enum class Stage : uint8_t {
  Compute,
  Vertex,
  Hull,    // Tessellation control.
  Domain,  // Tessellation evaluation.
  Geometry,
  Fragment,
  Task,  // Slang calls it amplification.
  Mesh,
  RayGeneration,
  Intersection,
  AnyHit,
  ClosestHit,
  Miss,
  Callable,
};

enum class ScalarType : uint8_t {
  Bool,  // Four bytes in a buffer, or one under the C layout.
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float16,
  Float32,
  Float64,
};

enum class TypeKind : uint8_t {
  Scalar,
  Vector,   // `count` scalars.
  Matrix,   // `count` rows and `columns` columns.
  Array,    // `count` elements; 0 when the host decides.
  Struct,   // `fields`.
  Pointer,  // A 64-bit device address of an `element`.
  StructuredBuffer,
  ByteAddressBuffer,
  ConstantBuffer,
  ParameterBlock,
  Texture,
  Sampler,
  AccelerationStructure,
};

enum class TextureDimension : uint8_t { Dim1, Dim2, Dim3, Cube, Buffer, Subpass };

/// An amount of each thing that a shader parameter can take up, or a position in each.
struct Extent {
  uint32_t bytes = 0;
  uint32_t bindings = 0;
  uint32_t sets = 0;
  uint32_t pushConstants = 0;  // Blocks of them.
  uint32_t shaderRecords = 0;
  uint32_t attachments = 0;  // Input attachments of a subpass.
  uint32_t locations = 0;    // Of what passes between stages.
};

/// An attribute that the source itself defines, such as `[Range(0, 1)]`.
struct UserAttribute {
  std::string name;
  std::vector<std::variant<int64_t, double, std::string>> arguments;
};

struct TypeLayout;
using TypeLayoutPtr = std::shared_ptr<const TypeLayout>;

struct FieldLayout {
  std::string name;
  TypeLayoutPtr type;
  Extent offset;  // From the start of its struct.
  std::string semantic;
  uint32_t blendIndex = 0;  // Of a colour target: 1 for the second source of blending.
  std::vector<UserAttribute> attributes;
};

/// A type, as it is laid out in one kind of buffer.
struct TypeLayout {
  TypeKind kind = TypeKind::Scalar;
  std::string name;                         // Of a struct, or of what a pointer points to.
  ScalarType scalar = ScalarType::Float32;  // Of a scalar, vector or matrix.
  uint32_t count = 0;
  uint32_t columns = 0;
  Extent size;
  uint32_t alignment = 1;
  /// Bytes between the parts of a vector or array, a matrix's rows (or columns), or the elements of a buffer or
  /// pointer.
  uint32_t stride = 0;
  bool columnMajor = false;
  /// What an array, buffer, block or texture holds. For a pointer that another pointer leads to, it is null.
  TypeLayoutPtr element;
  std::vector<FieldLayout> fields;

  bool writable = false;  // Of a buffer or texture.
  TextureDimension dimension = TextureDimension::Dim2;
  bool arrayed = false;
  bool multisampled = false;
  bool combined = false;  // A texture with its own sampler.
  bool coherent = false;
  std::string format;  // Of a texture's texels, such as `rgba8`. Empty when the host decides.

  std::vector<UserAttribute> attributes;  // Of a struct.
  bool writeOnly = false;                 // Of a texture.
  bool isUntyped = false;                 // Of a sampler: it is a `__DynamicResource`, and may be any descriptor.
  bool holdsInterface = false;            // The struct is a value of the interface `name`.

  /// Whether it is a ConstantBuffer or a ParameterBlock.
  bool isBlock() const { return kind == TypeKind::ConstantBuffer || kind == TypeKind::ParameterBlock; }
  /// What such a block holds; any other type as it is.
  const TypeLayout& contents() const { return isBlock() ? *element : *this; }
};

enum class VaryingKind : uint8_t { Input, Output, RayPayload, HitAttributes, CallableData, TaskPayload };

/// How a parameter or the result of an entry point passes between stages.
struct VaryingLayout {
  VaryingKind kind = VaryingKind::Input;
  uint32_t location = 0;   // Its first.
  bool isArrayed = false;  // It has an element for each vertex or primitive, and those share their locations.
};

/// A shader parameter as the source declares it.
struct ShaderParameter {
  std::string name;
  TypeLayoutPtr type;
  Extent offset;         // Its first byte among the uniforms, its first binding, and the first set of its own.
  uint32_t set = 0;      // The set of that binding.
  std::string semantic;  // Of an entry point's parameter. A system value takes up nothing.
  std::optional<uint32_t> constantId;   // Of a specialisation constant.
  std::vector<VaryingLayout> varyings;  // None for a uniform, and two for an `inout` that has locations.
  std::vector<UserAttribute> attributes;
};

enum class DescriptorKind : uint8_t {
  UniformBuffer,
  StorageBuffer,
  SampledImage,
  StorageImage,
  Sampler,
  CombinedImageSampler,
  UniformTexelBuffer,
  StorageTexelBuffer,
  InputAttachment,
  AccelerationStructure,
};

/// One binding of a descriptor set.
struct Descriptor {
  /// Such as `material.albedo`. Empty for the buffer of the global uniforms, whose fields name them.
  std::string name;
  DescriptorKind kind = DescriptorKind::StorageBuffer;
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t count = 1;  // 0 when the host decides.
  TypeLayoutPtr type;  // A buffer, block, texture or sampler.
  bool used = true;    // By the entry point's code.
};

struct PushConstants {
  std::string name;  // Empty for an entry point's uniform parameters, which the type's fields name.
  TypeLayoutPtr type;
};

struct EntryPointLayout {
  std::string name;       // In the source,
  std::string spirvName;  // and in the module.
  std::array<uint32_t, 3> groupSize{1, 1, 1};
  std::vector<ShaderParameter> parameters;
  Extent offset;  // The first binding and set of its parameters, where they are placed as one run.
  /// Everything that a pipeline layout needs, the global parameters included, whether or not the code uses it.
  std::vector<Descriptor> descriptors;
  std::optional<PushConstants> pushConstants;
  uint32_t waveSize = 0;  // The subgroup size that its pipeline must require, from [WaveSize], or 0 for any.
  Stage stage = Stage::Compute;
  std::optional<ShaderParameter> result;
  bool runsPerSample = false;  // An input of a fragment shader makes it run for each sample.
  std::vector<UserAttribute> attributes;
};

/// What a host program has to know of a compiled module. Sets, bindings and offsets are those that slangc gives.
struct Reflection {
  std::vector<ShaderParameter> parameters;
  std::vector<EntryPointLayout> entryPoints;
  uint32_t bindlessSet = 0;                      // Holds the arrays of descriptors that a DescriptorHandle indexes.
  std::map<std::string, uint32_t> stringHashes;  // What getStringHash gives for each string in the code.
  std::string shiftedRegisters;                  // The letters of the classes that a BindingShift moves.
};

/// In the shape of slangc's -reflection-json.
std::string toJson(const Reflection& reflection);

}  // namespace ombre
