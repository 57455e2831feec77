#include "back/layout/layouts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.h"
#include "base/limits.h"

namespace ombre::layout {
namespace {

Footprint footprintOf(const TypeLayout& type) { return {type.size.bytes, type.alignment}; }

TypeLayoutPtr share(TypeLayout layout) { return std::make_shared<const TypeLayout>(std::move(layout)); }

RuleSet rulesOf(BufferLayout layout) {
  switch (layout) {
    case BufferLayout::DirectX: return {Rules::Registers, Rules::Registers, Rules::Scalar, Rules::Scalar};
    case BufferLayout::Scalar: return {Rules::Scalar, Rules::Scalar, Rules::Scalar, Rules::Scalar};
    case BufferLayout::C: return {Rules::C, Rules::C, Rules::C, Rules::C};
    default: return {};
  }
}

Rules rulesOf(ir::Packing packing, Rules otherwise) {
  switch (packing) {
    case ir::Packing::Std140: return Rules::Std140;
    case ir::Packing::Std430: return Rules::Std430;
    case ir::Packing::Scalar: return Rules::Scalar;
    case ir::Packing::C: return Rules::C;
    default: return otherwise;
  }
}

TypeLayout scalarLayout(ir::TypeId type, Rules rules) {
  const uint32_t boolBytes = rules == Rules::C ? 1 : 4;
  const uint32_t bytes = type == ir::kBool ? boolBytes : ir::bitWidth(type) / 8;
  return {.scalar = ir::hostScalar(type), .size = {bytes}, .alignment = bytes};
}

TypeLayout vectorLayout(ir::TypeId scalar, uint32_t count, Rules rules) {
  TypeLayout layout = scalarLayout(scalar, rules);
  layout.element = share(layout);
  layout.kind = TypeKind::Vector;
  layout.count = count;
  layout.stride = layout.size.bytes;
  const Footprint whole = ofVector(layout.stride, count, rules);
  layout.size.bytes = static_cast<uint32_t>(whole.size);
  layout.alignment = static_cast<uint32_t>(whole.alignment);
  return layout;
}

/// 32-bit floats could be stored in many ways, but other texels in only one.
std::string impliedFormat(const TypeLayout& texel) {
  const ir::TypeId scalar = ir::typeOf(texel.scalar);
  const uint32_t channels = std::max(texel.count, 1U);
  const bool hasNone = scalar == ir::kBool || scalar == ir::kF64 || (ir::bitWidth(scalar) == 64 && channels > 1);
  if (scalar == ir::kF32 || channels == 3 || hasNone) return {};
  const char* integer = ir::isSigned(scalar) ? "i" : "ui";
  return fmt::format("{}{}{}", std::string_view("rgba", channels), ir::bitWidth(scalar),
                     ir::isFloat(scalar) ? "f" : integer);
}

/// As Slang numbers them in the last argument of a texture's type.
std::string formatNumbered(uint32_t number, SourceLoc loc) {
  // clang-format off
  constexpr std::array kFormats{
      "unknown", "rgba32f", "rgba16f", "rg32f", "rg16f", "r11f_g11f_b10f", "r32f", "r16f", "rgba16", "rgb10_a2",
      "rgba8", "rg16", "rg8", "r16", "r8", "rgba16_snorm", "rgba8_snorm", "rg16_snorm", "rg8_snorm", "r16_snorm",
      "r8_snorm", "rgba32i", "rgba16i", "rgba8i", "rg32i", "rg16i", "rg8i", "r32i", "r16i", "r8i", "rgba32ui",
      "rgba16ui", "rgb10_a2ui", "rgba8ui", "rg32ui", "rg16ui", "rg8ui", "r32ui", "r16ui", "r8ui", "r64ui", "r64i"};
  // clang-format on
  if (number >= kFormats.size()) throw Refusal(loc, fmt::format("SPIR-V has no image format number {}", number));
  return kFormats.at(number);
}

bool hasOwnBuffer(const TypeLayout& block) {
  return block.element->size.bytes > 0 && block.size.pushConstants + block.size.shaderRecords == 0;
}

bool hasOwnSet(const TypeLayout& block) {
  return block.kind == TypeKind::ParameterBlock && (hasOwnBuffer(block) || block.element->size.bindings > 0);
}

TypeLayout blockLayout(TypeKind kind, TypeLayoutPtr contents, Home home) {
  TypeLayout block{.kind = kind, .element = std::move(contents)};
  block.size.pushConstants = home == Home::PushConstants ? 1 : 0;
  block.size.shaderRecords = home == Home::ShaderRecord ? 1 : 0;
  block.size.attachments = block.element->size.attachments;
  if (kind == TypeKind::ConstantBuffer) block.size.bindings = block.element->size.bindings + hasOwnBuffer(block);
  block.size.sets = block.element->size.sets + hasOwnSet(block);
  return block;
}

}  // namespace

uint32_t strideOf(const TypeLayout& element) { return static_cast<uint32_t>(footprintOf(element).stride()); }

char registerClass(const TypeLayout& type) {
  switch (type.kind) {
    case TypeKind::Array: return registerClass(*type.element);
    case TypeKind::ConstantBuffer: return 'b';
    case TypeKind::Sampler: return 's';
    case TypeKind::Struct: return 0;
    default: return type.writable ? 'u' : 't';
  }
}

DescriptorKind descriptorKind(const TypeLayout& type) {
  using enum DescriptorKind;
  if (type.isBlock()) return UniformBuffer;
  if (type.kind == TypeKind::Sampler) return Sampler;
  if (type.kind == TypeKind::AccelerationStructure) return AccelerationStructure;
  if (type.kind != TypeKind::Texture) return StorageBuffer;
  if (type.dimension == TextureDimension::Subpass) return InputAttachment;
  if (type.dimension == TextureDimension::Buffer) return type.writable ? StorageTexelBuffer : UniformTexelBuffer;
  if (type.combined) return CombinedImageSampler;
  return type.writable ? StorageImage : SampledImage;
}

Slot Slot::descriptor(const TypeLayout& resource) const {
  return hasOwnSet(resource) ? Slot{ownSet, 0, ownSet + 1, attachment} : *this;
}

Slot Slot::contents(const TypeLayout& block) const {
  Slot inside = descriptor(block);
  inside.binding += hasOwnBuffer(block);
  return inside;
}

Layouts::Layouts(const ir::Types& types, const LayoutOptions& options)
    : types_(types),
      rules_(rulesOf(options.buffers)),
      rowMajor_(options.rowMajor),
      impliesImageFormats_(options.impliesImageFormats) {}

TypeLayoutPtr Layouts::parameter(ir::TypeId type, const ir::Placement& placement, SourceLoc loc) {
  loc_ = loc;
  return layout(Use{.rules = rules_.constants}.of(type, placement));
}

TypeLayoutPtr Layouts::pushConstant(ir::TypeId type, const ir::Placement& placement, SourceLoc loc) {
  loc_ = loc;
  const bool wrapped =
      types_[type].kind == ir::Kind::Resource && types_[type].resource.kind == ir::ResourceKind::ConstantBuffer;
  const Use use{.rules = rulesOf(types_[type].resource.packing,
                                 placement.inShaderRecord ? rules_.constants : rules_.pushConstants)};
  return share(blockLayout(TypeKind::ConstantBuffer, layout(use.of(wrapped ? types_[type].element : type, placement)),
                           placement.inShaderRecord ? Home::ShaderRecord : Home::PushConstants));
}

TypeLayoutPtr Layouts::gather(std::span<const ir::Field> uniforms, Home home) {
  const Use use{.rules = home == Home::Buffer ? rules_.constants : rules_.pushConstants};
  return share(blockLayout(TypeKind::ConstantBuffer, share(structure({}, uniforms, use)), home));
}

const TypeLayout& Layouts::pointee(ir::TypeId pointer, SourceLoc loc) {
  loc_ = loc;
  return *layout({types_[pointer].element, rulesOf(types_[pointer].resource.packing, rules_.pointers), true});
}

const TypeLayout& Layouts::view(const TypeLayout& buffer, ir::TypeId scalar) {
  TypeLayout& view = views_[{scalar, buffer.writable, buffer.coherent}] = buffer;
  view.element = layout({scalar, Rules::Scalar});
  view.stride = view.element->size.bytes;
  return view;
}

const TypeLayout& Layouts::forAtomics(const TypeLayout& texture) {
  const ir::TypeId scalar = ir::typeOf(texture.element->scalar);
  const std::string format = scalar == ir::kF32 ? "r32f" : impliedFormat(*texture.element);
  const bool hasFormat = !texture.format.empty() && texture.format != "unknown";
  if (ir::bitWidth(scalar) < 32 || (hasFormat && texture.format != format))
    throw Refusal({}, "atomic operations need a texture of one channel of 32 or 64 bits, such as the format `r32ui`");
  if (hasFormat) return texture;
  TypeLayout& view = atomicViews_[&texture] = texture;
  view.format = format;
  return view;
}

TypeLayoutPtr Layouts::layout(const Use& use) {
  const auto [at, isNew] = layouts_.try_emplace(use);
  if (isNew) at->second = share(make(use));
  if (!at->second) throw Refusal(loc_, "a buffer cannot hold a buffer of its own type; use a pointer or an index");
  return at->second;
}

TypeLayout Layouts::make(const Use& use) {
  const ir::Type& type = types_[use.type];
  switch (type.kind) {
    case ir::Kind::Void: return {.kind = TypeKind::Struct, .name = "void"};
    case ir::Kind::Vector: return vectorLayout(type.element, type.count, use.rules);
    case ir::Kind::Matrix: return matrix(use);
    case ir::Kind::Array: return sequence(TypeKind::Array, layout(use.of(type.element)), type.count, use.rules);
    case ir::Kind::Struct: {
      const ir::Struct& definition = types_.structOf(use.type);
      TypeLayout whole = structure(definition.name, definition.fields, use);
      whole.attributes = definition.attributes;
      whole.holdsInterface = definition.holdsInterface;
      return whole;
    }
    case ir::Kind::Ref: return pointer(use);
    case ir::Kind::Resource: return resource(use);
    default: return scalarLayout(use.type, use.rules);
  }
}

uint32_t Layouts::checkedBytes(uint64_t bytes) const {
  if (bytes < limits::kBufferTypeBytes) return static_cast<uint32_t>(bytes);
  throw Refusal(loc_, fmt::format("this type reaches the limit of {} bytes for one type in a buffer; "
                                  "use a structured buffer or a pointer for its arrays",
                                  limits::kBufferTypeBytes));
}

/// An array of descriptors takes one binding, however long it is.
TypeLayout Layouts::sequence(TypeKind kind, TypeLayoutPtr element, uint32_t count, Rules rules) const {
  if (element->size.sets > 0)
    throw Refusal(loc_, "an array of parameter blocks is not supported; put the array inside one block");
  TypeLayout layout{.kind = kind,
                    .count = count,
                    .size = {.bindings = element->size.bindings, .attachments = element->size.attachments * count}};
  if (element->size.bytes > 0) {
    const Footprint whole = ofArray(footprintOf(*element), count, rules);
    layout.stride = checkedBytes(arrayStride(footprintOf(*element), rules));
    layout.size.bytes = checkedBytes(whole.size);
    layout.alignment = static_cast<uint32_t>(whole.alignment);
  }
  layout.element = std::move(element);
  return layout;
}

TypeLayout Layouts::matrix(const Use& use) const {
  const uint32_t rows = types_[use.type].count;
  const ir::Type& row = types_[types_[use.type].element];
  const bool byRows = use.order == ir::MatrixOrder::Default ? rowMajor_ : use.order == ir::MatrixOrder::RowMajor;
  const TypeLayoutPtr stored = share(vectorLayout(row.element, byRows ? row.count : rows, use.rules));
  if (rows > 4) throw Refusal(loc_, "a matrix in a buffer has up to 4 rows; use an array of vectors");
  TypeLayout layout = sequence(TypeKind::Matrix, stored, byRows ? rows : row.count, use.rules);
  layout.scalar = stored->scalar;
  layout.count = rows;
  layout.columns = row.count;
  layout.columnMajor = !byRows;
  return layout;
}

TypeLayout Layouts::structure(std::string name, std::span<const ir::Field> fields, const Use& use) {
  TypeLayout whole{.kind = TypeKind::Struct, .name = std::move(name)};
  StructPacker packer(use.rules);
  for (const ir::Field& field : fields) {
    const TypeLayoutPtr type = layout(use.of(field.type, field.placement));
    Extent offset{.bytes = checkedBytes(packer.end()),
                  .bindings = whole.size.bindings,
                  .sets = whole.size.sets,
                  .attachments = whole.size.attachments};
    if (type->size.bytes > 0 || (type->kind == TypeKind::Array && type->stride > 0)) {
      const std::optional<uint32_t> wanted = field.placement.offset;
      offset.bytes = checkedBytes(wanted ? packer.addAt(*wanted, footprintOf(*type)) : packer.add(footprintOf(*type)));
    }
    whole.size.bindings += type->size.bindings;
    whole.size.sets += type->size.sets;
    whole.size.attachments += type->size.attachments;
    if (whole.size.bindings + whole.size.sets > limits::kBindings)
      throw Refusal(loc_, fmt::format("this passes the limit of {} bindings; use arrays", limits::kBindings));
    whole.fields.push_back({field.name, type, offset, field.placement.semantic, 0, field.placement.attributes});
  }
  if (std::ranges::any_of(fields, [](const ir::Field& each) { return each.placement.offset.has_value(); }))
    checkOffsets(whole, fields, use);
  whole.size.bytes = checkedBytes(packer.whole().size);
  whole.alignment = static_cast<uint32_t>(packer.whole().alignment);
  return whole;
}

/// Even the loosest of Vulkan's layouts aligns a field to its scalars, and keeps it apart from the others.
void Layouts::checkOffsets(const TypeLayout& whole, std::span<const ir::Field> fields, Use use) {
  use.rules = use.rules == Rules::C ? Rules::C : Rules::Scalar;
  std::multimap<uint32_t, const FieldLayout*> byOffset;
  for (size_t i = 0; i < fields.size(); ++i) {
    const FieldLayout& field = whole.fields[i];
    if (field.type->size.bytes == 0) continue;
    byOffset.emplace(field.offset.bytes, &field);
    const uint32_t alignment = layout(use.of(fields[i].type, fields[i].placement))->alignment;
    if (field.offset.bytes % alignment != 0)
      throw Refusal(loc_, fmt::format("the offset of `{}` must be a multiple of {}", field.name, alignment));
  }
  const FieldLayout* before = nullptr;
  for (const auto& [offset, field] : byOffset) {
    if (before != nullptr && before->offset.bytes + before->type->size.bytes > offset)
      throw Refusal(loc_, fmt::format("`{}` overlaps `{}`; give it another offset", field->name, before->name));
    before = field;
  }
}

TypeLayout Layouts::pointer(const Use& use) {
  const ir::TypeId target = types_[use.type].element;
  TypeLayout pointer{.kind = TypeKind::Pointer, .size = {kPointerBytes}, .alignment = kPointerBytes};
  if (types_[target].kind == ir::Kind::Struct) pointer.name = types_.structOf(target).name;
  if (use.behindPointer) return pointer;  // Its target may be the very struct that is being laid out.
  pointer.element = layout({target, rulesOf(types_[use.type].resource.packing, rules_.pointers), true});
  pointer.stride = strideOf(*pointer.element);
  return pointer;
}

TypeLayout Layouts::resource(const Use& use) {
  const ir::Type& type = types_[use.type];
  const ir::Resource& how = type.resource;
  if (how.kind == ir::ResourceKind::RayQuery) throw Refusal(loc_, "a ray query can only be a local variable");
  if (how.kind > ir::ResourceKind::RayQuery)
    throw Refusal(loc_, "a hit object or a cooperative matrix can only be a local variable");
  const auto kind = static_cast<TypeKind>(static_cast<int>(TypeKind::StructuredBuffer) + static_cast<int>(how.kind));
  TypeLayout result{.kind = kind, .size = {.bindings = 1}, .writable = how.writable, .coherent = use.coherent};
  result.isUntyped = how.isUntyped;
  if (kind == TypeKind::Sampler || kind == TypeKind::AccelerationStructure) return result;
  result.element = layout({.type = type.element,
                           .rules = rulesOf(how.packing, result.isBlock() ? rules_.constants : rules_.buffers),
                           .order = use.order});
  if (result.isBlock()) return blockLayout(kind, result.element, Home::Buffer);
  if (kind == TypeKind::Texture) {
    result.dimension = static_cast<TextureDimension>(how.shape);
    result.arrayed = how.arrayed;
    result.multisampled = how.multisampled;
    result.combined = how.combined;
    result.writeOnly = how.writeOnly;
    result.size.attachments = how.shape == ir::TextureShape::Subpass ? 1 : 0;
    result.format = use.format.empty() && how.format != 0 ? formatNumbered(how.format, loc_) : use.format;
    if (result.format.empty() && impliesImageFormats_) result.format = impliedFormat(*result.element);
    return result;
  }
  if (result.element->size.bindings + result.element->size.sets > 0)
    throw Refusal(loc_, "a structured buffer cannot hold buffers, textures or samplers; use an array of them");
  result.stride = strideOf(*result.element);
  return result;
}

}  // namespace ombre::layout
