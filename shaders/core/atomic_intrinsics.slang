// The atomic operations that libraries call in place of `Atomic<T>`, and those on halves.

#include "bounds.slangh"

#define ORDER MemoryOrder order = MemoryOrder.Relaxed
#define ATOMIC(name, BOUND, operation, ...)             \
    public T __atomic_##name<BOUND>(__VA_ARGS__, ORDER) \
    {                                                   \
        __release(order);                               \
        return __acquired(operation, order);            \
    }
ATOMIC(load, NUMBER, __atomicLoad(place), __ref T place)
ATOMIC(exchange, NUMBER, __atomicExchange(place, value), __ref T place, T value)
ATOMIC(add, NUMBER, __atomicAdd(place, value), __ref T place, T value)
ATOMIC(sub, NUMBER, __atomicAdd(place, T(0) - value), __ref T place, T value)
ATOMIC(min, NUMBER, __atomicMin(place, value), __ref T place, T value)
ATOMIC(max, NUMBER, __atomicMax(place, value), __ref T place, T value)
ATOMIC(and, INTEGER, __atomicAnd(place, value), __ref T place, T value)
ATOMIC(or, INTEGER, __atomicOr(place, value), __ref T place, T value)
ATOMIC(xor, INTEGER, __atomicXor(place, value), __ref T place, T value)
ATOMIC(increment, INTEGER, __atomicAdd(place, T(1)), __ref T place)
ATOMIC(decrement, INTEGER, __atomicAdd(place, ~T(0)), __ref T place)

public T __atomic_compare_exchange<NUMBER>(__ref T place, T expected, T value, ORDER,
                                           MemoryOrder failureOrder = MemoryOrder.Relaxed)
{
    __release(order);
    return __acquired(__acquired(__atomicCompareExchange(place, expected, value), failureOrder), order);
}

// Few devices add halves atomically, so this swaps the word that holds two until nobody else has changed it.
// Gives the word that it found.
uint __addHalves(__ref uint place, half2 values, bool2 changes)
{
    uint word = __atomicLoad(place);
    uint expected;
    do
    {
        expected = word;
        let halves = bit_cast<half2>(word);
        word = __atomicCompareExchange(place, expected, bit_cast<uint>(select(changes, halves + values, halves)));
    } while (word != expected);
    return word;
}

/// `isUpper` says which half of the word.
half __addHalf(__ref uint place, half value, bool isUpper)
{
    let found = bit_cast<half2>(__addHalves(place, half2(value), bool2(!isUpper, isUpper)));
    return isUpper ? found.y : found.x;
}

void InterlockedAddF16Emulated(half* place, half value, out half found)
{
    let address = uint64_t(place);
    found = __addHalf(*(uint*)(address & ~3ull), value, (address & 2) != 0);
}

void InterlockedAddF16x2(half2* place, half2 values, out half2 found)
{
    found = bit_cast<half2>(__addHalves(*(uint*)place, values, true));
}

extension RWByteAddressBuffer
{
    void InterlockedAddF16(uint offset, half value, out half found)
    {
        found = __addHalf(__at<uint>(offset & ~3), value, (offset & 2) != 0);
    }
    void InterlockedAddF16Emulated(uint offset, half value, out half found) { InterlockedAddF16(offset, value, found); }
    uint _NvInterlockedAddFp16x2(uint offset, uint values)
    {
        return __addHalves(__at<uint>(offset), bit_cast<half2>(values), true);
    }
}
