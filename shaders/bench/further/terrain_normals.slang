// Procedural terrain: warped fractal noise behind an interface, and its slopes for shading.
//! groups 512
//! buffer lattice uniform 4096 -1 1
//! buffer slopes zeros 65536
//! buffer heights zeros 32768
//! compare slopes
[[vk::binding(0)]] StructuredBuffer<float> lattice;
[[vk::binding(1)]] RWStructuredBuffer<float2> slopes;
[[vk::binding(2)]] RWStructuredBuffer<float> heights;

static const float2x2 kTurn = float2x2(1.6, 1.2, -1.2, 1.6);

interface IField
{
    [Differentiable]
    float at(float2 p);
}

struct ValueNoise : IField
{
    static float corner(int2 cell) { return lattice[(cell.y & 63) * 64 + (cell.x & 63)]; }

    [Differentiable]
    float at(float2 p)
    {
        int2 cell = int2(floor(p));
        float2 f = frac(p);
        f = f * f * f * (f * (6 * f - 15) + 10);
        return lerp(lerp(corner(cell), corner(cell + int2(1, 0)), f.x),
                    lerp(corner(cell + int2(0, 1)), corner(cell + 1), f.x), f.y);
    }
}

struct Fractal<Base : IField, let Octaves : int> : IField
{
    Base base;

    [Differentiable]
    float at(float2 p)
    {
        float sum = 0;
        float amplitude = 0.5;
        [MaxIters(6)]
        for (int octave = 0; octave < Octaves; octave++)
        {
            sum += amplitude * base.at(p);
            p = mul(kTurn, p);
            amplitude *= 0.45;
        }
        return sum;
    }
}

[Differentiable]
float height(float2 p)
{
    Fractal<ValueNoise, 2> warp = {};
    Fractal<ValueNoise, 6> ground = {};
    float h = ground.at(p + 0.5 * float2(warp.at(p + 7), warp.at(p - 3)));
    return h < 0 ? 0.2 * h : h * (1 + h);
}

float2 placeAt(uint i) { return float2(i % 256, i / 256) / 32; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { heights[id.x] = height(placeAt(id.x)); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var p = diffPair(placeAt(id.x));
    bwd_diff(height)(p, 1.0);
    slopes[id.x] = p.d;
}
