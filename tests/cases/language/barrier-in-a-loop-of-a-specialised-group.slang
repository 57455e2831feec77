// The host's width leaves a partial subgroup, where the default leaves none.
//! set width = 12
//! buffer n = 3 3 3 3 3 3 3 3 3 3 3 3
//! buffer o = 0 0 0 0 0 0 0 0 0 0 0 0
//! expect o = 64 64 64 64 64 64 64 64 64 64 64 64
RWStructuredBuffer<float> n, o;
groupshared float tile[16];
[vk::constant_id(0)] const uint width = 16;
[shader("compute")] [numthreads(width, 1, 1)] void computeMain(uint t : SV_GroupIndex)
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
