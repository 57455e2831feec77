// A loop's reverse sweep sees an array as it was, although later code reuses it.
//! buffer input = 0.3 0.02
//! buffer result zeros 2
//! expect result = 1.568152 -0.06858641
//! tolerance 5e-3 1e-4
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[BackwardDerivative(weightBack)]
float weight(int at) { return input[at]; }
void weightBack(int at, float d) { result[at] += d; }

static const int kSize = 70;

[Differentiable]
float layers()
{
    float a[kSize], b[kSize];
    for (int i = 0; i < kSize; i++)
        a[i] = sin(weight(0) * i);
    for (int r = 0; r < kSize; r++)
    {
        float sum = 0;
        for (int c = 0; c < kSize; c++)
            sum += a[c] * cos(0.1 * r * c);
        b[r] = tanh(sum * weight(1));
    }
    for (int i = 0; i < kSize; i++)
        a[i] = b[i] * b[i];
    float total = 0;
    for (int i = 0; i < kSize; i++)
        total += a[i] * b[kSize - 1 - i];
    return total;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    bwd_diff(layers)(1.0);
}
