// Products, lengths and directions.
//! groups 1
//! buffer seed = 1
//! buffer verdict zeros 3
//! expect verdict = 1 0 0
#include "checks.slangh"

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain()
{
    let a = F(float3(1, 2, 3));
    let b = float3(4, -5, 6);
    let m = F(float2x3(1, 2, 3, 4, 5, 6));
    NEAR(dot(a, b), 12);
    HOLDS(dot(int2(I(2), 3), int2(4, 5)) == 23);
    NEAR(cross(a, b), float3(27, 6, -13));
    NEAR(mul(m, a), float2(14, 32));
    NEAR(mul(a.xy, m), float3(9, 12, 15));
    NEAR(mul(m, transpose(m))[1], float2(32, 77));
    NEAR(mul(a, b), 12);
    NEAR(mul(2.0, a) + mul(a, 3.0) + mul(m, 2.0)[0] + mul(2.0, m)[1], float3(15, 24, 33));
    NEAR(abs(-m)[1], float3(4, 5, 6));
    NEAR(lerp(a, b, 0.5), float3(2.5, -1.5, 4.5));
    NEAR(select(a > b, a, b), float3(4, 2, 6));
    HOLDS(bool4(any(a > b), !all(a > b), all(m), !any(m > 6)));
    HOLDS(and(a > 1, a < 3) == bool3(false, true, false));

    NEAR(determinant(F(float2x2(1, 2, 3, 4))), -2);
    SLOPE(determinant(float3x3(x, 2, 3, 4, 5, 6, 7, 8, 10)), 1, -3, 2)
    SLOPE(determinant(float4x4(x, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0)), 1, 30, 25)

    SLOPE(length(float2(x, 4)), 3, 5, 0.6)
    SLOPE(distance(float2(1, 1), float2(x, 5)), 4, 5, 0.6)
    SLOPE(normalize(float2(x, 4)).x, 3, 0.6, 0.128)
    SLOPE(cross(float3(x, 0, 0), float3(0, x, 0)).z, 3, 9, 6)
    SLOPE(reflect(float2(1, x), float2(0, 1)).y, -2, 2, -1)
    SLOPE(refract(float2(0.6, -0.8), float2(0, 1), x).y, 0.75, -0.8930286, 0.302342)
    SLOPE(refract(float2(0.6, -0.8), float2(0, 1), x).x, 2, 0, 0)
    NEAR(faceforward(a, b, b), float3(-1, -2, -3));
    NEAR(float3(length(F(-2)), distance(ONE, 4.0), normalize(F(-2))), float3(2, 3, -1));
    NEAR(dst(F(float4(1, 2, 3, 4)), float4(5, 6, 7, 8)), float4(1, 12, 3, 8));
    NEAR(lit(F(0.5), 0.5, 2), float4(1, 0.5, 0.25, 1));
}
