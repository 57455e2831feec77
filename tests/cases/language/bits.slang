// Bit fields, sizes and casts between the bytes of types.
//! buffer result zeros 16
import imports.output;

struct Packed { int low : 4; uint middle : 12; uint8_t top : 8; int other : 20; }
struct Preset { int given : 4 = 3; int set : 4; __init(int value) { set = value; } }
struct Mixed { uint8_t a; uint16_t b; float c; }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    Packed packed = {};
    packed.low = -3;
    packed.middle = 0xabc;
    packed.top = 1;
    packed.middle += late(0x1001);
    packed.other = late(-5);
    put(packed.low); put(packed.middle); put(packed.top); put(packed.other); put(sizeof(Packed));
    //! expect result = -3 2749 1 -5 8
    put(sizeof(Mixed)); put(alignof(Mixed)); put(sizeof(double3)); put(sizeof(half2x3[2]));
    //! expect result = 8 4 24 24
    let mixed = bit_cast<Mixed>(uint2(late(0x00070002), 0x3fc00000));
    put(mixed.a); put(mixed.b); put(mixed.c); put(reinterpret<uint3>(mixed).z);
    //! expect result = 2 7 1.5 0
    put(uint(bit_cast<uint64_t>(uint2(1, late(5))) >> 32));
    //! expect result = 5
    put(Preset(1).given);
    //! expect result = 3
}
