// A loop that meets a discarded infinity in some threads only. The sum of x^2 / k over k = 1..40 has the slope 2 x H(40).
//! buffer input = 1 2 3 4
//! buffer result zeros 4
//! expect result = 8.557086 17.114172 25.671258 34.228344
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float sum(float x, no_diff float pole, int terms)
{
    float total = 0;
    for (int k = 1; k <= terms; k++)
    {
        float wild = x * x * x * x / (x * k - pole);
        total += select(x < 0, wild * wild, x * x / k);
    }
    return total;
}

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint t: SV_DispatchThreadID)
{
    var x = diffPair(input[t]);
    bwd_diff(sum)(x, 14, int(40 * input[0]), 1.0);
    result[t] = x.d;
}
