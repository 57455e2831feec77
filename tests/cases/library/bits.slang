// Casts, counts and fields of bits, at each width.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    HOLDS(asuint(ONE) == 0x3F800000 && asint(-ONE) == -0x40800000 && asfloat(U(0x40000000)) == 2);
    HOLDS(asuint(float2(F(0), F(-2))) == uint2(0, 0xC0000000));
    HOLDS(asuint16(half(ONE)) == 0x3C00 && asfloat16(uint16_t(U(0x4000))) == 2.0h);
    uint low, high;
    asuint(double(ONE), low, high);
    HOLDS(low == 0 && high == 0x3FF00000 && asdouble(low, high + 0x100000) == 2.0l);
    HOLDS(asuint(nextafter(float3(ONE, ONE, -ONE), float3(2, 0, 0))) == uint3(0x3F800001, 0x3F7FFFFF, 0xBF7FFFFF));

    let wide = uint64_t(U(0x50)) << 32;
    HOLDS(uint3(countbits(U(0xF0F)), countbits(wide | 1), countbits(int16_t(I(-1)))) == uint3(8, 3, 16));
    HOLDS(uint4(firstbitlow(U(40)), firstbitlow(wide), firstbitlow(U(0)), firstbitlow(wide >> 40)) == uint4(3, 36, ~0u, ~0u));
    HOLDS(uint4(firstbithigh(U(40)), firstbithigh(wide), firstbithigh(I(-8)), firstbithigh(I(-1))) == uint4(5, 38, 2, ~0u));
    HOLDS(reversebits(U(6)) == 0x60000000 && reversebits(uint16_t(U(1))) == 0x8000 && reversebits(wide) == 0x0A000000);

    HOLDS(bitfieldExtract(U(0xABCD), 4, 8) == 0xBC && bitfieldExtract(I(0xABCD), 4, 8) == -0x44);
    HOLDS(bitfieldExtract(U(7), 0, 32) == 7 && bitfieldExtract(U(7), 1, 0) == 0);
    HOLDS(bitfieldInsert(U(0xABCD), 0xF12u, 4, 8) == 0xA12D);
    HOLDS(bitfieldInsert(U(1), 9u, 0, 32) == 9 && bitfieldInsert(U(1), 9u, 3, 0) == 1);
}
