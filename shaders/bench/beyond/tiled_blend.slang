// The same blend, written forward only, with each batch of splats staged in shared memory by the whole group.
//! groups 128
//! buffer splats uniform 147456 0.05 0.95
//! buffer grads zeros 147456
//! buffer image zeros 8192
//! compare grads
import ombre;

struct Splat : IDifferentiable
{
    float x, y;
    float conic[3];
    float opacity;
    float color[3];
}

DiffBuffer<Splat> scene;
RWStructuredBuffer<float> image;

static const int kPerTile = 128;
static const int kBatch = 64;

groupshared Splat staged[kBatch];

[Differentiable]
float4 fragment(Splat splat, no_diff float2 pixel)
{
    float2 d = pixel - float2(splat.x, splat.y);
    float3 conic = float3(4 + 20 * splat.conic[0], 4 * splat.conic[1], 4 + 20 * splat.conic[2]);
    float power = -0.5 * (conic.x * d.x * d.x + conic.z * d.y * d.y) - conic.y * d.x * d.y;
    return float4(splat.color[0], splat.color[1], splat.color[2], min(0.99, 0.3 * splat.opacity * exp(power)));
}

[Differentiable]
float3 blend(uint tile, uint thread)
{
    float2 pixel = (float2(thread % 8, thread / 8) + 0.5) / 8;
    float3 color = 0;
    float transmittance = 1;
    for (int first = 0; first < kPerTile; first += kBatch)
    {
        GroupMemoryBarrierWithGroupSync();
        staged[thread] = scene[tile * kPerTile + first + thread];
        GroupMemoryBarrierWithGroupSync();
        for (int i = 0; i < kBatch && transmittance >= 1e-3; i++)
        {
            float4 f = fragment(staged[i], pixel);
            if (f.a < 1.0 / 255)
                continue;
            color += f.rgb * f.a * transmittance;
            transmittance *= 1 - f.a;
        }
    }
    return color;
}

[shader("compute")] [numthreads(kBatch, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID, uint3 tile: SV_GroupID, uint thread: SV_GroupIndex)
{
    image[id.x] = dot(blend(tile.x, thread), float3(0.3, 0.6, 0.1));
}

[shader("compute")] [numthreads(kBatch, 1, 1)]
void gradient(uint3 tile: SV_GroupID, uint thread: SV_GroupIndex) { bwd_diff(blend)(tile.x, thread, float3(0.3, 0.6, 0.1)); }
