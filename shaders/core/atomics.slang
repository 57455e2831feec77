// Atomic operations. Those of the IR are relaxed, and each gives the value that it found.

#include "bounds.slangh"

typealias IAtomicable = __BuiltinArithmeticType;
typealias IArithmeticAtomicable = __BuiltinArithmeticType;
typealias IBitAtomicable = __BuiltinIntegerType;

__intrinsic_op(atomic_load) T __atomicLoad<T>(__ref T place);
__intrinsic_op(atomic_store) void __atomicStore<T>(__ref T place, T value);
__intrinsic_op(atomic_compare_exchange) T __atomicCompareExchange<T>(__ref T place, T expected, T value);

#define INTERLOCKED(Name, op, BOUND)                                                                         \
    [Differentiable] __intrinsic_op(op) T __atomic##Name<T>(__ref T place, T value);                         \
    [Differentiable] void Interlocked##Name<BOUND>(__ref T place, T value) { __atomic##Name(place, value); } \
    [Differentiable] void Interlocked##Name<BOUND>(__ref T place, T value, out T found)                      \
    {                                                                                                        \
        found = __atomic##Name(place, value);                                                                \
    }
INTERLOCKED(Exchange, atomic_exchange, NUMBER)
INTERLOCKED(Add, atomic_add, NUMBER)
INTERLOCKED(Min, atomic_min, NUMBER)
INTERLOCKED(Max, atomic_max, NUMBER)
INTERLOCKED(And, atomic_and, INTEGER)
INTERLOCKED(Or, atomic_or, INTEGER)
INTERLOCKED(Xor, atomic_xor, INTEGER)

#define COMPARING(suffix, BOUND)                                                                    \
    void InterlockedCompareStore##suffix<BOUND>(__ref T place, T expected, T value)                 \
    {                                                                                               \
        __atomicCompareExchange(place, expected, value);                                            \
    }                                                                                               \
    void InterlockedCompareExchange##suffix<BOUND>(__ref T place, T expected, T value, out T found) \
    {                                                                                               \
        found = __atomicCompareExchange(place, expected, value);                                    \
    }
COMPARING(, NUMBER)
COMPARING(FloatBitwise, REAL)

// Stronger orders are fences round a relaxed operation.

enum MemoryOrder { Relaxed, Acquire, Release, AcquireRelease, SeqCst }

void __release(MemoryOrder order)
{
    if (order != MemoryOrder.Relaxed && order != MemoryOrder.Acquire) AllMemoryBarrier();
}
T __acquired<T>(T found, MemoryOrder order)
{
    if (order != MemoryOrder.Relaxed && order != MemoryOrder.Release) AllMemoryBarrier();
    return found;
}

#define ORDER MemoryOrder order = MemoryOrder.Relaxed
#define ORDERED(operation) { __release(order); return __acquired(operation, order); }
#define METHODS(name, Name, operation)                \
    [__ref] T name(T value, ORDER) ORDERED(operation) \
    [__ref] void reduce##Name(T value, ORDER) { this.name(value, order); }

[__transparent] struct Atomic<NUMBER>
{
    T __value;

    // For filling groupshared memory before any thread shares it.
    __implicit_conversion(900) __init(T value) { __value = value; }

    [__ref] T load(ORDER) ORDERED(__atomicLoad(__value))
    [__ref] void store(T value, ORDER)
    {
        __release(order);
        __atomicStore(__value, value);
    }
    [__ref] T exchange(T value, ORDER) ORDERED(__atomicExchange(__value, value))
    [__ref] T compareExchange(T expected, T value, ORDER, MemoryOrder failureOrder = MemoryOrder.Relaxed)
        ORDERED(__acquired(__atomicCompareExchange(__value, expected, value), failureOrder))

    METHODS(add, Add, __atomicAdd(__value, value))
    METHODS(sub, Sub, __atomicAdd(__value, T(0) - value))
    METHODS(min, Min, __atomicMin(__value, value))
    METHODS(max, Max, __atomicMax(__value, value))
}

extension<INTEGER> Atomic<T>
{
    METHODS(and, And, __atomicAnd(__value, value))
    METHODS(or, Or, __atomicOr(__value, value))
    METHODS(xor, Xor, __atomicXor(__value, value))
    [__ref] T increment(ORDER) { return add(T(1), order); }
    [__ref] T decrement(ORDER) { return sub(T(1), order); }
    [__ref] void reduceInc(ORDER) { increment(order); }
    [__ref] void reduceDec(ORDER) { decrement(order); }
}

#define ASSIGNING(op, name, BOUND) \
    T operator op##=<BOUND>(__ref Atomic<T> place, T value) { return place.name(value) op value; }
ASSIGNING(+, add, NUMBER)
ASSIGNING(-, sub, NUMBER)
ASSIGNING(&, and, INTEGER)
ASSIGNING(|, or, INTEGER)
ASSIGNING(^, xor, INTEGER)

#define STEPPING(op, name, change)                                                         \
    __prefix T operator op<INTEGER>(__ref Atomic<T> place) { return place.name() change; } \
    __postfix T operator op<INTEGER>(__ref Atomic<T> place) { return place.name(); }
STEPPING(++, increment, + T(1))
STEPPING(--, decrement, - T(1))

#define REDUCTION(name, BOUND, operation, ...)                    \
    public void __atomic_reduce_##name<BOUND>(__VA_ARGS__, ORDER) \
    {                                                             \
        __release(order);                                         \
        __acquired(operation, order);                             \
    }
REDUCTION(add, NUMBER, __atomicAdd(place, value), __ref T place, T value)
REDUCTION(sub, NUMBER, __atomicAdd(place, T(0) - value), __ref T place, T value)
REDUCTION(min, NUMBER, __atomicMin(place, value), __ref T place, T value)
REDUCTION(max, NUMBER, __atomicMax(place, value), __ref T place, T value)
REDUCTION(and, INTEGER, __atomicAnd(place, value), __ref T place, T value)
REDUCTION(or, INTEGER, __atomicOr(place, value), __ref T place, T value)
REDUCTION(xor, INTEGER, __atomicXor(place, value), __ref T place, T value)
REDUCTION(inc, INTEGER, __atomicAdd(place, T(1)), __ref T place)
REDUCTION(dec, INTEGER, __atomicAdd(place, ~T(0)), __ref T place)

// At an offset in a buffer of bytes.

#define AT_OFFSET(name, Op, T)                                                                     \
    void name(uint offset, T value, out T found) { found = __atomic##Op(__at<T>(offset), value); } \
    void name(uint offset, T value) { __atomic##Op(__at<T>(offset), value); }
#define COMPARING_AT_OFFSET(suffix, T, Bits)                                                                     \
    void InterlockedCompareExchange##suffix(uint offset, T expected, T value, out T found)                       \
    {                                                                                                            \
        let bits = __atomicCompareExchange(__at<Bits>(offset), bit_cast<Bits>(expected), bit_cast<Bits>(value)); \
        found = bit_cast<T>(bits);                                                                               \
    }                                                                                                            \
    void InterlockedCompareStore##suffix(uint offset, T expected, T value)                                       \
    {                                                                                                            \
        T found;                                                                                                 \
        InterlockedCompareExchange##suffix(offset, expected, value, found);                                      \
    }
#define FAMILY(suffix, T)                               \
    AT_OFFSET(InterlockedExchange##suffix, Exchange, T) \
    AT_OFFSET(InterlockedAdd##suffix, Add, T)           \
    AT_OFFSET(InterlockedMin##suffix, Min, T)           \
    AT_OFFSET(InterlockedMax##suffix, Max, T)           \
    AT_OFFSET(InterlockedAnd##suffix, And, T)           \
    AT_OFFSET(InterlockedOr##suffix, Or, T)             \
    AT_OFFSET(InterlockedXor##suffix, Xor, T)           \
    COMPARING_AT_OFFSET(suffix, T, T)

extension RWByteAddressBuffer { FAMILY(, uint) }
extension RWByteAddressBuffer { FAMILY(64, int64_t) FAMILY(64, uint64_t) }

#define GIVING_AT_OFFSET(Op) \
    uint64_t Interlocked##Op##U64(uint offset, uint64_t value) { return __atomic##Op(__at<uint64_t>(offset), value); }
extension RWByteAddressBuffer
{
    GIVING_AT_OFFSET(Exchange)
    GIVING_AT_OFFSET(Min)
    GIVING_AT_OFFSET(Max)
    GIVING_AT_OFFSET(And)
    GIVING_AT_OFFSET(Or)
    GIVING_AT_OFFSET(Xor)
    COMPARING_AT_OFFSET(U64, uint64_t, uint64_t)
    AT_OFFSET(InterlockedAddI64, Add, int64_t)
}

extension RWByteAddressBuffer
{
    AT_OFFSET(InterlockedAddF32, Add, float)
    AT_OFFSET(InterlockedAddF64, Add, double)
    AT_OFFSET(InterlockedExchangeFloat, Exchange, float)
    COMPARING_AT_OFFSET(FloatBitwise, float, uint)
}
