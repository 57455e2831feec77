//! buffer result zeros 9
//! expect result = 1 2 3 3 4 4 5 6 1.5
#extension GL_EXT_debug_printf : enable
#define TYPES typedef float2 Pair typedef float4 Four
TYPES
struct Outputs<int Slot> { RWStructuredBuffer<float> values : register(uSlot); }
RWStructuredBuffer<float> result;
static const int slots = 1;
Outputs<slots> unused;

[numthreads(1, 1, 1)]
void computeMain()
{
    let first = Four(Pair(1, 2), 3); //! warning fills two components
    let second = Four(4, Pair(5, 6)); //! warning fills two components
    for (int i = 0; i < 4; i++) result[i] = first[i];
    for (int i = 0; i < 4; i++) result[4 + i] = second[i];
    spirv_asm { OpMemoryBarrier Device AcquireRelease | 64 | 0x800 };
    result[8] = 1.5;
}
