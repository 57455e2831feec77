// The bits of scalars.

#include "bounds.slangh"

#define BIT_CAST(name, To, From) [__elementwise] [TreatAsDifferentiable] __intrinsic_op(bitcast) To name(From x);
#define BIT_CASTS(name, To, A, B) \
    BIT_CAST(name, To, A)         \
    BIT_CAST(name, To, B)         \
    [__elementwise] [Differentiable] To name(To x) { return x; }

BIT_CASTS(asfloat, float, int, uint)
BIT_CASTS(asint, int, float, uint)
BIT_CASTS(asuint, uint, float, int)
BIT_CASTS(asfloat16, half, int16_t, uint16_t)
BIT_CASTS(asint16, int16_t, half, uint16_t)
BIT_CASTS(asuint16, uint16_t, half, int16_t)
BIT_CASTS(asint64, int64_t, double, uint64_t)
BIT_CASTS(asuint64, uint64_t, double, int64_t)

[__elementwise] double asdouble(uint low, uint high) { return bit_cast<double>(uint64_t(high) << 32 | low); }
[__elementwise] void asuint(double x, out uint low, out uint high)
{
    low = uint(asuint64(x));
    high = uint(asuint64(x) >> 32);
}

[__elementwise] T nextafter<REAL>(T x, T towards)
{
    if (isnan(x) || isnan(towards) || x == towards) return x == towards ? towards : x + towards;
    let from = x == T(0) ? copysign(x, towards) : x;
    let steps = x == T(0) || (x < towards) == (x > T(0)) ? 1 : -1;
    if (sizeof(T) == 2) return T(asfloat16(asint16(half(from)) + int16_t(steps)));
    else if (sizeof(T) == 4) return T(asfloat(asint(float(from)) + steps));
    else return T(bit_cast<double>(asint64(double(from)) + steps));
}

// Vulkan counts and reverses 32 bits at a time.

__intrinsic_op(bit_count) uint __bitCount(uint x);
__intrinsic_op(bit_reverse) uint __bitReverse(uint x);
__intrinsic_op(find_lsb) uint __lowestBit(uint x);
__intrinsic_op(find_msb) uint __highestBit(uint x);

uint __lowWord<INTEGER>(T x)
{
    if (sizeof(T) >= 4) return uint(x);
    else return uint(x) & ((1u << 8 * sizeof(T)) - 1);
}
uint __highWord<INTEGER>(T x)
{
    if (sizeof(T) == 8) return uint(uint64_t(x) >> 32);
    else return 0;
}

[__elementwise] uint countbits<INTEGER>(T x) { return __bitCount(__lowWord(x)) + __bitCount(__highWord(x)); }

[__elementwise] T reversebits<INTEGER>(T x)
{
    let low = __bitReverse(__lowWord(x));
    if (sizeof(T) == 8) return T(uint64_t(low) << 32 | __bitReverse(__highWord(x)));
    else return T(low >> 32 - 8 * sizeof(T));
}

// All ones mean that there is no such bit, and stay so through the or.
[__elementwise] uint firstbitlow<INTEGER>(T x)
{
    return min(__lowestBit(__lowWord(x)), __lowestBit(__highWord(x)) | 32);
}

// Of a negative number, the highest bit that is clear.
[__elementwise] uint firstbithigh<INTEGER>(T x)
{
    let bits = select(x < T(0), ~x, x);
    return select(__highWord(bits) != 0, __highestBit(__highWord(bits)) + 32, __highestBit(__lowWord(bits)));
}

// The shift back extends the sign of a signed field.
[__elementwise] T bitfieldExtract<INTEGER>(T x, uint offset, uint bits)
{
    let width = uint(8 * sizeof(T));
    return select(bits == 0, T(0), x << T(width - offset - bits) >> T(width - bits));
}

[__elementwise] T bitfieldInsert<INTEGER>(T base, T field, uint offset, uint bits)
{
    let mask = ~(~T(1) << T(bits - 1)) << T(offset);
    return select(bits == 0, base, base & ~mask | field << T(offset) & mask);
}

// Conversions that generic code uses.

[__elementwise] [Differentiable] public T __realCast<SCALAR, U : __BuiltinType>(U x) { return T(x); }
[__elementwise] public T __intCast<SCALAR, U : __BuiltinType>(U x) { return T(x); }
[__elementwise] [Differentiable] public T __arithmetic_cast<SCALAR, U : __BuiltinType>(U x) { return T(x); }
[__elementwise] public T __int_cast<SCALAR, U : __BuiltinType>(U x) { return T(x); }
