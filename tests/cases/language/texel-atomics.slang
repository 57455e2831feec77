// An element of a texture has no address, and can be changed atomically all the same.
//! texture counts:uint 2 1 1 1 = 10 3
//! buffer result:int = 0 0 0
//! expect counts:uint = 22 7
//! expect result:int = 4 3 5
[format("r32ui")] RWTexture2D<uint> counts;
RWStructuredBuffer<int> result;

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint id : SV_DispatchThreadID)
{
    InterlockedAdd(counts[uint2(0, 0)], 1);
    __atomic_add(counts[uint2(0, 0)], 2u);
    InterlockedAdd(result[0], 1u);
    if (id > 0) return;
    static groupshared Atomic<int> tally;
    tally = 2;
    result[2] = tally.add(1) + tally.load();
    uint found;
    InterlockedCompareExchange(counts[uint2(1, 0)], 3, 7, found);
    result[1] = found;
}
