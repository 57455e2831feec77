// The loop's loads cannot be had again once the tile has been overwritten, so it needs a bound.
RWStructuredBuffer<float> result;
groupshared float tile[4];

[Differentiable]
float damp(float x, uint thread, int steps)
{
    for (int i = 0; i < steps; i++)
        x = sin(x * tile[i % 4]);
    GroupMemoryBarrierWithGroupSync();
    tile[thread] = x; //! error cannot be replayed
    return x;
}

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint thread : SV_GroupIndex)
{
    var x = diffPair(result[thread]);
    bwd_diff(damp)(x, thread, int(result[4]), 1.0);
    result[thread] = x.d;
}
