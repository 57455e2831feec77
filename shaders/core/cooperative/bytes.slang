// The memory that holds cooperative vectors and their matrices, as bytes, whatever the type of its elements.

#include "../bounds.slangh"

enum CoopVecComponentType
{
    FloatE4M3, FloatE5M2, Float16, Float32, Float64,
    SignedInt8, SignedInt16, SignedInt32, SignedInt64, SignedInt8Packed,
    UnsignedInt8, UnsignedInt16, UnsignedInt32, UnsignedInt64, UnsignedInt8Packed
}

#define FLOATS(X) X(Float16, half) X(Float32, float) X(Float64, double)
#define OTHERS(X)                                                                                                    \
    X(FloatE4M3, FloatE4M3) X(FloatE5M2, FloatE5M2)                                                                  \
    X(SignedInt8, int8_t) X(SignedInt16, int16_t) X(SignedInt32, int) X(SignedInt64, int64_t)                        \
    X(UnsignedInt8, uint8_t) X(UnsignedInt16, uint16_t) X(UnsignedInt32, uint) X(UnsignedInt64, uint64_t)
#define SWITCH(type, X, TYPES, otherwise) switch (type) { TYPES(X) default: otherwise; }
#define ALL(X) FLOATS(X) OTHERS(X)

#define SIZE(Name, Type) case CoopVecComponentType.Name: return sizeof(Type);
uint __sizeOfComponent(CoopVecComponentType type) { SWITCH(type, SIZE, ALL, return 1) }

/// What a matrix or a bias is read from.
interface __IWeights
{
    [Differentiable] T __component<NUMBER>(uint offset, CoopVecComponentType type);
}

#define READ(Name, Type) case CoopVecComponentType.Name: return T(__load<Type>(offset));
interface __IBytes : __IWeights
{
    T __load<T>(uint offset);
}
#define COMPONENT \
    [TreatAsDifferentiable] T __component<NUMBER>(uint offset, CoopVecComponentType type) { SWITCH(type, READ, ALL, return T(0)) }

interface __IWritableBytes : __IBytes
{
    void __store<T>(uint offset, T value);
    void __add<NUMBER>(uint offset, T value);
}

#define ADD(Name, Type) case CoopVecComponentType.Name: memory.__add(offset, Type(value)); break;
void __addComponent<NUMBER, Bytes : __IWritableBytes>(Bytes memory, uint offset, CoopVecComponentType type, T value)
{
    SWITCH(type, ADD, FLOATS, memory.__add(offset, value))
}

#define LOADS COMPONENT __intrinsic_op(load_bytes) T __load<T>(uint offset);
#define STORES                                                                 \
    __intrinsic_op(store_bytes) void __store<T>(uint offset, T value);         \
    __intrinsic_op(element_at_byte) T __place<T>(uint offset);                 \
    void __add<NUMBER>(uint offset, T value)                                   \
    {                                                                          \
        if (T is half)                                                         \
            __addHalf(__place<uint>(offset & ~3), half(value), (offset & 2) != 0); \
        else                                                                   \
            __atomicAdd(__place<T>(offset), value);                            \
    }
#define STRUCTURED(Buffer) extension<Element, L : IBufferDataLayout> Buffer<Element, L>

extension ByteAddressBuffer : __IBytes, __IWeights { LOADS }
extension RWByteAddressBuffer : __IWritableBytes, __IBytes, __IWeights { LOADS STORES }
STRUCTURED(StructuredBuffer) : __IBytes, __IWeights { LOADS }
STRUCTURED(RWStructuredBuffer) : __IWritableBytes, __IBytes, __IWeights { LOADS STORES }

extension<Element> Ptr<Element> : __IWritableBytes, __IBytes, __IWeights
{
    COMPONENT
    T* __place<T>(uint offset) { return (T*)this + offset / sizeof(T); }
    T __load<T>(uint offset) { return *__place<T>(offset); }
    void __store<T>(uint offset, T value) { *__place<T>(offset) = value; }
    void __add<NUMBER>(uint offset, T value)
    {
        half found;
        if (T is half)
            InterlockedAddF16Emulated(__place<half>(offset), half(value), found);
        else
            __atomicAdd(*__place<T>(offset), value);
    }
}

/// A value of one type in an array of another.
struct __Punned<T, Element>
{
    static const int kSpanned = (sizeof(T) + sizeof(Element) - 1) / sizeof(Element);
    static const int kHeld = (sizeof(Element) + sizeof(T) - 1) / sizeof(T);

    static T load<let M : int>(__constref Element array[M], uint offset)
    {
        Element parts[kSpanned];
        $for (i in Range(kSpanned)) parts[i] = array[offset / sizeof(Element) + i];
        return reinterpret<T[kHeld]>(parts)[offset / sizeof(T) % kHeld];
    }

    static void store<let M : int>(__ref Element array[M], uint offset, T value)
    {
        let first = offset / sizeof(Element);
        var held = reinterpret<T[kHeld]>(array[first]);
        held[offset / sizeof(T) % kHeld] = value;
        let parts = reinterpret<Element[kSpanned]>(held);
        $for (i in Range(kSpanned)) array[first + i] = parts[i];
    }
}
