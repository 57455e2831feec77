// Their loops have different lengths, and they add to the same gradients.
//! buffer weights = 1 1 1 1 1 1
//! buffer sums zeros 6
//! tolerance 0 0
//! expect sums = 16920 16640 16000 15040 12800 7680
RWStructuredBuffer<Atomic<float>> sums;
StructuredBuffer<float> weights;

[BackwardDerivative(weightBackward)]
float weight(uint at) { return weights[at]; }

void weightBackward(uint at, float d) { sums[at].add(d); }

[Differentiable]
float grow(no_diff float start, uint count)
{
    float x = start;
    [MaxIters(40)]
    for (uint i = 0; i < count; i++)
    {
        float w = weight(i);
        x *= 2;
        [ForceUnroll]
        for (int k = 0; k < 20; k++)
            x *= w;
    }
    return x;
}

[shader("compute")] [numthreads(64, 1, 1)]
void computeMain(uint t: SV_DispatchThreadID)
{
    if (t < 50)
        bwd_diff(grow)(t % 3, t % 7, 1.0);
}
