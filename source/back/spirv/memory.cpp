#include "back/spirv/memory.h"

#include <algorithm>
#include <numeric>

#include "back/spirv/arithmetic.h"
#include "back/spirv/grammar.h"
#include "back/spirv/memory_model.h"

namespace ombre::spirv {
namespace {

using Form = Place::Form;

/// What indexing an array of descriptors takes: with an index that all lanes share, and with any.
std::pair<spv::Capability, spv::Capability> indexingCapabilities(const TypeLayout& resource) {
  using enum spv::Capability;
  switch (layout::descriptorKind(resource)) {
    case DescriptorKind::UniformBuffer:
      return {CapabilityUniformBufferArrayDynamicIndexing, CapabilityUniformBufferArrayNonUniformIndexing};
    case DescriptorKind::StorageBuffer:
      return {CapabilityStorageBufferArrayDynamicIndexing, CapabilityStorageBufferArrayNonUniformIndexing};
    case DescriptorKind::InputAttachment:
      return {CapabilityInputAttachmentArrayDynamicIndexing, CapabilityInputAttachmentArrayNonUniformIndexing};
    case DescriptorKind::AccelerationStructure: return {CapabilityShader, CapabilityShader};
    case DescriptorKind::StorageImage:
      return {CapabilityStorageImageArrayDynamicIndexing, CapabilityStorageImageArrayNonUniformIndexing};
    case DescriptorKind::UniformTexelBuffer:
      return {CapabilityUniformTexelBufferArrayDynamicIndexing, CapabilityUniformTexelBufferArrayNonUniformIndexing};
    case DescriptorKind::StorageTexelBuffer:
      return {CapabilityStorageTexelBufferArrayDynamicIndexing, CapabilityStorageTexelBufferArrayNonUniformIndexing};
    default: return {CapabilitySampledImageArrayDynamicIndexing, CapabilitySampledImageArrayNonUniformIndexing};
  }
}

Selection descriptorOf(const Place& handle) {
  Selection selection = handle.resources;
  selection.binding.type = handle.layout;
  selection.binding.slot = selection.binding.slot.descriptor(*handle.layout);
  return selection;
}

uint32_t scalarBytes(const TypeLayout& layout) { return ir::bitWidth(storedScalar(layout)) / 8; }

}  // namespace

Place Memory::local(ir::TypeId type) {
  const Word pointer = types_.pointer(spv::StorageClassFunction, types_.value(type));
  const Word id = code_.writer().newId();
  code_.variables().add(spv::OpVariable, {pointer, id, spv::StorageClassFunction});
  return {.type = type, .base = id};
}

Place Memory::table(ir::TypeId type, Words constants) {
  const Word array = types_.value(type);
  const Word id = variables_.table(array, code_.writer().constant(spv::OpConstantComposite, array, constants));
  return {.storage = spv::StorageClassPrivate, .type = type, .base = id};
}

Place Memory::global(ir::GlobalId id) {
  const ir::Global& global = module_.globals[id];
  const layout::Location& location = interface_.locations[id];
  switch (global.kind) {
    case ir::GlobalKind::Static: throw InternalError("a static variable reached the SPIR-V writer");
    case ir::GlobalKind::SpecConstant: return {.form = Form::Constant, .base = variables_.specConstant(id)};
    case ir::GlobalKind::Shared:
      return {.storage = variables_.storageOfShared(id),
              .type = global.type,
              .base = variables_.shared(id),
              .floats = variables_.floatsIn(id),
              .isVolatile = global.isVolatile};
    default: break;
  }
  Place place{.form = Form::Bound, .layout = location.type.get()};
  if (location.block) {
    const Place block{
        .form = Form::Bound, .layout = location.block.get(), .resources = {{.slot = interface_.uniforms}}};
    place = field(contents(block), location.field);
  }
  place.resources = {{.owner = id, .slot = location.slot}};
  place.isVolatile = global.isVolatile;
  const bool isBare =
      global.kind == ir::GlobalKind::PushConstant && types_.ir()[global.type].kind != ir::Kind::Resource;
  return isBare ? contents(place) : place;
}

Place Memory::pointee(Word pointer, ir::TypeId pointerType) {
  return {.form = Form::Pointer,
          .storage = spv::StorageClassPhysicalStorageBuffer,
          .layout = &layouts_.pointee(pointerType, {}),
          .base = pointer,
          .baseType = types_.address()};
}

Place Memory::payload(const ir::Varying& varying) {
  spv::StorageClass storage = spv::StorageClassIncomingRayPayloadKHR;
  if (varying.kind == VaryingKind::HitAttributes) storage = spv::StorageClassHitAttributeKHR;
  if (varying.kind == VaryingKind::CallableData) storage = spv::StorageClassIncomingCallableDataKHR;
  if (varying.kind == VaryingKind::TaskPayload) storage = spv::StorageClassTaskPayloadWorkgroupEXT;
  const Word variable = variables_.rayData(storage, types_.pointer(storage, types_.value(varying.type)));
  return {.storage = storage, .type = varying.type, .base = variable};
}

Place Memory::rayState(std::string_view typeInstruction) {
  const Term& term = *findTerm(typeInstruction);
  code_.writer().require(term.capability);
  const Word pointer = types_.pointer(spv::StorageClassFunction, code_.writer().type(static_cast<spv::Op>(term.value)));
  const Word id = code_.writer().newId();
  code_.variables().add(spv::OpVariable, {pointer, id, spv::StorageClassFunction});
  return {.form = Form::Opaque, .base = id};
}

Place Memory::texel(Place texture, Word at, Word sample) {
  texture.layout = &layouts_.forAtomics(*texture.layout);
  const Word type = types_.pointer(spv::StorageClassImage, types_.value(ir::typeOf(texture.layout->element->scalar)));
  const Word id = code_.op(spv::OpImageTexelPointer, type, {descriptor(texture), at, sample});
  markDynamic(id, texture);
  return {.form = Form::Opaque, .storage = spv::StorageClassImage, .base = id};
}

Place Memory::bindless(ir::TypeId type, const Index& index, uint32_t binding) {
  Place handle{.form = Form::Bound, .resources = {{.slot = {interface_.reflection.bindlessSet, binding}}}};
  select(handle.resources, index, 0);
  return retyped(handle, type);
}

Place Memory::retyped(Place handle, ir::TypeId type) {
  // The type of a texel says too little of the image that a handle may stand for.
  const bool hasFormat = types_.ir()[type].resource.format != 0;
  handle.layout = layouts_.parameter(type, {.imageFormat = hasFormat ? "" : "unknown"}, {}).get();
  if (handle.layout->size.bindings != 1)
    throw Refusal({}, "a handle stands for one descriptor, and this type has more");
  return handle;
}

Place Memory::made(ir::TypeId type, Word object) {
  const TypeLayout* layout = layouts_.parameter(type, {}, {}).get();
  if (!layout::isOpaque(*layout))
    throw Refusal({}, "of resources, spirv_asm knows only textures, samplers and acceleration structures as values");
  return {.form = Form::Opaque, .layout = layout, .base = object};
}

Place Memory::accelerationStructureAt(ir::TypeId type, Word low, Word high) {
  const Word address = code_.op(spv::OpCompositeConstruct, types_.vector(ir::kU32, 2), {low, high});
  Place place = made(type, 0);
  place.base = code_.op(spv::OpConvertUToAccelerationStructureKHR, types_.handle(*place.layout), {address});
  return place;
}

void Memory::step(Place& place, Word index) { place.path = steps_.add({place.path, index}); }

/// Access chains read an index as signed, so a narrow unsigned one has to be widened.
Word Memory::chainIndex(const Index& index) {
  if (index.constant) return types_.u32(static_cast<uint32_t>(*index.constant));
  return convert(code_, index.value, widened(index.value.type));
}

void Memory::advance(Place& place, const Index& count, uint32_t stride) {
  if (count.constant) {
    place.offset = static_cast<int64_t>(place.offset + static_cast<uint64_t>(*count.constant) * stride);
    return;
  }
  if (types_.hasInt64()) {
    const Word wide = convert(code_, count.value, ir::kU64);
    const Word bytes = code_.op(spv::OpIMul, ir::kU64, {wide, types_.constant({ir::kU64, stride})});
    place.base = code_.op(spv::OpIAdd, ir::kU64, {place.base, bytes});
  } else if (count.value.type == ir::kU32) {
    // Access chains read a count as signed, so this takes two steps to reach the elements past 2^31.
    leap(place, code_.op(spv::OpShiftRightLogical, ir::kU32, {count.value.id, types_.u32(1)}), 2 * stride);
    leap(place, code_.op(spv::OpBitwiseAnd, ir::kU32, {count.value.id, types_.u32(1)}), stride);
  } else {
    leap(place, chainIndex(count), stride);
  }
}

void Memory::retype(Place& place, Word type) {
  // SwiftShader crashes on a cast from one pointer to another, so each goes by way of the address's words.
  for (const Word next : {types_.address(), type}) {
    if (place.baseType != type && std::exchange(place.baseType, next) != next)
      place.base = code_.op(spv::OpBitcast, next, {place.base});
  }
}

void Memory::leap(Place& place, Word count, uint32_t bytes) {
  if (bytes == 0) return;
  const Word type = types_.stridingPointer(bytes);
  retype(place, type);
  place.base = code_.op(spv::OpPtrAccessChain, type, {place.base, count});
}

Word Memory::settled(Place place, Word type) {
  if (types_.hasInt64()) {
    const Word offset = place.offset == 0 ? 0 : types_.constant({ir::kU64, static_cast<uint64_t>(place.offset)});
    const Word sum = offset == 0 ? place.base : code_.op(spv::OpIAdd, ir::kU64, {place.base, offset});
    return type == place.baseType ? sum : code_.op(spv::OpConvertUToPtr, type, {sum});
  }
  constexpr int64_t kLongStride = int64_t{1} << 30;
  const int64_t rest = place.offset % kLongStride;
  const int64_t unit = std::gcd<int64_t>(rest, sizeof(Word));
  if (rest != place.offset)
    leap(place, types_.constant(ir::Scalar::ofInteger(ir::kI32, place.offset / kLongStride)), kLongStride);
  if (rest != 0) leap(place, types_.constant(ir::Scalar::ofInteger(ir::kI32, rest / unit)), unit);
  retype(place, type);
  return place.base;
}

/// Vulkan's arrays of descriptors have one dimension, so nested arrays are numbered row by row.
void Memory::select(Selection& selection, const Index& index, uint32_t count) {
  Word within = index.constant ? chainIndex(index) : convert(code_, index.value, ir::kU32);
  if (selection.index != 0) {
    const Word before = code_.op(spv::OpIMul, ir::kU32, {selection.index, types_.u32(count)});
    within = code_.op(spv::OpIAdd, ir::kU32, {before, within});
    selection.dynamic = true;
  }
  selection.index = within;
  selection.dynamic = selection.dynamic || !index.constant;
  selection.binding.count *= count;
}

Place Memory::field(Place place, uint32_t index) {
  const FieldLayout& field = place.layout->fields[index];
  if (place.form == Form::Pointer) {
    place.offset += field.offset.bytes;
  } else if (field.type->size.bytes > 0) {
    step(place, types_.u32(TypeTable::memberIndex(*place.layout, index)));
  } else {
    place.buffer = {};
  }
  place.resources.binding.slot = place.resources.binding.slot.field(field);
  place.layout = field.type.get();
  return place;
}

Place Memory::access(Place place, const Index& index) {
  const auto constant = static_cast<uint32_t>(index.constant.value_or(0));
  if (place.form == Form::Variable) {
    const ir::Type& whole = types_.ir()[place.type];
    if (whole.kind != ir::Kind::Vector || whole.count > 1) step(place, chainIndex(index));
    place.type = types_.ir().part(place.type, constant);
    return place;
  }
  const TypeLayout& whole = *place.layout;
  const bool isPointer = place.form == Form::Pointer;
  if (whole.kind == TypeKind::Struct) return field(place, constant);
  if (whole.columnMajor && !place.isRow) {
    place.isRow = true;
    if (isPointer) advance(place, index, whole.element->stride);
    if (!isPointer && whole.count > 1) place.row = chainIndex(index);
    return place;
  }
  if (whole.kind == TypeKind::Array && whole.size.bindings > 0) select(place.resources, index, whole.count);
  if (isPointer) advance(place, index, whole.stride);
  if (!isPointer && (whole.kind != TypeKind::Vector || whole.count > 1)) step(place, chainIndex(index));
  place.layout = whole.element.get();
  if (std::exchange(place.isRow, false)) {
    if (place.row != 0) step(place, std::exchange(place.row, 0));
    place.layout = place.layout->element.get();
  }
  return place;
}

Place Memory::component(const Place& row, uint32_t index) { return access(row, {.constant = index}); }

Place Memory::offset(Place place, const Index& count) {
  if (count.constant == 0) return place;
  if (place.form != Form::Pointer || place.isRow)
    throw Refusal({}, "arithmetic works only on pointers into device memory; index the array or buffer instead");
  advance(place, count, layout::strideOf(*place.layout));
  return place;
}

Place Memory::contents(Place handle) {
  const TypeLayout& buffer = *handle.layout;
  handle.buffer = descriptorOf(handle);
  handle.storage = handle.buffer.binding.storage();
  handle.path = {};
  if (buffer.isBlock()) {
    handle.resources.binding.slot = handle.resources.binding.slot.contents(buffer);
    handle.layout = buffer.element.get();
  }
  if (handle.layout->kind != TypeKind::Struct) step(handle, types_.u32(0));
  return handle;
}

Place Memory::view(Place array, ir::TypeId scalar) {
  const TypeLayout& element = *array.layout->element;
  if (element.kind == TypeKind::Scalar && ir::typeOf(element.scalar) == scalar) return array;
  array.layout = array.buffer.binding.type = &layouts_.view(*array.layout, scalar);
  return array;
}

Word Memory::length(const Place& array) {
  const Binding& buffer = array.buffer.binding;
  if (buffer.type != array.layout) throw Refusal({}, "only the host knows the length of this array; pass it in");
  const Word block = types_.block(*buffer.type, array.storage, Floats::Numbers);
  return code_.op(spv::OpArrayLength, ir::kU32,
                  {chain(variables_.bound(buffer), array.buffer, {}, array.storage, block), 0});
}

Word Memory::pointer(const Place& place) {
  if (place.form != Form::Pointer)
    throw Refusal({}, "only what is behind a pointer has an address that can be kept; pass this as `inout` instead");
  if (place.isRow) throw Refusal({}, "a row of a column-major matrix has no address; point to the matrix instead");
  return settled(place, types_.address());
}

/// NonUniformResourceIndex asks for its capability. From then on no index is taken to be the same in all lanes.
void Memory::markDynamic(Word id, const Selection& selection) {
  if (!selection.dynamic || selection.binding.count == 1) return;
  Writer& writer = code_.writer();
  const auto [uniform, nonUniform] = indexingCapabilities(*selection.binding.type);
  writer.require(uniform);
  if (!writer.has(spv::CapabilityShaderNonUniform)) return;
  writer.require(nonUniform);
  writer.decorate(id, spv::DecorationNonUniform);
}

void Memory::markDynamic(Word id, const Place& handle) { markDynamic(id, descriptorOf(handle)); }

Word Memory::chain(Word variable, const Selection& selection, Place::StepId path, spv::StorageClass storage,
                   Word type) {
  operands_.clear();
  for (; path; path = steps_[path].before) operands_.push_back(steps_[path].index);
  if (selection.binding.count != 1) operands_.push_back(selection.index);
  if (operands_.empty()) return variable;
  operands_.push_back(variable);
  std::ranges::reverse(operands_);
  const Word id = code_.op(spv::OpAccessChain, types_.pointer(storage, type), operands_);
  markDynamic(id, selection);
  return id;
}

Address Memory::address(const Place& place, Floats floats) {
  const spv::StorageClass storage = place.storage;
  if (place.form == Form::Variable)
    return {chain(place.base, {}, place.path, storage, types_.value(place.type, place.floats)), storage};
  if (place.form == Form::Opaque) return {place.base, storage};
  if (place.form == Form::Constant || place.isRow)
    throw Refusal({}, "this has no address; copy it to a variable first");
  if (place.form == Form::Pointer) {
    const Word type = types_.pointer(storage, types_.stored(*place.layout, floats));
    return {settled(place, type), storage};
  }
  if (place.buffer.binding.type == nullptr)
    throw Refusal({}, "an array among uniforms needs a length; give it one, or use a structured buffer");
  const Word variable = variables_.bound(place.buffer.binding, floats);
  return {chain(variable, place.buffer, place.path, storage, types_.stored(*place.layout, floats)), storage};
}

Word Memory::wordsAt(Word pointer) {
  const Word words = code_.writer().distinctType(spv::OpTypeRuntimeArray, std::array{types_.value(ir::kU32)});
  code_.writer().decorate(words, spv::DecorationArrayStride, {sizeof(Word)});
  return settled({.form = Form::Pointer, .base = pointer, .baseType = types_.address()},
                 types_.pointer(spv::StorageClassPhysicalStorageBuffer, words));
}

std::vector<Word> Memory::operandsFor(const Place& place, bool writes) {
  const TypeLayout* buffer = place.buffer.binding.type;
  const Sharing sharing{place.storage, buffer != nullptr && buffer->coherent, place.isVolatile};
  return memoryOperands(code_, sharing, writes, place.form == Form::Pointer ? scalarBytes(*place.layout) : 0);
}

Word Memory::descriptor(const Place& handle) {
  if (handle.form == Form::Opaque) throw Refusal({}, "this needs a shader parameter, and not what spirv_asm gave");
  const Selection selection = descriptorOf(handle);
  const spv::StorageClass storage = selection.binding.storage();
  const Word type = storage == spv::StorageClassUniformConstant
                        ? types_.handle(*handle.layout)
                        : types_.block(*handle.layout, storage, Floats::Numbers);
  return chain(variables_.bound(selection.binding), selection, {}, storage, type);
}

Word Memory::object(const Place& handle) {
  if (handle.form == Form::Opaque) return handle.base;
  const Word type = types_.handle(*handle.layout);
  const Word id = code_.op(spv::OpLoad, type, {descriptor(handle)});
  markDynamic(id, handle);
  return id;
}

Word Memory::load(const Place& place, ir::TypeId type) {
  if (place.form == Form::Constant) return place.base;
  const auto read = [&](Word held) {
    const Word from = address(place).id;
    const Word id = code_.writer().newId();
    code_.add(spv::OpLoad, {held, id, from}, operandsFor(place, false));
    return id;
  };
  if (place.form == Form::Variable) {
    const Word held = types_.value(type, place.floats);
    const Word loaded = read(held);
    return held == types_.value(type) ? loaded : code_.op(spv::OpBitcast, type, {loaded});
  }
  const ir::TypeId scalar = types_.ir().scalarOf(type);
  const uint32_t count = scalar == type ? 1 : types_.ir()[type].count;
  if (place.isRow) {
    std::vector<Word> parts;
    for (uint32_t i = 0; i < count; ++i) parts.push_back(load(component(place, i), scalar));
    return count == 1 ? parts[0] : code_.op(spv::OpCompositeConstruct, types_.value(type), parts);
  }
  const ir::TypeId held = storedScalar(*place.layout);
  const Word loaded = read(types_.stored(*place.layout, Floats::Numbers));
  return scalar == ir::kBool ? convert(code_, {loaded, held}, scalar, count) : loaded;
}

void Memory::store(const Place& place, Word value, ir::TypeId type) {
  const auto write = [&](Word held) {
    const Word to = address(place).id;
    code_.add(spv::OpStore, {to, held}, operandsFor(place, true));
  };
  if (place.form == Form::Variable) {
    const Word held = types_.value(type, place.floats);
    if (held != types_.value(type)) value = code_.op(spv::OpBitcast, held, {value});
    return write(value);
  }
  const ir::TypeId scalar = types_.ir().scalarOf(type);
  const uint32_t count = scalar == type ? 1 : types_.ir()[type].count;
  if (place.isRow) {
    for (uint32_t i = 0; i < count; ++i) {
      const Word part = count == 1 ? value : code_.op(spv::OpCompositeExtract, scalar, {value, i});
      store(component(place, i), part, scalar);
    }
    return;
  }
  if (scalar == ir::kBool) value = convert(code_, {value, scalar}, storedScalar(*place.layout), count);
  write(value);
}

}  // namespace ombre::spirv
