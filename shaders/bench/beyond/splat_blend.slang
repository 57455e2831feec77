// The splat blend of the folder above, with a DiffBuffer in place of its custom rule and no bound on its loop.
//! groups 128
//! buffer splats uniform 147456 0.05 0.95
//! buffer grads zeros 147456
//! buffer image zeros 8192
//! compare grads
import ombre;

DiffBuffer<float> parameters;
RWStructuredBuffer<float> image;

static const int kPerTile = 128;

[Differentiable]
float4 fragment(uint splat, no_diff float2 pixel)
{
    uint at = 9 * splat;
    float2 d = pixel - float2(parameters[at], parameters[at + 1]);
    float3 conic = float3(4 + 20 * parameters[at + 2], 4 * parameters[at + 3], 4 + 20 * parameters[at + 4]);
    float power = -0.5 * (conic.x * d.x * d.x + conic.z * d.y * d.y) - conic.y * d.x * d.y;
    float alpha = min(0.99, 0.3 * parameters[at + 5] * exp(power));
    return float4(parameters[at + 6], parameters[at + 7], parameters[at + 8], alpha);
}

[Differentiable]
float3 blend(uint tile, no_diff float2 pixel)
{
    float3 color = 0;
    float transmittance = 1;
    for (int i = 0; i < kPerTile; i++)
    {
        float4 f = fragment(tile * kPerTile + i, pixel);
        if (f.a < 1.0 / 255)
            continue;
        color += f.rgb * f.a * transmittance;
        transmittance *= 1 - f.a;
        if (transmittance < 1e-3)
            break;
    }
    return color;
}

float2 pixelAt(uint i) { return (float2(i % 8, i / 8 % 8) + 0.5) / 8; }

[shader("compute")] [numthreads(64, 1, 1)]
void primal(uint3 id: SV_DispatchThreadID, uint3 tile: SV_GroupID)
{
    image[id.x] = dot(blend(tile.x, pixelAt(id.x)), float3(0.3, 0.6, 0.1));
}

[shader("compute")] [numthreads(64, 1, 1)]
void gradient(uint3 id: SV_DispatchThreadID, uint3 tile: SV_GroupID)
{
    bwd_diff(blend)(tile.x, pixelAt(id.x), float3(0.3, 0.6, 0.1));
}
