// Effects happen once for each derivative call, and not at all when a custom backward rule stands for the whole call.
//! buffer input = 1.5 40
//! buffer result zeros 6
//! expect result = 40 40 0 294.8622 294.8622 7
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float power(float x, int n, int counter)
{
    float y = 1e-6;
    for (int i = 0; i < n; i++)
    {
        InterlockedAdd(result[counter], 1.0);
        y *= x;
    }
    return y;
}

[BackwardDerivative(noisyBack)]
float noisy(float x)
{
    result[2] += 1;
    return x;
}
void noisyBack(inout DifferentialPair<float> x, float d) { x = diffPair(x.p, 7 * d); }

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(input[0]);
    bwd_diff(power)(x, int(input[1]), 0, 1.0);
    result[3] = x.d;
    result[4] = fwd_diff(power)(diffPair(input[0], 1.0), int(input[1]), 1).d;
    bwd_diff(noisy)(x, 1.0);
    result[5] = x.d;
}
