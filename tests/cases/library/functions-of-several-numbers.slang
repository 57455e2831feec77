// Functions of several numbers have their values, and a slope along each argument.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[Differentiable] float mantissa(float x)
{
    int exponent;
    return frexp(x, exponent);
}
[Differentiable] float wholeAndPart(float x)
{
    float whole;
    let part = modf(x, whole);
    return 10 * whole + part;
}
[Differentiable] float sineAndCosine(float x)
{
    float sine, cosine;
    sincos(x, sine, cosine);
    return 2 * sine + cosine;
}

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    SLOPE(pow(x, 2.5), 1.5, 2.755676, 4.592793)
    SLOPE(pow(1.5, x), 2.5, 2.755676, 1.117331)
    SLOPE(powr(x, x), 1.5, 1.837117, 2.582004)
    SLOPE(atan2(x, -2.0), 1.5, 2.498092, -0.32)
    SLOPE(atan2(1.5, x), -2, 2.498092, -0.24)
    SLOPE(fmod(x, 2.0), -5.5, -1.5, 1)
    SLOPE(fmod(5.5, x), 2, 1.5, -2)
    SLOPE(fma(x, x, 3 * x), 2, 10, 7)
    SLOPE(mad(x, 4.0, 1.0), 2, 9, 4)
    SLOPE(divide(3.0, x), 2, 1.5, -0.75)
    SLOPE(lerp(x, x * x, 0.25), 3, 4.5, 2.25)
    SLOPE(lerp(2.0, 6.0, x), 0.25, 3, 4)
    SLOPE(smoothstep(1.0, 3.0, x), 1.5, 0.15625, 0.5625)
    SLOPE(smoothstep(x, 3.0, 1.5), 1, 0.15625, -0.421875)
    SLOPE(step(1.0, x), 1.5, 1, 0)
    SLOPE(clamp(x, 0.0, 1.0), 1.5, 1, 0)
    SLOPE(clamp(-1.0, x, 1.0), 0.5, 0.5, 1)
    SLOPE(clamp(2.0, 0.0, x), 0.5, 0.5, 1)
    SLOPE(min3(x, 2 * x, 3 * x), 1, 1, 1)
    SLOPE(max3(x, 2 * x, 3 * x), 1, 3, 3)
    SLOPE(median3(3 * x, x, 2 * x), 1, 2, 2)
    SLOPE(fmin3(x, 2 * x, 3 * x), 1, 1, 1)
    SLOPE(fmax3(x, 2 * x, 3 * x), 1, 3, 3)
    SLOPE(fmedian3(x, 3 * x, 2 * x), 1, 2, 2)
    SLOPE(fdim(3.0, x), 1, 2, -1)
    SLOPE(fdim(x, 3.0), 1, 0, 0)
    SLOPE(copysign(x, -2.0), 1.5, -1.5, -1)
    SLOPE(ldexp(x, 3), 1.5, 12, 8)
    SLOPE(ldexp(3.0, x), 1.5, 8.485281, 5.881549)
    SLOPE(select(x > 0, x * x, x), 3, 9, 6)
    SLOPE(mantissa(x), 12, 0.75, 0.0625)
    SLOPE(wholeAndPart(x), -2.25, -20.25, 1)
    SLOPE(sineAndCosine(x), 0.7, 2.053278, 0.8854667)

    let nan = asfloat(U(0x7FC00000));
    let infinity = asfloat(U(0x7F800000));
    HOLDS(bool4(isnan(nan), isinf(infinity), !isfinite(nan), isfinite(ONE)));
    NEAR(float2(fmin(nan, 2.0), fmax(3.0, nan)), float2(2, 3));
    HOLDS(sign(float3(F(-2), F(0), F(2))) == int3(-1, 0, 1));
    HOLDS(clamp(int3(I(-5), I(2), I(9)), 0, 4) == int3(0, 2, 4));
    HOLDS(abs(U(2) - 7) == 5 && abs(2u - 7u) == 5 && abs(uint64_t(U(2)) - 7) == 5);
    HOLDS(abs(I(-5)) == 5 && min(U(0xFFFFFFFF), 1u) == 1);
    NEAR(round(float2(F(0.5), F(1.5))), float2(0, 2));
    int2 exponents;
    NEAR(frexp(float2(F(12), F(0)), exponents), float2(0.75, 0));
    HOLDS(exponents == int2(4, 0));
    NEAR(ldexp(F(1e-30), I(190)), 1.569275e+27);
}
