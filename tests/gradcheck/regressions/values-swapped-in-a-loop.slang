//! check f --effects --samples 6 --threads 1 --at lane=thread
[Differentiable] float squash(float x) { return x / (1 + x * x); }
[Differentiable] void exchange(inout float a, inout float b) { float c = a; a = b; b = c; }
[Differentiable]
float g0(float x1, out float x2, int n, int lane)
{
    x2 = 0.5;
    x2 += sin(x1);
    return 0.5;
}

[Differentiable]
float f(float2 x5, float[4] x6, int n, int lane)
{
    float3[3] w7 = { cross(float3(0.5), float3(x6[n], 0.5, 0.5)), float3(0.5, x5[1], 0.5), float3(0.5) };
    float f9 = w7[1][1];
    if ((w7[1].xy.y < 0.5))
    {
        [MaxIters(139)] for (int i10 = n - 1; i10 >= 0; i10--)
        {
            exchange(f9, x6[1]);
        }
        {
            var t11 = diffPair(f9, 0.5);
            var t12 = diffPair(0.5, 0.5);
            let t13 = fwd_diff(g0)(t11, t12, 1 % 9, lane);
            w7[n].z += squash(t12.d);
        }
    }
    else
    {
    }
    return w7[n].z;
}
