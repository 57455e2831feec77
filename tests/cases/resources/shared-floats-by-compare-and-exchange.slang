// Without float atomics, groupshared memory holds bits, which plain loads and stores must convert too.
//! flags -no-float-atomics
//! buffer result zeros 5
//! expect result = 28.5 -7 3 4 8
RWStructuredBuffer<float> result;

struct Totals { Atomic<float> sum; Atomic<float> least; float2 pair; Atomic<int> count; }
groupshared Totals totals[2];

[shader("compute")] [numthreads(8, 1, 1)]
void computeMain(uint i : SV_GroupIndex)
{
    if (i == 0)
    {
        totals[1].sum.store(0.5);
        totals[1].least.store(0);
        totals[1].pair = float2(3, 4);
        totals[1].count.store(0);
    }
    GroupMemoryBarrierWithGroupSync();
    totals[1].sum.add(float(i));
    totals[1].least.min(-float(i));
    totals[1].count.add(1);
    GroupMemoryBarrierWithGroupSync();
    if (i != 7) return;
    result[0] = totals[1].sum.load();
    result[1] = totals[1].least.load();
    result[2] = totals[1].pair.x;
    result[3] = totals[1].pair.y;
    result[4] = totals[1].count.load();
}
