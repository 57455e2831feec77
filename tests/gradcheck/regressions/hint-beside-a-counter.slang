//! check f --effects --samples 6 --threads 12 --at lane=thread
// An atomic whose result is not used does not turn a loop's hint into a bound.
RWStructuredBuffer<Atomic<int>> counters;
groupshared float tile[16];
[Differentiable] void shareIf(bool wanted, int lane, float x)
{
    GroupMemoryBarrierWithGroupSync();
    if (wanted) tile[lane] = tile[lane] * x + 0.25;
    GroupMemoryBarrierWithGroupSync();
}
[Differentiable] [PreferRecompute]
float f(float2 x0, out float x1, out float3[3] x2, int n, int lane)
{
    x1 = 0.5;
    x2 = {};
    float3[3] w4 = { float3(x0, 0.5), float3(0.5), float3(0.5) };
    [MaxIters(13)] for (int i5 = 0; i5 < (72 - n % 9); i5++)
    {
        counters[1 % 4].add(1);
        shareIf(true, lane, w4[0].zx.y);
    }
    return 0.5;
}
