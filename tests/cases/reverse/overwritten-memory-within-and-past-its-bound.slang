// A loop that overwrites what it reads relies on its bound: within it the gradient is right, and past it NaN.
//! buffer input = 4 9
//! buffer result zeros 4
//! expect result = 3 30.9375 4.25 nan
StructuredBuffer<float> input;
RWStructuredBuffer<float> result;

[Differentiable]
float compound(float x, int steps, int slot)
{
    [MaxIters(4)]
    for (int i = 0; i < steps; i++)
    {
        x *= result[slot];
        result[slot] += 0.25;
    }
    return x;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    for (int run = 0; run < 2; run++)
    {
        result[2 * run] = 2;
        var x = diffPair(1.0);
        bwd_diff(compound)(x, int(input[run]), 2 * run, 1.0);
        result[2 * run + 1] = x.d;
    }
}
