// Nine threads; the ninth is alone in its subgroup and skips the loop. Threads 0 and 4 skip it too, so their slope is 1.
//! groups 1
//! buffer input = 1 1 1 1 1 1 1 1 1
//! buffer result zeros 9
//! expect result = 1
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;
[Differentiable]
float f(float x, uint t)
{
    for (uint k = 0; k < t % 4; k++) x = WaveActiveSum(x * x);
    return x;
}
[shader("compute")] [numthreads(9, 1, 1)]
void computeMain(uint t : SV_GroupIndex)
{
    var x = diffPair(input[t]);
    bwd_diff(f)(x, t, 1.0);
    for (uint k = 0; k < uint(input[t]) + 1; k++) GroupMemoryBarrierWithGroupSync();
    result[t] = x.d;
}
