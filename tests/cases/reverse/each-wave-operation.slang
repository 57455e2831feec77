// Gradients cross lanes through products with a zero among them, prefixes, broadcasts, shuffles and extremes.
//! buffer input = 0.5 0 2 -1.5
//! buffer result zeros 28
//! expect result = 0 -15 0 0 2 5.5 0 0 9 7 4 0 10 0 0 0 0 3 7 0 2 1 4 3 0 0 10 0
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float across(float x, int which)
{
    uint lane = WaveGetLaneIndex();
    switch (which)
    {
    case 0: return WaveActiveProduct(x);
    case 1: return WavePrefixProduct(x);
    case 2: return WavePrefixSum(x);
    case 3: return WaveReadLaneFirst(x);
    case 4: return WaveReadLaneAt(x, lane / 2 + 1);
    case 5: return WaveReadLaneAt(x, lane ^ 1);
    default: return WaveActiveMax(x);
    }
}

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint3 id: SV_DispatchThreadID)
{
    for (int which = 0; which < 7; which++)
    {
        var x = diffPair(input[id.x]);
        bwd_diff(across)(x, which, id.x + 1.0);
        result[4 * which + id.x] = x.d;
    }
}
