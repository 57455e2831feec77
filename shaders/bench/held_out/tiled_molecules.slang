// Force fields: a group stages atoms in shared memory, and each thread takes the gradient of its pairs' energies.
//! groups 16
//! buffer atoms uniform 4096 0 1
//! buffer grads zeros 4096
//! buffer energies zeros 1024
//! compare grads
[[vk::binding(0)]] StructuredBuffer<float4> atoms; // Position and charge.
[[vk::binding(1)]] RWStructuredBuffer<float4> grads;
[[vk::binding(2)]] RWStructuredBuffer<float> energies;

static const uint kTile = 64;
static const uint kTiles = 16;

groupshared float4 staged[kTile];

void stage(uint tile, uint thread)
{
    GroupMemoryBarrierWithGroupSync();
    staged[thread] = atoms[tile * kTile + thread];
    GroupMemoryBarrierWithGroupSync();
}

[Differentiable]
float pairEnergy(float4 atom, no_diff float4 other)
{
    float3 d = atom.xyz - other.xyz;
    float r = sqrt(dot(d, d) + 0.01);
    float well = 1 - exp(-4 * (r - 0.3));
    return 0.01 * well * well + (atom.w - 0.5) * (other.w - 0.5) / r;
}

[shader("compute")] [numthreads(kTile, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID, uint thread: SV_GroupIndex)
{
    float total = 0;
    for (uint tile = 0; tile < kTiles; tile++)
    {
        stage(tile, thread);
        for (uint j = 0; j < kTile; j++)
            total += pairEnergy(atoms[id.x], staged[j]);
    }
    energies[id.x] = total;
}

[shader("compute")] [numthreads(kTile, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID, uint thread: SV_GroupIndex)
{
    float4 total = 0;
    for (uint tile = 0; tile < kTiles; tile++)
    {
        stage(tile, thread);
        for (uint j = 0; j < kTile; j++)
        {
            var atom = diffPair(atoms[id.x]);
            bwd_diff(pairEnergy)(atom, staged[j], 1.0);
            total += atom.d;
        }
    }
    grads[id.x] = total;
}
