// Handles, which are plain data that stands for a descriptor.

#include "resources.slangh"

enum DescriptorKind
{
    Unknown, Texture, CombinedTextureSampler, ConstantBuffer, StorageBuffer, Buffer = StorageBuffer, Sampler,
    AccelerationStructure, UniformTexelBuffer, StorageTexelBuffer
}
enum DescriptorAccess { Unknown = -1, Read, Write, ReadWrite, RasterizerOrdered, Feedback }

interface IOpaqueDescriptor
{
    static const DescriptorKind kind;
    static const DescriptorAccess descriptorAccess;
}

[__transparent] struct DescriptorHandle<T : IOpaqueDescriptor> : IComparable
{
    uint2 bits;

    __init(uint2 value) { bits = value; }
    __implicit_conversion(150) __init(__ResourceIndex from) { bits = uint2(from.index, 0); }
    __implicit_conversion(150) __init(__SamplerIndex from) { bits = uint2(from.index, 0); }
    bool equals(This other) { return all(bits == other.bits); }
    bool lessThan(This other) { return bits.x != other.bits.x ? bits.x < other.bits.x : bits.y < other.bits.y; }
    bool lessThanOrEquals(This other) { return !other.lessThan(this); }
}
extension uint2 { __init<T : IOpaqueDescriptor>(DescriptorHandle<T> handle) { this = handle.bits; } }

[__readNone] [__givesOperand] T NonUniformResourceIndex<T>(T index)
{
    return spirv_asm { OpCapability ShaderNonUniform; result : $$T = OpCopyObject $index };
}
DescriptorHandle<T> nonuniform<T : IOpaqueDescriptor>(DescriptorHandle<T> handle)
{
    return NonUniformResourceIndex(handle);
}

// Each kind of descriptor has an array at one binding of the bindless set. With mutable types, most kinds share one.

enum BindlessDescriptorOptions { None, VkMutable }

__intrinsic_op(from_handle) T __fromHandle<T>(uint first, uint second);

T defaultGetDescriptorFromHandle<T : IOpaqueDescriptor>(
    DescriptorHandle<T> handle, BindlessDescriptorOptions options = BindlessDescriptorOptions.VkMutable)
{
    let kind = T.kind;
    if (kind == DescriptorKind.AccelerationStructure) return __fromHandle<T>(handle.bits.x, handle.bits.y);
    let isRead = T.descriptorAccess == DescriptorAccess.Read;
    uint binding = 2;
    if (kind == DescriptorKind.Sampler) binding = 0;
    else if (kind == DescriptorKind.CombinedTextureSampler) binding = 1;
    else if (options == BindlessDescriptorOptions.VkMutable) binding = 2;
    else if (kind == DescriptorKind.Texture) binding = isRead ? 2 : 3;
    else if (kind == DescriptorKind.UniformTexelBuffer) binding = 4;
    else if (kind == DescriptorKind.StorageTexelBuffer) binding = 5;
    else binding = kind == DescriptorKind.ConstantBuffer ? 6 : 7;
    return __fromHandle<T>(handle.bits.x, binding);
}

// A program may export its own.
extern T getDescriptorFromHandle<T : IOpaqueDescriptor>(DescriptorHandle<T> handle)
{
    return defaultGetDescriptorFromHandle(handle);
}
T __follow<T : IOpaqueDescriptor>(DescriptorHandle<T> handle) { return getDescriptorFromHandle(handle); }

public enum __DynamicResourceKind { General, Sampler }
[__resource(SAMPLER)] public struct __DynamicResource<let kind : __DynamicResourceKind = __DynamicResourceKind.General>
{
    __intrinsic_op(from_handle) T asOpaqueDescriptor<T : IOpaqueDescriptor>();
    __intrinsic_op(from_handle) T as<T : IOpaqueDescriptor>();
}

// HLSL's spelling of a handle.

struct __ResourceIndex { uint index; }
struct __SamplerIndex { uint index; }
struct __Heap<Index> { __subscript(uint index) -> Index { get { return bit_cast<Index>(index); } } }
static const __Heap<__ResourceIndex> ResourceDescriptorHeap = {};
static const __Heap<__SamplerIndex> SamplerDescriptorHeap = {};
