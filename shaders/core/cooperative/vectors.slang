// A cooperative vector is an array, so it works and has derivatives on any device.

#include "../bounds.slangh"

#define EACH(count) [ForceUnroll] for (int i = 0; i < count; i++)
#define COOP CoopVec<T, N>
#define GIVES(...)                     \
    {                                  \
        COOP result;                   \
        EACH(N) result[i] = __VA_ARGS__; \
        return result;                 \
    }

/// Every offset is in bytes.
struct CoopVec<NUMBER, let N : int> : IRWArray<T>, IArithmetic
{
    T __values[N];

    [Differentiable] __init() { fill(T(0)); }
    [Differentiable] __implicit_conversion(900) __init(T value) { fill(value); }
    __init(int value) { fill(T(value)); }
    [Differentiable] __implicit_conversion(900) __init<U : __BuiltinArithmeticType>(CoopVec<U, N> other) { copyFrom(other); }
    [Differentiable] __init<First : __BuiltinArithmeticType, each U : __BuiltinArithmeticType>(First first, expand each U rest)
    {
        static_assert(countof(U) == 0 || 1 + countof(U) == N, "a CoopVec takes one value, or one for each component");
        fill(T(first));
        int i = 1;
        expand __values[i++] = T(each rest);
    }

    [Differentiable] static This replicate(T value) { return This(value); }
    [Differentiable] [mutating] void fill(T value) { EACH(N) __values[i] = value; }
    [Differentiable] [mutating] void copyFrom<U : __BuiltinArithmeticType>(CoopVec<U, N> other)
    {
        EACH(N) __values[i] = T(other[i]);
    }

    int getCount() { return N; }
    __subscript(int i) -> T
    {
        [Differentiable] get { return __values[i]; }
        [Differentiable] set { __values[i] = newValue; }
    }

    [Differentiable] This add(This other) GIVES(this[i] + other[i])
    [Differentiable] This sub(This other) GIVES(this[i] - other[i])
    [Differentiable] This mul(This other) GIVES(this[i] * other[i])
    [Differentiable] This div(This other) GIVES(this[i] / other[i])
    [Differentiable] This mod(This other) GIVES(this[i] % other[i])
    [Differentiable] This neg() GIVES(-this[i])

    // They are ordered by the first components in which they differ.
    int __order(This other)
    {
        int order = 0;
        EACH(N) order = order != 0 || this[i] == other[i] ? order : this[i] < other[i] ? -1 : 1;
        return order;
    }
    bool equals(This other) { return __order(other) == 0; }
    bool lessThan(This other) { return __order(other) < 0; }
    bool lessThanOrEquals(This other) { return __order(other) <= 0; }

    static This load<Bytes : __IBytes>(Bytes buffer, int offset = 0) GIVES(buffer.__load<T>(offset + i * sizeof(T)))
    void store<Bytes : __IWritableBytes>(Bytes buffer, int offset = 0)
    {
        EACH(N) buffer.__store(offset + i * sizeof(T), this[i]);
    }

    static This loadCoherent(T* buffer, int offset = 0, MemoryScope scope = MemoryScope.Device)
        GIVES(__atomicLoad(buffer[offset / sizeof(T) + i]))
    void storeCoherent(T* buffer, int offset = 0, MemoryScope scope = MemoryScope.Device)
    {
        EACH(N) __atomicStore(buffer[offset / sizeof(T) + i], this[i]);
    }

    [Differentiable] static This load<let M : int>(__constref T array[M], int offset = 0)
        GIVES(array[offset / sizeof(T) + i])
    [Differentiable] void store<let M : int>(__ref T array[M], int offset = 0)
    {
        EACH(N) array[offset / sizeof(T) + i] = this[i];
    }

    // The array's elements may be larger or smaller than the components.
    static This loadAny<U, let M : int>(__constref U array[M], int offset = 0)
        GIVES(__Punned<T, U>.load(array, offset + i * sizeof(T)))
    void storeAny<U, let M : int>(__ref U array[M], int offset = 0)
    {
        EACH(N) __Punned<T, U>.store(array, offset + i * sizeof(T), this[i]);
    }
}

extension<REAL, let N : int> COOP : IDifferentiable
{
    typealias Differential = COOP;
}

[Differentiable] COOP operator*<NUMBER, let N : int>(COOP vector, T factor) GIVES(vector[i] * factor)
[Differentiable] COOP operator*<NUMBER, let N : int>(T factor, COOP vector) GIVES(factor * vector[i])

#define UNARY(name) [Differentiable] COOP name<REAL, let N : int>(COOP x) GIVES(name(x[i]))
#define BINARY(name, BOUND) [Differentiable] COOP name<BOUND, let N : int>(COOP x, COOP y) GIVES(name(x[i], y[i]))
#define TERNARY(name, BOUND) \
    [Differentiable] COOP name<BOUND, let N : int>(COOP x, COOP y, COOP z) GIVES(name(x[i], y[i], z[i]))
UNARY(sin) UNARY(cos) UNARY(tanh) UNARY(atan) UNARY(exp) UNARY(exp2) UNARY(log) UNARY(log2)
BINARY(min, NUMBER) BINARY(max, NUMBER) BINARY(step, REAL)
TERNARY(clamp, NUMBER) TERNARY(fma, REAL)

#define LOAD(Buffer, ...)                                                                   \
    COOP coopVecLoad<let N : int, NUMBER __VA_ARGS__>(Buffer buffer, int offset = 0)        \
    {                                                                                       \
        return COOP.load(buffer, offset);                                                   \
    }
#define LIST(...) __VA_ARGS__
LOAD(ByteAddressBuffer)
LOAD(RWByteAddressBuffer)
LOAD(LIST(StructuredBuffer<T, L>), , L : IBufferDataLayout)
LOAD(LIST(RWStructuredBuffer<T, L>), , L : IBufferDataLayout)
LOAD(T*)

COOP coopVecLoadCoherent<let N : int, NUMBER>(T* buffer, int offset = 0, MemoryScope scope = MemoryScope.Device)
{
    return COOP.loadCoherent(buffer, offset, scope);
}

[Differentiable] COOP coopVecLoadGroupshared<let N : int, NUMBER, let M : int>(__constref T array[M], int offset = 0)
{
    return COOP.load(array, offset);
}
