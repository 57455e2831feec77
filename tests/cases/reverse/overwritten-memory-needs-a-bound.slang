// A loop that cannot be replayed needs a bound, and the error names the write.
RWStructuredBuffer<float> result;

[Differentiable]
float compound(float x, int steps, int slot)
{
    for (int i = 0; i < steps; i++)
    {
        x *= result[slot];
        result[slot] += 0.25; //! error cannot be replayed
    }
    return x;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(1.0);
    bwd_diff(compound)(x, int(result[1]), 0, 1.0);
    result[2] = x.d;
}
