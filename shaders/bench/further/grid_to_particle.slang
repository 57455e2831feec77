// Material point method: a particle gathers velocity from 27 grid nodes and moves, under a loss on its new state.
//! groups 256
//! buffer velocities uniform 98304 -1 1
//! buffer particles uniform 114688 0.1 0.9
//! buffer grads zeros 147456
//! buffer result zeros 16384
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float> velocities;
[[vk::binding(1)]] StructuredBuffer<float> particles;
[[vk::binding(2)]] RWStructuredBuffer<Atomic<float>> grads;
[[vk::binding(3)]] RWStructuredBuffer<float> result;

static const int kSide = 32;
static const int kGridFloats = 3 * kSide * kSide * kSide;
static const float kStep = 0.004;

struct Particle : IDifferentiable
{
    float3 position;
    float volume;
}

void accumulate(int at, float3 d)
{
    grads[at].add(d.x);
    grads[at + 1].add(d.y);
    grads[at + 2].add(d.z);
}

[BackwardDerivative(nodeVelocityBackward)]
float3 nodeVelocity(int at) { return float3(velocities[at], velocities[at + 1], velocities[at + 2]); }

void nodeVelocityBackward(int at, float3 d) { accumulate(at, d); }

[Differentiable]
float3 square(float3 v) { return v * v; }

[Differentiable]
Particle advect(Particle p)
{
    int3 base = int3(p.position * kSide - 0.5);
    float3 f = p.position * kSide - float3(base);
    float3 w[3] = { 0.5 * square(1.5 - f), 0.75 - square(f - 1), 0.5 * square(f - 0.5) };
    float3 velocity = 0;
    float divergence = 0;
    [MaxIters(3)]
    for (int z = 0; z < 3; z++)
    {
        [MaxIters(3)]
        for (int y = 0; y < 3; y++)
        {
            [ForceUnroll]
            for (int x = 0; x < 3; x++)
            {
                int3 node = base + int3(x, y, z);
                float3 v = nodeVelocity(3 * ((node.z * kSide + node.y) * kSide + node.x));
                if (node.y < 5)
                    v = float3(0.7 * v.x, max(v.y, 0.0), 0.7 * v.z);
                float share = w[x].x * w[y].y * w[z].z;
                velocity += share * v;
                divergence += 4 * kSide * share * dot(v, float3(x, y, z) - f);
            }
        }
    }
    p.position = saturate(p.position + kStep * velocity);
    p.volume = max(p.volume * (1 + kStep * divergence), 0.1);
    return p;
}

float3 read3(uint at) { return float3(particles[at], particles[at + 1], particles[at + 2]); }

Particle particleAt(uint i) { return { read3(7 * i), 0.5 + particles[7 * i + 3] }; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID)
{
    Particle moved = advect(particleAt(id.x));
    result[id.x] = length(moved.position) + moved.volume;
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID)
{
    var particle = diffPair(particleAt(id.x));
    Particle moved = advect(particle.p);
    Particle.Differential adjoint;
    adjoint.position = 2 * (moved.position - read3(7 * id.x + 4));
    adjoint.volume = 0.2 * (moved.volume - 1);
    bwd_diff(advect)(particle, adjoint);
    accumulate(kGridFloats + 3 * id.x, particle.d.position);
}
