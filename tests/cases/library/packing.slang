// Small numbers go into a uint, the first lowest, and come back.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    HOLDS(f32tof16(F(-2)) == 0xC000 && f16tof32(U(0xFFFF3C00)) == 1);
    HOLDS(packHalf2x16(float2(ONE, 2)) == 0x40003C00 && packHalf2x16(half2(ONE, 2)) == 0x40003C00);
    NEAR(unpackHalf2x16ToFloat(U(0x40003C00)), float2(1, 2));

    HOLDS(packUint4x8(U(uint4(1, 2, 3, 0x104))) == 0x04030201);
    HOLDS(pack_s8(I(int4(-1, 2, -128, 4))) == 0x048002FF);
    HOLDS(packInt4x8Clamp(I(int4(-300, 300, 1, -1))) == 0xFF017F80);
    HOLDS(pack_clamp_u8(int16_t4(I(-300), 300, 1, 2)) == 0x0201FF00);
    HOLDS(unpackInt4x8ToInt32(U(0x048002FF)) == int4(-1, 2, -128, 4));
    HOLDS(unpack_u8u16(U(0x048002FF)) == uint16_t4(255, 2, 128, 4));

    HOLDS(packUnorm4x8(F(float4(-1, 0.2, 1, 2))) == 0xFFFF3300);
    HOLDS(packSnorm4x8(F(float4(-2, -1, 0, 1))) == 0x7F008181);
    HOLDS(packUnorm2x16(F(float2(0.2, 1))) == 0xFFFF3333 && packSnorm2x16(F(float2(-1, 1))) == 0x7FFF8001);
    NEAR(unpackUnorm4x8ToFloat(U(0xFFFF3300)), float4(0, 0.2, 1, 1));
    NEAR(unpackSnorm4x8ToFloat(U(0x7F008180)), float4(-1, -1, 0, 1));
    NEAR(unpackSnorm2x16ToFloat(U(0x7FFF8001)), float2(-1, 1));
    HOLDS(D3DCOLORtoUBYTE4(F(float4(1, 0.2, 0, 1))) == int4(0, 51, 255, 255));

    HOLDS(dot4add_u8packed(U(0x010203FF), 0x04030202, 5) == 531 && dot4add_i8packed(U(0x010203FF), 0x04030202, 5) == 19);
    NEAR(dot2add(half2(ONE, 2), half2(3, 4), 5), 16);
    HOLDS(msad4(U(0x04000201), uint2(0x04030201, 0x08070605), uint4(0, 0, 0, 10)) == uint4(0, 3, 6, 19));
}
