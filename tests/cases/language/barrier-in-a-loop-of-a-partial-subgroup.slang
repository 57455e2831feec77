// The count is loaded by each thread, so the lanes that fill the last subgroup would read another.
//! buffer n = 3 3 3 3 3 3 3 3 3 3 3 3
//! buffer o = 0 0 0 0 0 0 0 0 0 0 0 0
//! expect o = 64 64 64 64 64 64 64 64 64 64 64 64
RWStructuredBuffer<float> n, o;
groupshared float tile[16];
[shader("compute")] [numthreads(12, 1, 1)] void computeMain(uint t : SV_GroupIndex)
{
    tile[t] = 1;
    for (int i = 0; i < 9 - int(n[t]); i++)
    {
        GroupMemoryBarrierWithGroupSync();
        tile[t] *= 2;
        GroupMemoryBarrierWithGroupSync();
    }
    o[t] = tile[11 - t];
}
