// Fluid control: a particle's density and then its pressure and viscous forces, from a neighbour list of its own length.
//! groups 128
//! buffer particles uniform 49152 0 1
//! buffer counts uniform 8192 16 40
//! buffer grads zeros 49152
//! buffer losses zeros 8192
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> particles;
[[vk::binding(1)]] StructuredBuffer<float> counts;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> losses;

static const uint kParticles = 8192;
static const int kMostNeighbours = 40;
static const float kRadius = 0.8;

struct Particle : IDifferentiable
{
    float3 position;
    float3 velocity;
}

[BackwardDerivative(tripleBackward)]
float3 triple(uint at) { return float3(particles[at], particles[at + 1], particles[at + 2]); }

void tripleBackward(uint at, float3 d)
{
    for (int c = 0; c < 3; c++)
        grads[at + c].add(d[c]);
}

[Differentiable]
Particle particle(uint i) { return { triple(6 * i), triple(6 * i + 3) }; }

uint neighbour(uint i, int k) { return (i + 1 + k * (k + 7)) % kParticles; }

[Differentiable]
float densityAt(uint i, float3 position)
{
    float density = 1;
    [MaxIters(kMostNeighbours)]
    for (int k = 0; k < int(counts[i]); k++)
    {
        float3 r = position - particle(neighbour(i, k)).position;
        float closeness = 1 - dot(r, r) / (kRadius * kRadius);
        if (closeness > 0)
            density += closeness * closeness * closeness;
    }
    return density;
}

[Differentiable]
float loss(uint i)
{
    let self = particle(i);
    float density = densityAt(i, self.position);
    float pressure = 0.5 * (pow(density / 4, 1.4) - 1);
    float3 force = float3(0, -1, 0);
    [MaxIters(kMostNeighbours)]
    for (int k = 0; k < int(counts[i]); k++)
    {
        let other = particle(neighbour(i, k));
        float3 r = self.position - other.position;
        float gap = sqrt(dot(r, r) + 1e-3);
        if (gap >= kRadius)
            continue;
        float falloff = 1 - gap / kRadius;
        force += falloff * falloff * (pressure * r / gap + 0.3 * (other.velocity - self.velocity));
    }
    float3 velocity = self.velocity + 0.1 * force / density;
    return dot(velocity, velocity);
}

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID) { losses[id.x] = loss(id.x); }

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID) { bwd_diff(loss)(id.x, 1.0); }
