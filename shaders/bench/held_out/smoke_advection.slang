// Smoke control: a cell traces back through a velocity grid by the midpoint rule, and takes the density that it finds.
//! groups 256
//! buffer fields uniform 98304 -1 1
//! buffer targets uniform 32768 0 1
//! buffer grads zeros 98304
//! buffer losses zeros 32768
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> fields; // Two planes of velocity, and one of density.
[[vk::binding(1)]] StructuredBuffer<float> targets;
[[vk::binding(2)]] RWByteAddressBuffer grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const int2 kSize = int2(256, 128);

int addressOf(int plane, int2 cell)
{
    cell = clamp(cell, 0, kSize - 1);
    return (plane * kSize.y + cell.y) * kSize.x + cell.x;
}

[BackwardDerivative(fetchBackward)]
float fetch(int plane, int2 cell) { return fields[addressOf(plane, cell)]; }

void fetchBackward(int plane, int2 cell, float d) { grads.InterlockedAddF32(4 * addressOf(plane, cell), d); }

[Differentiable]
float sample(int plane, float2 p)
{
    int2 c = int2(floor(p));
    float2 f = p - float2(c);
    return lerp(lerp(fetch(plane, c), fetch(plane, c + int2(1, 0)), f.x),
                lerp(fetch(plane, c + int2(0, 1)), fetch(plane, c + 1), f.x), f.y);
}

[Differentiable]
float2 velocity(float2 p) { return 2 * sin(0.04 * p.yx) + 0.2 * float2(sample(0, p), sample(1, p)); }

[Differentiable]
float loss(int cell)
{
    float2 p = float2(cell % kSize.x, cell / kSize.x) + 0.25;
    float error = sample(2, p - velocity(p - 0.5 * velocity(p))) - targets[cell];
    return error * error;
}

[shader("compute")] [numthreads(128, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(id.x); }

[shader("compute")] [numthreads(128, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(loss)(id.x, 1.0); }
