// A second derivative must not clear adjoints that slower threads have yet to take from the first.
//! buffer o zeros 32
//! expect o = 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2 2
//! set rounds = 2
RWStructuredBuffer<float> o;
groupshared float tile[32];
// Free of races however often it is called: it ends with a barrier.
[Differentiable] float f(uint i, uint shift, float x)
{
    tile[(i + shift) % 32] = x;
    GroupMemoryBarrierWithGroupSync();
    let y = tile[i];
    GroupMemoryBarrierWithGroupSync();
    return y;
}
[shader("compute")] [numthreads(32, 1, 1)] void computeMain(uint i : SV_GroupIndex, uniform uint rounds)
{
    float sum = 0;
    for (uint k = 0; k < rounds; k++)
    {
        var x = diffPair(1.0);
        bwd_diff(f)(i, 8 * k + 1, x, 1.0);
        sum += x.d;
    }
    o[i] = sum;
}
