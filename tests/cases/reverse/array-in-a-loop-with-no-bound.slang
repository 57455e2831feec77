// An array that a loop of unknown length changes in place is part of its checkpoints.
//! buffer input = 0.8 0.6 150
//! buffer result zeros 2
// Vulkan's sines are loose, and their errors add up over so many steps.
//! tolerance 5e-3 1e-5
//! expect result = 4.907349e-15 -0.6546826
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[BackwardDerivative(weightBack)]
float weight(int at) { return input[at]; }
void weightBack(int at, float d) { result[at] += d; }

static const int kSize = 12;

[Differentiable]
float ring(int steps)
{
    float a[kSize];
    for (int i = 0; i < kSize; i++)
        a[i] = weight(0) * (i + 1) / kSize;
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
