// Buffers. The numbers in [__packing] are those of ir::Packing.

#include "resources.slangh"

interface IBufferDataLayout {}
[__packing(0)] struct DefaultDataLayout : IBufferDataLayout {}
[__packing(0)] struct DefaultPushConstantDataLayout : IBufferDataLayout {}
[__packing(1)] struct Std140DataLayout : IBufferDataLayout {}
[__packing(2)] struct Std430DataLayout : IBufferDataLayout {}
[__packing(3)] struct ScalarDataLayout : IBufferDataLayout {}
[__packing(4)] struct CDataLayout : IBufferDataLayout {}

#define LAYOUT L : IBufferDataLayout = DefaultDataLayout

[__resource(CONSTANT_BUFFER)] struct ConstantBuffer<T, LAYOUT> : IOpaqueDescriptor
{
    DESCRIPTOR(DescriptorKind.ConstantBuffer, DescriptorAccess.Read)
}
[__resource(PARAMETER_BLOCK)] struct ParameterBlock<T> {}

__intrinsic_op(as_buffer) To __asBuffer<To, From>(From source);

// Arrays of one type.

#define STRUCTURED_MEMBERS(access)                                \
    DESCRIPTOR(DescriptorKind.Buffer, access)                     \
    __subscript(uint index) -> T { __intrinsic_op(element) ref; } \
    T Load(uint index) { return this[index]; }                    \
    __intrinsic_op(length) uint __length();                       \
    __intrinsic_op(stride) uint __stride();                       \
    int getCount() { return int(__length()); }                    \
    void GetDimensions(out uint count, out uint stride)           \
    {                                                             \
        count = __length();                                       \
        stride = __stride();                                      \
    }

[__resource(STRUCTURED_BUFFER)]
struct StructuredBuffer<T, LAYOUT> : IOpaqueDescriptor { STRUCTURED_MEMBERS(DescriptorAccess.Read) }
[__resource(STRUCTURED_BUFFER, WRITABLE)]
struct RWStructuredBuffer<T, LAYOUT> : IOpaqueDescriptor { STRUCTURED_MEMBERS(DescriptorAccess.ReadWrite) }
extension<T, L : IBufferDataLayout> StructuredBuffer<T, L> : IArray<T> {}
extension<T, L : IBufferDataLayout> RWStructuredBuffer<T, L> : IArray<T>, IRWArray<T> {}

// Each of these takes two bindings: the elements, and then how many there are.

#define COUNTED_MEMBERS                                 \
    RWStructuredBuffer<T, L> elements;                  \
    RWStructuredBuffer<int> counter;                    \
    void GetDimensions(out uint count, out uint stride) \
    {                                                   \
        count = elements.__length();                    \
        stride = elements.__stride();                   \
    }

struct AppendStructuredBuffer<T, LAYOUT>
{
    COUNTED_MEMBERS
    void Append(T value) { elements[__atomicAdd(counter[0], 1)] = value; }
}

struct ConsumeStructuredBuffer<T, LAYOUT>
{
    COUNTED_MEMBERS
    // An empty buffer gives zeros.
    T Consume()
    {
        let index = __atomicAdd(counter[0], -1) - 1;
        if (index >= 0) return elements[index];
        T nothing = {};
        return nothing;
    }
}

// Bytes. No access gains from knowing its alignment, since each is made of scalars.

#define LOAD_WORDS(N)                                                                  \
    uint##N Load##N(uint offset, uint alignment = 0) { return Load<uint##N>(offset); } \
    uint##N Load##N##Aligned(uint offset, uint alignment = 0) { return Load<uint##N>(offset); }
#define STORE_WORDS(N)                                                                               \
    void Store##N(uint offset, uint##N value, uint alignment = 0) { Store<uint##N>(offset, value); } \
    void Store##N##Aligned(uint offset, uint##N value, uint alignment = 0) { Store<uint##N>(offset, value); }

#define BYTE_MEMBERS(access)                                                      \
    DESCRIPTOR(DescriptorKind.Buffer, access)                                     \
    __intrinsic_op(load_bytes) T Load<T>(uint offset);                            \
    uint Load(uint offset) { return Load<uint>(offset); }                         \
    T LoadAligned<T>(uint offset, uint alignment = 0) { return Load<T>(offset); } \
    LOAD_WORDS(2) LOAD_WORDS(3) LOAD_WORDS(4)                                     \
    __intrinsic_op(element_at_byte) T __at<T>(uint offset);                       \
    __intrinsic_op(length) uint __length();                                       \
    void GetDimensions(out uint bytes) { bytes = 4 * __length(); }

[__resource(BYTE_BUFFER)] struct ByteAddressBuffer : IOpaqueDescriptor { BYTE_MEMBERS(DescriptorAccess.Read) }

[__resource(BYTE_BUFFER, WRITABLE)] struct RWByteAddressBuffer : IOpaqueDescriptor
{
    BYTE_MEMBERS(DescriptorAccess.ReadWrite)
    __intrinsic_op(store_bytes) void Store<T>(uint offset, T value);
    void Store<T>(uint offset, T value, uint alignment) { Store<T>(offset, value); }
    void StoreAligned<T>(uint offset, T value, uint alignment = 0) { Store<T>(offset, value); }
    STORE_WORDS(2) STORE_WORDS(3) STORE_WORDS(4)
}
