// A large array that a bounded loop changes in place keeps only what was loaded.
//! buffer input = 0.8 0.6 90
//! buffer result zeros 2
//! expect result = 116.8892 34.59258
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[BackwardDerivative(weightBack)]
float weight(int at) { return input[at]; }
void weightBack(int at, float d) { result[at] += d; }

static const int kSize = 200;

[Differentiable]
float ring(int steps)
{
    float a[kSize];
    for (int i = 0; i < kSize; i++)
        a[i] = weight(0) * (i + 1) / kSize;
    [MaxIters(100)]
    for (int t = 0; t < steps; t++)
    {
        int j = 7 * t % kSize;
        a[j] = sin(a[j] + a[(j + 1) % kSize] * weight(1));
    }
    float sum = 0;
    for (int i = 0; i < kSize; i++)
        sum += a[i] * a[i];
    return sum;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    bwd_diff(ring)(int(input[2]), 1.0);
}
