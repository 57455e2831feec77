// The rules give 70 and 1. Without them the slopes at 2.25 are 2x, and those of `frac` and `length`.
//! buffer result = 2.25 0 0 0 0
//! expect result = 4.5 70 1 3 1
RWStructuredBuffer<float> result;

[Differentiable] float shade(float x, uint i) { return x * x; }
[Differentiable] float shade(float x, uint2 i) { return 3 * x; }
[BackwardDerivativeOf(shade)] void shadeBackward(inout DifferentialPair<float> x, uint2 i, float d) { x = diffPair(x.p, 70 * d); }

#define STRAIGHT_THROUGH(name) \
    [BackwardDerivativeOf(name)] void name##Through<T : __BuiltinFloatingPointType>(inout DifferentialPair<T> x, T d) { x = diffPair(x.p, d); }
STRAIGHT_THROUGH(floor)
STRAIGHT_THROUGH(sqrt)

[Differentiable] float f(float x, int which)
{
    if (which == 0) return shade(x, 1u);
    if (which == 1) return shade(x, uint2(1, 2));
    if (which == 2) return floor(float2(x, 0)).x;
    return which == 3 ? frac(3 * x) : length(float2(x, 0));
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    let at = result[0];
    for (int i = 0; i < 5; i++)
    {
        var x = diffPair(at);
        bwd_diff(f)(x, i, 1.0);
        result[i] = x.d;
    }
}
