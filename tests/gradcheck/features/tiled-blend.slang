// A blend that stages its splats in groupshared memory, written forward only.
//! check --samples 4 --range 0.05:0.95 --range count=20:40
import ombre;

static const uint kThreads = 16;

struct Splat : IDifferentiable { float2 center; float opacity; float3 color; }

DiffBuffer<Splat> splats;
RWDiffBuffer<float3> image;
groupshared Splat staged[kThreads];

[Differentiable] float alphaOf(uint slot, no_diff float2 pixel)
{
    float2 d = pixel - staged[slot].center;
    return min(0.99, staged[slot].opacity * exp(-8 * dot(d, d)));
}

[Differentiable] float3 blend(uint lane, uint count)
{
    float2 pixel = float2(lane % 4, lane / 4) / 4;
    float3 color = 0;
    float transmittance = 1;
    for (uint first = 0; first < count; first += kThreads)
    {
        GroupMemoryBarrierWithGroupSync();
        if (first + lane < count)
            staged[lane] = splats[first + lane];
        GroupMemoryBarrierWithGroupSync();
        for (uint slot = 0; slot < min(kThreads, count - first) && transmittance > 0.01; slot++)
        {
            float alpha = alphaOf(slot, pixel);
            color += staged[slot].color * alpha * transmittance;
            transmittance *= 1 - alpha;
        }
    }
    return color;
}

[Differentiable] [shader("compute")] [numthreads(kThreads, 1, 1)]
void render(uint lane: SV_GroupIndex, uniform uint count) { image[lane] = blend(lane, count); }
