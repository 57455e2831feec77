// A square of cloth, with a spring between neighbours. A time step is one call of each function.

import slangpy;

static const int kSide = 16;
static const float kTimeStep = 0.004;
static const float kRestLength = 1.0 / kSide;

[Differentiable]
float3 pull(float3 from, float3 to)
{
    let along = to - from;
    return along * (1 - kRestLength / length(along));
}

[Differentiable]
float3 force(DiffTensor<float3, 2> places, float stiffness, int2 at)
{
    let here = places[at.y, at.x];
    float3 sum = 0;
    if (at.x > 0) sum += pull(here, places[at.y, at.x - 1]);
    if (at.x < kSide - 1) sum += pull(here, places[at.y, at.x + 1]);
    if (at.y > 0) sum += pull(here, places[at.y - 1, at.x]);
    if (at.y < kSide - 1) sum += pull(here, places[at.y + 1, at.x]);
    return stiffness * sum;
}

[Differentiable]
float3 accelerate(float3 velocity, float3 force) { return 0.99 * velocity + kTimeStep * force; }

[Differentiable]
float3 move(float3 place, float3 velocity) { return place + kTimeStep * velocity; }
