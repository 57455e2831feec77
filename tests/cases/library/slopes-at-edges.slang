// The manual's table of slopes at ties, kinks and poles; and beside them, no clamping.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[Differentiable] float reciprocal(float x) { return rcp(x); }
[Differentiable] float logarithm(float x) { return log(x); }
[Differentiable] half direction(half x) { return normalize(half2(x, 0.012h)).x; }
[Differentiable] float areaSine(float x) { return asinh(x); }
[Differentiable] float power(float x, no_diff float n) { return pow(x, n); }
[Differentiable] float slopeOfPower(float x, no_diff float n) { return fwd_diff(power)(diffPair(x, 1.0), n).d; }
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

    SLOPE(1 / (1 + exp(-x)), -100, 0, 0)
    SLOPE(tanh(exp(x)) + exp(-exp(x)), 100, 1, 0)
    SLOPE(exp(-1 / x), 1e-20, 0, 0)
    SLOPE(pow(x, -2), -2, 0.25, 0.25)
    SLOPE(sinpi(x), 100000.25, 0.7071068, 2.221441)
    HOLDS(abs(sin(double(F(1e18)))) <= 1);
    NEAR(float(ldexp(half(F(0.0009765625)), half(F(20)))), 1024);
    NEAR(fwd_diff(slopeOfPower)(diffPair(F(0), 1.0), F(2)).d, 2);

    SLOPE(normalize(float2(x, 4e-15)).x, 3e-15, 0.6, 1.28e14)
    SLOPE(1e15 * normalize(float2(x, 4e15)).x, 3e15, 6e14, 0.128)
    HOLDS(abs(fwd_diff(direction)(diffPair(half(F(0.009)), 1.0h)).d - 42.67) < 0.5);
    SLOPE(1e25 * atan2(x, F(1e25)), 1e25, 7.853982e24, 0.5)
    SLOPE(atan2(x, F(1e-25)), 1e-25, 0.7853982, 5e24)
    NEAR(1e25 * fwd_diff(areaSine)(diffPair(F(1e25), 1.0)).d, 1);
    SLOPE(sqrt(x), 1e-12, 1e-6, 5e5)
    SLOPE(rcp(x), 1e-6, 1e6, -1e12)
    SLOPE(1e6 * pow(x, 1.5), 1e-8, 1e-6, 150)
    SLOPE(length(float2(3 * x, 4 * x)), 1e-9, 5e-9, 5)
    SLOPE(normalize(float2(x, 4e-9)).x, 3e-9, 0.6, 1.28e8)
}
