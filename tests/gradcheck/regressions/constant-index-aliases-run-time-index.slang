//! check f --effects --samples 6 --threads 4 --at lane=thread
struct Particle : IDifferentiable { float2 at; float mass; float past[3]; int id; }
[Differentiable] [PreferCheckpoint]
float f(float3 x0, out float x1, Particle[2] x2, int n, int lane)
{
    x1 = 0.5;
    Particle[2] r3 = { { x0.xy, 0.5, { 0.5, 0.5, 0.5 }, 1 % 9 }, { x0.zx, 0.5, { 0.5, 0.5, 0.5 }, 1 % 9 } };
    int i7 = 0;
    [MaxIters(18)] while (i7++ < ((x2[0].id + 2) % 5))
    {
        r3[lane].at += 0.5 * sin(r3[1].at);
    }
    return r3[1].at.x;
}
