// The slope is 2^-28, which no half holds. With a seed of 2^15, every adjoint is one that a half does hold.
//! buffer result = 3 7
//! expect result = 1 7
RWStructuredBuffer<float> result;

[Differentiable] float damped(float x, int n)
{
    half y = half(x);
    for (int i = 0; i < n; i++) y = 0.0625h * y + 0.25h;
    return y;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    var x = diffPair(result[0]);
    bwd_diff(damped)(x, int(result[1]), 32768.0);
    result[0] = 8192 * x.d;
}
