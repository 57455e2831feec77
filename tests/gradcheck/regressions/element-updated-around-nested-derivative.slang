//! check f --effects --samples 6 --threads 1 --at lane=thread
struct Particle : IDifferentiable { float2 at; float mass; float past[3]; int id; }
[Differentiable] float squash(float x) { return x / (1 + x * x); }
[Differentiable] float[N] ramp<let N : int>(float x)
{
    float[N] y;
    [MaxIters(N)] for (int i = 0; i < N; i++) y[i] = sin(x + i);
    return y;
}
[Differentiable]
float g0(float x1, inout float x2, int n, int lane)
{
    float[20] l3 = ramp<20>(x2);
    return (x1) * cos(l3[1]);
}

[Differentiable]
float f(float x8, Particle[2] x9, float[20] x10, int n, int lane)
{
    float[20] l11 = ramp<20>(x9[n % 2].mass);
    float[20] l12 = {};
    i15Loop: [MaxIters(3)] for (int i15 = 0; i15 < n; i15++)
    {
        {
            var t16 = diffPair(0.5, 0.5);
            var t17 = diffPair(l11[lane], 0.5);
            bwd_diff(g0)(t16, t17, 1 % 9, lane, 0.5);
            l12[3] += squash(t16.d);
            l11[lane] += squash(t17.d);
        }
    }
    return l12[n];
}
