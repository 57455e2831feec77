// Several small numbers in one uint, the first in its lowest bits.

#include "bounds.slangh"

// Halves. These two instructions need no device feature, as converting to half would.

[__readNone] uint packHalf2x16(float2 x) { return spirv_asm { result : $$uint = OpExtInst glsl450 PackHalf2x16 $x }; }
[__readNone] float2 unpackHalf2x16ToFloat(uint packed)
{
    return spirv_asm { result : $$float2 = OpExtInst glsl450 UnpackHalf2x16 $packed };
}
uint packHalf2x16(half2 x) { return packHalf2x16(float2(x)); }
half2 unpackHalf2x16ToHalf(uint packed) { return half2(unpackHalf2x16ToFloat(packed)); }

[__elementwise] uint f32tof16(float x) { return packHalf2x16(float2(x, 0)); }
[__elementwise] float f16tof32(uint bits) { return unpackHalf2x16ToFloat(bits).x; }
[__elementwise] [Differentiable] half f32tof16_(float x) { return half(x); }
[__elementwise] [Differentiable] float f16tof32(half x) { return float(x); }

// Integers.

uint __pack<INTEGER, int N>(vector<T, N> fields)
{
    uint packed = 0;
    $for (i in Range(N)) packed = bitfieldInsert(packed, uint(fields[i]), i * 32 / N, 32 / N);
    return packed;
}
vector<T, N> __unpack<INTEGER, int N>(uint packed)
{
    vector<T, N> fields;
    $for (i in Range(N)) fields[i] = bitfieldExtract(T(packed), i * 32 / N, 32 / N);
    return fields;
}

typealias int8_t4_packed = uint;
typealias uint8_t4_packed = uint;

#define PACK(name, hlslName, T, fields)                  \
    uint name(vector<T, 4> x) { return __pack(fields); } \
    uint hlslName(vector<T, 4> x) { return name(x); }
#define UNPACK(name, hlslName, T, Wide)                                                \
    vector<T, 4> name(uint packed) { return vector<T, 4>(__unpack<Wide, 4>(packed)); } \
    vector<T, 4> hlslName(uint packed) { return name(packed); }
#define BYTES(bits, Int, UInt)                                           \
    PACK(packInt4x8, pack_s8, Int, x)                                    \
    PACK(packUint4x8, pack_u8, UInt, x)                                  \
    PACK(packInt4x8Clamp, pack_clamp_s8, Int, clamp(int4(x), -128, 127)) \
    PACK(packUint4x8Clamp, pack_clamp_u8, Int, clamp(int4(x), 0, 255))   \
    UNPACK(unpackInt4x8ToInt##bits, unpack_s8s##bits, Int, int)          \
    UNPACK(unpackUint4x8ToUint##bits, unpack_u8u##bits, UInt, uint)
BYTES(32, int, uint)
BYTES(16, int16_t, uint16_t)

// Fractions of the largest integer: from 0 to 1, or from -1 to 1.

#define NORMALISED(name, N, Int, least, scale)                                                                  \
    uint pack##name(vector<float, N> x) { return __pack(vector<Int, N>(round(clamp(x, least, 1.0) * scale))); } \
    uint pack##name(vector<half, N> x) { return pack##name(vector<float, N>(x)); }                              \
    vector<float, N> unpack##name##ToFloat(uint packed)                                                         \
    {                                                                                                           \
        return max(vector<float, N>(__unpack<Int, N>(packed)) / scale, least);                                  \
    }                                                                                                           \
    vector<half, N> unpack##name##ToHalf(uint packed) { return vector<half, N>(unpack##name##ToFloat(packed)); }
NORMALISED(Unorm4x8, 4, uint, 0.0, 255.0)
NORMALISED(Snorm4x8, 4, int, -1.0, 127.0)
NORMALISED(Unorm2x16, 2, uint, 0.0, 65535.0)
NORMALISED(Snorm2x16, 2, int, -1.0, 32767.0)

int4 D3DCOLORtoUBYTE4(float4 colour) { return int4(colour.zyxw * 255.001953); }

// Sums over packed fields.

uint dot4add_u8packed(uint x, uint y, uint sum) { return sum + dot(__unpack<uint, 4>(x), __unpack<uint, 4>(y)); }
int dot4add_i8packed(uint x, uint y, int sum) { return sum + dot(__unpack<int, 4>(x), __unpack<int, 4>(y)); }
[Differentiable] float dot2add(half2 x, half2 y, float sum) { return sum + dot(float2(x), float2(y)); }

// For each of four windows on the bytes of the source, how far they are from the reference's bytes that are not zero.
uint4 msad4(uint reference, uint2 source, uint4 sums)
{
    let wanted = int4(__unpack<uint, 4>(reference));
    $for (i in Range(4))
    {
        let window = int4(__unpack<uint, 4>(source.x >> 8 * i | source.y << 24 - 8 * i << 8));
        sums[i] += uint(dot(abs(wanted - window), int4(wanted != 0)));
    }
    return sums;
}
