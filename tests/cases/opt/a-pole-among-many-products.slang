// The products first run without their tests for zero. Only some lanes then have a NaN, from the side that is not taken.
//! buffer data = 0.5 0 0.8 0 1
//! expect data = 3.094159 1 24.5736 1
RWStructuredBuffer<float> data;

[Differentiable]
float f(float x)
{
    float series = 1;
    [ForceUnroll]
    for (int k = 0; k < 40; k++)
        series = series * x + 1;
    return series + select(x > 0, x * log(x) * log(x), 0.0);
}

[shader("compute")] [numthreads(4, 1, 1)]
void computeMain(uint t: SV_DispatchThreadID)
{
    var x = diffPair(data[t]);
    bwd_diff(f)(x, data[4]);
    data[t] = x.d;
}
