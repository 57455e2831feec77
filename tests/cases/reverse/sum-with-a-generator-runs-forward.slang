// A sum needs no tape, even with state of its own. A result that is not a sum comes from the last iteration alone.
//! buffer input = 1.5 0.7 500
//! buffer result zeros 2
//! expect result = 77.20188 318.2863
StructuredBuffer<float> input;
RWStructuredBuffer<Atomic<float>> result;

[BackwardDerivative(weightBack)]
float weight(int at) { return input[at]; }
void weightBack(int at, float d) { result[at].add(d); }

[Differentiable]
float estimate(int samples)
{
    uint state = 7;
    float total = 0, last = 0;
    for (int i = 0; i < samples; i++)
    {
        state = state * 1664525u + 1013904223u;
        float u = float(state >> 8) / 16777216.0;
        last = sin(weight(0) * u) * weight(1);
        if (u > 0.3)
            total += last * last;
    }
    return total + 3 * last;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    bwd_diff(estimate)(int(input[2]), 1.0);
}
