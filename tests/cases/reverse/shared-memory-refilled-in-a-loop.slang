// Each step squares a neighbour's value, so after three a thread holds x^8 of the one three along: at 1.1 the slope is
// 15.58974. The loop has no bound, and shared memory must be left as the primal left it: 1.1^4.
//! buffer input = 1.1 3
//! buffer result zeros 8
//! expect result = 31.17947 46.76921 62.35895 15.58974 1.4641 1.4641 1.4641 1.4641
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;
groupshared float tile[4];

[Differentiable]
float passRound(float x, uint thread, int steps)
{
    for (int i = 0; i < steps; i++)
    {
        GroupMemoryBarrierWithGroupSync();
        tile[thread] = x;
        GroupMemoryBarrierWithGroupSync();
        x = tile[(thread + 1) % 4] * tile[(thread + 1) % 4];
    }
    return x;
}

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint thread : SV_GroupIndex)
{
    var x = diffPair(input[0]);
    bwd_diff(passRound)(x, thread, int(input[1]), thread + 1.0);
    result[thread] = x.d;
    result[4 + thread] = tile[thread];
}
