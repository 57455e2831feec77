// The manual's table of slopes at ties, kinks and poles; and beside them, no clamping.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[Differentiable] float reciprocal(float x) { return rcp(x); }
[Differentiable] float logarithm(float x) { return log(x); }
[Differentiable] float dropsNans(float x)
{
    return max(sqrt(x), 0.5) + min(0.5, log(x)) + max(log(x), 2 * x) + min(3 * x, sqrt(x));
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    SLOPE(min(x, 1.0), 1, 1, 0.5)
    SLOPE(max(1.0, x), 1, 1, 0.5)
    SLOPE(abs(x), 0, 0, 0)
    SLOPE(clamp(x, 1.0, 2.0), 1, 1, 1)
    SLOPE(clamp(x, 1.0, 2.0), 2, 2, 1)
    SLOPE(clamp(1.0, x, 2.0), 1, 1, 0)
    SLOPE(saturate(x), 0, 0, 1)
    SLOPE(frac(x), 2, 0, 1)
    SLOPE(step(1.0, x), 1, 1, 0)
    SLOPE(asfloat(asuint(x)) * x, 2, 4, 2)
    SLOPE(copysign(x, 0.0), 2, 2, 0)
    SLOPE(sqrt(x), 0, 0, 1581.139)
    SLOPE(pow(x, 0.5), 0, 0, 0)
    SLOPE(pow(0.0, x), 2, 0, 0)
    SLOPE(length(float2(x, x)), 0, 0, 0)
    SLOPE(distance(float2(x, 1), float2(2, 1)), 2, 0, 0)
    NEAR(fwd_diff(reciprocal)(diffPair(F(0), 1.0)).d, -1e7);
    var negative = diffPair(F(-3));
    bwd_diff(dropsNans)(negative, 1.0);
    NEAR(float2(negative.d, fwd_diff(dropsNans)(diffPair(F(-3), 1.0)).d), float2(5));
    HOLDS(isinf(fwd_diff(logarithm)(diffPair(F(0), 1.0)).d));

    SLOPE(sqrt(x), 1e-12, 1e-6, 5e5)
    SLOPE(rcp(x), 1e-6, 1e6, -1e12)
    SLOPE(1e6 * pow(x, 1.5), 1e-8, 1e-6, 150)
    SLOPE(length(float2(3 * x, 4 * x)), 1e-9, 5e-9, 5)
    SLOPE(normalize(float2(x, 4e-9)).x, 3e-9, 0.6, 1.28e8)
}
