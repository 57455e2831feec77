// Sixteen threads meet in shared memory, in buffers and in Atomic values.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! buffer words zeros 3
//! buffer sums zeros 1
//! buffer bytes zeros 3
//! buffer counters zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

RWStructuredBuffer<uint> words;
RWStructuredBuffer<float> sums;
RWByteAddressBuffer bytes;
RWStructuredBuffer<Atomic<uint>> counters;
groupshared int common[4];

[shader("compute")] [numthreads(16, 1, 1)]
void computeMain(uint id : SV_GroupIndex)
{
    if (id == 0) for (int i = 0; i < 4; ++i) common[i] = 100;
    GroupMemoryBarrierWithGroupSync();

    InterlockedAdd(common[0], 1);
    InterlockedMin(common[1], -int(id));
    InterlockedMax(common[2], 10 * int(id));
    InterlockedCompareStore(common[3], 100, 7);
    InterlockedOr(words[0], 1u << id);
    InterlockedXor(words[1], id + 1);
    InterlockedAdd(sums[0], 0.5);
    __atomic_reduce_inc(words[2]);
    bytes.InterlockedAdd(0, id);
    bytes.InterlockedAddF32(4, 0.25);
    half before;
    bytes.InterlockedAddF16(8 + 2 * (id % 2), half(1 + id % 2), before);
    counters[0].add(3, MemoryOrder.AcquireRelease);
    counters[0] -= 1;
    counters[1].max(id);
    ++counters[2];

    AllMemoryBarrierWithGroupSync();
    if (id != 0) return;
    HOLDS(int4(common[0], common[1], common[2], common[3]) == int4(116, -15, 150, 7));
    HOLDS(uint3(words[0], words[1], words[2]) == uint3(0xFFFF, 16, 16));
    NEAR(float4(sums[0], bytes.Load<float>(4), f16tof32(bytes.Load(8)), f16tof32(bytes.Load(8) >> 16)), float4(8, 4, 8, 16));
    HOLDS(uint3(counters[0].load(), counters[1].exchange(2), counters[2]--) == uint3(32, 15, 16));
    HOLDS(counters[1].compareExchange(2, 9) == 2 && counters[1].and(3) == 9 && counters[1].load() == 1);
    HOLDS((counters[1] += 4) == 5 && ++counters[1] == 6);
    uint found;
    bytes.InterlockedCompareExchange(0, 120, 5, found);
    HOLDS(found == 120 && bytes.Load(0) == 5);
    InterlockedExchange(words[0], 1, found);
    HOLDS(found == 0xFFFF && WorkgroupSize().x == 16 && WorkgroupCount().x == 1);
}
